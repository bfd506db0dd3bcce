"""The Ledger port over SQLite.

A copy of a ledger must not continue its writers' chains, so a ledger has to know that it is no
copy. Each append rewrites a small file beside it, the witness, and stores that file's stamp.
A ledger restored alone has an old stamp. A witness copied or restored with it has a new change
time, which no copying tool can set. A false alarm costs only a new writer.
"""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property

from upheld.adapters.sqlite import locks, rows
from upheld.adapters.sqlite.database import Database
from upheld.adapters.sqlite.failures import explaining_system
from upheld.adapters.sqlite.private import PrivateStore
from upheld.domain.canonical import escaped
from upheld.domain.ledger.pins import ORDER_CEILING, Head, Pin, Tip

FORMAT = 1
# Part of the stamp. The first release wrote output into its pins, which `sync` keeps back with all
# that follow them. To that release and to later ones, the other's ledger looks like a copy.
_ERA = 2
APPLICATION_ID = int.from_bytes(b"UPHL")

_TABLES = f"""
    {rows.PINS_TABLE}
    CREATE TABLE writers (
        key TEXT NOT NULL,
        writer TEXT NOT NULL,
        seq INTEGER NOT NULL CHECK (typeof(seq) = 'integer'),
        id TEXT NOT NULL CHECK (typeof(id) = 'text'),
        "order" INTEGER NOT NULL CHECK (typeof("order") = 'integer'),
        open INTEGER NOT NULL,
        PRIMARY KEY (key, writer)
    );
    CREATE UNIQUE INDEX open_writers ON writers (key) WHERE open;
    CREATE TABLE witness (stamp TEXT);
    INSERT INTO witness VALUES (NULL);
"""
_OPEN_HEAD = 'SELECT writer, seq, id, key, "order" FROM writers WHERE key = ? AND open'
GREATEST_ORDER = f"""
    SELECT CAST("order" AS INTEGER) FROM pins
    WHERE {rows.equals("key", "?1")} AND "order" <= {ORDER_CEILING}
    ORDER BY "order" DESC LIMIT 1
"""
CHAIN = f"""
    {rows.SELECT} WHERE key = ?1 AND {rows.equals("writer", "?2")} AND seq > ?3 ORDER BY seq, id
"""


class SqliteLedger:
    """The ledger in the file that `path` names when first needed. The first write creates it."""

    def __init__(self, path: Callable[[], str]) -> None:
        self._locate = path
        self._is_indexed = False

    def append(self, key: str, trusted: Collection[str], seal: Callable[[Tip], Pin]) -> Pin:
        witness_path = self._path + ".witness"
        with self._writing() as connection:
            stamp = (_stamp_of(witness_path),)
            if not connection.execute("SELECT 1 FROM witness WHERE stamp = ?", stamp).fetchall():
                connection.execute("UPDATE writers SET open = FALSE WHERE open")
            pin = seal(_tip(connection, key, trusted))
            connection.execute(rows.INSERT, rows.row_of(pin))
            connection.execute("UPDATE writers SET open = FALSE WHERE key = ? AND open", (key,))
            connection.execute(
                "REPLACE INTO writers VALUES (?, ?, ?, ?, ?, TRUE)",
                (key, pin.writer, pin.seq, pin.id, pin.order),
            )
            connection.execute("UPDATE witness SET stamp = ?", (_renew_witness(witness_path),))
        return pin

    def merge(self, pins: Iterable[Pin]) -> int:
        incoming = [rows.row_of(pin) for pin in pins]  # a slow source must not hold up writers
        if not incoming:
            return 0
        with self._writing() as connection:
            return connection.executemany(rows.INSERT, incoming).rowcount

    def starting_with(self, prefix: str) -> Sequence[Pin]:
        query = f"{rows.SELECT} WHERE id >= ?1 AND id < ?1 || char(0x10FFFF) ORDER BY id"
        return [rows.pin_of(row) for row in self._database.rows(query, escaped(prefix))]

    def find(self, path: str | None = None, where: tuple[str, str] | None = None) -> Iterator[Pin]:
        query, parameters = rows.search(path and escaped(path), where)
        pins = map(rows.pin_of, self._database.rows(query, *parameters))
        yield from (pin for pin in pins if where is None or pin.says(*where))

    def chain(self, key: str, writer: str, after: int = 0) -> Iterator[Pin]:
        return map(rows.pin_of, self._database.rows(CHAIN, key, writer, after))

    def heads(self) -> Sequence[Head]:
        query = "SELECT writer, seq, id, key FROM writers ORDER BY id"
        return [Head(*row) for row in self._database.rows(query)]

    def recall(self, name: str) -> bytes | None:
        return self._private.recall(name)

    def revise(self, name: str, change: Callable[[bytes | None], bytes | None]) -> None:
        self._private.revise(name, change)

    def forget(self, prefix: str, keep: int) -> None:
        self._private.forget(prefix, keep)

    def lock(self, name: str, timeout: float) -> AbstractContextManager[bool]:
        return locks.hold(self._vetted_path, name, timeout)

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        with self._database.kept_open(), self._private.database.kept_open():
            yield

    @cached_property
    def _path(self) -> str:
        return os.path.realpath(self._locate())  # every route to the file has the same neighbours

    @cached_property
    def _vetted_path(self) -> str:
        """The path, once it is known that we would not be littering beside a stranger's file."""
        self._database.exists()
        return self._path

    @cached_property
    def _database(self) -> Database:
        return Database(
            self._path, application_id=APPLICATION_ID, version=FORMAT, tables=_TABLES, mode=0o644
        )

    @cached_property
    def _private(self) -> PrivateStore:
        return PrivateStore(self._vetted_path + ".private")

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._database.transaction() as connection:
            for statement in () if self._is_indexed else rows.indexes():
                connection.execute(statement)
            yield connection
        self._is_indexed = True


def _tip(connection: sqlite3.Connection, key: str, trusted: Collection[str]) -> Tip:
    head, orders = None, [0]
    if row := connection.execute(_OPEN_HEAD, (key,)).fetchone():
        head = Head(*row[:-1])
        orders.append(row[-1])  # a chain's order rises even if its last pin was removed
    for author in {key, *trusted}:
        orders.extend(order for (order,) in connection.execute(GREATEST_ORDER, (author,)))
    return Tip(head, max(orders))


def _stamp_of(path: str) -> str | None:
    with explaining_system(path):
        try:
            with open(path, "rb") as witness:
                status = os.fstat(witness.fileno())
                return f"{_ERA} {witness.read(64).hex()} {status.st_ino} {status.st_ctime_ns}"
        except FileNotFoundError:
            return None


def _renew_witness(path: str) -> str | None:
    """Rewrite the witness and return its stamp. Call it only inside a write to the ledger."""
    draft = path + ".new"
    with explaining_system(path):
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as witness:
            witness.write(os.urandom(16))
        os.replace(draft, path)
    return _stamp_of(path)
