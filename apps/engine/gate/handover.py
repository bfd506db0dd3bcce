"""A session's state, kept at each stop and offered to the user's own identity.

Most states are replaced by the next stop's before any session starts. So a stop only keeps a draft
in the private store, and the draft becomes pins and an offer when a session comes to take it.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from upheld.domain.canonical import escaped, timestamp
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.contracts.model import Contract
from upheld.domain.errors import InputError
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.handoff.brief import end_of, question_in
from upheld.domain.handoff.items import NOTE, SESSION
from upheld.domain.journal.events import Agent
from upheld.domain.ledger.pins import Pin, text_in
from upheld.domain.private_state import HANDOVER, QUESTION
from upheld.engine.context import Context
from upheld.engine.gate.session import OpenSession
from upheld.engine.gate.turn import WatchedTurn
from upheld.engine.handoff.offer import (
    file_as_it_is,
    item_of,
    pin_files,
    record_offer,
    worktree_key,
)
from upheld.engine.record.trees import WatchedTree

_DRAFT_VERSION = 1
_MOST_FILES = 100  # a stop must stay quick; the state says how many more there are
_MOST_OF_A_KIND = 5
_PINS_SEARCHED = 50
_CLOSING_CHARS = 20_000


def keep_state(turn: WatchedTurn, session: OpenSession) -> None:
    tree, context, contract, agent = (
        turn.tree,
        turn.tree.context,
        turn.runner.contract,
        session.agent,
    )
    changed = [path for path in turn.change.edits.files if path in turn.change.session_changes]
    verdicts = [turn.runner.verdict(check) for check in contract.checks]
    state = {
        "session": escaped(agent.session),
        "time": timestamp(context.clock.now()),
        "tree": turn.runner.tree,
        "checks": {verdict.name: verdict.verdict for verdict in verdicts},
        "files_left_out": max(len(changed) - _MOST_FILES, 0),
    }
    others = [
        *_latest_runs(context, contract, session.state.began),
        *_claims_not_upheld(context, agent),
        *notes_left(context),
    ]
    draft = {
        "v": _DRAFT_VERSION,
        "names": [HANDOVER.name(name) for name in _names(tree, agent)],
        "state": state,
        "files": list(_payloads(context, changed[:_MOST_FILES])),
        "pins": [*(each.pin for each in verdicts if each.pin), *(pin.id for pin in others)],
    }
    for name in _names(tree, agent):
        context.private(HANDOVER, name).put(json.dumps(draft))


def keep_question(session: OpenSession, message: str, mask: Callable[[str], str]) -> None:
    """It stays on this machine. A stop that asks nothing ends the last question."""
    tree = session.trees.own
    kept = tree.context.private(QUESTION, tree.root)
    if question := question_in(message[-_CLOSING_CHARS:]):
        kept.put([escaped(session.agent.session), end_of(escaped(mask(question)))])
    elif kept.get():
        kept.put(None)


def question_left(tree: WatchedTree, agent: Agent) -> str:
    """A session that goes on may since have had its own answered."""
    asker, question = tree.context.private(QUESTION, tree.root).get() or ("", "")
    return "" if asker == escaped(agent.session) else question


def last_offer(tree: WatchedTree, agent: Agent) -> str | None:
    """This session's own, or else the newest in its work tree. A draft is offered now."""
    context = tree.context
    with context.ledger.lock(HANDOVER.name(tree.root), timeout=5):  # sessions may start together
        kept = (context.private(HANDOVER, name).get() for name in _names(tree, agent))
        stored = next(filter(None, kept), "")
        if not stored.startswith("{"):
            return stored or None
        if (draft := json.loads(stored))["v"] != _DRAFT_VERSION:
            return None
        offer = _offer(context, draft).id
        for name in draft["names"]:
            context.private(HANDOVER, name.removeprefix(HANDOVER.prefix)).replace(stored, offer)
        return offer


def _offer(context: Context, draft: dict[str, Any]) -> Pin:
    pins = [
        *pin_files(context, draft["files"]),
        *(pin for pin_id in draft["pins"] for pin in context.ledger.starting_with(pin_id)),
        context.record(SESSION, draft["state"]),
    ]
    return record_offer(context, context.user().id, [item_of(pin) for pin in pins])


def notes_left(context: Context) -> list[Pin]:
    notes = context.ledger.find(NOTE, ("checkout", worktree_key(context)))
    return list(islice(_own(context, notes), _MOST_OF_A_KIND))


def _names(tree: WatchedTree, agent: Agent) -> tuple[str, str]:
    return f"{tree.root}\n{agent.session}", tree.root


def _payloads(context: Context, paths: list[str]) -> Iterator[dict[str, Any]]:
    for path in paths:
        with suppress(InputError):  # a submodule, or too large to read at every stop
            yield file_as_it_is(context, path)


def _latest_runs(context: Context, contract: Contract, since: float) -> list[Pin]:
    """How the project has been tested, apart from the contract's checks."""
    seen = {check.invocation for check in contract.checks}
    key, latest = context.user().key, []
    for pin in islice(context.ledger.find(EVIDENCE), _PINS_SEARCHED):
        if pin.key == key and (invocation := text_in(pin.payload, "invocation")) not in seen:
            seen.add(invocation)
            run = context.read_run(pin)
            if run and run.time.timestamp() >= since:
                latest.append(pin)
    return latest[:_MOST_OF_A_KIND]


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
