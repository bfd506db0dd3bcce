"""Python's unittest, and runners built on it such as Django's."""

import re
from typing import ClassVar

from upheld.domain.evidence.runners.runner import NUMBER, Handler, Line, Runner
from upheld.domain.evidence.tally import Tally


class Unittest(Runner):
    name = "unittest"
    cues = ("Ran ", "OK", "FAIL", "ERROR", "NO TESTS RAN", "UNEXPECTED")

    def __init__(self) -> None:
        super().__init__()
        self._ran: int | None = None
        self._run = Tally()
        self._reported = 0

    @property
    def quoting(self) -> bool:
        return self._reported > 0

    def _failure(self, line: Line) -> None:
        method, where = line[2], line[3]
        # Before Python 3.11 the brackets held the class alone.
        self._run.name_failure(where if where.endswith(f".{method}") else f"{where}.{method}")
        self._reported += line[1] != "UNEXPECTED SUCCESS"

    def _size(self, line: Line) -> None:
        self._ran = int(line[1])

    def _result(self, line: Line) -> None:
        ran, self._ran = self._ran, None
        n = {key: int(value) for key, value in re.findall(rf"(\w[a-z ]*)=({NUMBER})", line[0])}
        failed = sum(n.get(key, 0) for key in ("failures", "errors", "unexpected successes"))
        if ran is None or failed < self._reported:  # too few to be the summary of those failures
            return
        run = self._run
        run.failed = failed
        run.skipped = n.get("skipped", 0) + n.get("expected failures", 0)
        # Failures are counted by subtest, but "Ran" counts methods.
        run.passed = max(0, ran - run.skipped - (len(run.failing) or failed))
        self.count(run)
        self._run, self._reported = Tally(), 0

    lines: ClassVar[dict[str, Handler]] = {
        r"(FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]+) \((\w+\.[\w.<>]+)\)(?: .*)?": _failure,
        rf"Ran ({NUMBER}) tests? in [\d.]+s": _size,
        r"(?:OK|FAILED|NO TESTS RAN)(?: \([a-z =\d,]+\))?": _result,
    }
