"""Named locks that the kernel releases when their holder dies.

A lock is `flock` on a file. Its holder unlinks the file before letting go, so whoever gets the
flock must check that the file is still the one under that name.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256

from upheld.adapters.own_files import make_private, take_lock
from upheld.adapters.sqlite.failures import explaining_system

_SWEEP_ABOVE = 64


@contextmanager
def hold(beside: str, name: str, timeout: float) -> Iterator[bool]:
    """Yield whether the lock `name` of the file `beside` was had within `timeout` seconds."""
    folder = beside + ".locks"
    path = os.path.join(folder, sha256(name.encode(errors="surrogatepass")).hexdigest())
    deadline = time.monotonic() + timeout
    with explaining_system(folder):
        make_private(folder)
        _sweep(folder)
        held = _take(path, deadline)
    try:
        yield held is not None
    finally:
        if held is not None:
            _release(path, held)


def _take(path: str, deadline: float = 0) -> int | None:
    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            if not take_lock(descriptor, deadline - time.monotonic()):
                return None
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), os.stat(path)):
                    return os.dup(descriptor)  # the lock lasts as long as any duplicate
        finally:
            os.close(descriptor)


def _release(path: str, descriptor: int) -> None:
    with suppress(OSError):  # a file left behind holds nobody up
        os.unlink(path)
    os.close(descriptor)


def _sweep(folder: str) -> None:
    """Remove the files that killed holders left."""
    names = os.listdir(folder)
    if len(names) > _SWEEP_ABOVE:
        for name in names:
            path = os.path.join(folder, name)
            if (held := _take(path)) is not None:
                _release(path, held)
