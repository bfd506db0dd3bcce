"""`cargo test`: one summary for each test binary, and one for the doc tests."""

import re
from typing import ClassVar

from upheld.domain.evidence.summaries import (
    NUMBER,
    Handler,
    LineMatch,
    SummaryReader,
    Tally,
    numbers,
)
from upheld.domain.evidence.test_ids import TestId
from upheld.domain.tools.tool import Results, Tool


class _CargoOutput(SummaryReader):
    cues = ("running ", "FAIL", "--- ", "test result: ")

    def __init__(self) -> None:
        super().__init__()
        self._size: int | None = None  # of the binary that is running
        self._run = Tally()
        self._captured = False
        self._nested = 0

    @property
    def quoting(self) -> bool:
        return self._captured

    def finish(self) -> Tally | None:
        if self._size and self.total:  # it crashed, or was killed, before its summary
            self._run.failed = max(1, len(self._run.failing))
            self.count(self._run)
        self._size, self._run = None, Tally()
        return self.total

    def _start(self, line: LineMatch) -> None:
        if self._captured:
            self._nested += 1
        else:
            self.finish()
            self._size = int(line[1])

    def _failure(self, line: LineMatch) -> None:
        if not self._captured:
            self._run.name_failure(line[1] or line[2])

    def _capture(self, _: LineMatch) -> None:
        self._captured = self._size is not None

    def _summary(self, line: LineMatch) -> None:
        n, run = numbers(line[1]), self._run
        size = n["passed"] + n["failed"] + n["ignored"] + n["measured"]
        if self._nested or (self._captured and size != self._size):
            self._nested = max(0, self._nested - 1)
            return
        run.passed, run.failed = n["passed"] + n["measured"], n["failed"]
        run.skipped, run.deselected = n["ignored"], n["filtered out"]
        self.count(run)
        self._size, self._run, self._captured = None, Tally(), False

    lines: ClassVar[dict[str, Handler]] = {
        rf"running ({NUMBER}) tests?": _start,
        r"test (.+?)(?: - should panic)? \.\.\. FAILED|(\S.*) --- FAILED": _failure,
        r"---- .+ stdout ----": _capture,
        rf"test result: (?:ok|FAILED)\. ({NUMBER} passed; .*)": _summary,
    }


class _NextestOutput(SummaryReader):
    """`cargo nextest`. Each test is a run of its binary, whose own summary must not be added."""

    cues = ("    Starting ", "s] ")

    def __init__(self) -> None:
        super().__init__()
        self._running = False

    @property
    def quoting(self) -> bool:
        return self._running

    def _start(self, _: LineMatch) -> None:
        self._running = True

    def _summary(self, line: LineMatch) -> None:
        n = numbers(re.sub(r" \([^()]*\)", "", line[1]))  # brackets say how many were slow or flaky
        failed = n["failed"] + n["exec failed"] + n["timed out"]
        self.count(Tally(passed=n["passed"], failed=failed, skipped=n["skipped"]))
        self._running = False

    def _failure(self, line: LineMatch) -> None:
        # Only the list after the summary leaves out the tests that passed when tried again.
        if self.total and not self._running and len(self.total.failing) < self.total.failed:
            self.total.name_failure(line[1])

    lines: ClassVar[dict[str, Handler]] = {
        rf"    Starting {NUMBER} tests? across .*": _start,
        r"     Summary \[ *[\d.]+s\] [\d/]+ tests? run: (.*)": _summary,
        r" *+(?:TRY \d+ )?(?!PASS|SKIP|SLOW|LEAK )[A-Z-]+ \[ *[\d.]+s\] +"
        r"(?:\([^)]*\) +)?(.+)": _failure,
    }


def _test_id(text: str) -> TestId:
    """`tests::adds`, after the binary's name under nextest. Or `src/lib.rs - add (line 3)`."""
    if doc_test := re.fullmatch(r"(\S+\.rs) - (\S*) ?\(line \d+\).*", text):
        file, path = doc_test.groups()
    else:
        file, path = "", text.rpartition(" ")[2]
    *modules, name = path.split("::")
    return TestId(text, file, tuple(modules), name)


TOOLS = (
    Tool("cargo test", results=Results("cargo", (_CargoOutput,), _test_id)),
    Tool("cargo nextest", results=Results("cargo", (_NextestOutput,), _test_id)),
)
