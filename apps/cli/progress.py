"""Showing runs as they happen."""

import os
import sys
import threading
import time
from contextlib import suppress
from typing import Self, TextIO

from upheld.cli.output import badge, console, plain, say
from upheld.domain.evidence.history import Run
from upheld.domain.wording import size_in_words
from upheld.engine.watcher import Watcher

_ERASE_LINE = "\r\x1b[2K"


class LiveWatcher(Watcher):
    """Streams output, byte for byte, to `sink`. On a terminal a clock runs below it.

    Output is not masked, so it reaches a pipe or a job's log only where `is_asked_for`.
    Rich's live display would have to re-render the output to keep its place, and so alter it.
    """

    def __init__(self, sink: TextIO, *, is_asked_for: bool = False) -> None:
        self._sink = sink
        self._is_asked_for = is_asked_for
        self._screen = threading.Lock()
        self._closed = threading.Event()
        self._running: tuple[str, float] | None = None
        self._percent_copied: int | None = None
        self._clock_shown = False
        self._mid_line = False

    def __enter__(self) -> Self:
        if console(stderr=True).is_interactive:
            threading.Thread(target=self._keep_time, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self._stop_clock()

    def waiting(self, name: str) -> None:
        say(plain(f"{name}: waiting for a run that is under way", "dim"), stderr=True)

    def started(self, name: str, command: str) -> None:
        say(plain(f"{name} $ {command}".lstrip(), "bold"), stderr=True)
        self._mid_line = False
        self._running = (name or "command", time.monotonic())

    def copying(self, done: int, total: int) -> None:
        with self._screen:
            if self._percent_copied is None and done < total:
                self._erase_clock()
                say(plain(f"Copying the project, {size_in_words(total)}.", "dim"), stderr=True)
            self._percent_copied = done * 100 // total if done < total else None

    def experimenting(self, name: str, purpose: str) -> None:
        self._stop_clock()
        say(plain(f"{name}: in a copy, {purpose}", "dim"), stderr=True)
        self._running = (name, time.monotonic())

    def output(self, chunk: bytes) -> None:
        if not (self._is_asked_for or self._sink.isatty()):
            return
        # A reader that went away, as `head` does, must not cost the run its evidence.
        with self._screen, suppress(BrokenPipeError):
            self._erase_clock()
            self._mid_line = not chunk.endswith(b"\n")
            while chunk:
                chunk = chunk[os.write(self._sink.fileno(), chunk) :]

    def finished(self, run: Run) -> None:
        self._stop_clock()
        if self._mid_line:
            say("", stderr=True)
        if self._is_asked_for:
            recorded = plain(f"Recorded as {run.pin.id[:12]}.", "dim")
            say(badge(run.outcome.verdict), f"  {run.outcome.reason} ", recorded, stderr=True)

    def _keep_time(self) -> None:
        while not self._closed.wait(0.25):
            with self._screen:
                if self._running and not (self._mid_line and self._sink.isatty()):
                    name, since = self._running
                    clock = f"{name[:30]}: running for {time.monotonic() - since:.0f} s"
                    if self._percent_copied is not None:
                        clock = f"{self._percent_copied}% copied"
                    print(_ERASE_LINE + clock, end="", file=sys.stderr, flush=True)
                    self._clock_shown = True

    def _stop_clock(self) -> None:
        with self._screen:
            self._running = None
            self._erase_clock()

    def _erase_clock(self) -> None:
        if self._clock_shown:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
            self._clock_shown = False
