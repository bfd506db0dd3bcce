"""One test of a report, whatever the format."""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from upheld.domain.evidence.summaries import Tally

UNNAMED = "(unnamed)"


class Status(Enum):
    PASSED = auto()
    FLAKY = auto()  # it passed on one attempt and failed on another
    FAILED = auto()
    SKIPPED = auto()


class Case(NamedTuple):
    id: str
    status: Status
    message: str = ""
    trace: str = ""
    file: str = ""  # where the test is defined, if the report says
    line: str = ""


def tally_of(cases: Iterable[Case]) -> Tally:
    tally = Tally()
    for case in cases:
        if case.status is Status.FAILED:
            tally.failed += 1
            tally.name_failure(case.id or UNNAMED)
        elif case.status is Status.SKIPPED:
            tally.skipped += 1
        else:
            tally.passed += 1
    return tally
