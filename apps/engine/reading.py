"""Reading what an agent wrote, its files and its message, in a time that it cannot stretch."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import TypeVar

from attrs import evolve

from upheld.domain.change.languages import holds_test_code, parse_versions
from upheld.domain.change.languages.model import Parsed
from upheld.domain.change.model import Change, FileChange, TestPair
from upheld.domain.change.pairing import paired_tests
from upheld.domain.claims.model import Message
from upheld.domain.claims.reading import OPENING_CHARS, read_message, read_opening
from upheld.domain.errors import OutOfTimeError
from upheld.engine.context import Context

Answer = TypeVar("Answer")

SECONDS_FOR_A_MESSAGE = 15
SECONDS_AT_A_STOP = 20  # for the changed files
SECONDS_WHEN_ASKED = 600  # likewise, for `verify` and the like
# Seconds of a processor's time, which a busy machine does not stretch. They end a parser that is
# lost long before the time is up, so that the other files are still read.
_EFFORT_FOR_A_MESSAGE = 7
_LEAST_EFFORT = 1.5
_EFFORT_PER_BYTE = 10 / (1 << 20)
_SHARE_KEPT_FOR_RULES = 0.25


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
    """All the parsing of one judgement's changed files, which shares so many `seconds`.

    It keeps what it has parsed and paired, so each rule may ask for the part that it needs.
    """

    def __init__(self, context: Context, seconds: float) -> None:
        self.untried: set[str] = set()  # files that kept experiments from being run
        self._context = context
        self._seconds_left = seconds
        self._hopeless: set[str] = set()  # files that took too long by themselves
        self._parsed: dict[tuple[str, bytes], Parsed] = {}
        self._paired: dict[frozenset[object], tuple[tuple[TestPair, ...], list[str]]] = {}

    def change(self, origins: Mapping[str, str], tree: str) -> Change:
        """From each path's origin to `tree`. A file that came and went is no part of it."""
        fetched = Change(dict(self._fetched(origins, tree)))
        # Tests come first, and time is kept to compare them, however much source there is.
        of_tests = self._with_pairs(self._with_syntax(fetched.within(holds_test_code)))
        kept = max(self._seconds_left, 0) * _SHARE_KEPT_FOR_RULES
        self._seconds_left -= kept
        others = self._with_syntax(fetched.within(lambda path: not holds_test_code(path)))
        self._seconds_left += kept
        files = {**fetched.files, **of_tests.files, **others.files}
        return Change(files, of_tests.tests, of_tests.late | others.late)

    def most(self, read: Callable[[Change], Answer], change: Change) -> tuple[Answer, list[str]]:
        """The answer without the files that hold it up, and those. If time runs out, that is all.

        Files are compared with each other, so no answer is made up from those that came first.
        """
        for is_last_try in (False, True):
            others = change.within(lambda path: path not in self._hopeless)
            try:
                return self._whole(read, others), sorted(change.files.keys() - others.files.keys())
            except OutOfTimeError:
                if not is_last_try:
                    self._try_each(read, others)
        return read(Change({})), sorted(change.files)

    def _fetched(self, origins: Mapping[str, str], tree: str) -> Iterator[tuple[str, FileChange]]:
        places = {(each, path) for path, origin in origins.items() for each in (origin, tree)}
        found = self._context.workspace.read_many(places) if places else {}
        for path, origin in sorted(origins.items()):
            if (origin, path) not in found or (tree, path) not in found:
                yield path, FileChange.not_kept(path, origin)
            elif (found[origin, path], found[tree, path]) != (None, None):
                yield path, FileChange(path, found[origin, path], found[tree, path], origin)

    def _with_syntax(self, change: Change) -> Change:
        def lacking(file: FileChange) -> list[bytes]:
            return [each for each in file.contents if (file.path, each) not in self._parsed]

        def parse(some: Change) -> dict[tuple[str, bytes], Parsed]:
            return {
                (path, content): parsed
                for path, file in some.files.items()
                for content, parsed in parse_versions(path, lacking(file)).items()
            }

        wanted = {path: file for path, file in change.files.items() if file.is_worth_parsing}
        parsed, late = self.most(parse, Change({p: f for p, f in wanted.items() if lacking(f)}))
        self._parsed |= parsed
        files = dict(change.files)
        for path in wanted.keys() - late:
            old, new = (self._parsed[path, content] for content in files[path].contents)
            files[path] = evolve(files[path], parsed=(old, new))
        return Change(files, late=frozenset(late))

    def _with_pairs(self, change: Change) -> Change:
        read = Change({path: file for path, file in change.files.items() if file.test_files})
        key = frozenset((path, file.contents) for path, file in read.files.items())
        if key not in self._paired:
            self._paired[key] = self.most(lambda some: paired_tests(some.files.values()), read)
        tests, late = self._paired[key]
        return Change(change.files, tests, change.late.union(late))

    def _whole(self, read: Callable[[Change], Answer], change: Change) -> Answer:
        """Raises OutOfTimeError unless every file is reached."""
        deadlines, clock, files = self._context.deadlines, self._context.clock, change.files
        if deadlines is None or not files:
            return read(change)
        if self._seconds_left <= 0:
            raise OutOfTimeError
        size = sum(len(content) for file in files.values() for content in file.contents)
        effort, began = _LEAST_EFFORT + size * _EFFORT_PER_BYTE, clock.now()
        try:
            return deadlines.run(partial(read, change), seconds=self._seconds_left, effort=effort)
        except OutOfTimeError:
            self._hopeless.update(files if len(files) == 1 else ())
            raise
        finally:
            self._seconds_left -= max((clock.now() - began).total_seconds(), 0)

    def _try_each(self, read: Callable[[Change], object], change: Change) -> None:
        for path in takewhile(lambda _: self._seconds_left > 0, change.files):
            with suppress(OutOfTimeError):
                self._whole(read, change.within(path.__eq__))
