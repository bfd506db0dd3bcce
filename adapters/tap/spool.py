"""The Taps port, as one private folder. Every hook after a command loads this.

A run is two files. `NAME.output` grows while it runs, and `NAME.run` appears whole at its end.
A traced run also has the folder `SALT.trace`.
"""

import json
import os
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

from upheld.adapters.own_files import locked, make_private
from upheld.adapters.work_trees import explaining_failures

if TYPE_CHECKING:
    from upheld.domain.change.trace.model import Trace
    from upheld.domain.tap import TappedRun, TapPlan
    from upheld.ports.taps import Spooled

PAUSED = "paused"
_ABANDONED_SECONDS = 24 * 60 * 60
_READ_BYTES = 1 << 20


class FolderTaps:
    """`recorder` is the command that the shell functions run a program under."""

    def __init__(self, folder: Callable[[], str], recorder: Sequence[str] = ()) -> None:
        self._folder = folder
        self._recorder = recorder

    def install(self, root: str, plan: "TapPlan") -> str:
        from upheld.adapters.tap.functions import functions_for, line_that_loads

        name = f"functions-{zlib.crc32(os.fsencode(root)):08x}.sh"
        script = functions_for(root, plan, self._recorder, self._folder(), self._path(PAUSED))
        with explaining_failures(self._folder()):
            self._publish(name, os.fsencode(script))
            self._forget_abandoned()
        return line_that_loads(self._path(name))

    def remove(self) -> None:
        with explaining_failures(self._folder()):
            self._unlink([name for name in self._names() if name != PAUSED])

    def pause(self, paused: bool) -> None:
        with explaining_failures(self._folder()):
            if paused:
                self._publish(PAUSED, b"")
            else:
                self._unlink([PAUSED])

    @contextmanager
    def collect(self) -> Iterator["list[Spooled]"]:
        if not self._ended():
            yield []
            return
        with explaining_failures(self._folder()), locked(self._path("lock")):
            names = self._ended()
            spooled: list[Spooled] = []
            try:
                spooled += filter(None, map(self._read, names))
                yield sorted(spooled, key=lambda each: each[0].began)
            finally:
                self._unlink([name + suffix for name in names for suffix in (".run", ".output")])
                for run, _ in spooled:
                    self.forget_trace(run.salt)

    def trace_of(self, run: "TappedRun") -> "Trace | None":
        from upheld.adapters.tap.probes import seen_by_probes

        return seen_by_probes(self.trace_folder(run.salt))

    def trace_folder(self, salt: str) -> str:
        return self._path(_trace_name(salt))

    def forget_trace(self, salt: str) -> None:
        self._unlink([_trace_name(salt)])

    @contextmanager
    def recording(self) -> Iterator[tuple[BinaryIO, Callable[["TappedRun"], None]]]:
        """For a recorder: a file for the output, and a way to finish. Else nothing is left."""
        from upheld.domain.tap import SPOOL_VERSION

        name, is_finished = os.urandom(8).hex(), False

        def finish(run: "TappedRun") -> None:
            nonlocal is_finished
            facts = {"version": SPOOL_VERSION, "run": run._asdict()}
            self._publish(f"{name}.run", json.dumps(facts).encode())
            is_finished = True

        try:
            with open(self._path(f"{name}.output"), "xb", 0, opener=_private) as output:
                yield output, finish
        finally:
            if not is_finished:
                self._unlink([f"{name}.output"])

    def _read(self, name: str) -> "Spooled | None":
        from upheld.domain.tap import MAX_FACTS_BYTES

        output = self._path(f"{name}.output")
        with open(self._path(f"{name}.run"), "rb") as file:
            run = run_in(file.read(MAX_FACTS_BYTES))  # what is cut short is no JSON
        return (run, partial(_chunks_of, output)) if run and os.path.exists(output) else None

    def _ended(self) -> list[str]:
        return [name.removesuffix(".run") for name in self._names() if name.endswith(".run")]

    def _forget_abandoned(self) -> None:
        """A recorder that was killed leaves its output."""
        for name in self._names():
            with suppress(FileNotFoundError):
                age = time.time() - os.stat(self._path(name)).st_mtime
                if name.endswith((".output", ".draft", ".trace")) and age > _ABANDONED_SECONDS:
                    self._unlink([name])

    def _publish(self, name: str, content: bytes) -> None:
        make_private(self._folder())
        draft = self._path(f"{os.urandom(8).hex()}.draft")
        with open(draft, "xb", opener=_private) as file:
            file.write(content)
        os.replace(draft, self._path(name))

    def _names(self) -> list[str]:
        with explaining_failures(self._folder()), suppress(FileNotFoundError):
            return os.listdir(self._folder())
        return []

    def _unlink(self, names: Sequence[str]) -> None:
        for name in names:
            if name.endswith(".trace") and os.path.isdir(self._path(name)):
                from shutil import rmtree

                rmtree(self._path(name), ignore_errors=True)
                continue
            with suppress(FileNotFoundError):
                os.unlink(self._path(name))

    def _path(self, name: str) -> str:
        return os.path.join(self._folder(), name)


def run_in(facts: bytes) -> "TappedRun | None":
    """None for what is damaged, or what another version of Upheld left."""
    from upheld.domain.shapes import has_shape
    from upheld.domain.tap import SPOOL_VERSION, TappedRun

    with suppress(ValueError, TypeError, KeyError, RecursionError):
        stored = json.loads(facts)
        run = TappedRun(**stored["run"])
        is_whole = has_shape(run, TappedRun) and run.words and run.salt.isascii()
        if stored["version"] == SPOOL_VERSION and is_whole:
            return run
    return None


def _trace_name(salt: str) -> str:
    """A salt comes back from the spool, and must lead to no other folder."""
    return f"{''.join(filter(str.isalnum, salt[:64]))}.trace"


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _chunks_of(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        yield from iter(partial(file.read, _READ_BYTES), b"")
