"""Mocha. It lists its failures after its summary, each under the titles of its suites."""

import re
from typing import ClassVar

from upheld.domain.evidence.record import MAX_FAILING_IDS, Kind
from upheld.domain.evidence.summaries import (
    NUMBER,
    Explanation,
    Handler,
    LineMatch,
    SummaryReader,
    Tally,
)
from upheld.domain.tools.stack_traces import error_layout
from upheld.domain.tools.tool import JAVASCRIPT_FILE, Options, Results, Settings, SomeFiles, Tool

_LAYOUT = error_layout(end=r"  \d+\) .*")


class _FailureList:
    """The numbered failures of one run."""

    def __init__(self, tally: Tally, size: int) -> None:
        self._tally, self._size = tally, size
        self._number = 0
        self._titles: list[str] | None = None  # while they are being read
        self._error: Explanation | None = None

    def read(self, line: str) -> bool:
        if heading := re.fullmatch(rf"  {self._number + 1}\) (.*)", line):
            self._number, self._titles, self._error = self._number + 1, [], None
            line = heading[1]
        if self._titles is not None:
            self._read_title(self._titles, line.strip())
        elif self._error and not self._error.read(line):
            self._error = None
        is_within = self._titles is not None or self._error is not None
        return is_within or self._number < min(self._size, MAX_FAILING_IDS)

    def _read_title(self, titles: list[str], title: str) -> None:
        titles.append(title.removesuffix(":"))
        if title.endswith(":") or not title:
            test_id = " > ".join(filter(None, titles))
            self._tally.name_failure(test_id)
            self._titles, self._error = None, Explanation(self._tally, test_id, _LAYOUT)


class _MochaOutput(SummaryReader):
    cues = (" passing (", " pending", " failing", "No test files found")

    def __init__(self) -> None:
        super().__init__()
        self._may_follow: tuple[str, ...] = ()

    def _passing(self, line: LineMatch) -> None:
        self.count(Tally(passed=int(line[1])))
        self._may_follow = ("pending", "failing")

    def _pending(self, line: LineMatch) -> None:
        if "pending" in self._may_follow:
            self.count(Tally(skipped=int(line[1])))
            self._may_follow = ("failing",)

    def _failing(self, line: LineMatch) -> None:
        if "failing" in self._may_follow:
            self.count(Tally(failed=int(line[1])))
            self._may_follow = ()
            self.follow(_FailureList(self.total or Tally(), int(line[1])).read, blocks=int(line[1]))

    def _nothing(self, _: LineMatch) -> None:
        self.count(Tally(found_none=True))

    lines: ClassVar[dict[str, Handler]] = {
        rf"  ({NUMBER}) passing \(\d+(?:ms|[smhd])\)": _passing,
        rf"  ({NUMBER}) pending": _pending,
        rf"  ({NUMBER}) failing": _failing,
        r"Error: No test files found.*": _nothing,
    }


TOOLS = (
    Tool(
        "mocha",
        Kind.TESTS,
        some_files=SomeFiles(JAVASCRIPT_FILE),
        spoken=("mocha",),
        results=Results("mocha", (_MochaOutput,)),
        options=Options(
            watches="-w", filters="-g|--grep|-f|--fgrep|--ignore|--exclude", valued="-R"
        ),
        settings=Settings(
            files={r"\.mocharc\.\w+": "", r"package\.json": r"mocha\b"},
            includes="spec",
            excludes="exclude|ignore|grep|fgrep",
        ),
    ),
)
