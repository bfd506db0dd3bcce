"""Legacy receipts: the flat verdicts that came before the protocol, and stay valid (§4.3)."""

import re
from datetime import datetime
from typing import Any

from upheld.domain.maip.messages.seals import short_signature
from upheld.domain.maip.messages.shapes import SHARE, Shape, is_text, one_of
from upheld.domain.maip.vocabulary import GRADES

_SIGNED = ("agent_id", "verdict", "ledger_sha256")


def is_sha256(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[0-9a-fA-F]{64}", value))


def _is_date(value: Any) -> bool:
    try:
        datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return False
    return True


def _are_assertions(value: Any) -> bool:
    if not isinstance(value, dict) or not value:
        return False
    return all(
        re.fullmatch(r"A[0-9]{2}", key) and outcome in ("pass", "fail", "unknown")
        for key, outcome in value.items()
    )


_REQUIRED = {
    "agent_id": Shape(is_text, "the verifier's name"),
    "verdict": Shape(one_of(("PASS", "CONDITIONAL", "FAIL")).fits, "PASS, CONDITIONAL or FAIL"),
    "ledger_sha256": Shape(is_sha256, "64 hex digits"),
    "checked_at": Shape(_is_date, "a date, as YYYY-MM-DD"),
    "assertions": Shape(
        _are_assertions, "an object that maps A01, A02 ... to pass, fail or unknown"
    ),
    "dept_stance": Shape(is_text, "some text"),
    "signature": Shape(is_text, "16 hex digits"),
}
_OPTIONAL = {
    "reservations": Shape(lambda value: isinstance(value, list), "a list"),
    "confidence": Shape(SHARE.fits, "from 0 to 1"),
    "evidence_grade": Shape(one_of(GRADES).fits, "E1, E2, E3 or E4"),
}


def receipt_faults(payload: Any) -> list[str]:
    """A sentence for each thing that is wrong with a receipt."""
    if not isinstance(payload, dict):
        return ["A receipt must be a JSON object."]
    stated = {name: shape for name, shape in _OPTIONAL.items() if payload.get(name) is not None}
    faults = [
        f"The receipt's `{name}` must be {shape.wanted}."
        for name, shape in (_REQUIRED | stated).items()
        if not shape.fits(payload.get(name))
    ]
    signable = all(is_text(payload.get(name)) for name in (*_SIGNED, "signature"))
    if signable and payload["signature"] != receipt_signature(payload):
        faults.append("The receipt's `signature` does not fit its agent, verdict and fingerprint.")
    return faults


def receipt_signature(receipt: dict[str, Any]) -> str:
    """A receipt's own signature. The envelope's has another formula, so a sent receipt has both."""
    return short_signature(*(receipt[name] for name in _SIGNED))


def is_receipt(document: Any) -> bool:
    """Whether a file means to be a lone receipt, rather than a transcript or a message."""
    if not isinstance(document, dict) or "messages" in document or "msg_type" in document:
        return False
    return "agent_id" in document or "assertions" in document
