"""One test of a report, whatever the format."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from itertools import islice, takewhile

from attrs import frozen

from upheld.domain.evidence.record import MAX_FAILING_IDS
from upheld.domain.evidence.summaries import MAX_ASSERTION_LINES, MAX_LINE_CHARS, Tally

_UNNAMED = "(unnamed)"
_MAX_TRACE_LINES = 200
_SOURCE = r"\.(?:py|[cm]?[jt]sx?|go|rs|rb|php|exs?|java|kts?|scala|groovy|swift|dart|[ch](?:c|pp)?)"
# A file and a line, as .NET, Python and all the others print them.
_PLACE = (
    r" in (.+):line (\d+)"
    r'|File "(.+)", line (\d+)'
    rf"|(?<![^\s(\[])(?:file://)?([^\s()\[\]]+{_SOURCE}):(\d+)"
)
_LIBRARY_FRAME = (
    r"[/\\](?:node_modules|site-packages|dist-packages|gems|vendor)[/\\]|\bnode:"
    r"|\bat (?:\S+/)?(?:java|jdk|sun|kotlin|junit|System|Microsoft|Xunit|NUnit"
    r"|org\.(?:junit|opentest4j|hamcrest|assertj|testng|mockito|gradle))\."
)


class ReportedAs(Enum):
    PASSED = auto()
    FLAKY = auto()  # it passed on one attempt and failed on another
    FAILED = auto()
    SKIPPED = auto()


@frozen
class ReportedTest:
    id: str
    status: ReportedAs
    message: str = ""
    trace: str = ""
    file: str = ""  # where the test is defined, if the report says
    line: str = ""

    @property
    def assertion(self) -> str:
        lines = filter(str.strip, (self.message.strip() or self.trace).splitlines())
        said = takewhile(lambda line: not re.match(r"\s+at ", line), lines)
        return "\n".join(islice(said, MAX_ASSERTION_LINES))

    @property
    def place(self) -> str:
        """The first frame in the project's own code, or else where the test is defined."""
        for frame in self.trace.splitlines()[:_MAX_TRACE_LINES]:
            found = re.search(_PLACE, frame[:MAX_LINE_CHARS])
            if found and not re.search(_LIBRARY_FRAME, frame[:MAX_LINE_CHARS]):
                return ":".join(filter(None, found.groups()))
        return f"{self.file}:{self.line}" if self.file and self.line else ""


def tally_of(cases: Iterable[ReportedTest]) -> Tally:
    tally = Tally()
    for case in cases:
        if case.status is ReportedAs.FAILED:
            tally.failed += 1
            if tally.failed <= MAX_FAILING_IDS:
                tally.name_failure(case.id or _UNNAMED, assertion=case.assertion, place=case.place)
        elif case.status is ReportedAs.SKIPPED:
            tally.skipped += 1
        else:
            tally.passed += 1
            tally.flaky += case.status is ReportedAs.FLAKY
    return tally
