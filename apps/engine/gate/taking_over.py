"""At a session's start: recompute the last offer, ack it once, and brief the agent."""

from collections.abc import Mapping

from upheld.domain.claims.verdict import CLAIM
from upheld.domain.evidence.history import read_run
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.handoff.brief import Handover, brief
from upheld.domain.handoff.items import FILE, SESSION
from upheld.domain.handoff.state import HandoffState
from upheld.domain.ledger.pins import Pin
from upheld.engine.check_status import Standing
from upheld.engine.gate.handing_over import last_offer, notes_left
from upheld.engine.gate.session import Place, Speaker
from upheld.engine.handoff.ack import Recomputation, acknowledge
from upheld.engine.handoff.sources import LedgerSource
from upheld.engine.handoff.state import chain_of

_STANDINGS = {"changed": "CHANGED since", "absent": "DELETED since"}


def take_over(place: Place, speaker: Speaker) -> str | None:
    """The brief, if there is anything to tell."""
    context = place.context
    notes = [(pin.time, pin.payload["text"]) for pin in notes_left(place)]
    offer_id, source = last_offer(place, speaker), LedgerSource(context.ledger)
    part = chain_of(source, offer_id)[offer_id] if offer_id else None
    if part is None or part.offer is None or part.state is HandoffState.INVALID:
        return brief(Handover(notes[0][0], (), 0, (), (), (), notes)) if notes else None

    with context.ledger.lock(f"ack/{offer_id}", timeout=5):  # sessions may start together
        differences = acknowledge(context, part.offer.pin_id).differences
    found = (pin for item in part.offer.items for pin in context.ledger.starting_with(item.pin_id))
    pins = sorted((pin for pin in found if pin.is_intact()), key=lambda pin: -pin.order)
    state = next((pin for pin in pins if pin.path == SESSION), None)
    if state is None:
        return None
    recomputation, standing = Recomputation(source, context), Standing(context)
    kinds = {difference.pin_id: difference.kind for difference in differences}
    contracted = {check.invocation for check in place.contract.checks}
    runs = filter(None, (read_run(pin) for pin in pins if pin.path == EVIDENCE))
    handover = Handover(
        time=state.time,
        files=[_file(pin, kinds) for pin in pins if pin.path == FILE],
        files_left_out=state.payload["files_left_out"],
        checks=[
            (
                check,
                state.payload["checks"].get(check.name),
                standing.judge(check, recomputation.tree),
            )
            for check in place.contract.checks
        ],
        runs=[
            (run, run.pin.id not in kinds)
            for run in runs
            if run.evidence.invocation not in contracted
        ],
        claims=[(pin.payload["text"], pin.payload["reason"]) for pin in pins if pin.path == CLAIM],
        notes=notes,
    )
    return brief(handover)


def _file(pin: Pin, differences: Mapping[str, str]) -> tuple[str, str]:
    same = "unchanged since" if pin.payload["sha256"] else "unchanged since it was deleted"
    return pin.payload["file"], _STANDINGS.get(differences.get(pin.id, ""), same)
