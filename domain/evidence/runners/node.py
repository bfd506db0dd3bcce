"""`node --test`, with the TAP reporter or the spec reporter."""

import re
from typing import ClassVar

from upheld.domain.evidence.runners.runner import NUMBER, Handler, Line, Runner
from upheld.domain.evidence.tally import Tally

_FIGURES = ("tests", "pass", "fail", "cancelled", "skipped", "todo")


class Node(Runner):
    name = "node"
    cues = ("# ", "ℹ", "✖", "not ok ", "failureType")

    def __init__(self) -> None:
        super().__init__()
        self._figures: dict[str, int] = {}
        self._not_ok: str | None = None
        self._run = Tally()
        self._listing = False

    def _tap_failure(self, line: Line) -> None:
        self._not_ok = None if line[2] else re.sub(r"\\([\\#])", r"\1", line[1])

    def _tap_cause(self, line: Line) -> None:
        if self._not_ok and line[1] != "subtestsFailed":
            self._run.name_failure(self._not_ok)
        self._not_ok = None

    def _list_starts(self, _: Line) -> None:
        self._listing = True

    def _spec_failure(self, line: Line) -> None:
        # Only the list after the summary leaves out the suites that hold the failures.
        if self._listing and self.total and len(self.total.failing) < self.total.failed:
            self.total.name_failure(line[1])

    def _figure(self, line: Line) -> None:
        n = self._figures
        n[line[1]] = int(line[2])
        if line[1] == "todo" and len(n) == len(_FIGURES):
            run = self._run
            run.passed, run.failed = n["pass"], n["fail"] + n["cancelled"]
            run.skipped = n["skipped"] + n["todo"]
            self.count(run)
            self._figures, self._run, self._listing = {}, Tally(), False

    lines: ClassVar[dict[str, Handler]] = {
        r" *not ok \d+ - (.*?)( # (?:TODO|SKIP).*)?": _tap_failure,
        r" +failureType: '(\w+)'": _tap_cause,
        r"✖ failing tests:": _list_starts,
        r"✖ (.+?)(?: \([\d.]+ms\))?": _spec_failure,
        rf"[#ℹ] ({'|'.join(_FIGURES)}) ({NUMBER})": _figure,
    }
