"""Handing a session's state to its successor, after a compaction or in a later session.

The state is offered to the user's own identity before it can be lost. At the next start the offer
is recomputed and acked, and the agent is briefed on what still stands.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from upheld.domain.canonical import escaped
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.contracts.model import Contract
from upheld.domain.errors import InputError
from upheld.domain.evidence.history import read_run
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.gate.events import Agent
from upheld.domain.handoff.brief import Handover, brief
from upheld.domain.handoff.items import FILE, NOTE, SESSION
from upheld.domain.handoff.state import HandoffState
from upheld.domain.ledger.pins import Pin, text_in
from upheld.engine.check_status import CheckStatus
from upheld.engine.context import Context
from upheld.engine.gate.session import OpenSession
from upheld.engine.gate.trees import WatchedTree
from upheld.engine.gate.turn import Turn
from upheld.engine.handoff.ack import Recomputation, acknowledge
from upheld.engine.handoff.offer import (
    file_as_it_is,
    item_of,
    pin_files,
    record_offer,
    worktree_key,
)
from upheld.engine.handoff.sources import LedgerSource
from upheld.engine.handoff.state import chain_of

_MOST_FILES = 100  # a stop must stay quick; the state says how many more there are
_MOST_OF_A_KIND = 5
_PINS_SEARCHED = 50
_OFFERS_KEPT = 400
_DIFFERENCES = {"changed": "CHANGED since", "absent": "DELETED since"}


def offer_state(turn: Turn, session: OpenSession) -> None:
    tree, context, contract, agent = (
        turn.tree,
        turn.tree.context,
        turn.runner.contract,
        session.agent,
    )
    changed = [path for path in turn.edits.files if path in turn.session_changes]
    verdicts = [turn.runner.verdict(check) for check in contract.checks]
    state = {
        "session": escaped(agent.session),
        "tree": turn.runner.tree,
        "checks": {verdict.name: verdict.verdict for verdict in verdicts},
        "files_left_out": max(len(changed) - _MOST_FILES, 0),
    }
    deciding = (
        pin for each in verdicts if each.pin for pin in context.ledger.starting_with(each.pin)
    )
    pins = [
        *pin_files(context, _payloads(context, changed[:_MOST_FILES])),
        *deciding,
        *_latest_runs(context, contract, session.state.began),
        *_claims_not_upheld(context, agent),
        *_notes_left(context),
        context.record(SESSION, state),
    ]
    offer = record_offer(context, context.user().id, [item_of(pin) for pin in pins])
    for name in _names(tree, agent):
        context.ledger.revise(name, lambda _: offer.id.encode())


def take_over(tree: WatchedTree, contract: Contract, agent: Agent) -> str | None:
    """The brief, if there is anything to tell."""
    context = tree.context
    notes = [(pin.time, pin.payload["text"]) for pin in _notes_left(context)]
    offer_id, source = _last_offer(tree, agent), LedgerSource(context.ledger)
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
    recomputation, status = Recomputation(source, context), CheckStatus(context)
    kinds = {difference.pin_id: difference.kind for difference in differences}
    contracted = {check.invocation for check in contract.checks}
    runs = filter(None, (read_run(pin) for pin in pins if pin.path == EVIDENCE))
    handover = Handover(
        time=state.time,
        files=[_file(pin, kinds) for pin in pins if pin.path == FILE],
        files_left_out=state.payload["files_left_out"],
        checks=[
            (
                check,
                state.payload["checks"].get(check.name),
                status.judge(check, recomputation.tree),
            )
            for check in contract.checks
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
    return pin.payload["file"], _DIFFERENCES.get(differences.get(pin.id, ""), same)


def _last_offer(tree: WatchedTree, agent: Agent) -> str | None:
    """This session's own, or else the newest in its work tree."""
    tree.context.ledger.forget("handover/", keep=_OFFERS_KEPT)
    stored = filter(None, map(tree.context.ledger.recall, _names(tree, agent)))
    return next(stored, b"").decode() or None


def _notes_left(context: Context) -> list[Pin]:
    notes = context.ledger.find(NOTE, ("checkout", worktree_key(context)))
    return list(islice(_own(context, notes), _MOST_OF_A_KIND))


def _names(tree: WatchedTree, agent: Agent) -> tuple[str, str]:
    return f"handover/{tree.root}\n{agent.session}", f"handover/{tree.root}"


def _payloads(context: Context, paths: list[str]) -> Iterator[dict[str, Any]]:
    for path in paths:
        with suppress(InputError):  # a submodule, or too large to read at every stop
            yield file_as_it_is(context, path)


def _latest_runs(context: Context, contract: Contract, since: float) -> list[Pin]:
    """How the project has been tested, apart from the contract's checks."""
    seen = {check.invocation for check in contract.checks}
    latest = []
    for pin in islice(context.ledger.find(EVIDENCE), _PINS_SEARCHED):
        if (invocation := text_in(pin.payload, "invocation")) not in seen:
            seen.add(invocation)
            run = read_run(pin)
            if run and run.time.timestamp() >= since:
                latest.append(pin)
    return list(islice(_own(context, iter(latest)), _MOST_OF_A_KIND))


def _claims_not_upheld(context: Context, agent: Agent) -> list[Pin]:
    """The session's last claim of each kind, where that did not hold."""
    last: dict[str, Pin] = {}
    claims = context.ledger.find(CLAIM, ("session", escaped(agent.session)))
    for pin in islice(claims, _PINS_SEARCHED):
        last.setdefault(text_in(pin.payload, "kind"), pin)
    doubted = (
        pin for pin in last.values() if text_in(pin.payload, "verdict") in ("FAIL", "UNKNOWN")
    )
    return list(_own(context, doubted))


def _own(context: Context, pins: Iterator[Pin]) -> Iterator[Pin]:
    """Nobody else's words may reach the agent's context."""
    key = context.user().key
    return (pin for pin in pins if pin.key == key and pin.is_intact())
