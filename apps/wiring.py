"""The one place where real adapters are chosen. Nothing is touched until a use case asks.

Every hook loads this, so an adapter that the hooks around tool calls can do without is imported
where it is made.
"""

from __future__ import annotations

import os
import sys
import time
from functools import cache
from typing import TYPE_CHECKING, Any

from upheld.adapters.git.workspace import GitWorkspace
from upheld.adapters.journal import FileJournal
from upheld.adapters.own_files import own_folder
from upheld.adapters.tap.spool import FolderTaps
from upheld.adapters.work_trees import DiskWorkTrees, store_of

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from upheld.adapters.checkouts.copy_store import FolderCheckouts
    from upheld.domain.machine import Machine
    from upheld.engine.context import Context
    from upheld.engine.record.dispatch import Gate
    from upheld.ports import Checkouts, Ports

_LEDGER_NEIGHBOURS = ("", "-wal", "-shm", ".private", ".witness")


def home() -> str:
    """The folder of what belongs to the user and to no repository."""
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.abspath(os.environ.get("UPHELD_HOME") or os.path.join(config, "upheld"))


def real_workspace(
    start: str, ledger: str | None = None, logs: tuple[str, ...] = ()
) -> GitWorkspace:
    own_files = filter(None, [home() + os.sep, _named_ledger(ledger)])
    return GitWorkspace(os.path.abspath(start), own_files=list(own_files), logs=logs)


def real_ports(
    start: str,
    ledger: str | None = None,
    indexer: str | None = None,
    host_settings: Callable[[str], Sequence[str]] = lambda _: (),
    *,
    logs: tuple[str, ...] = (),
) -> Ports:
    """The ports for the work tree around `start`. `indexer` is the URL of one, if any is wanted."""
    from upheld.adapters.remote import GitRemote
    from upheld.adapters.reviewers import ShellReviewers

    workspace = real_workspace(start, ledger, logs)
    ports = _ports_of_a_gate(workspace, ledger)
    ports["work_trees"] = _work_trees(lambda: workspace.root, ledger, host_settings)
    ports["remote"] = GitRemote(os.path.abspath(start))
    ports["reviewers"] = ShellReviewers(lambda: workspace.root)
    if indexer is not None:
        from upheld.adapters.indexer import MetaIdIndexer

        ports["indexer"] = MetaIdIndexer(indexer)
    return ports


def _ports_of_a_gate(git: GitWorkspace, ledger: str | None) -> Ports:
    from upheld.adapters.commands import ShellCommands
    from upheld.adapters.deadlines import ForkedDeadlines
    from upheld.adapters.environment import ProcessEnvironment
    from upheld.adapters.files import DiskFiles
    from upheld.adapters.given_key import given_key
    from upheld.adapters.signer import KeyFolder
    from upheld.adapters.sqlite.ledger import SqliteLedger
    from upheld.adapters.sqlite.private import FileVault
    from upheld.adapters.surroundings import DiskSurroundings
    from upheld.adapters.system import SystemClock, SystemEntropy

    named = _named_ledger(ledger)

    def root() -> str:
        return git.root

    def ledger_path() -> str:
        return named or os.path.join(own_folder(git.common_dir), "ledger.sqlite")

    return {
        "commands": ShellCommands(root, lambda: _folder_checkouts(git).caches()),
        "files": DiskFiles(root),
        "workspace": git,
        "signer": KeyFolder(os.path.join(home(), "keys"), given_key()),
        "clock": SystemClock(),
        "deadlines": ForkedDeadlines(),
        "entropy": SystemEntropy(),
        "ledger": SqliteLedger(ledger_path),
        "environment": ProcessEnvironment(root),
        "surroundings": DiskSurroundings(git),
        "vault": FileVault(home(), root),
        "journal": _journal(root),
        "taps": real_taps(root),
        "checkouts": real_checkouts(git),
        "tracer": _LateTracer(),
        "work_trees": _work_trees(root, ledger, lambda _: ()),
    }


def real_gate(root: str, host_settings: Callable[[str], Sequence[str]]) -> Gate:
    """`Engine.gate` for a hook, which must not wait for the rest of the engine to load."""
    from upheld.engine.record.dispatch import Gate
    from upheld.engine.record.trees import WatchedTrees

    workspace = real_workspace(root)

    def open_context() -> Context:
        from upheld.engine.context import Context

        return Context(**_ports_of_a_gate(workspace, None))

    work_trees, journal = _work_trees(lambda: root, None, host_settings), _journal(lambda: root)
    taps = real_taps(lambda: root)
    return Gate(lambda: WatchedTrees(work_trees, time.time, workspace, journal, taps, open_context))


def real_taps(root: Callable[[], str]) -> FolderTaps:
    recorder = (sys.executable, "-E", "-P", "-c", "from upheld.hosts.tap import main; main()")
    return FolderTaps(cache(lambda: os.path.join(store_of(root()), "tap")), recorder)


def real_checkouts(workspace: GitWorkspace) -> Checkouts:
    return _LateCheckouts(workspace)


def real_machine(root: str, ledger: str | None) -> Machine:
    from upheld.adapters.machine import examine

    store = store_of(root)
    file = _named_ledger(ledger) or os.path.join(store, "ledger.sqlite")
    stores = {
        "ledger": [file, f"{file}-wal"],
        "private store": [f"{file}.private", f"{file}.private-wal"],
        "trees": [f"{store}/trees"],
        "journals": [f"{store}/journal", f"{store}/tap"],
        "reviewers' tests": [f"{store}/reviews"],
        "copies of all projects": [_copies_folder()],
    }
    return examine(file, stores)


class _LateCheckouts:
    """Most stops run no experiment, and should not wait for the adapter to load."""

    def __init__(self, workspace: GitWorkspace) -> None:
        self._workspace = workspace

    def __getattr__(self, name: str) -> Any:
        return getattr(_folder_checkouts(self._workspace), name)


class _LateTracer:
    def __getattr__(self, name: str) -> Any:
        from upheld.adapters.tracer.folder_tracer import FolderTracer

        return getattr(FolderTracer(), name)


def _folder_checkouts(workspace: GitWorkspace) -> FolderCheckouts:
    from upheld.adapters.checkouts.copy_store import FolderCheckouts

    return FolderCheckouts(workspace, _copies_folder(), hidden=[os.path.join(home(), "keys")])


def _copies_folder() -> str:
    cache_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.environ.get("UPHELD_HOME") or os.path.join(cache_home, "upheld")
    return os.path.join(folder, "copies")


def _journal(root: Callable[[], str]) -> FileJournal:
    return FileJournal(cache(lambda: os.path.join(store_of(root()), "journal")))


def _work_trees(
    root: Callable[[], str], ledger: str | None, host_settings: Callable[[str], Sequence[str]]
) -> DiskWorkTrees:
    def guarded() -> list[str]:
        named = _named_ledger(ledger)
        ledger_files = [named + suffix for suffix in _LEDGER_NEIGHBOURS] if named else []
        return [home(), store_of(root()), *ledger_files, *host_settings(root())]

    def ports_at(other: str) -> Ports:
        return _ports_of_a_gate(real_workspace(other, ledger), ledger)

    return DiskWorkTrees(root, guarded, ports_at)


def _named_ledger(ledger: str | None) -> str | None:
    named = ledger or os.environ.get("UPHELD_LEDGER")
    return os.path.abspath(named) if named else None
