"""Reading what an agent wrote, its files and its message, in a time that it cannot stretch."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeVar

from upheld.domain.claims.model import Message
from upheld.domain.claims.reading import OPENING_CHARS, read_message, read_opening
from upheld.domain.errors import OutOfTimeError
from upheld.engine.contents import Versions
from upheld.engine.context import Context

Answer = TypeVar("Answer")
Files = Mapping[str, Versions]

SECONDS_FOR_A_MESSAGE = 15
SECONDS_AT_A_STOP = 20  # for the changed files
SECONDS_WHEN_ASKED = 600  # likewise, for `verify` and the like
# Seconds of a processor's time, which a busy machine does not stretch. They end a parser that is
# lost long before the time is up, so that the other files are still read.
_EFFORT_FOR_A_MESSAGE = 7
_LEAST_EFFORT = 1.5
_EFFORT_PER_BYTE = 10 / (1 << 20)


def read_in_time(context: Context, text: str) -> Message:
    """The whole message, or else its opening."""
    if len(text) <= OPENING_CHARS or context.deadlines is None:
        return read_message(text)
    try:
        return context.deadlines.run(
            partial(read_message, text), seconds=SECONDS_FOR_A_MESSAGE, effort=_EFFORT_FOR_A_MESSAGE
        )
    except OutOfTimeError:
        return read_opening(text)


class Reading:
    """All the parsing of one judgement's changed files, which shares so many `seconds`."""

    def __init__(self, context: Context, seconds: float) -> None:
        self.untried: set[str] = set()  # files that kept experiments from being run
        self._context = context
        self._seconds_left = seconds
        self._hopeless: set[str] = set()  # files that took too long by themselves

    def whole(self, read: Callable[[Files], Answer], files: Files) -> Answer:
        """Raises OutOfTimeError unless every file is reached."""
        deadlines, clock = self._context.deadlines, self._context.clock
        if deadlines is None or not files:
            return read(files)
        if self._seconds_left <= 0 or not self._hopeless.isdisjoint(files):
            raise OutOfTimeError
        size = sum(len(content or b"") for versions in files.values() for content in versions)
        effort, began = _LEAST_EFFORT + size * _EFFORT_PER_BYTE, clock.now()
        try:
            return deadlines.run(partial(read, files), seconds=self._seconds_left, effort=effort)
        except OutOfTimeError:
            self._hopeless.update(files if len(files) == 1 else ())
            raise
        finally:
            self._seconds_left -= max((clock.now() - began).total_seconds(), 0)

    def most(self, read: Callable[[Files], Answer], files: Files) -> tuple[Answer, list[str]]:
        """The answer without the files that hold it up, and those. If time runs out, that is all.

        Files are compared with each other, so no answer is made up from those that came first.
        """
        for is_last_try in (False, True):
            others = {path: each for path, each in files.items() if path not in self._hopeless}
            try:
                return self.whole(read, others), sorted(files.keys() - others.keys())
            except OutOfTimeError:
                if not is_last_try:
                    self._try_each(read, others)
        return read({}), sorted(files)

    def note_untried(self, paths: Collection[str]) -> None:
        self.untried.update(self._hopeless.intersection(paths) or paths)

    def _try_each(self, read: Callable[[Files], object], files: Files) -> None:
        for path, versions in files.items():
            with suppress(OutOfTimeError):
                self.whole(read, {path: versions})
