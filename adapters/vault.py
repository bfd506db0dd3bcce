"""The user's private store: one file that only they can read, and that git would never commit."""

import os
from collections.abc import Callable
from functools import cached_property

from upheld.adapters.git.process import Git
from upheld.adapters.sqlite.failures import explaining_system
from upheld.adapters.sqlite.private import PrivateStore
from upheld.domain.errors import InputError, WorkspaceError


class FileVault:
    """`root` names the work tree, or raises WorkspaceError. Nothing is touched before first use."""

    def __init__(self, folder: str, root: Callable[[], str]) -> None:
        self._folder = folder
        self._root = root

    def recall(self, name: str) -> bytes | None:
        return self._store.recall(name)

    def revise(self, name: str, change: Callable[[bytes | None], bytes | None]) -> None:
        store = self._store
        with explaining_system(self._folder):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
        store.revise(name, change)

    @cached_property
    def _store(self) -> PrivateStore:
        path = os.path.realpath(os.path.join(self._folder, "vault.sqlite"))
        if self._could_be_committed(path):
            raise InputError(
                f"{path} would hold secrets inside the work tree, where git does not ignore it. "
                "Set UPHELD_HOME to a folder outside the repository."
            )
        return PrivateStore(path)

    def _could_be_committed(self, path: str) -> bool:
        try:
            root = os.path.realpath(self._root())
        except WorkspaceError:
            return False
        if os.path.commonpath([root, path]) != root:
            return False
        # A tracked file is never reported as ignored, whatever the patterns say.
        git = Git(root, GIT_LITERAL_PATHSPECS="0")  # check-ignore refuses that setting
        return git.look_up("check-ignore", "--", path) is None
