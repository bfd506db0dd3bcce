"""From what a participant wrote, as prose or as JSON, to a payload that is fit to seal."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from upheld.domain.errors import InputError
from upheld.domain.redaction import redact

MAX_REPLY_CHARS = 1_000_000
_MAX_DEPTH = 20
_MAX_FALSE_STARTS = 2000

# The field that gives each type away, in the order that they are tried.
_TELLS = {
    "checked_at": "RECEIPT",
    "decision": "ADJUDICATION",
    "weighted_agreement": "CONVERGENCE_REPORT",
    "response": "REBUTTAL",
    "target_claim": "CHALLENGE",
    "challenge_type": "CHALLENGE",
    "verdict": "POSITION",
}
_CAPITALS = ("verdict", "revised_verdict", "evidence_grade", "challenge_type", "response")
_LINKS = ("agent_id", "target_agent", "target_msg_id", "in_reply_to_challenge")
_VERBATIM = frozenset({*_LINKS, "ledger_sha256", "signature"})
_THE_ENGINES = ("corrected_grade", "filed_for", "ledger_sha256", "msg_type")


class Reply(NamedTuple):
    msg_type: str
    payload: dict[str, Any]
    fingerprint: Any = None  # of the dossier that it says it read, if it says


def read_reply(text: str) -> Reply:
    """The last JSON object that is a payload or an envelope. Who sent it is never read from it."""
    replies = list(filter(None, map(_reply_in, objects_in(text))))
    if not replies:
        raise InputError(
            "The reply holds no JSON object with the fields that the packet asks for. "
            "Check its quotes and commas; it may stand in a code fence."
        )
    return replies[-1]


def objects_in(text: str) -> Iterator[dict[str, Any]]:
    """The outermost JSON objects among prose."""
    if len(text) > MAX_REPLY_CHARS:
        raise InputError(f"The reply is over the limit of {MAX_REPLY_CHARS:,} characters.")
    decoder = json.JSONDecoder(parse_constant=str, strict=False)
    opening, position, false_starts = re.compile(r'\{\s*["}]'), 0, 0
    while (start := opening.search(text, position)) and false_starts < _MAX_FALSE_STARTS:
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position, false_starts = start.start() + 1, false_starts + 1
        else:
            yield value


def redacted(value: Any, names: Collection[str], depth: int = 0) -> Any:
    """A payload with personal data masked (§11.1). This comes before any hashing."""
    if depth > _MAX_DEPTH:
        raise InputError(f"The reply is nested more than {_MAX_DEPTH} levels deep.")
    if isinstance(value, str):
        return redact(value.encode(errors="replace").decode(), names)
    if isinstance(value, list):
        return [redacted(each, names, depth + 1) for each in value]
    if isinstance(value, dict):
        return {
            redacted(key, ()): each if _is_link(key, each) else redacted(each, names, depth + 1)
            for key, each in value.items()
        }
    return str(value) if value in (float("inf"), float("-inf")) else value


def _is_link(key: str, value: Any) -> bool:
    return key in _VERBATIM and isinstance(value, str) and value.isprintable()


def _reply_in(found: dict[str, Any]) -> Reply | None:
    inner = found.get("payload")
    payload = {
        key.strip().lower(): v for key, v in (inner if isinstance(inner, dict) else found).items()
    }
    told = next((kind for field, kind in _TELLS.items() if field in payload), None)
    kind = found.get("msg_type", told)
    if not isinstance(kind, str):
        return None
    fingerprint = found.get("ledger_sha256", payload.get("ledger_sha256"))
    if kind.upper() == "RECEIPT":  # its own signature covers its fields
        return Reply("RECEIPT", payload, fingerprint)
    for field in _CAPITALS:
        if isinstance(payload.get(field), str):
            payload[field] = payload[field].strip().upper()
    own = {key: value for key, value in payload.items() if key not in _THE_ENGINES}
    return Reply(kind.upper(), own, fingerprint)
