"""Putting a judged claim on the record of the agent whose word it was."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from upheld.domain.claims.verdict import CLAIM, ClaimVerdict
from upheld.domain.ledger.pins import Pin, text_in
from upheld.domain.masking.masker import Masker
from upheld.domain.verdicts import Verdict
from upheld.engine.context import Context

_PINS_SEARCHED = 200
_SPEAKER = ("agent", "model", "subagent", "turn")


def record_claim(
    context: Context,
    claim: ClaimVerdict,
    occasion: Mapping[str, Any],
    masker: Masker,
    *,
    may_repeat: bool = False,
) -> None:
    """A false word that only repeats a subagent's, about the same files, is the subagent's."""
    payload = claim.to_payload(masker) | dict(occasion)
    is_false = claim.verdict is Verdict.FAIL
    first = _said_by_subagent(context, claim, occasion) if may_repeat and is_false else None
    if first is None:
        context.record(CLAIM, payload)
        return
    if not first.says("verdict", Verdict.FAIL):  # no check is run at a subagent's stop
        context.record(CLAIM, payload | {name: first.payload[name] for name in (*_SPEAKER, "text")})
    reason = f"It repeats the word of {first.payload['agent']}, which is false. {payload['reason']}"
    context.record(CLAIM, payload | {"verdict": Verdict.UNKNOWN, "reason": reason})


def _said_by_subagent(
    context: Context, claim: ClaimVerdict, occasion: Mapping[str, Any]
) -> Pin | None:
    key = context.user().key
    for pin in islice(context.ledger.find(CLAIM, ("session", occasion["session"])), _PINS_SEARCHED):
        is_same = pin.says("kind", claim.kind) and pin.says("tree", occasion["tree"])
        if is_same and text_in(pin.payload, "subagent") and pin.key == key and pin.is_intact():
            # If its word held, it spoke of less than the parent does.
            return None if Verdict(pin.payload["verdict"]).holds else pin
    return None
