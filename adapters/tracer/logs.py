"""Reading what the probes wrote. The project's own code could write there too."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from upheld.adapters.tracer.runtime import Runtime
from upheld.domain.change.trace.model import FileTrace, Spot, Trace, TracedTest

_MAX_BYTES = 128 << 20  # of all the logs of a run


def read_trace(folder: str, paths: Collection[str], runtimes: Iterable[Runtime]) -> Trace:
    """Empty unless every log can be read, since what is missing would look as if it never ran."""
    seen = _Seen(paths)
    try:
        for line in _lines(folder):
            with suppress(ValueError, RecursionError):
                seen.add(json.loads(line))
    except OSError:
        return {}
    watching = [runtime for runtime in runtimes if runtime.name in seen.runtimes]
    return {
        path: seen.of(path)
        for path in paths
        if path not in seen.unwatched
        and (path in seen.reached or any(runtime.watches(path) for runtime in watching))
    }


def _lines(folder: str) -> Iterator[bytes]:
    room = _MAX_BYTES
    with os.scandir(folder) as entries:
        logs = [e for e in entries if e.name.endswith(".log") and e.is_file(follow_symlinks=False)]
    for log in logs:
        with open(os.open(log, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as file:
            while line := file.readline(room + 1):
                room -= len(line)
                if room < 0:
                    raise OSError("The logs are too long.")
                yield line


class _Seen:
    def __init__(self, paths: Collection[str]) -> None:
        self.runtimes: set[str] = set()
        self.reached: set[str] = set()
        self.unwatched: set[str] = set()
        self._copied: set[str] = set()
        self._opened_by: dict[str, set[TracedTest]] = defaultdict(set)
        self._ran = {path: defaultdict[tuple[int, int], set[TracedTest]](set) for path in paths}

    def add(self, entry: object) -> None:
        match entry:
            case {"runtime": str(name)}:
                self.runtimes.add(name)
            case {"file": str(path), "other_copy": True}:
                self._copied.add(path)
            case {"file": str(path), "unwatched": True}:
                self.unwatched.add(path)
            case {"file": str(path), "ran": list(spots), "test": [str(file), str(name)]}:
                self._add_run(path, spots, {TracedTest(file, name)})
            case {"file": str(path), "ran": list(spots)}:
                self._add_run(path, spots, set())

    def _add_run(self, path: str, spots: list[object], tests: set[TracedTest]) -> None:
        if (ran := self._ran.get(path)) is None:
            return
        self.reached.add(path)
        if not spots:
            self._opened_by[path] |= tests
        for spot in spots:
            if type(spot) is list and len(spot) == 2 and type(spot[0]) is type(spot[1]) is int:
                ran[spot[0], spot[1]] |= tests

    def of(self, path: str) -> FileTrace:
        return FileTrace(
            is_reached=path in self.reached,
            ran={Spot(*spot): frozenset(tests) for spot, tests in self._ran[path].items()},
            opened_by=frozenset(self._opened_by[path]),
            has_other_copy=path in self._copied,
        )
