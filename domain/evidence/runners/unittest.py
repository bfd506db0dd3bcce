"""Python's unittest, and runners built on it such as Django's."""

import re
from typing import ClassVar

from upheld.domain.evidence.runners.runner import NUMBER, Handler, Line, Runner
from upheld.domain.evidence.tally import Tally

_MAX_REPORTED = 10_000


class Unittest(Runner):
    name = "unittest"
    cues = ("Ran ", "OK", "FAIL", "ERROR", "NO TESTS RAN", "UNEXPECTED", "Stdout:", "Stderr:")

    def __init__(self) -> None:
        super().__init__()
        self._ran: int | None = None
        self._reported: list[str] = []  # one id for each failure, nested runs' included
        self._echoing = False
        self._last_nested: Tally | None = None

    @property
    def quoting(self) -> bool:
        return bool(self._reported)

    def finish(self) -> Tally | None:
        if self._last_nested:  # nothing enclosed it after all
            self.count(self._last_nested)
            self._last_nested = None
        return self.total

    def _failure(self, line: Line) -> None:
        method, where = line[1], line[2]
        if len(self._reported) < _MAX_REPORTED:
            # Before Python 3.11 the brackets held the class alone.
            self._reported.append(where if where.endswith(f".{method}") else f"{where}.{method}")

    def _captured(self, _: Line) -> None:
        # With --buffer a failing test's output comes twice: at once, and under its failure.
        self._echoing = not self._reported

    def _size(self, line: Line) -> None:
        self._ran = int(line[1])

    def _result(self, line: Line) -> None:
        if self._ran is None:
            return
        n = {key: int(value) for key, value in re.findall(rf"(\w[a-z ]*)=({NUMBER})", line[0])}
        run = Tally(
            failed=sum(n.get(key, 0) for key in ("failures", "errors", "unexpected successes")),
            skipped=n.get("skipped", 0) + n.get("expected failures", 0),
        )
        # A summary accounts for the latest failures. Any left over belong to an enclosing run.
        first = max(0, len(self._reported) - run.failed)
        self._reported, own = self._reported[:first], dict.fromkeys(self._reported[first:])
        for test_id in own:
            run.name_failure(test_id)
        # Failures are counted by subtest, but "Ran" counts methods.
        run.passed = max(0, self._ran - run.skipped - (len(own) or run.failed))
        self._ran, self._last_nested = None, None
        if self._reported or self._echoing:
            self._last_nested = run
        else:
            self.count(run)

    lines: ClassVar[dict[str, Handler]] = {
        r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]+) \((\w+\.[\w.<>]+)\)(?: .*)?": _failure,
        r"Std(?:out|err):": _captured,
        rf"Ran ({NUMBER}) tests? in [\d.]+s": _size,
        r"(?:OK|FAILED|NO TESTS RAN)(?: \([a-z =\d,]+\))?": _result,
    }
