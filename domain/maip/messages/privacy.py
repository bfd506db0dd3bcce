"""Personal data and secrets in a message's free text (11.1). Ids, hashes and paths are not read.

Redaction is slow beside the rest of the fold, so it runs only on text that shows a sign of need.
"""

import re
from string import ascii_letters, digits
from typing import Any

from upheld.domain.maip.findings import refusal
from upheld.domain.redaction import redact

_FREE_TEXT = frozenset(
    {
        *("question", "scope", "out_of_scope", "rationale", "note", "reservations", "grounds"),
        *("proposed_fix", "decision", "basis", "reason", "evidence", "summary", "conditions"),
    }
)
_MASKS = {
    "[email]": "an e-mail address",
    "[phone]": "a telephone number",
    "[id]": "an identity number",
    "[card]": "a card number",
    "[secret]": "a secret",
    "[private key]": "a private key",
}


def _marking(characters: str) -> bytes:
    return bytes(ord("x" if chr(code) in characters else " ") for code in range(256))


_DIGITS = _marking(digits)
_WORDS = _marking(f"{ascii_letters}{digits}_-")
_NUMBER_SEPARATORS = b" -.()"
_LONG_NUMBER = b"x" * 9
_LONG_WORD = b"x" * 20
_LABELS = re.compile("pass[wp]|_pass|pwd|secret|token|credential|key|authorization|bearer|cookie")


def check_privacy(payload: dict[str, Any]) -> None:
    texts = []
    for name in _FREE_TEXT.intersection(payload):
        value = payload[name]
        if isinstance(value, str):
            texts.append(value)
        elif value and isinstance(value, list):
            texts += [item for item in value if isinstance(item, str)]
    text = "\n".join(sorted(texts))
    if not _is_suspect(text):
        return
    masked = redact(text)
    if found := [kind for mask, kind in _MASKS.items() if masked.count(mask) > text.count(mask)]:
        sentence = f"The text holds {' and '.join(found)}. Mask that before the message is sealed."
        raise refusal("L1", "11.1", sentence)


def _is_suspect(text: str) -> bool:
    if "@" in text:
        return True
    narrow = text.encode("ascii", "replace")
    if _LONG_NUMBER in narrow.translate(_DIGITS, _NUMBER_SEPARATORS):
        return True
    if _LONG_WORD in narrow.translate(_WORDS):
        return True
    may_assign = ":" in text or "=" in text or "--" in text or "Bearer" in text
    return may_assign and bool(_LABELS.search(text.lower()))
