"""Deno: its test runner, its linter, its type checker and its tasks."""

import re
from collections.abc import Iterator
from typing import ClassVar

from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import (
    NUMBER,
    Handler,
    LineMatch,
    SummaryReader,
    Tally,
    numbers,
)
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.stack_traces import error_layout
from upheld.domain.tools.tool import (
    JAVASCRIPT_FILE,
    Options,
    Results,
    Settings,
    SomeFiles,
    Tasks,
    Tool,
)

_SETTINGS = ("deno.json", "deno.jsonc")
_TEST_FILE = r"(?:.*[/._])?test\.m?[jt]sx?|(?:.*/)?__tests__/.*\.m?[jt]sx?"
_NO_CHECK = r"--watch|--fix|deno fmt(?![^&;]*--check)"
_FAILURE = r"(?:(.+) => (\S+):\d+:\d+|(\S+) \(uncaught error\))"
_SUMMARY = rf"(?:ok|FAILED) \| ({NUMBER} passed.*) \([\dmsµ]+\)"
_LAYOUT = error_layout(end=rf"{_FAILURE}| FAILURES")


class _DenoOutput(SummaryReader):
    """Steps are counted with their test, and named when they fail."""

    cues = ("running ", " => ", "(uncaught", " passed", " ERRORS", "output ", "No test modules")

    def __init__(self) -> None:
        super().__init__()
        self._run = Tally()
        self._captured = False
        self._listing = False

    @property
    def quoting(self) -> bool:
        return self._captured

    def _capture(self, line: LineMatch) -> None:
        self._captured = line[1] is None

    def _list_starts(self, _: LineMatch) -> None:
        self._listing = not self._captured

    def _failure(self, line: LineMatch) -> None:
        if self._listing:
            file = (line[2] or line[3]).removeprefix("./")
            test_id = " > ".join([file, *line[1].split(" ... ")]) if line[1] else file
            self._run.name_failure(test_id)
            self.explain(self._run, test_id, _LAYOUT)

    def _summary(self, line: LineMatch) -> None:
        if self._captured:
            return
        n, run = numbers(line[1]), self._run
        run.passed, run.failed = n["passed"], n["failed"]
        run.skipped, run.deselected = n["ignored"], n["filtered out"]
        self.count(run)
        self._run, self._listing = Tally(), False

    def _nothing(self, _: LineMatch) -> None:
        self.count(Tally(found_none=True))

    lines: ClassVar[dict[str, Handler]] = {
        r"running \d+ tests? from \S+\.(?:[cm]?[jt]sx?|md)\S*": SummaryReader.begin,
        r"-{5,7} (?:(?:pre|post)-test )?output( end)? -{5,7}": _capture,
        r" ERRORS": _list_starts,
        _SUMMARY: _summary,
        r"error: No test modules found": _nothing,
        _FAILURE: _failure,
    }


def _task(folder: Folder, *names: str) -> str | None:
    """The first of these tasks that neither rewrites nor watches."""
    tasks = folder.jsonc(next(filter(folder.has, _SETTINGS), ""), "tasks") or {}
    for name in names:
        if name in tasks and not re.search(_NO_CHECK, str(tasks[name])):
            return f"deno task {name}"
    return None


def _propose_tests(folder: Folder) -> Iterator[Proposal]:
    if not folder.has(*_SETTINGS):
        return
    if task := _task(folder, "test"):
        yield Proposal("deno", Kind.TESTS, task)
    elif _is_deno_alone(folder) and any(re.fullmatch(_TEST_FILE, path) for path in folder.walk()):
        yield Proposal("deno", Kind.TESTS, "deno test")


def _propose_lint(folder: Folder) -> Iterator[Proposal]:
    if task := _task(folder, "lint:check", "lint"):
        yield Proposal("deno", Kind.LINT, task)
    elif _is_deno_alone(folder):
        yield Proposal("deno", Kind.LINT, "deno lint")


def _propose_types(folder: Folder) -> Iterator[Proposal]:
    if task := _task(folder, "typecheck", "check:types"):
        yield Proposal("deno", Kind.TYPES, task)
    elif _is_deno_alone(folder) and any(path.endswith((".ts", ".tsx")) for path in folder.walk()):
        yield Proposal("deno", Kind.TYPES, "deno check .")


def _is_deno_alone(folder: Folder) -> bool:
    """A Node project may have a deno.json only to publish with."""
    return folder.has(*_SETTINGS) and not folder.json("package.json", "scripts")


TOOLS = (
    Tool(
        "deno test",
        Kind.TESTS,
        some_files=SomeFiles(JAVASCRIPT_FILE),
        results=Results("deno", (_DenoOutput,)),
        options=Options(
            cosmetic="-q|--quiet|--reporter[= ](?:pretty|dot)",
            stops_early=r"--fail-fast(?:=\d+)?",
            idle="--no-run",
            filters="--filter|--ignore",
            lenient="--no-check|--permit-no-files",
            valued="-c|--config|--reporter|--junit-path|--import-map",
            defaults_to_here=True,
        ),
        settings=Settings(
            files={r"deno\.jsonc?": r"test\."}, includes="include", excludes="exclude"
        ),
        propose=_propose_tests,
    ),
    Tool("deno lint", Kind.LINT, options=Options(defaults_to_here=True), propose=_propose_lint),
    Tool("deno check", Kind.TYPES, propose=_propose_types),
    Tool("deno fmt --check", Kind.LINT, layout_only=True),
    Tool("deno task", tasks=Tasks()),
)
