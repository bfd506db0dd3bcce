"""Upheld's own files: folders that only their owner may enter, and locks. Every hook loads this.

A lock holds against other threads and processes, and the system frees it if its holder dies.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_OWNER_ONLY = 0o700
_OTHERS = 0o077

_POLL_SECONDS = 0.01


def make_private(folder: str) -> None:
    """As `os.makedirs`, which gives its mode to the last folder alone."""
    if not os.path.isdir(folder):
        if (parent := os.path.dirname(folder)) and not os.path.exists(parent):
            make_private(parent)
        os.makedirs(folder, _OWNER_ONLY, exist_ok=True)


def own_folder(common_dir: str) -> str:
    """Upheld's folder in git's common directory. If it is there and open to others, it is shut."""
    folder = os.path.join(common_dir, "upheld")
    with suppress(OSError):  # absent, read-only or another user's
        if os.stat(folder).st_mode & _OTHERS:
            os.chmod(folder, _OWNER_ONLY)
    return folder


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
