"""What the system's errors mean, in a folder that the hooks keep for themselves."""

from collections.abc import Iterator
from contextlib import contextmanager

from upheld.domain.errors import LedgerError


@contextmanager
def explaining_failures(folder: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LedgerError(
            f"Upheld's folder {folder} cannot be used: {error.strerror}. "
            "Check its permissions and the free space on its disk."
        ) from error
