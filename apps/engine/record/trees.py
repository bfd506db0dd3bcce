"""The work trees that one event concerns. What a tree is slow to load waits until it is used."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from upheld.domain.errors import TreeGoneError, WorkspaceError

if TYPE_CHECKING:
    from upheld.domain.contracts.model import Contract
    from upheld.engine.context import Context
    from upheld.ports import Journal, Workspace, WorkTrees
    from upheld.ports.taps import Taps

_NOTE_VERSION = 1
_PORTS_OF_A_TREE = ("workspace", "files", "commands", "ledger", "journal")


class Watchlist(NamedTuple):
    """What appending needs to know of an accepted contract, kept in the journal's note.

    It decides no verdict. If it is stale, the worst that follows is a check run again.
    """

    contract: str  # its digest
    reports: list[str]  # files that are no part of the work
    scope: list[str]
    protect: list[str]
    programs: list[str]  # a command that names none of these is no check


class WatchedTree:
    def __init__(
        self,
        root: str,
        workspace: "Workspace",
        journal: "Journal",
        open_context: "Callable[[], Context]",
    ) -> None:
        self.root = root
        self.workspace = workspace
        self.journal = journal
        self._open_context = open_context
        self._fingerprints: dict[frozenset[str], str] = {}  # by what they disregard
        self._diffs: dict[tuple[str, str], set[str] | None] = {}

    @cached_property
    def context(self) -> "Context":
        return self._open_context()

    @cached_property
    def contract(self) -> "Contract | None":
        """The contract as a person accepted it. It is all that the gate obeys."""
        from upheld.engine.contracts import accepted_contract

        return accepted_contract(self.context)

    @cached_property
    def watchlist(self) -> Watchlist | None:
        """None until a person has accepted a contract."""
        return self._noted_watchlist() or self.renew_watchlist()

    def renew_watchlist(self) -> Watchlist | None:
        if (contract := self.contract) is None:
            return None
        from upheld.engine.gate.observed_runs import programs_of_checks

        programs = sorted(programs_of_checks(contract))
        watchlist = Watchlist(
            contract.digest,
            sorted(contract.reports),
            [*contract.scope],
            [*contract.protect],
            programs,
        )
        if watchlist != self._noted_watchlist():
            note = {
                "version": _NOTE_VERSION,
                "roots": self._note() | {self.root: watchlist._asdict()},
            }
            self.journal.write_note(json.dumps(note).encode())
        self.watchlist = watchlist
        return watchlist

    def fingerprint(self) -> str:
        """The tree as this event found it."""
        reports = frozenset(self.watchlist.reports if self.watchlist else ())
        if reports not in self._fingerprints:
            self._fingerprints[reports] = self.workspace.fingerprint(reports)
        return self._fingerprints[reports]

    @contextmanager
    def looking_ahead(self) -> Iterator[None]:
        """Have git take the fingerprint during a block that uses no port, such as an import."""
        from threading import Thread

        def look() -> None:
            with suppress(WorkspaceError):  # whoever needs it tries again, and reports the error
                self._fingerprints[reports] = self.workspace.fingerprint(reports)

        if (watchlist := self._noted_watchlist()) is None:
            yield
            return
        reports = frozenset(watchlist.reports)
        thread = Thread(target=look)
        thread.start()
        try:
            yield
        finally:
            thread.join()

    def diff(self, old: str, new: str) -> set[str] | None:
        """The paths that differ, or None if one of the trees is no longer kept."""
        if old == new:
            return set()
        if (old, new) not in self._diffs:
            try:
                self._diffs[old, new] = {change.path for change in self.workspace.diff(old, new)}
            except TreeGoneError:
                self._diffs[old, new] = None
        return self._diffs[old, new]

    def relative(self, real_path: str) -> str | None:
        """A path from the root, if it lies below it."""
        inside = real_path.removeprefix(self.root.rstrip("/") + "/")
        return None if inside == real_path else inside

    def _noted_watchlist(self) -> Watchlist | None:
        noted = self._note().get(self.root)
        return Watchlist(**noted) if noted else None

    def _note(self) -> dict[str, Any]:
        with suppress(ValueError):
            note = json.loads(self.journal.read_note())
            if note["version"] == _NOTE_VERSION:
                return dict(note["roots"])
        return {}


class WatchedTrees:
    """The engine's own work tree, and any other that its agent reaches into."""

    def __init__(
        self,
        work_trees: "WorkTrees",
        now: Callable[[], float],
        workspace: "Workspace",
        journal: "Journal",
        taps: "Taps | None",
        open_context: "Callable[[], Context]",
    ) -> None:
        self.work_trees = work_trees
        self.taps = taps
        self.own = WatchedTree(work_trees.root(), workspace, journal, open_context)
        self.now = now  # in seconds since 1970, since `datetime` is slow to import
        self._opened = {self.own.root: self.own}

    def at(self, root: str) -> WatchedTree | None:
        """None if it has no accepted contract, or is a worktree that has been removed."""
        if root not in self._opened:
            if self.work_trees.root_around(root) != root:
                return None
            self._opened[root] = self._open(root)
        return self._opened[root] if self._opened[root].watchlist else None

    def around(self, path: str) -> WatchedTree | None:
        root = self.work_trees.root_around(path)
        return self.at(root) if root else None

    def _open(self, root: str) -> WatchedTree:
        ports = self.work_trees.ports_at(root)

        def open_context() -> "Context":
            from attrs import evolve

            own: dict[str, Any] = {name: ports[name] for name in _PORTS_OF_A_TREE}
            own |= {name: ports.get(name) for name in ("checkouts", "environment", "surroundings")}
            return evolve(self.own.context, **own)

        return WatchedTree(root, ports["workspace"], ports["journal"], open_context)
