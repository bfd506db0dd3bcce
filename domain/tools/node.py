"""`node --test`, with the TAP reporter or the spec reporter, and tape."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import ClassVar

from attrs import evolve

from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import NUMBER, Handler, LineMatch, SummaryReader, Tally
from upheld.domain.run_variables import RunVariable
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.stack_traces import error_layout
from upheld.domain.tools.tap import DIAGNOSTICS
from upheld.domain.tools.tool import JAVASCRIPT_FILE, Launcher, Options, Results, SomeFiles, Tool

_FIGURES = ("tests", "pass", "fail", "cancelled", "skipped", "todo")
_TEST_FILE = r"(?=.*(?:test|spec))(?:/.*|\S+)\.[cm]?[jt]sx?"
_EXPECTED = " # EXPECTED FAILURE.*"
_DOTS = r"[.X]*"  # from the dot reporter, where it writes to the same stream
_SPEC = error_layout(end=r"test at .*|✖ .*|\S.*")
# The message is the value of `error`, or the lines indented below it.
_TAP = evolve(
    DIAGNOSTICS, assertion=r" +error: (?![|>])(.+)| {4,}(?!\w+: |---)(\S.*)", ends_with_place=True
)


class _NodeOutput(SummaryReader):
    """A file in which no test ran is reported as one test that passed. It is not counted here."""

    cues = ("# ", "ℹ", "✖", "✔", "▶", "ok ", "failureType", "EXPECTED FAILURE")

    def __init__(self) -> None:
        super().__init__()
        self._figures: dict[str, int] = {}
        self._not_ok: str | None = None
        self._run = Tally()
        self._listing = False
        self._idle_files = self._expected_failures = 0
        self._has_subtests = False

    def _subtest(self, _: LineMatch) -> None:
        self._has_subtests = True

    def _passes(self, line: LineMatch) -> None:
        is_file = re.fullmatch(_TEST_FILE, line[1] or line[2])
        self._idle_files += bool(is_file) and not self._has_subtests
        self._has_subtests = False

    def _expected_failure(self, _: LineMatch) -> None:
        self._expected_failures += 1

    def _tap_failure(self, line: LineMatch) -> None:
        self._not_ok = None if line[2] else re.sub(r"\\([\\#])", r"\1", line[1])

    def _tap_cause(self, line: LineMatch) -> None:
        if self._not_ok and line[1] != "subtestsFailed":
            self._run.name_failure(self._not_ok)
            self.explain(self._run, self._not_ok, _TAP)
        self._not_ok = None

    def _list_starts(self, _: LineMatch) -> None:
        self._listing = True

    def _spec_failure(self, line: LineMatch) -> None:
        # Only the list after the summary leaves out the suites that hold the failures.
        if self._listing and self.total and len(self.total.failing) < self.total.failed:
            self.total.name_failure(line[1])
            self.explain(self.total, line[1], _SPEC)

    def _figure(self, line: LineMatch) -> None:
        n = self._figures
        n[line[1]] = int(line[2])
        if line[1] == "todo" and len(n) == len(_FIGURES):
            run = self._run
            run.passed = max(0, n["pass"] - self._idle_files - self._expected_failures)
            run.failed, self._idle_files = n["fail"] + n["cancelled"], 0
            run.skipped = n["skipped"] + n["todo"] + self._expected_failures
            self._expected_failures = 0
            self.count(run)
            self._figures, self._run, self._listing = {}, Tally(), False

    lines: ClassVar[dict[str, Handler]] = {
        rf"{_DOTS} *(?:ok \d+ -|✔) .*{_EXPECTED}": _expected_failure,
        rf" *not ok \d+ - (.*?)(?:{_EXPECTED}|( # (?:TODO|SKIP).*))?": _tap_failure,
        rf"ok \d+ - (.*)|{_DOTS}✔ (.*) \([\d.]+ms\)": _passes,
        rf" +ok \d+ - .*|{_DOTS}▶ .*": _subtest,
        r" +failureType: '(\w+)'": _tap_cause,
        rf"{_DOTS}✖ failing tests:": _list_starts,
        rf"✖ (.+?)(?: \([\d.]+ms\))?(?:{_EXPECTED})?": _spec_failure,
        rf"{_DOTS}[#ℹ] ({'|'.join(_FIGURES)}) ({NUMBER})": _figure,
    }


class _TapeOutput(SummaryReader):
    """tape. What it calls tests are assertions, and those that it skips are among its passes."""

    cues = ("TAP version", "# ", "not ok ")

    def __init__(self) -> None:
        super().__init__()
        self._figures: dict[str, int] = {}
        self._run = Tally(unit="assertions")
        self._has_tests = False

    def _start(self, _: LineMatch | None = None) -> None:
        self._figures, self._run, self._has_tests = {}, Tally(unit="assertions"), False

    def _test(self, _: LineMatch) -> None:
        self._has_tests = True

    def _failure(self, line: LineMatch) -> None:
        if not line[2]:
            self._run.name_failure(line[1])
            self.explain(self._run, line[1], DIAGNOSTICS)

    def _figure(self, line: LineMatch) -> None:
        self._figures[line[1]] = int(line[2])

    def _result(self, line: LineMatch) -> None:
        n, run = self._figures, self._run
        if "pass" not in n:
            return
        run.skipped, run.failed = n.get("skip", 0) + n.get("todo", 0), int(line[1] or 0)
        run.passed = max(0, n["pass"] - run.skipped)
        if n["pass"] or run.failed or not self._has_tests:  # tests may assert by other means
            self.count(run)
        self._start()

    lines: ClassVar[dict[str, Handler]] = {
        r"TAP version 13": _start,
        r"not ok \d+ (.*?)( # TODO.*)?": _failure,
        rf"# (pass|skip|todo)  ({NUMBER})": _figure,
        rf"# (?:ok|fail  ({NUMBER}))": _result,
        r"# (?!SKIP |tests \d).*": _test,
    }


def _test_id(text: str) -> TestId:
    """A title alone, or the path of a file that failed outside any test."""
    is_file = re.fullmatch(r"(?:/.*|\S+)\.[cm]?[jt]sx?", text)
    return TestId(text, file=text) if is_file else TestId(text, name=text)


def _another_reporter(command: Invocation) -> Iterator[RunVariable]:
    """One that prints the counts, if none of the command's own does."""
    reporters = command.values_of("--test-reporter")
    places = command.values_of("--test-reporter-destination")
    is_counted = any(
        reporter in ("spec", "tap") and place in ("stdout", "stderr", None)
        for reporter, place in zip_longest(reporters, places)
    )
    if reporters and not is_counted:
        # Where there are several reporters, each needs a destination.
        to_stdout = " --test-reporter-destination=stdout" * (1 if places else 2)
        yield RunVariable("NODE_OPTIONS", f"--test-reporter=spec{to_stdout}", holds_options=True)


TOOLS = (
    Tool(
        "node --test",
        Kind.TESTS,
        some_files=SomeFiles(JAVASCRIPT_FILE),
        aliases=("tsx --test",),
        results=Results("node", (_NodeOutput,), _test_id, counting=_another_reporter),
        options=Options(
            cosmetic="--test-reporter[= ](?:spec|tap)",
            filters="--test-name-pattern|--test-skip-pattern|--test-shard",
            lenient="--test-only|--test-update-snapshots",
            valued="--test-reporter(?:-destination)?|--loader",
        ),
    ),
    Tool("node", launches=Launcher()),
    Tool("tape", Kind.TESTS, results=Results("tape", (_TapeOutput,), _test_id)),
)
