"""What is known of a session: the value that `attribution` folds its journal into."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from attrs import asdict, define, field

from upheld.domain.gate.course import Course
from upheld.domain.journal.entries import CallBegan, Checkpoint, JournalEntry, decoded
from upheld.domain.shapes import has_shape


@define
class Edit:
    """A file that the session has changed. The trees hold what the file was before."""

    before_session: str
    before_turn: str | None  # None if the open turn has not touched it
    times: list[float]  # of its latest changes, oldest first
    deliberate: bool  # false while it has only been changed by commands that did not name it
    left_in: str | None = None  # the first tree seen since its latest change, if there is one


@define
class Displaced:
    """An edit that a checkout took away. It counts again if the file comes back as it was."""

    tree: str  # holds the file as the session had it
    before_session: str
    before_turn: str | None


@define(kw_only=True)
class SessionEdits:
    """A session's doings in one work tree."""

    files: dict[str, Edit] = field(factory=dict)
    head: str | None = None  # the commit that it started from; empty for none; None if not seen
    baseline: str | None = None  # the tree before its first change
    baseline_time: float | None = None
    last_judged: str | None = None  # the tree as its last judged change left it
    resumed_on: str | None = None  # the tree on which it last went back to work after others
    resumed_time: float = 0
    last_stop: str | None = None  # the tree at its last stop
    between_turns: str | None = None  # the last tree seen before the open turn
    admitted: dict[str, str] = field(factory=dict)  # by check: a failing run that it owned up to
    open_calls: dict[str, CallBegan] = field(factory=dict)  # by id: those not seen to end
    in_background: list[str] = field(factory=list)  # those of them that have returned, and go on
    has_pushed_untracked: bool = False  # to a place for which git keeps no remote-tracking ref
    course: Course = field(factory=Course)
    # Of the open turn, which lasts until a stop is judged and allowed:
    turn_start: str | None = None  # the tree before its first change
    from_git: set[str] = field(factory=set)  # files that a pull, a checkout or the like changed
    displaced: dict[str, Displaced] = field(factory=dict)
    editors: set[str] = field(factory=set)  # the session's agents that edited

    @property
    def before_session(self) -> dict[str, str]:
        return {path: edit.before_session for path, edit in self.files.items()}

    @property
    def before_turn(self) -> dict[str, str]:
        """The files that the open turn has touched."""
        return {path: edit.before_turn for path, edit in self.files.items() if edit.before_turn}

    @property
    def incidental(self) -> set[str]:
        return {path for path, edit in self.files.items() if not edit.deliberate}

    def close_turn(self) -> None:
        for edit in self.files.values():
            edit.before_turn = None
        self.course.close_turn()
        self.turn_start, self.from_git, self.displaced, self.editors = None, set(), {}, set()

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        parts: dict[str, Any] = {
            "files": {path: Edit(**edit) for path, edit in fields["files"].items()},
            "open_calls": {key: CallBegan(*call) for key, call in fields["open_calls"].items()},
            "from_git": set(fields["from_git"]),
            "displaced": {path: Displaced(**old) for path, old in fields["displaced"].items()},
            "editors": set(fields["editors"]),
            "course": Course.from_json(fields["course"]) if "course" in fields else Course(),
        }
        return cls(**{**fields, **parts})


@define(kw_only=True)
class Session:
    began: float
    turn_began: float
    turn: int = 0
    model: str = ""
    is_followed: bool = False  # its host reports more than its stops
    has_edited: bool = False  # since the last prompt
    last_wrote: float = 0  # when it last began a command or an edit that could write
    has_run_commands: bool = False  # since the last prompt
    refusals: dict[str, int] = field(factory=dict)  # in a row, by subagent
    said: list[str] = field(factory=list)  # the keys of remarks that are made only once
    elsewhere: list[str] = field(factory=list)  # files named outside any watched work tree
    away: list[str] = field(factory=list)  # paths visited since its last edit or check
    last_root: dict[str, str] = field(factory=dict)  # by subagent: where it last edited
    trees: dict[str, SessionEdits] = field(factory=dict)  # by root

    def edits_in(self, root: str) -> SessionEdits:
        return self.trees.setdefault(root, SessionEdits())

    @property
    def has_open_calls(self) -> bool:
        return any(edits.open_calls for edits in self.trees.values())

    def roots_to_judge(self, subagent: str, current: str) -> list[str]:
        """The work trees that an agent's stop is about, given the root that it stands in.

        The first of these that has any decides:

        1. where it has edited in this turn, and where it stands if the turn changed that tree;
        2. for the main agent, where its subagents have edited, since it reports on their work;
        3. where it has had git bring other commits;
        4. where it last edited, unless it has ever edited where it stands.
        """
        here = self.edits_in(current)
        own = [root for root, edits in self.trees.items() if subagent in edits.editors]
        delegated = [root for root, edits in self.trees.items() if edits.editors and not subagent]
        if current not in own and (current in delegated or here.from_git):
            own.append(current)
        brought = [root for root, edits in self.trees.items() if edits.from_git and not subagent]
        if own or delegated or brought:
            return own or delegated or brought
        return [current if here.files else self.last_root.get(subagent, current)]

    def to_json(self) -> dict[str, Any]:
        return asdict(self, value_serializer=_sets_as_lists)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        trees = {root: SessionEdits.from_json(edits) for root, edits in fields["trees"].items()}
        return cls(**{**fields, "trees": trees})


def readable_entries(lines: Iterable[bytes]) -> Iterator[JournalEntry]:
    """Passes over a damaged entry, which would break each later stop of every session here."""
    return filter(_can_be_folded, decoded(lines))


def _can_be_folded(entry: JournalEntry) -> bool:
    try:
        return has_shape(entry, type(entry)) and (
            not isinstance(entry, Checkpoint)
            or has_shape(Session.from_json(entry.session), Session)
        )
    except (KeyError, TypeError, AttributeError):
        return False


def _sets_as_lists(_owner: object, _field: object, value: Any) -> Any:
    return sorted(value) if isinstance(value, set) else value
