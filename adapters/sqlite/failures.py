"""What SQLite's and the system's errors mean to the person whose ledger it is."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from upheld.domain.errors import LedgerError

DAMAGED = "is damaged or is not a database. Restore it from a copy, or move it aside to start anew"
_OUT_OF_REACH = "cannot be used. Check the path, its permissions and the free space on its disk"
LOCKED = "is locked by another process. Try again when that process has finished"
_MOUNTED_READ_ONLY = (
    "is on a read-only mount, as `.git` is in an agent's sandbox. Run the check's own command "
    "instead, and Upheld's hooks will record it. Outside a sandbox, make the mount writable"
)
_MEANINGS = {
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_PROTOCOL: LOCKED,
    sqlite3.SQLITE_READONLY: "is read-only. Make it and its folder writable",
    sqlite3.SQLITE_FULL: "cannot grow, because its disk is full. Free some space",
    sqlite3.SQLITE_TOOBIG: "cannot hold a value this large. Record less",
    sqlite3.SQLITE_CANTOPEN: _OUT_OF_REACH,
    sqlite3.SQLITE_IOERR: _OUT_OF_REACH,
    sqlite3.SQLITE_PERM: _OUT_OF_REACH,
}


def refusal(path: str, trouble: str) -> LedgerError:
    return LedgerError(f"Upheld's store at {path} {trouble}.")


@contextmanager
def explaining_sqlite(path: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.ProgrammingError:
        raise  # our bug, not the file's
    except sqlite3.DatabaseError as error:
        primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        meaning = _MEANINGS.get(primary_code, DAMAGED)
        if meaning == _OUT_OF_REACH or primary_code == sqlite3.SQLITE_READONLY:
            meaning = _blaming_the_mount(path, meaning)
        raise refusal(path, f"{meaning} ({error})") from error


@contextmanager
def explaining_system(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        meaning = _blaming_the_mount(path, _OUT_OF_REACH)
        raise refusal(path, f"{meaning} ({error.strerror})") from error


def _blaming_the_mount(path: str, otherwise: str) -> str:
    for place in (path, os.path.dirname(path)):  # the store itself may not exist yet
        with suppress(OSError):
            return _MOUNTED_READ_ONLY if os.statvfs(place).f_flag & os.ST_RDONLY else otherwise
    return otherwise
