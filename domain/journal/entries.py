"""The entries of a session's journal, and their stored form: one line of JSON each.

An entry holds what was seen, and no conclusion that the fold could draw. It never holds a command's
text, which may carry a secret. A `time` is in seconds since 1970, a `root` names a work tree, a
`path` starts from that root, and a `tree` is a fingerprint.
"""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple


class Started(NamedTuple):
    """The host has started or resumed the session."""

    time: float
    model: str


class Prompted(NamedTuple):
    time: float
    model: str
    by_person: bool


class HeadSeen(NamedTuple):
    """The commit that was checked out before the session could write. Empty if there was none."""

    time: float
    root: str
    commit: str


class TreeSeen(NamedTuple):
    """The tree as the session found it. Its first turn's changes are told from this."""

    time: float
    root: str
    tree: str


class FileEdited(NamedTuple):
    """A tool is about to write a file. If it then does not, the file will show no change."""

    time: float
    root: str
    subagent: str
    path: str
    tree: str


class NamedElsewhere(NamedTuple):
    """The agent may have written these absolute paths, which lie in no watched work tree."""

    time: float
    paths: list[str]


class Visited(NamedTuple):
    """A step works on these absolute paths, which lie beyond the work tree that it stands in."""

    time: float
    paths: list[str]


class CallBegan(NamedTuple):
    """A command or a tool that could write anything is about to start."""

    time: float
    root: str
    subagent: str
    call_id: str
    tree: str
    folder: str = ""  # absolute
    named: list[str] = []  # noqa: RUF012  # paths among its words; never changed in place
    brings_history: bool = False  # such as a pull or a checkout
    detached: bool = False  # it leaves something running
    may_be_check: bool = False
    outside: list[str] = []  # noqa: RUF012  # absolute paths that it reaches in no watched tree
    pushes_untracked: bool = False  # to a place for which git keeps no remote-tracking ref
    acts: list[str] = []  # noqa: RUF012  # of those in `shell/git_acts`
    head: str = ""  # the commit that is checked out, before a call that commits


class CallEnded(NamedTuple):
    time: float
    root: str
    call_id: str
    tree: str
    committed: str | None = None  # HEAD's tree, after a call that brings history
    goes_on: bool = False
    head: str = ""  # the commit that is checked out, after a call that commits


class StopReached(NamedTuple):
    """The tree at a stop, or before a compaction. It settles the calls that have not ended."""

    time: float
    root: str
    tree: str
    committed: str | None = None


class Told(NamedTuple):
    """Remarks that are made only once have been made."""

    time: float
    keys: list[str]


class TreeJudged(NamedTuple):
    time: float
    root: str
    tree: str  # as the checks left it
    admitted: dict[str, str]  # by check: the failing run that the agent has owned up to


class StopAnswered(NamedTuple):
    time: float
    subagent: str
    model: str
    refused: bool
    closes_turn: bool


class Checkpoint(NamedTuple):
    """The fold of all earlier entries, which it replaces. It keeps the journal short."""

    time: float
    session: dict[str, Any]


JournalEntry = (
    Started
    | Prompted
    | HeadSeen
    | TreeSeen
    | FileEdited
    | NamedElsewhere
    | Visited
    | CallBegan
    | CallEnded
    | StopReached
    | Told
    | TreeJudged
    | StopAnswered
    | Checkpoint
)

_VERSION = 1
_KINDS: dict[str, Any] = {kind.__name__: kind for kind in JournalEntry.__args__}


def encoded(entry: JournalEntry) -> bytes:
    heading = {"version": _VERSION, "entry": type(entry).__name__}
    return json.dumps(heading | entry._asdict()).encode()


def decoded(lines: Iterable[bytes]) -> Iterator[JournalEntry]:
    """Passes over what is left of a line whose writer was killed, and a later version's lines."""
    for line in lines:
        try:
            fields = json.loads(line)
            if fields["version"] == _VERSION:
                kind = _KINDS[fields["entry"]]
                yield kind(**{name: fields[name] for name in kind._fields if name in fields})
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
