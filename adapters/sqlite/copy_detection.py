"""How a ledger knows that it is not a copy.

Each append rewrites a small file beside the ledger and stores that file's stamp in the ledger.
A ledger restored alone has an old stamp. A witness copied or restored with it has a new change
time, which no copying tool can set. A false alarm costs only a new writer.
"""

import os

from upheld.adapters.sqlite.failures import explaining_system


def stamp_of(path: str) -> str | None:
    with explaining_system(path):
        try:
            with open(path, "rb") as witness:
                status = os.fstat(witness.fileno())
                return f"{witness.read(64).hex()} {status.st_ino} {status.st_ctime_ns}"
        except FileNotFoundError:
            return None


def renew(path: str) -> str | None:
    """Rewrite the witness and return its stamp. Call it only inside a write to the ledger."""
    draft = path + ".new"
    with explaining_system(path):
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as witness:
            witness.write(os.urandom(16))
        os.replace(draft, path)
    return stamp_of(path)
