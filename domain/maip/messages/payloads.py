"""What a payload may hold: the fields of its type (4.2), and no personal data or secret (11.1).

Other fields may stand beside those that are listed here, and are not read.
"""

import re
from collections.abc import Collection, Mapping
from string import ascii_letters, digits
from typing import Any

from upheld.domain.maip import vocabulary as words
from upheld.domain.maip.findings import refusal, shown
from upheld.domain.maip.kept_numbers import sparing
from upheld.domain.maip.messages.shapes import (
    ANY_TEXT,
    FLAG,
    SHARE,
    SOME_TEXTS,
    TEXT,
    TEXTS,
    Shape,
    between,
    is_texts,
    list_of,
    mapping_to,
    object_with,
    one_of,
    under,
    whole,
)
from upheld.domain.masking.shapes import redact

# The text and the authors' files spell the next state differently.
NEXT_STATES = {
    "S5_CONVERGED": "S5_CONVERGED",
    "CONVERGED": "S5_CONVERGED",
    "S2_ROUND": "S2_ROUND",
    "ROUND_N+1": "S2_ROUND",
    "S8_SUSPENDED": "S8_SUSPENDED",
    "SUSPENDED": "S8_SUSPENDED",
    "BLOCKED_PENDING_FIX": "BLOCKED_PENDING_FIX",
}
PENALTIES = list_of(object_with(agent=TEXT, level=one_of(("L2", "L3"))))

_VERDICT = one_of(words.VERDICTS)
_GRADE = one_of(words.GRADES)
_HOURS = between(0.0001, 1_000_000)
_COUNT = whole(0)
_THRESHOLD = under("6.2", between(0.5, 1))
_RESERVED = under("10.1", TEXTS)
_SIGNED = under("10.1", TEXT)
_WORDED = Shape(lambda text: isinstance(text, str) and any(map(str.isalnum, text)), "some words")
_ALL_CLASSES = Shape(
    lambda roles: is_texts(roles) and set(roles) >= set(words.VERIFIERS),
    f"a list with each of {', '.join(words.VERIFIERS)}",
    "7.1",
)

_FIELDS: Mapping[str, Mapping[str, Shape]] = {
    "CALL": {
        "question": TEXT,
        "scope": TEXTS,
        "out_of_scope": TEXTS,
        "required_roles": _ALL_CLASSES,
        "deadline_position_h": _HOURS,
        "deadline_rebuttal_h": _HOURS,
        "designated_challenger": under("7.3", TEXT),
        "theta": _THRESHOLD,
        "attachments": TEXTS,
        "participants": list_of(
            object_with(agent_id=TEXT, role=one_of(words.ROLES), tier=one_of(words.TIERS))
        ),
        "trust": under("8.4", mapping_to(SHARE)),
        "calibration": under("6.4", mapping_to(SHARE)),
        "contract_verdict": _VERDICT,
        "reserved_for_adjudication": _RESERVED,
        "risk": under("10.2", one_of(words.RISKS)),
        "round_limit": whole(1),
        "kept_numbers": under("11.1", TEXTS),
        "appeal_of": under("12.2", object_with(case_id=TEXT, participants=TEXTS)),
        "evidence_refs": TEXTS,
    },
    "POSITION": {
        "verdict": _VERDICT,
        "confidence": under("6.3", SHARE),
        "evidence_grade": _GRADE,
        "evidence_refs": TEXTS,
        "assertions": mapping_to(one_of(("pass", "fail", "unknown"))),
        "reservations": TEXTS,
        "reserved_for_adjudication": _RESERVED,
        "rationale": ANY_TEXT,
        "note": ANY_TEXT,
        "corrected_grade": object_with(grade=_GRADE),
        "proxy_recorded": under("10.3", FLAG),
    },
    "CHALLENGE": {
        "target_agent": TEXT,
        "target_msg_id": TEXT,
        "target_claim": _WORDED,
        "challenge_type": one_of(words.CHALLENGE_TYPES),
        "grounds": _WORDED,
        "proposed_fix": ANY_TEXT,
        "blocking": under("12.1", one_of(words.BLOCKING_GROUNDS)),
    },
    "REBUTTAL": {
        "in_reply_to_challenge": TEXT,
        "response": one_of(words.RESPONSES),
        "revised_verdict": _VERDICT,
        "revised_confidence": SHARE,
        "grounds": TEXT,
    },
    "BAIT_PROBE": {"bait_id": TEXT, "bait_kind": one_of(words.BAIT_KINDS), "target_agent": TEXT},
    "BAIT_RESULT": {
        "bait_id": TEXT,
        "hit": FLAG,
        "target_agent": TEXT,
        "earlier_hits": under("8.4", _COUNT),
    },
    "CONVERGENCE_REPORT": {
        "weighted_agreement": SHARE,
        "threshold": _THRESHOLD,
        "participants": _COUNT,
        "cold_count": _COUNT,
        "byzantine_tolerance_f": _COUNT,
        "challenges_raised": _COUNT,
        "challenges_resolved": _COUNT,
        "blocking_objections": TEXTS,
        "degraded_mode": FLAG,
        "next_state": one_of(NEXT_STATES),
        "reserved_for_adjudication": _RESERVED,
    },
    "ADJUDICATION": {
        "decision": TEXT,
        "scope": TEXT,
        "basis": TEXT,
        "effective_from": TEXT,
        "revocable": FLAG,
        "human_signature": _SIGNED,
        "reserved_item": one_of(words.RESERVED_MATTERS),
        "verdict": _VERDICT,
    },
    "SUSPEND": {"reason": TEXT, "lifts": TEXT},
    "RECEIPT": {
        "verdict": _VERDICT,
        "confidence": SHARE,
        "evidence_grade": _GRADE,
        "reserved_for_adjudication": _RESERVED,
        "proxy_recorded": under("10.3", FLAG),
    },
    "RELEASE": {"human_signature": _SIGNED},
    "REVOKE": {"reason": TEXT, "evidence_refs": SOME_TEXTS, "human_signature": _SIGNED},
    "REVIEW_OPINION": {
        "target_sha256": TEXT,
        "checklist": Shape(lambda value: type(value) in (dict, list), "the twelve checks"),
        "verdict": one_of(("APPROVED", "APPROVED_WITH_CONDITIONS", "REJECTED")),
    },
}

# The clause that a refusal cites, unless the field's shape names its own.
_CLAUSES = {
    "CALL": "4.2.1",
    "POSITION": "4.2.2",
    "CHALLENGE": "7.2",
    "REBUTTAL": "4.2.4",
    "BAIT_PROBE": "4.2.5",
    "BAIT_RESULT": "4.2.5",
    "CONVERGENCE_REPORT": "4.2.6",
    "ADJUDICATION": "4.2.7",
    "SUSPEND": "5.2",
    "RECEIPT": "4.3",
    "RELEASE": "9.2",
    "REVOKE": "12.3",
    "REVIEW_OPINION": "10.5",
}

# Laid flat once, because the loop below runs for every message.
_CHECKS = {
    kind: [(name, shape.fits, name in words.REQUIRED_FIELDS[kind]) for name, shape in row.items()]
    for kind, row in _FIELDS.items()
}


def check_payload(kind: str, payload: Mapping[str, Any]) -> None:
    """Refuse the first field that is missing or misshapen. A null field is an absent one."""
    for name, fits, required in _CHECKS[kind]:
        value = payload.get(name)
        is_sound = not required if value is None else fits(value)
        if not is_sound:
            shape = _FIELDS[kind][name]
            found = "is missing" if value is None else f"is {shown(value)}"
            raise refusal(
                "L1",
                shape.clause or _CLAUSES[kind],
                f"The {kind}'s `{name}` {found}. It must be {shape.wanted}.",
            )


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
    """A table for `bytes.translate`: these characters become `x`, and all others spaces."""
    return bytes(ord("x" if chr(code) in characters else " ") for code in range(256))


_DIGITS = _marking(digits)
_WORDS = _marking(f"{ascii_letters}{digits}_-")
_NUMBER_SEPARATORS = b" -.()"
_LONG_NUMBER = b"x" * 9
_LONG_WORD = b"x" * 20
_LABELS = re.compile("pass[wp]|_pass|pwd|secret|token|credential|key|authorization|bearer|cookie")


def free_texts(payload: Mapping[str, Any]) -> list[str]:
    """What the sender wrote in prose, apart from ids, hashes and paths."""
    texts = []
    for name in _FREE_TEXT.intersection(payload):
        value = payload[name]
        if isinstance(value, str):
            texts.append(value)
        elif value and isinstance(value, list):
            texts += [item for item in value if isinstance(item, str)]
    return texts


def check_privacy(payload: dict[str, Any], kept: Collection[str]) -> None:
    """Refuse personal data and secrets in free text, but for the numbers that the CALL keeps."""
    text = "\n".join(sorted(free_texts(payload)))
    if not _is_suspect(text):
        return
    masked = sparing(kept, redact)(text)
    if found := [kind for mask, kind in _MASKS.items() if masked.count(mask) > text.count(mask)]:
        sentence = f"The text holds {' and '.join(found)}. Mask that before the message is sealed."
        raise refusal("L1", "11.1", sentence)


def _is_suspect(text: str) -> bool:
    """Whether the text shows any sign of needing redaction, which is slow beside the fold."""
    if "@" in text:
        return True
    narrow = text.encode("ascii", "replace")
    if _LONG_NUMBER in narrow.translate(_DIGITS, _NUMBER_SEPARATORS):
        return True
    if _LONG_WORD in narrow.translate(_WORDS):
        return True
    may_assign = ":" in text or "=" in text or "--" in text or "Bearer" in text
    return may_assign and bool(_LABELS.search(text.lower()))
