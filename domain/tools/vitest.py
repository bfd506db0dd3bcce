"""Vitest. What tests log is printed as it is, so runs may nest."""

import re
from itertools import pairwise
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

_FIGURES = rf"(no tests|(?:{NUMBER} [a-z ]+(?:\| )?)*\({NUMBER}\))"
_TEST_SETTINGS = r"(.*\.)?test\.(?!deps|server|typecheck|benchmark)"
_LAYOUT = error_layout(end=r"⎯+.*| FAIL .*| Test Files .*")


class _VitestOutput(SummaryReader):
    cues = ("RUN ", "FAIL", " Test Files ", " Tests ", "No test files found")

    def __init__(self) -> None:
        super().__init__()
        self._depth = 0
        self._failed_files: int | None = None
        self._run = Tally()

    @property
    def quoting(self) -> bool:
        return self._depth > 0

    def finish(self) -> Tally | None:
        if self._depth:
            self.begin()
        return self.total

    def _start(self, _: LineMatch) -> None:
        self._depth += 1

    def _failure(self, line: LineMatch) -> None:
        if self._depth <= 1:
            self._run.name_failure(line[1])
            self._run.failed += bool(line[2])  # a file that did not load is in no test count
            self.explain(self._run, line[1], _LAYOUT)

    def _files(self, line: LineMatch) -> None:
        self._failed_files = numbers(line[1])["failed"]

    def _summary(self, line: LineMatch) -> None:
        if self._failed_files is not None:
            n, run = numbers(line[1]), self._run
            run.passed, run.skipped = n["passed"], n["skipped"] + n["todo"] + n["expected fail"]
            run.failed = max(run.failed + n["failed"], self._failed_files)
            self._end(line)

    def _share_errors(self) -> None:
        """Tests that fail alike are listed together, above one error."""
        for below, test_id in pairwise(reversed(self._run.failing)):
            if test_id not in self._run.details and (error := self._run.details.get(below)):
                self._run.describe(test_id, assertion=error.assertion, place=error.place)

    def _nothing(self, line: LineMatch) -> None:
        self._run.found_none = True
        self._end(line)

    def _end(self, _: LineMatch) -> None:
        if self._depth <= 1:
            self._share_errors()
            self.count(self._run)
        self._depth, self._failed_files, self._run = max(0, self._depth - 1), None, Tally()

    lines: ClassVar[dict[str, Handler]] = {
        r" RUN  v\d+\.\d+.*": _start,
        r" FAIL  +(\S.*?)( \[ .* \])?": _failure,
        rf" Test Files +{_FIGURES}": _files,
        rf" {{6}}Tests +{_FIGURES}": _summary,
        r"No test files found, exiting with code \d": _nothing,
    }


def _test_id(text: str) -> TestId:
    """In a workspace the project comes first: `|web| cart.test.ts > totals`."""
    return evolve(split_id(re.sub(r"^(?:\|[^|]*\| |\S+  )", "", text)), text=text)


TOOLS = (
    Tool(
        "vitest",
        Kind.TESTS,
        some_files=SomeFiles(JAVASCRIPT_FILE),
        spoken=("vitest",),
        results=Results(
            "vitest",
            (_VitestOutput,),
            _test_id,
        ),
        options=Options(
            # With no terminal it never watches, so `run` changes nothing.
            cosmetic="run|--run|--silent|--reporter[= ](?:verbose|dot|default)",
            idle="list",
            verbs="run",
            watches="watch|dev|--ui",
            filters="-t|--testNamePattern|--exclude|--project|--shard|--dir",
            lenient="-u|--update|--passWithNoTests|--changed",
            valued="--maxWorkers|--environment|--outputFile",
        ),
        settings=Settings(
            files={r"vite(st)?(\.[\w-]+)?\.config\.\w+": _TEST_SETTINGS},
            includes="include",
            excludes="exclude|testNamePattern",
            lenient="(passWithNoTests|dangerouslyIgnoreUnhandledErrors)=true",
            floors="lines|branches|functions|statements",
        ),
    ),
)
