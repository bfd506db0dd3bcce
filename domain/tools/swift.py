"""`swift test`, which runs XCTest and then Swift Testing. Each prints a summary of its own."""

import re
from collections.abc import Iterator
from typing import ClassVar

from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import NUMBER, Handler, LineMatch, SummaryReader, Tally
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.tool import Options, Results, Tool

_WHOLE_RUN = "Test Suite '(?:All|Selected) tests'"
_XCTEST_NAME = r"(-\[\S+ \S+\]|[\w.]+)"
# A symbol, then a title in quotes or a function's name.
_TEST = r"""\S+ +Test (".+?"|\S+\))(?: \(aka '.+?'\))?"""


class _XCTestOutput(SummaryReader):
    """Its summary counts failed assertions, not failed tests, so each test's line is counted."""

    cues = ("Test Suite '", "Test Case '", ": error: ")

    def __init__(self) -> None:
        super().__init__()
        self._run = Tally()

    def _assertion_fails(self, line: LineMatch) -> None:
        self._run.describe(_dotted(line[2]), assertion=line[3], place=line[1])

    def _test_ends(self, line: LineMatch) -> None:
        self._run.passed += line[2] == "passed"
        self._run.skipped += line[2] == "skipped"
        if line[2] == "failed":
            self._run.failed += 1
            self._run.name_failure(_dotted(line[1]))

    def _end(self, _: LineMatch) -> None:
        if self.has_begun:  # else the tests' lines may have been cut off
            self.count(self._run)
        self._run = Tally()

    lines: ClassVar[dict[str, Handler]] = {
        rf"{_WHOLE_RUN} started at .*": SummaryReader.begin,
        rf"(.+?:\d+): error: {_XCTEST_NAME} : (.*)": _assertion_fails,
        # A test's own output may lack its last newline.
        rf".*?Test Case '{_XCTEST_NAME}' (passed|failed|skipped) \([\d.]+ seconds\)\.?": _test_ends,
        rf"{_WHOLE_RUN} (?:passed|failed) at .*": _end,
    }


def _dotted(name: str) -> str:
    """On macOS it is `-[ShopTests.CartTests testAdds]`."""
    return name.strip("-[]").replace(" ", ".")


class _SwiftTestingOutput(SummaryReader):
    cues = ("Test run ", " recorded an issue", " failed after ", " skipped", " was cancelled ")

    def __init__(self) -> None:
        super().__init__()
        self._run = Tally()

    def _issue(self, line: LineMatch) -> None:
        self._run.describe(line[1].strip('"'), assertion=line[3], place=line[2])

    def _failure(self, line: LineMatch) -> None:
        self._run.failed += 1
        self._run.name_failure(line[1].strip('"'))

    def _skip(self, _: LineMatch) -> None:
        self._run.skipped += 1

    def _summary(self, line: LineMatch) -> None:
        run, total = self._run, int(line[1])
        run.failed = max(run.failed, int(line[2] == "failed"))  # an issue may be a suite's
        run.passed = max(0, total - run.failed - run.skipped)
        # With --parallel, XCTest's passes go untold, so no test here is not no test at all.
        if not run.is_empty:
            self.count(run)
        self._run, self.has_begun = Tally(), False

    lines: ClassVar[dict[str, Handler]] = {
        r"\S+ +Test run started\.": SummaryReader.begin,
        rf"{_TEST} recorded an issue(?: with .*?)? at (\S+:\d+):\d+: (.*)": _issue,
        rf"{_TEST}(?: with {NUMBER} test cases?)? failed after .*": _failure,
        rf"{_TEST}(?: skipped[.:].*| was cancelled after .*)": _skip,
        rf"\S+ +Test run with ({NUMBER}) tests?(?: in \d+ suites?)? (passed|failed) .*": _summary,
    }


def _propose_tests(folder: Folder) -> Iterator[Proposal]:
    if re.search(r"\.testTarget\s*\(", folder.text("Package.swift")):
        yield Proposal("swift", Kind.TESTS, "swift test")
    elif folder.has("Package.swift"):
        yield Proposal("swift", Kind.BUILD, "swift build")


def _propose_swiftlint(folder: Folder) -> Iterator[Proposal]:
    if folder.has(".swiftlint.yml"):
        yield Proposal("swift", Kind.LINT, "swiftlint lint")


TOOLS = (
    Tool(
        "swift test",
        Kind.TESTS,
        results=Results("swift", (_XCTestOutput, _SwiftTestingOutput)),
        options=Options(
            cosmetic="-v|--verbose",
            idle="list|-l|--list-tests|--show-codecov-path",
            filters="--filter|--skip",
            lenient="--disable-xctest|--disable-swift-testing",
            valued="-c|--configuration|--package-path|--scratch-path|--xunit-output|-Xswiftc",
        ),
        propose=_propose_tests,
    ),
    Tool("swift build", Kind.BUILD),
    Tool("swiftlint", Kind.LINT, spoken=("swiftlint",), propose=_propose_swiftlint),
)
