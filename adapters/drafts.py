"""Write a file aside, so that it can take its real name whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def draft_in(folder: str, content: bytes, mode: int) -> Iterator[str]:
    """The path of a new file that holds `content`. Rename or link it: it is gone afterwards."""
    path = os.path.join(folder, f".upheld-{os.urandom(8).hex()}.tmp")
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        yield path
    finally:
        with suppress(FileNotFoundError):
            os.unlink(path)
