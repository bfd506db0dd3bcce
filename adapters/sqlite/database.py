"""A SQLite file of a known format, opened only once it is known to be ours.

Each operation has a connection to itself. So threads share nothing, a half-read query holds up
no write, and an idle file has no write-ahead log that a copy of it would miss.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from upheld.adapters.sqlite.failures import (
    DAMAGED,
    LOCKED,
    explaining_sqlite,
    explaining_system,
    refusal,
)
from upheld.adapters.sqlite.locks import hold

BUSY_SECONDS = 20.0  # less than any hook is given, so that it can still say what went wrong

_IDENTITY = """
    SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_master)
    FROM pragma_application_id, pragma_user_version
"""


class Database:
    def __init__(
        self, path: str, *, application_id: int, version: int, tables: str, mode: int
    ) -> None:
        self.path = path
        self._application_id = application_id
        self._version = version
        self._tables = tables
        self._mode = mode
        self._spares: list[sqlite3.Connection] | None = None

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """For a burst of operations: to open and close costs more than a query."""
        if self._spares is not None:
            yield
            return
        spares: list[sqlite3.Connection] = []
        self._spares = spares
        try:
            yield
        finally:
            self._spares = None
            for connection in spares:
                connection.close()

    def exists(self) -> bool:
        """Whether the file is there and has its tables. Refuses a file that is not ours."""
        if not self._has_content():
            return False
        with self._connect() as connection:
            return self._is_set_up(connection)

    def rows(self, query: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
        """The query's rows, lazily and from one snapshot. A missing file has none."""
        if self._has_content():
            with self._connect() as connection:
                if self._is_set_up(connection):
                    with closing(connection.execute(query, parameters)) as cursor:
                        yield from cursor

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """The only write in progress: committed whole, or not at all. Creates a missing file."""
        if not self._has_content():
            self._create()
        with self._connect() as connection:
            if not self._is_set_up(connection):
                self._create()
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        with explaining_sqlite(self.path):
            try:
                connection = (self._spares or []).pop()  # one step, so threads cannot share one
            except IndexError:
                connection = self._open()
            try:
                yield connection
            finally:
                if (spares := self._spares) is None or connection.in_transaction:
                    connection.close()
                else:
                    spares.append(connection)

    def _open(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        connection.text_factory = lambda text: text.decode(errors="backslashreplace")
        return connection

    def _has_content(self) -> bool:
        with explaining_system(self.path):
            try:
                size = os.stat(self.path).st_size
            except FileNotFoundError:
                return False
        if size == 1:  # SQLite would take it for empty, and overwrite it
            raise refusal(self.path, DAMAGED)
        return size > 0

    def _is_set_up(self, connection: sqlite3.Connection) -> bool:
        try:
            application_id, version, has_tables = connection.execute(_IDENTITY).fetchone()
        except UnicodeDecodeError as error:  # SQLite's message quotes a garbled schema
            raise refusal(self.path, DAMAGED) from error
        if not (application_id or version or has_tables):
            return False
        if application_id != self._application_id:
            raise refusal(self.path, "is another program's database. Name a different file")
        if version > self._version:
            versions = f"format {version}; this one reads {self._version}"
            raise refusal(self.path, f"is from a newer Upheld ({versions}). Upgrade Upheld")
        if version < 1:
            raise refusal(self.path, DAMAGED)
        return True

    def _create(self) -> None:
        # Two switches to WAL at once fail without waiting, so creators take turns.
        with hold(self.path, "\0create", BUSY_SECONDS) as had:
            if not had:
                raise refusal(self.path, LOCKED)
            with explaining_system(self.path), suppress(FileExistsError):
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, self._mode))
            with self._connect() as connection:
                if not self._is_set_up(connection):
                    connection.executescript(f"""
                        PRAGMA page_size = 8192; -- with less, a quarter of each page stays empty
                        PRAGMA journal_mode = WAL;
                        BEGIN IMMEDIATE;
                        PRAGMA application_id = {self._application_id};
                        PRAGMA user_version = {self._version};
                        {self._tables}
                        COMMIT;
                    """)
