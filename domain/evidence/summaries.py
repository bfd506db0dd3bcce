"""Test counts from the summaries that runners print.

Output may be gigabytes, and may hold several runners' summaries, side by side or one inside
another. So it is read in three stages:

1. A plain search for each reader's `cues` picks out the few lines that may matter.
2. A workspace's prefix, such as `web:test: `, is taken off. Each workspace has its own readers.
3. Every reader sees the line, unless one is `quoting` a test's own output: then only that one does.

A failure's assertion and place hold no cue. So a reader may `follow` the lines after one that it
knows, for a bounded stretch. `explain` does that for the usual layouts.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from attrs import define, field, frozen

from upheld.domain.evidence.record import (
    IN_PACKAGE,
    MAX_EXPLAINED,
    MAX_FAILING_IDS,
    Counts,
    Failure,
)
from upheld.domain.evidence.terminal import visible_line, without_escapes

MAX_LINE_CHARS = 2000
MAX_WORKSPACES = 1000
MAX_ASSERTION_LINES = 6
MAX_BLOCK_LINES = 2000  # followed after one line
MAX_FOLLOWED_LINES = 100_000  # in the whole output

NUMBER = r"\d{1,12}"
LineMatch = re.Match[str]
Handler = Callable[[Any, LineMatch], None]

_NOT_THE_PROJECT = (
    r"(?:^|/)(?:node_modules|lib/python[\d.]*|(?:site|dist)-packages|rustc)/|^(?:node|ext):|^<"
)
_WORKSPACE = (
    r"[@a-z][\w@/.-]*+(?:(?::[\w-]++)++| test[\w:-]*?): "  # Turborepo, pnpm
    r"|@[\w.-]++/[\w.-]++: "  # Lerna
    r"|(?!\[(?:INFO|WARNING|ERROR)\])\[[\w@/.:-]++\]:? "  # concurrently, Yarn; not a log level
    r"|[\w.-]+[-_]\d++ ++\| "  # Docker Compose
)


@define(kw_only=True)
class Tally:
    """Counts in the making. Its size is bounded, however much is added."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    deselected: int = 0
    failing: list[str] = field(factory=list)
    unit: str = "tests"
    flaky: int = 0  # count each of these among `passed` too
    unfinished: bool = False
    found_none: bool = False
    details: dict[str, Failure] = field(factory=dict)

    @property
    def is_empty(self) -> bool:
        return not (self.passed or self.failed or self.skipped or self.deselected or self.failing)

    def name_failure(self, test_id: str, *, assertion: str = "", place: str = "") -> None:
        """List a test as failing, without counting it. `place` is `file:line`.

        Call it again as more is learnt: the first assertion and the first place are kept.
        """
        if len(self.failing) < MAX_FAILING_IDS and test_id not in self.failing:
            self.failing.append(test_id)
        self.describe(test_id, assertion=assertion, place=place)

    def describe(self, test_id: str, *, assertion: str = "", place: str = "") -> None:
        """Keep details of a test that may be named as failing later, or never if a retry passes."""
        known = self.details.get(test_id, Failure(test_id))
        if (assertion or place) and (test_id in self.details or self.wants_details):
            assertion = known.assertion or assertion[:MAX_LINE_CHARS]
            self.details[test_id] = Failure(test_id, assertion, known.place or place)

    @property
    def wants_details(self) -> bool:
        return len(self.details) < MAX_FAILING_IDS

    def renamed(self, rename: Callable[[str], str]) -> "Tally":
        """The same counts, with each failing id rewritten, as to put its package before it."""
        tally = Tally()
        tally.add(self, rename)
        return tally

    def add(self, other: "Tally", rename: Callable[[str], str] = str) -> None:
        self.passed += other.passed
        self.failed += other.failed
        self.skipped += other.skipped
        self.deselected += other.deselected
        self.flaky += other.flaky
        self.unfinished |= other.unfinished
        self.found_none |= other.found_none
        for test_id in other.failing:
            known = other.details.get(test_id, Failure(test_id))
            self.name_failure(rename(test_id), assertion=known.assertion, place=known.place)
        if other.unit != "tests":
            self.unit = other.unit

    def counts(self, runner: str) -> Counts:
        explained = [self.details[each] for each in self.failing if each in self.details]
        return Counts(
            runner=runner,
            passed=self.passed,
            failed=self.failed,
            skipped=self.skipped,
            deselected=self.deselected,
            failing=tuple(self.failing),
            unit=self.unit,
            failures=tuple(map(_on_one_line, explained[:MAX_EXPLAINED])),
            flaky=self.flaky,
            unfinished=self.unfinished,
            found_none=self.found_none,
        )


def _on_one_line(failure: Failure) -> Failure:
    return Failure(failure.id, " ".join(failure.assertion.split()), failure.place)


@frozen
class Layout:
    """How a runner sets out one failure. Each pattern is for a whole line, and is tried in turn."""

    end: str  # the first line that is no longer about this failure
    place: str  # its groups are a file and a line; the first in the project's own code is kept
    assertion: str  # its group is text to keep; the first few such lines are joined
    ends_with_place: bool = False  # the assertion comes first, and a stack after it


class Explanation:
    """One failure's block, as far as it has been read."""

    def __init__(self, tally: Tally, test_id: str, layout: Layout) -> None:
        self._tally, self._id, self._layout = tally, test_id, layout
        self._assertion: list[str] = []
        self._place = ""
        self._is_in_stack = False

    def read(self, line: str) -> bool:
        """Whether later lines may tell more."""
        if re.fullmatch(self._layout.end, line):
            return False
        if place := re.fullmatch(self._layout.place, line):
            file, number = filter(None, place.groups())
            self._is_in_stack = self._layout.ends_with_place
            if not self._place and not re.search(_NOT_THE_PROJECT, file):
                self._place = f"{file.removeprefix('file://')}:{number}"
        elif not self._is_in_stack and (said := re.fullmatch(self._layout.assertion, line)):
            self._assertion += filter(None, said.groups())
            del self._assertion[MAX_ASSERTION_LINES:]
        if self._assertion or self._place:
            self._tally.details[self._id] = Failure(
                self._id, "\n".join(self._assertion), self._place
            )
        return not (self._is_in_stack and self._place)


class SummaryReader:
    """Follows one runner's output, in one format, through a stream of lines."""

    cues: ClassVar[tuple[str, ...]]  # each line that matters holds one; others may never be shown
    lines: ClassVar[dict[str, Handler]]  # the first pattern to match a whole line handles it

    def __init__(self) -> None:
        self.total: Tally | None = None
        self.passing: Tally | None = None  # the total of the summaries that have no failure
        self.has_begun = False
        self.has_replayed = False  # it took a result from a cache, in place of a run
        self.summaries_read = 0
        self.heading: str | None = None  # set to say which package the next lines are about
        self._follower: Callable[[str], bool] | None = None
        self._lines_to_follow = 0

    @property
    def quoting(self) -> bool:
        """Whether it is showing a test's own output, which no other runner should count."""
        return False

    def read(self, line: str) -> None:
        for pattern, handle in self.lines.items():
            if match := re.fullmatch(pattern, line):
                handle(self, match)
                return

    def begin(self, _: LineMatch | None = None) -> None:
        """Say that a run began. Unless `count` comes after, the counts are `unfinished`."""
        self.has_begun = True

    def follow(self, follower: Callable[[str], bool], *, blocks: int = 1) -> None:
        """Show `follower` each line after this one, cued or not, for as long as it returns True.

        It replaces any earlier follower, and sees each line before `lines` does. It is dropped
        without notice after MAX_BLOCK_LINES a block, so it should store what it learns as it goes.
        """
        self._follower, self._lines_to_follow = follower, blocks * MAX_BLOCK_LINES

    def explain(
        self, tally: Tally, test_id: str, layout: Layout, *, starting_with: str = ""
    ) -> None:
        """Take a test's assertion and place from the lines after this one. It names no failure."""
        self._follower = None
        if tally.wants_details and test_id not in tally.details:
            explanation = Explanation(tally, test_id, layout)
            if not starting_with or explanation.read(starting_with):
                self.follow(explanation.read)

    @property
    def is_following(self) -> bool:
        return self._follower is not None

    def read_followed(self, line: str) -> None:
        follower = self._follower
        self._lines_to_follow -= 1
        is_over = follower is None or self._lines_to_follow < 0 or not follower(line)
        if is_over and self._follower is follower:
            self._follower = None

    def count(self, tally: Tally) -> None:
        """Add a run's summary to the total, which ends that run."""
        self.has_begun = False
        self.summaries_read += 1
        self.total = self.total or Tally()
        self.total.add(tally)
        if not tally.failed:
            self.passing = self.passing or Tally()
            self.passing.add(tally)

    def finish(self) -> Tally | None:
        return self.total


def numbers(summary: str) -> Counter[str]:
    """The figures of a text such as "1 failed, 2 passed", by the words that follow them."""
    pairs = re.findall(rf"\b({NUMBER}) ([a-z]+(?: [a-z]+)?)", summary)
    return Counter({words: int(number) for number, words in pairs})


class Summaries:
    """Adds up the summaries in one command's output."""

    def __init__(
        self, runners: Mapping[type[SummaryReader], str], stand_ins: Collection[str] = ()
    ) -> None:
        """`runners` has each kind of reader, with the name by which counts know its runner.

        Those among the `stand_ins` are counted only if no other has anything to say.
        """
        self._stand_ins = stand_ins
        self._runners = runners
        self._workspaces = {"": [reader() for reader in runners]}
        # Blocks are searched as Latin-1, which costs nothing to decode.
        self._cues = {cue.encode().decode("latin-1") for reader in runners for cue in reader.cues}
        self._known_line = "|".join(pattern for reader in runners for pattern in reader.lines)
        self._heading = ""  # the workspace of lines that have no prefix, written as its prefix
        self._following: dict[SummaryReader, str] = {}  # each with its workspace's prefix
        self._lines_to_follow = MAX_FOLLOWED_LINES

    def read(self, whole_lines: bytes) -> None:
        text = without_escapes(whole_lines.decode("latin-1"))
        read_to = 0
        for start, end in self._cued_spans(text):
            self._follow(text, read_to, end)
            self._read_cued(_line(text[start:end]))
            read_to = end
        self._follow(text, read_to, len(text))

    def finish(self) -> tuple[Counts | None, Counts | None]:
        """The counts, and the same without the summaries that have a failure."""
        ended = [(prefix, reader, reader.finish()) for prefix, reader in self._readers()]
        heard = [
            (prefix, reader, tally) for prefix, reader, tally in ended if tally or reader.has_begun
        ]
        heard = [e for e in heard if self._runners[type(e[1])] not in self._stand_ins] or heard
        passing = [
            (prefix, reader, reader.passing) for prefix, reader, _ in heard if reader.passing
        ]
        return self._sum(heard), self._sum(passing)

    def _sum(self, tallies: Sequence[tuple[str, SummaryReader, Tally | None]]) -> Counts | None:
        if not tallies or len(self._workspaces) == MAX_WORKSPACES:
            return None
        total = Tally()
        for prefix, reader, tally in tallies:
            total.add(tally or Tally(), partial(_in_package, prefix))
            total.unfinished |= reader.has_begun
        names = (self._runners[type(reader)] for _, reader, _ in tallies)
        return total.counts("+".join(dict.fromkeys(names)))

    def _readers(self) -> list[tuple[str, SummaryReader]]:
        return [(prefix, each) for prefix, readers in self._workspaces.items() for each in readers]

    @property
    def has_replay(self) -> bool:
        return any(reader.has_replayed for _, reader in self._readers())

    @property
    def number(self) -> int:
        """Of the summaries that have been read."""
        return sum(reader.summaries_read for _, reader in self._readers())

    def _read_cued(self, line: str) -> None:
        prefix = self._prefix_of(line)
        text = line.removeprefix(prefix)
        if not re.fullmatch(self._known_line, text):
            return
        for reader in self._listeners(prefix or self._heading):
            reader.read(text)
            if reader.is_following:
                self._following[reader] = prefix
            if reader.heading is not None and not prefix:
                self._heading = reader.heading and f"{reader.heading}: "
                self._listeners(self._heading)
            reader.heading = None

    def _prefix_of(self, line: str) -> str:
        """A bare name, as in `web: `, is a prefix only if a heading has named that package."""
        if match := re.match(_WORKSPACE, line):
            return match[0]
        bare = line[: line.find(": ") + 2]
        return bare if bare in self._workspaces else ""

    def _follow(self, text: str, start: int, end: int) -> None:
        while self._following and self._lines_to_follow and start < end:
            line_end = text.find("\n", start) + 1 or len(text)
            line = _line(text[start:line_end])
            for reader, prefix in list(self._following.items()):
                if f"{line} ".startswith(prefix):  # a blank line has lost its prefix's last space
                    reader.read_followed(line[len(prefix) :])
                if not reader.is_following:
                    del self._following[reader]
            start, self._lines_to_follow = line_end, self._lines_to_follow - 1

    def _listeners(self, prefix: str) -> list[SummaryReader]:
        if prefix and any(reader.quoting for reader in self._workspaces[""]):
            return []
        if prefix not in self._workspaces and len(self._workspaces) < MAX_WORKSPACES:
            self._workspaces[prefix] = [reader() for reader in self._runners]
        readers = self._workspaces.get(prefix, [])
        return [reader for reader in readers if reader.quoting] or readers

    def _cued_spans(self, text: str) -> list[tuple[int, int]]:
        present = {char for char in set("".join(self._cues)) if char in text}
        spans = set()
        for cue in filter(present.issuperset, self._cues):
            end = 0
            while (found := text.find(cue, end)) >= 0:
                end = text.find("\n", found) + 1 or len(text)
                spans.add((text.rfind("\n", 0, found) + 1, end))
        return sorted(spans)


def _in_package(prefix: str, test_id: str) -> str:
    """Two packages may each have a test of one name."""
    package = re.search(r"[\w@/.-]+", prefix)
    return package[0] + IN_PACKAGE + test_id if package else test_id


def _line(latin_1: str) -> str:
    line = latin_1.encode("latin-1").decode(errors="replace")
    return visible_line(line.rstrip("\n"))[:MAX_LINE_CHARS].rstrip()
