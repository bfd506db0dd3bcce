"""The private store. It has a file of its own, so that the ledger's file is fit to share."""

from collections.abc import Callable

from upheld.adapters.sqlite.database import Database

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


def _encoded(name: str) -> bytes:
    return name.encode(errors="surrogatepass")
