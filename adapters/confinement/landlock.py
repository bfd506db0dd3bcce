"""Landlock: the kernel refuses what is not granted. It needs nothing installed.

It cannot give a command a network of its own, so a test's own loopback server is refused too.
"""

import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from upheld.adapters.confinement.walls import Walls, is_within

_LAUNCHER = os.path.join(os.path.dirname(__file__), "landlock_launcher.py")
# Python's multiprocessing needs the last.
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/ptmx", "/dev/shm")


class Landlock:
    name = "Landlock"
    has_layer = False

    @contextmanager
    def around(
        self, argv: Sequence[str], environment: Mapping[str, str], walls: Walls
    ) -> Iterator[list[str]]:
        kept = [*walls.read_only, *walls.hidden, *(place for _, place in walls.shown_at)]
        reached = [
            part
            for path in walls.reached
            for part in _all_but(path, [each for each in kept if is_within(each, [path])])
        ]
        own = [*walls.read_only, *walls.hidden]
        grants = {
            "read": [*_all_but("/", walls.hidden)],
            "write": [
                *_DEVICES,
                *(part for path in walls.writable for part in _all_but(path, own)),
            ],
            "reach": reached,
            "ports": None if walls.network else walls.ports,
        }
        path = os.path.join(environment["TMPDIR"], "grants.json")
        with open(path, "w", encoding="ascii") as file:
            json.dump(grants, file)
        yield [sys.executable, "-IS", _LAUNCHER, path, *argv]


def _all_but(path: str, exceptions: Sequence[str]) -> Iterator[str]:
    """A grant covers all below it. So a folder with an exception in it is granted by its parts."""
    if path in exceptions:
        return
    inside = [each for each in exceptions if is_within(each, [path])]
    if not inside:
        yield path
        return
    with suppress(OSError), os.scandir(path) as entries:
        for entry in entries:
            if not entry.is_symlink():  # a grant would go to what it leads to
                yield from _all_but(entry.path, inside)
