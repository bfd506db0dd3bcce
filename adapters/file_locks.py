"""Locks on files, against other threads and processes. The system frees one if its holder dies."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager

_POLL_SECONDS = 0.01


def take_lock(descriptor: int, timeout: float | None = None) -> bool:
    """Whether it was had within `timeout` seconds. It lasts until the file is closed."""
    deadline = time.monotonic() + (timeout or 0)
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if timeout is None else fcntl.LOCK_NB))
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(_POLL_SECONDS)
        else:
            return True


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Wait for the lock on a file that serves for nothing else. It stays, as others may wait."""
    with open(path, "ab") as file:
        take_lock(file.fileno())
        yield
