"""A session's state, offered to the user's own identity before it can be lost."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from upheld.domain.canonical import escaped
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.errors import InputError
from upheld.domain.evidence.history import read_run
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.handoff.items import NOTE, SESSION
from upheld.domain.ledger.pins import Pin, text_in
from upheld.engine.gate.inquiry import Inquiry
from upheld.engine.gate.session import Place, Session, Speaker
from upheld.engine.handoff.offer import (
    file_as_it_is,
    item_of,
    pin_files,
    record_offer,
    worktree_key,
)

_MOST_FILES = 100  # a stop must stay quick; the state says how many more there are
_MOST_OF_A_KIND = 5
_PINS_SEARCHED = 50
_OFFERS_KEPT = 400


def offer_state(inquiry: Inquiry, speaker: Speaker, session: Session) -> None:
    place, context = inquiry.place, inquiry.place.context
    changed = [path for path in inquiry.work.edits if path in inquiry.session_changes]
    verdicts = [inquiry.refresher.verdict(check) for check in place.contract.checks]
    state = {
        "session": escaped(speaker.session),
        "tree": inquiry.refresher.tree,
        "checks": {verdict.name: verdict.verdict for verdict in verdicts},
        "files_left_out": max(len(changed) - _MOST_FILES, 0),
    }
    deciding = (
        pin for each in verdicts if each.pin for pin in context.ledger.starting_with(each.pin)
    )
    pins = [
        *pin_files(context, _payloads(place, changed[:_MOST_FILES])),
        *deciding,
        *_latest_runs(place, session),
        *_claims_not_upheld(place, speaker),
        *notes_left(place),
        context.record(SESSION, state),
    ]
    offer = record_offer(context, context.user().id, [item_of(pin) for pin in pins])
    for name in _names(place, speaker):
        context.ledger.revise(name, lambda _: offer.id.encode())


def last_offer(place: Place, speaker: Speaker) -> str | None:
    """This session's own, or else the newest in its work tree."""
    place.context.ledger.forget("handover/", keep=_OFFERS_KEPT)
    stored = filter(None, map(place.context.ledger.recall, _names(place, speaker)))
    return next(stored, b"").decode() or None


def notes_left(place: Place) -> list[Pin]:
    context = place.context
    notes = context.ledger.find(NOTE, ("checkout", worktree_key(context)))
    return list(islice(_own(place, notes), _MOST_OF_A_KIND))


def _names(place: Place, speaker: Speaker) -> tuple[str, str]:
    return f"handover/{place.root}\n{speaker.session}", f"handover/{place.root}"


def _payloads(place: Place, paths: list[str]) -> Iterator[dict[str, Any]]:
    for path in paths:
        with suppress(InputError):  # a submodule, or too large to read at every stop
            yield file_as_it_is(place.context, path)


def _latest_runs(place: Place, session: Session) -> list[Pin]:
    """How the project has been tested, apart from the contract's checks."""
    seen = {check.invocation for check in place.contract.checks}
    latest = []
    for pin in islice(place.context.ledger.find(EVIDENCE), _PINS_SEARCHED):
        if (invocation := text_in(pin.payload, "invocation")) not in seen:
            seen.add(invocation)
            run = read_run(pin)
            if run and run.time.timestamp() >= session.began:
                latest.append(pin)
    return list(islice(_own(place, iter(latest)), _MOST_OF_A_KIND))


def _claims_not_upheld(place: Place, speaker: Speaker) -> list[Pin]:
    """The session's last claim of each kind, where that did not hold."""
    last: dict[str, Pin] = {}
    claims = place.context.ledger.find(CLAIM, ("session", escaped(speaker.session)))
    for pin in islice(claims, _PINS_SEARCHED):
        last.setdefault(text_in(pin.payload, "kind"), pin)
    doubted = (
        pin for pin in last.values() if text_in(pin.payload, "verdict") in ("FAIL", "UNKNOWN")
    )
    return list(_own(place, doubted))


def _own(place: Place, pins: Iterator[Pin]) -> Iterator[Pin]:
    """Nobody else's words may reach the agent's context."""
    key = place.context.user().key
    return (pin for pin in pins if pin.key == key and pin.is_intact())
