"""Jest. It indents what tests log, so a nested summary matches nothing here."""

from typing import ClassVar

from upheld.domain.evidence.summaries import (
    NUMBER,
    Handler,
    LineMatch,
    SummaryReader,
    Tally,
    numbers,
)
from upheld.domain.tools.tool import Results, Tool

_FIGURES = rf"((?:{NUMBER} [a-z]+, )*(?:{NUMBER} of )?{NUMBER} total)"
_NOT_TESTS = ("Console", "Validation Warning:", "Deprecation Warning:")


class _JestOutput(SummaryReader):
    cues = ("FAIL", "●", " total", "No tests found")

    def __init__(self) -> None:
        super().__init__()
        self._file = ""
        self._failed_files: int | None = None
        self._run = Tally()
        self._unloadable = Tally()

    def _failed_file(self, line: LineMatch) -> None:
        self._file = line[1]

    def _failure(self, line: LineMatch) -> None:
        if line[1] == "Test suite failed to run":
            self._unloadable.name_failure(self._file)
            self._run.name_failure(self._file)
        elif self._file and line[1] not in _NOT_TESTS:
            self._run.name_failure(f"{self._file} › {line[1]}")

    def _files(self, line: LineMatch) -> None:
        self._failed_files = numbers(line[1])["failed"]

    def _summary(self, line: LineMatch) -> None:
        if self._failed_files is None:
            return
        n, run = numbers(line[1]), self._run
        run.passed, run.skipped = n["passed"], n["skipped"] + n["todo"]
        run.failed = max(n["failed"] + len(self._unloadable.failing), self._failed_files)
        self.count(run)
        self._file, self._failed_files, self._run, self._unloadable = "", None, Tally(), Tally()

    def _nothing(self, _: LineMatch) -> None:
        self.count(Tally())

    lines: ClassVar[dict[str, Handler]] = {
        r" ?FAIL  ?(\S.*?)(?: \([\d.]+ m?s.*\))?": _failed_file,
        r"  ● (.+)": _failure,
        rf"Test Suites: +{_FIGURES}": _files,
        rf"Tests: +{_FIGURES}": _summary,
        r"No tests found(?:, exiting with code \d| related to files changed .*)": _nothing,
    }


TOOLS = (Tool("jest", results=Results("jest", (_JestOutput,))),)
