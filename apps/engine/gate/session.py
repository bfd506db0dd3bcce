"""What is remembered of a session between hook calls. It is scratch state, never shared."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from attrs import asdict, define, field

from upheld.domain.contracts.model import Contract
from upheld.engine.context import Context

_PREFIX = "session/1/"  # the format's version; a session in another starts afresh
_SESSIONS_KEPT = 200


class Speaker(NamedTuple):
    """Who is acting."""

    session: str
    agent: str  # the name on its record
    subagent: str = ""  # tells a session's agents apart; empty for the main one
    model: str = ""


class Place(NamedTuple):
    """A work tree that the gate watches."""

    root: str
    context: Context
    contract: Contract  # as accepted


@define(kw_only=True)
class Work:
    """A session's doings in one work tree. `edits` and `recent` give each path's tree before."""

    head: str | None = None  # the commit at its first call that could write
    baseline: str | None = None  # the tree before its first change
    mark: int = 0  # the ledger's order at that moment
    left: str | None = None  # the tree as its last judged change left it
    resumed: str | None = None  # the tree on which it last went back to work after others' changes
    edits: dict[str, str] = field(factory=dict)
    incidental: list[str] = field(factory=list)  # edits by a command that did not name the path
    disclosed: dict[str, str] = field(factory=dict)  # check: the failing run that was owned up to
    open_calls: dict[str, dict[str, Any]] = field(factory=dict)  # by id: those not seen to end
    # Since the last stop that was judged and allowed:
    turn_tree: str | None = None
    recent: dict[str, str] = field(factory=dict)
    brought: list[str] = field(factory=list)  # changed by a pull, a checkout or the like
    parked: dict[str, list[str]] = field(factory=dict)  # displaced edits: their tree and origins
    editors: list[str] = field(factory=list)  # which of the session's agents edited


@define(kw_only=True)
class Session:
    began: float
    turn_began: float
    turn: int = 0
    model: str = ""
    changed: bool = False  # whether this turn has edited anything
    refusals: dict[str, int] = field(factory=dict)  # in a row, by subagent
    said: list[str] = field(factory=list)  # keys of remarks
    elsewhere: list[str] = field(factory=list)  # files named outside any watched work tree
    last_place: dict[str, str] = field(factory=dict)  # by subagent: where it last edited
    places: dict[str, Work] = field(factory=dict)  # by root

    def work(self, root: str) -> Work:
        return self.places.setdefault(root, Work())

    def close_turn(self, now: float) -> None:
        """Edits from an interrupted turn stay open, and are judged with the next ones."""
        for work in self.places.values():
            work.open_calls = {}
            if self.changed or not work.recent:
                work.turn_tree, work.recent, work.brought, work.editors = None, {}, [], []
                work.parked = {}
        self.turn, self.turn_began, self.changed = self.turn + 1, now, False


def recall(context: Context, speaker: Speaker) -> Session:
    return _read(context, context.ledger.recall(_PREFIX + speaker.session))


def update(context: Context, speaker: Speaker, change: Callable[[Session], object]) -> None:
    """Apply `change` atomically, since a session's calls overlap."""

    def revised(stored: bytes | None) -> bytes:
        session = _read(context, stored)
        if not speaker.subagent:
            session.model = speaker.model or session.model
        change(session)
        return json.dumps(asdict(session)).encode()

    context.ledger.revise(_PREFIX + speaker.session, revised)


def forget_old_sessions(context: Context) -> None:
    context.ledger.forget(_PREFIX, keep=_SESSIONS_KEPT)


def _read(context: Context, stored: bytes | None) -> Session:
    if stored is None:
        now = context.clock.now().timestamp()
        return Session(began=now, turn_began=now)
    fields = json.loads(stored)
    places = {root: Work(**work) for root, work in fields.pop("places").items()}
    return Session(**fields, places=places)
