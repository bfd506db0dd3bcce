"""Jest. It indents what tests log, so a nested summary matches nothing here."""

from typing import ClassVar

from upheld.domain.evidence.runners.runner import NUMBER, Handler, Line, Runner, numbers
from upheld.domain.evidence.tally import Tally

_FIGURES = rf"((?:{NUMBER} [a-z]+, )*(?:{NUMBER} of )?{NUMBER} total)"
_NOT_TESTS = ("Console", "Validation Warning:", "Deprecation Warning:")


class Jest(Runner):
    name = "jest"
    cues = ("FAIL", "●", " total", "No tests found")

    def __init__(self) -> None:
        super().__init__()
        self._file = ""
        self._failed_files: int | None = None
        self._run = Tally()
        self._unloadable = Tally()

    def _failed_file(self, line: Line) -> None:
        self._file = line[1]

    def _failure(self, line: Line) -> None:
        if line[1] == "Test suite failed to run":
            self._unloadable.name_failure(self._file)
            self._run.name_failure(self._file)
        elif self._file and line[1] not in _NOT_TESTS:
            self._run.name_failure(f"{self._file} › {line[1]}")

    def _files(self, line: Line) -> None:
        self._failed_files = numbers(line[1])["failed"]

    def _summary(self, line: Line) -> None:
        if self._failed_files is None:
            return
        n, run = numbers(line[1]), self._run
        run.passed, run.skipped = n["passed"], n["skipped"] + n["todo"]
        run.failed = max(n["failed"] + len(self._unloadable.failing), self._failed_files)
        self.count(run)
        self._file, self._failed_files, self._run, self._unloadable = "", None, Tally(), Tally()

    def _nothing(self, _: Line) -> None:
        self.count(Tally())

    lines: ClassVar[dict[str, Handler]] = {
        r" ?FAIL  ?(\S.*?)(?: \([\d.]+ m?s.*\))?": _failed_file,
        r"  ● (.+)": _failure,
        rf"Test Suites: +{_FIGURES}": _files,
        rf"Tests: +{_FIGURES}": _summary,
        r"No tests found(?:, exiting with code \d| related to files changed .*)": _nothing,
    }
