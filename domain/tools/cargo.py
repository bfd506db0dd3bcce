"""Cargo, and the tools that it starts."""

import re
from collections.abc import Iterator
from typing import ClassVar

from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.record import Failure, Kind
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
from upheld.domain.tools.tool import Options, Results, Settings, Tool

_TEST = r"(?m)#\[(?:cfg\(test|[\w:]*test\b)|^[ \t]*//[/!] *```"  # an attribute or a doc test
_PANIC = r" *thread '(.+)' (?:\(\d+\) )?panicked at \S+:\d+:\d+:"
_LAYOUT = Layout(
    end=r"| *(?:note: run with|stack backtrace:|---- |test ).*",
    place=r" *thread .* panicked at (\S+):(\d+):\d+:",
    assertion=r" *(\S.*)",
)


class _CargoOutput(SummaryReader):
    """One summary for each test binary, and one for the doc tests."""

    cues = (
        "running ",
        "FAIL",
        "--- ",
        "test result: ",
        " panicked at ",
        "Error: ",
        "  Running ",
        "error: test",
    )

    def __init__(self) -> None:
        super().__init__()
        self._size: int | None = None  # of the binary that is running
        self._run = Tally()
        self._captured = False
        self._nested = 0
        self._shown = ""  # the test whose output is being shown
        self._is_cargo = False  # anything might print "running 3 tests"

    @property
    def quoting(self) -> bool:
        return self._captured

    def finish(self) -> Tally | None:
        if self._size and (self.total or self._is_cargo):  # it ended before its summary
            self._run.failed = max(self._run.failed, len(self._run.failing))
            self._run.unfinished = not self._run.failed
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

    def _binary(self, _: LineMatch) -> None:
        self._is_cargo = True

    def _crash(self, _: LineMatch) -> None:
        if self._size and not self._captured:
            self._run.failed = 1

    def _capture(self, line: LineMatch) -> None:
        self._captured, self._shown = self._size is not None, line[1]

    def _panic(self, line: LineMatch) -> None:
        """A doc test panics in a thread called main."""
        if not self._nested:
            test = self._shown if self._captured else line[1]
            self._run.details.pop(test, None)  # the last panic is the one that ended the test
            self.explain(self._run, test, _LAYOUT, starting_with=line[0])

    def _returned_error(self, line: LineMatch) -> None:
        if self._captured and self._shown not in self._run.details:
            self._run.describe(self._shown, assertion=line[0])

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
        r"---- (.+) stdout ----": _capture,
        r"     Running .*\(.*deps.*\)": _binary,
        r"error: test failed, .*": _crash,
        _PANIC: _panic,
        r"Error: .+": _returned_error,
        rf"test result: (?:ok|FAILED)\. ({NUMBER} passed; .*)": _summary,
    }


class _NextestOutput(SummaryReader):
    """`cargo nextest`. Each test is a run of its binary, whose own summary must not be added."""

    cues = ("    Starting ", "s] ", " panicked at ")

    def __init__(self) -> None:
        super().__init__()
        self._running = False
        self._panics = Tally()  # by the test's path within its binary

    @property
    def quoting(self) -> bool:
        return self._running

    def _start(self, _: LineMatch) -> None:
        self.begin()
        self._running, self._panics = True, Tally()

    def _panic(self, line: LineMatch) -> None:
        if self._running:
            self.explain(self._panics, line[1], _LAYOUT, starting_with=line[0])

    def _summary(self, line: LineMatch) -> None:
        n = numbers(re.sub(r" \([^()]*\)", "", line[1]))  # brackets say how many were slow or flaky
        failed = n["failed"] + n["exec failed"] + n["timed out"]
        run = Tally(passed=n["passed"], failed=failed, skipped=n["skipped"])
        run.flaky, run.found_none = numbers(line[1])["flaky"], not (run.passed or failed)
        self.count(run)
        self._running = False

    def _failure(self, line: LineMatch) -> None:
        # Only the list after the summary leaves out the tests that passed when tried again.
        if self.total and not self._running and len(self.total.failing) < self.total.failed:
            panic = self._panics.details.get(line[1].rpartition(" ")[2], Failure(line[1]))
            self.total.name_failure(line[1], assertion=panic.assertion, place=panic.place)

    lines: ClassVar[dict[str, Handler]] = {
        rf"    Starting {NUMBER} tests? across .*": _start,
        _PANIC: _panic,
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


def _propose_tests(folder: Folder) -> Iterator[Proposal]:
    if folder.has("Cargo.toml"):
        sources = (path for path in folder.walk() if path.endswith(".rs"))
        if any("tests/" in path or re.search(_TEST, folder.text(path)) for path in sources):
            yield _proposal(folder, Kind.TESTS, "cargo test")
        else:  # a run of zero tests is no pass
            yield _proposal(folder, Kind.BUILD, "cargo build")


def _propose_clippy(folder: Folder) -> Iterator[Proposal]:
    if folder.has("Cargo.toml") and (
        folder.has("clippy.toml", ".clippy.toml")
        or folder.toml("Cargo.toml", "lints", "clippy")
        or folder.toml("Cargo.toml", "workspace", "lints", "clippy")
    ):
        yield _proposal(folder, Kind.LINT, "cargo clippy")


def _proposal(folder: Folder, kind: Kind, command: str) -> Proposal:
    scope = "" if folder.toml("Cargo.toml", "workspace") is None else " --workspace"
    made = ["target/"] if folder.has("Cargo.lock") else ["Cargo.lock", "target/"]
    writes = tuple(f"/{path}" for path in made if not folder.ignores(path))
    return Proposal("rust", kind, command + scope, writes)


_OPTIONS = Options(
    cosmetic="-q|-v+|--quiet|--verbose|--no-fail-fast",
    idle="--no-run",
    filters="--skip|--exclude|--test|-p|--package|-E",
    lenient="--no-run|--lib|--doc|--bins",
    valued="--features|--target|--profile|--manifest-path|--test-threads|-[ADW]",
    verbs="run",
)

TOOLS = (
    Tool(
        "cargo test",
        Kind.TESTS,
        results=Results("cargo", (_CargoOutput,), _test_id),
        options=_OPTIONS,
        settings=Settings(
            files={r"Cargo\.toml": r"package\.autotests|lib\.|test\.|workspace\.default-members"},
            includes="default-members",
            lenient="(autotests|test|doctest)=false",
        ),
        propose=_propose_tests,
    ),
    Tool(
        "cargo nextest",
        Kind.TESTS,
        spoken=("nextest",),
        results=Results("cargo", (_NextestOutput,), _test_id),
        options=_OPTIONS,
        settings=Settings(files={r"\.?nextest\.toml": ""}, excludes="default-filter"),
    ),
    Tool("cargo clippy", Kind.LINT, spoken=("clippy",), options=_OPTIONS, propose=_propose_clippy),
    Tool("cargo fmt --check", Kind.LINT, layout_only=True, options=_OPTIONS),
    Tool("cargo build", Kind.BUILD, aliases=("cargo check",), options=_OPTIONS),
)
