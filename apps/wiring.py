"""The one place where real adapters are chosen. Nothing is touched until a use case asks."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from upheld.adapters.git.workspace import GitWorkspace

if TYPE_CHECKING:
    from collections.abc import Callable

    from upheld.ports import Indexer, Remote, Request, Reviewers

_LEDGER_NEIGHBOURS = ("", "-wal", "-shm", ".private", ".witness")


def home() -> str:
    """The folder of what belongs to the user and to no repository."""
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.abspath(os.environ.get("UPHELD_HOME") or os.path.join(config, "upheld"))


def own_paths(workspace: GitWorkspace) -> list[str]:
    """The folders and files that hold the keys and the record."""
    named = _named_ledger(None)
    ledger = [named + suffix for suffix in _LEDGER_NEIGHBOURS] if named else []
    return [home(), os.path.join(workspace.common_dir, "upheld"), *ledger]


def real_workspace(start: str, ledger: str | None = None) -> GitWorkspace:
    own_files = filter(None, [home() + os.sep, _named_ledger(ledger)])
    return GitWorkspace(os.path.abspath(start), own_files=list(own_files))


def real_ports(
    start: str, ledger: str | None = None, workspace: GitWorkspace | None = None
) -> dict[str, Any]:
    """The ports for the work tree around `start`, as keyword arguments for an engine."""
    # A hook starts git on the workspace first, and imports these while git works.
    from upheld.adapters.clock import SystemClock
    from upheld.adapters.commands import ShellCommands
    from upheld.adapters.entropy import SystemEntropy
    from upheld.adapters.files import DiskFiles
    from upheld.adapters.signer import KeyFolder
    from upheld.adapters.sqlite.ledger import SqliteLedger
    from upheld.adapters.vault import FileVault

    named = _named_ledger(ledger)
    git = workspace or real_workspace(start, ledger)

    def root() -> str:
        return git.root

    def ledger_path() -> str:
        return named or os.path.join(git.common_dir, "upheld", "ledger.sqlite")

    return {
        "commands": ShellCommands(root),
        "files": DiskFiles(root),
        "workspace": git,
        "signer": KeyFolder(os.path.join(home(), "keys"), os.environ.get("UPHELD_SIGNING_KEY")),
        "clock": SystemClock(),
        "entropy": SystemEntropy(),
        "ledger": SqliteLedger(ledger_path),
        "vault": FileVault(home(), root),
    }


def real_indexer(url: str) -> Indexer:
    from upheld.adapters.indexer import MetaIdIndexer

    return MetaIdIndexer(url)


def real_remote(start: str) -> Remote:
    from upheld.adapters.remote.remotes import GitRemote

    return GitRemote(os.path.abspath(start))


def real_reviewers(root: Callable[[], str]) -> Reviewers:
    return _LateReviewers(root)


class _LateReviewers:
    """Every engine has reviewers, and only one that reviews should wait for asyncio to load."""

    def __init__(self, root: Callable[[], str]) -> None:
        self._root = root

    async def ask(self, command: str, request: Request) -> str:
        from upheld.adapters.reviewers import ShellReviewers

        return await ShellReviewers(self._root).ask(command, request)


def _named_ledger(ledger: str | None) -> str | None:
    named = ledger or os.environ.get("UPHELD_LEDGER")
    return os.path.abspath(named) if named else None
