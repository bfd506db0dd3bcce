"""Test counts from the summaries that runners print.

Output may be gigabytes, and may hold several runners' summaries, side by side or one inside
another. So it is read in three stages:

1. A plain search for each reader's `cues` picks out the few lines that may matter.
2. A workspace's prefix, such as `web:test: `, is taken off. Each workspace has its own readers.
3. Every reader sees the line, unless one is `quoting` a test's own output: then only that one does.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, ClassVar

from upheld.domain.evidence.record import MAX_FAILING_IDS, Counts
from upheld.domain.evidence.terminal import visible_line, without_escapes
from upheld.domain.redaction import redact

MAX_ID_CHARS = 300
MAX_LINE_CHARS = 2000
MAX_WORKSPACES = 1000

NUMBER = r"\d{1,12}"
LineMatch = re.Match[str]
Handler = Callable[[Any, LineMatch], None]

_WORKSPACE = (
    r"[@a-z][\w@/.-]*+(?:(?::[\w-]++)++| test[\w:-]*?): "  # Turborepo, pnpm
    r"|@[\w.-]++/[\w.-]++: "  # Lerna
    r"|\[[\w@/.:-]++\]:? "  # concurrently, Yarn
    r"|[\w.-]+[-_]\d++ ++\| "  # Docker Compose
)


class Tally:
    """Counts in the making. Its size is bounded, however much is added."""

    def __init__(
        self,
        *,
        passed: int = 0,
        failed: int = 0,
        skipped: int = 0,
        deselected: int = 0,
        failing: Iterable[str] = (),
        unit: str = "tests",
    ) -> None:
        self.passed = passed
        self.failed = failed
        self.skipped = skipped
        self.deselected = deselected
        self.failing = list(failing)
        self.unit = unit

    @property
    def is_empty(self) -> bool:
        return not (self.passed or self.failed or self.skipped or self.deselected or self.failing)

    def name_failure(self, test_id: str) -> None:
        if len(self.failing) < MAX_FAILING_IDS and test_id not in self.failing:
            self.failing.append(test_id)

    def add(self, other: "Tally") -> None:
        self.passed += other.passed
        self.failed += other.failed
        self.skipped += other.skipped
        self.deselected += other.deselected
        for test_id in other.failing:
            self.name_failure(test_id)
        if other.unit != "tests":
            self.unit = other.unit

    def counts(self, runner: str) -> Counts:
        return Counts(
            runner=runner,
            passed=self.passed,
            failed=self.failed,
            skipped=self.skipped,
            deselected=self.deselected,
            failing=tuple(redact(test_id)[:MAX_ID_CHARS] for test_id in self.failing),
            unit=self.unit,
        )


class SummaryReader:
    """Follows one runner's output, in one format, through a stream of lines."""

    cues: ClassVar[tuple[str, ...]]  # each line that matters holds one; others may never be shown
    lines: ClassVar[dict[str, Handler]]  # the first pattern to match a whole line handles it

    def __init__(self) -> None:
        self.total: Tally | None = None

    @property
    def quoting(self) -> bool:
        """Whether it is showing a test's own output, which no other runner should count."""
        return False

    def read(self, line: str) -> None:
        for pattern, handle in self.lines.items():
            if match := re.fullmatch(pattern, line):
                handle(self, match)
                return

    def count(self, tally: Tally) -> None:
        self.total = self.total or Tally()
        self.total.add(tally)

    def finish(self) -> Tally | None:
        return self.total


def numbers(summary: str) -> Counter[str]:
    """The figures of a text such as "1 failed, 2 passed", by the words that follow them."""
    pairs = re.findall(rf"\b({NUMBER}) ([a-z]+(?: [a-z]+)?)", summary)
    return Counter({words: int(number) for number, words in pairs})


class Summaries:
    """Adds up the summaries in one command's output."""

    def __init__(self, runners: Mapping[type[SummaryReader], str]) -> None:
        """`runners` has each kind of reader, with the name by which counts know its runner."""
        self._runners = runners
        self._workspaces = {"": [reader() for reader in runners]}
        # Blocks are searched as Latin-1, which costs nothing to decode.
        self._cues = {cue.encode().decode("latin-1") for reader in runners for cue in reader.cues}
        self._known_line = "|".join(pattern for reader in runners for pattern in reader.lines)

    def read(self, whole_lines: bytes) -> None:
        for line in self._cued_lines(whole_lines):
            prefix = match[0] if (match := re.match(_WORKSPACE, line)) else ""
            text = line.removeprefix(prefix)
            if re.fullmatch(self._known_line, text):
                for reader in self._listeners(prefix):
                    reader.read(text)

    def counts(self) -> Counts | None:
        total, names = Tally(), []
        for readers in self._workspaces.values():
            for reader in readers:
                if (tally := reader.finish()) is not None:
                    total.add(tally)
                    names.append(self._runners[type(reader)])
        if not names or len(self._workspaces) == MAX_WORKSPACES:
            return None
        return total.counts("+".join(dict.fromkeys(names)))

    def _listeners(self, prefix: str) -> list[SummaryReader]:
        if prefix and any(reader.quoting for reader in self._workspaces[""]):
            return []
        if prefix not in self._workspaces and len(self._workspaces) < MAX_WORKSPACES:
            self._workspaces[prefix] = [reader() for reader in self._runners]
        readers = self._workspaces.get(prefix, [])
        return [reader for reader in readers if reader.quoting] or readers

    def _cued_lines(self, block: bytes) -> Iterator[str]:
        text = without_escapes(block.decode("latin-1"))
        present = {char for char in set("".join(self._cues)) if char in text}
        spans = set()
        for cue in filter(present.issuperset, self._cues):
            end = 0
            while (found := text.find(cue, end)) >= 0:
                end = text.find("\n", found) + 1 or len(text)
                spans.add((text.rfind("\n", 0, found) + 1, end))
        for start, end in sorted(spans):
            line = text[start:end].encode("latin-1").decode(errors="replace")
            yield visible_line(line.rstrip("\n"))[:MAX_LINE_CHARS].rstrip()
