"""Jest. It indents what tests log, so a nested summary matches nothing here."""

import re
from typing import ClassVar

from attrs import evolve

from upheld.domain.evidence.ids import TestId, split_id
from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import (
    NUMBER,
    Handler,
    LineMatch,
    SummaryReader,
    Tally,
    numbers,
)
from upheld.domain.tools.stack_traces import error_layout
from upheld.domain.tools.tool import JAVASCRIPT_FILE, Options, Results, Settings, SomeFiles, Tool

_FIGURES = rf"((?:{NUMBER} [a-z]+, )*(?:{NUMBER} of )?{NUMBER} total)"
_NOT_TESTS = ("Console", "Validation Warning:", "Deprecation Warning:")
_LAYOUT = error_layout(
    end=r"  ● .*| ?(?:PASS|FAIL) .*|Test Suites: .*|Summary of all failing tests"
)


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
            self._explain(self._file)
        elif self._file and line[1] not in _NOT_TESTS:
            self._explain(f"{self._file} › {line[1]}")

    def _explain(self, test_id: str) -> None:
        self._run.name_failure(test_id)
        self.explain(self._run, test_id, _LAYOUT)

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
        self.count(Tally(found_none=True))

    lines: ClassVar[dict[str, Handler]] = {
        r" ?FAIL  ?(\S.*?)(?: \([\d.]+ m?s.*\))?": _failed_file,
        r"  ●  process\.exit called with .*": SummaryReader.begin,
        r"  ● (.+)": _failure,
        rf"Test Suites: +{_FIGURES}": _files,
        rf"Tests: +{_FIGURES}": _summary,
        r"No tests found(?:, exiting with code \d| related to files changed .*)": _nothing,
    }


def _test_id(text: str) -> TestId:
    """With several projects, that of the test comes first: `web src/cart.test.ts › totals`."""
    return evolve(split_id(re.sub(r"^[^\s/]+ +(?=[^\s›])", "", text)), text=text)


TOOLS = (
    Tool(
        "jest",
        Kind.TESTS,
        some_files=SomeFiles(JAVASCRIPT_FILE),
        spoken=("jest",),
        results=Results(
            "jest",
            (_JestOutput,),
            _test_id,
        ),
        options=Options(
            cosmetic="--verbose|--silent",
            stops_early="--bail",
            idle="--listTests|--collectTests|--showConfig",
            watches="--watchAll",
            filters="-t|--testNamePattern|--testPathPatterns?|--testPathIgnorePatterns"
            "|--selectProjects|--shard",
            lenient="-u|--updateSnapshot|--passWithNoTests|--onlyChanged",
            valued="--reporters|--maxWorkers|--env|--outputFile",
        ),
        settings=Settings(
            files={r"jest(\.[\w-]+)?\.config\.\w+": "", r"package\.json": r"jest\b"},
            includes="testMatch|testRegex|roots",
            excludes="testPathIgnorePatterns|modulePathIgnorePatterns|testNamePattern",
            lenient="passWithNoTests=true",
            floors="lines|branches|functions|statements",
        ),
    ),
)
