"""Stores that only the user can read: the one beside a ledger, and the vault in their home.

The first has a file of its own, so that the ledger's file is fit to share.
"""

import os
from collections.abc import Callable
from functools import cached_property

from upheld.adapters.git.process import Git
from upheld.adapters.sqlite.database import Database
from upheld.adapters.sqlite.failures import explaining_system
from upheld.domain.errors import InputError, WorkspaceError

_TABLES = """
    CREATE TABLE private (
        written INTEGER PRIMARY KEY,  -- a new row's exceeds all others
        name BLOB NOT NULL UNIQUE,
        value BLOB NOT NULL
    );
"""
_VALUE = "SELECT CAST(value AS BLOB) FROM private WHERE name = ?"
_FORGET = """
    DELETE FROM private WHERE written IN (
        SELECT written FROM private WHERE name >= ? AND name < ?
        ORDER BY written DESC LIMIT -1 OFFSET ?
    )
"""


class PrivateStore:
    def __init__(self, path: str) -> None:
        self.database = Database(
            path, application_id=int.from_bytes(b"UPHP"), version=1, tables=_TABLES, mode=0o600
        )

    def recall(self, name: str) -> bytes | None:
        return next((value for (value,) in self.database.rows(_VALUE, _encoded(name))), None)

    def revise(self, name: str, change: Callable[[bytes | None], bytes | None]) -> None:
        stored_name = _encoded(name)
        with self.database.transaction() as connection:
            row = connection.execute(_VALUE, (stored_name,)).fetchone()
            value = change(row[0] if row else None)
            if value is None:
                connection.execute("DELETE FROM private WHERE name = ?", (stored_name,))
            else:
                connection.execute("REPLACE INTO private VALUES (NULL, ?, ?)", (stored_name, value))

    def forget(self, prefix: str, keep: int) -> None:
        if self.database.exists():
            start = _encoded(prefix)
            with self.database.transaction() as connection:
                connection.execute(_FORGET, (start, start + b"\xff", keep))  # no UTF-8 has 0xff


class FileVault:
    """One file that git would never commit. Nothing is touched before first use.

    `root` names the work tree, or raises WorkspaceError.
    """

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


def _encoded(name: str) -> bytes:
    return name.encode(errors="surrogatepass")
