"""Elixir's tools, which `mix` starts."""

import re
from collections.abc import Iterator
from typing import ClassVar

from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import (
    NUMBER,
    Handler,
    Layout,
    LineMatch,
    SummaryReader,
    Tally,
    numbers,
)
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.tool import Options, Results, SomeFiles, Tool

_FAILURE = Layout(
    end=r" {0,2}\S.*|     The following output was logged:",
    place=r"       (\S+\.exs?):(\d+): .*",  # a frame in an application has its name in front
    assertion=r"     (?!\S+\.exs?:\d+$|stacktrace:|  (?:\(\w+ [\d.]+|\S+\.exs?:\d))(.+)",
)


class _ExUnitOutput(SummaryReader):
    cues = (
        *("Running ExUnit ", "Finished in ", " failure", "Result: ", "There are no tests to run"),
        *(f"{digit}) " for digit in range(10)),
    )

    def __init__(self) -> None:
        super().__init__()
        self._run = Tally()
        self._is_summing_up = False

    def _test_fails(self, line: LineMatch) -> None:
        self._name(f"{line[2]} > {line[1]}")

    def _setup_fails(self, line: LineMatch) -> None:
        self._name(f"{line[1]} > setup_all")

    def _name(self, test_id: str) -> None:
        self._run.name_failure(test_id)
        self.explain(self._run, test_id, _FAILURE)

    def _summary_starts(self, _: LineMatch) -> None:
        self._is_summing_up = True

    def _summary_before_1_20(self, line: LineMatch) -> None:
        """Its totals hold every test, except those whose figure is in brackets."""
        rest = numbers(line[3])
        passed = numbers(line[1]).total() - int(line[2]) - rest.total()
        self._end(line[0], passed=max(0, passed), failed=int(line[2]))

    def _summary(self, line: LineMatch) -> None:
        passed = int(line[1] or 0)
        self._end(line[0], passed=passed, failed=max(0, int(line[2] or 0) - passed))

    def _end(self, summary: str, *, passed: int, failed: int) -> None:
        n, run = numbers(summary), self._run
        run.passed, run.failed = passed, failed + n["invalid"]
        run.skipped, run.deselected = n["skipped"], n["excluded"]
        if self._is_summing_up:
            self.count(run)
        self._run, self._is_summing_up = Tally(), False

    def _nothing(self, _: LineMatch) -> None:
        self.count(Tally())

    lines: ClassVar[dict[str, Handler]] = {
        r"Running ExUnit with seed: .*": SummaryReader.begin,
        r" *\d+\) (?:test )?(.+) \(([A-Z][\w.]*)\)": _test_fails,
        r" *\d+\) ([A-Z][\w.]*): failure on setup_all callback.*": _setup_fails,
        r"Finished in [\d.]+ seconds(?: \([\d.]+s .*)?": _summary_starts,
        rf"((?:{NUMBER} [a-z]+, )*)({NUMBER}) failures?((?:, {NUMBER} [a-z]+)*)(?: \(.+\))?": (
            _summary_before_1_20
        ),
        rf"Result: (?:({NUMBER})(?:/({NUMBER}))? passed|0 tests)(?:[ ,].*)?": _summary,
        "There are no tests to run": _nothing,
    }


def _propose_tests(folder: Folder) -> Iterator[Proposal]:
    if folder.has("mix.exs") and folder.has("test", "apps"):
        yield Proposal("elixir", Kind.TESTS, "mix test")


def _propose_credo(folder: Folder) -> Iterator[Proposal]:
    if re.search(r"(?m)^[^#\n]*\{:credo,", folder.text("mix.exs")):
        yield Proposal("elixir", Kind.LINT, "mix credo")


def _propose_format(folder: Folder) -> Iterator[Proposal]:
    if folder.has("mix.exs") and folder.has(".formatter.exs"):
        yield Proposal("elixir", Kind.LINT, "mix format --check-formatted")


TOOLS = (
    Tool(
        "mix test",
        Kind.TESTS,
        some_files=SomeFiles(r".*_test\.exs"),
        spoken=("exunit",),
        results=Results("mix", (_ExUnitOutput,)),
        options=Options(
            cosmetic=r"--slowest[= ]\d+",
            stops_early=r"--max-failures[= ]\d+",
            idle="--exit-status",
            watches="--listen-on-stdin",
            filters="--only|--exclude|--partitions|-n|--name-pattern",
            lenient="--stale|--failed",
            valued="--include|--seed|--timeout|--max-cases|--formatter",
        ),
        propose=_propose_tests,
    ),
    Tool("mix credo", Kind.LINT, spoken=("credo",), propose=_propose_credo),
    Tool("mix format --check-formatted", Kind.LINT, layout_only=True, propose=_propose_format),
    Tool("mix dialyzer", Kind.TYPES, spoken=("dialyzer",)),
    Tool("mix compile", Kind.BUILD),
)
