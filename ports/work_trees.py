from collections.abc import Mapping, Sequence
from typing import Any, Protocol


class WorkTrees(Protocol):
    """Where things lie on the machine. An agent names files by absolute paths, in any work tree."""

    def root(self) -> str:
        """The real path of the work tree that the engine's other ports serve."""

    def home(self) -> str:
        """The folder that `~` stands for."""

    def real_path(self, path: str) -> str:
        """An absolute path, with its links followed. It need not exist."""

    def program_file(self, name: str) -> str | None:
        """The file on the PATH that a check would start by this name."""

    def root_around(self, path: str) -> str | None:
        """The root of the nearest work tree that has a contract, or has had one."""

    def repository_around(self, path: str) -> str | None:
        """The root of the nearest work tree, with or without a contract."""

    def guarded(self) -> Sequence[str]:
        """The files and folders that an agent must not change: the keys, the record, the hooks."""

    def ports_at(self, root: str) -> Mapping[str, Any]:
        """The `workspace`, `files`, `commands`, `ledger` and `journal` of another work tree."""

    def changed_at(self, path: str) -> float:
        """When the file was last written, in seconds since 1970. If it is gone, its folder was."""
