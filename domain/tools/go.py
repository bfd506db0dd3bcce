"""Go's tools."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import ClassVar

from attrs import evolve

from upheld.domain.evidence.ids import TestId, split_id
from upheld.domain.evidence.record import MAX_FAILING_IDS, Failure, Kind
from upheld.domain.evidence.summaries import (
    MAX_LINE_CHARS,
    Handler,
    LineMatch,
    SummaryReader,
    Tally,
)
from upheld.domain.run_variables import RunVariable
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.tool import Options, Results, SomeFiles, Tool, spoken_of

_EVENT = r'\{(?:"Time":"[^"]*",)?"Action":"(pass|fail|skip)","Package":"([^"]*)"'
_MESSAGE = r"( +)(\S+\.go:\d+):(.*)"
_COMPLAINT = r"(?i)\b(?:want(?:ed)?|(?:un)?expected|got|mismatch)\b"
_LINTER_SETTINGS = tuple(f".golangci.{ending}" for ending in ("yml", "yaml", "toml", "json"))


class _Messages:
    """For each running test, the message that most likely says why it fails.

    `t.Log` and `t.Error` print alike. So it is a panic, or else the first message that is worded
    as a complaint, or else the last.
    """

    def __init__(self) -> None:
        self._best: dict[str, Failure] = {}
        self._margin = ""  # of the lines that continue the latest message, if it was kept
        self._is_panicking = False

    def read(self, test: str, line: str) -> bool:
        """Whether the next line may continue this one."""
        best = self._best.get(test, Failure(test))
        if test not in self._best and len(self._best) >= MAX_FAILING_IDS:
            return False
        if line.startswith("panic: "):
            self._best[test], self._is_panicking = Failure(test, line), True
        elif self._is_panicking:
            frame = re.match(r"\t(.+_test\.go:\d+)", line)
            self._best[test] = Failure(test, best.assertion, frame[1] if frame else "")
            self._is_panicking = not frame and not line.startswith("FAIL")
        elif self._margin and line.startswith(self._margin) and not re.fullmatch(_MESSAGE, line):
            more = "" if re.match(r"\s*(?:Error Trace|Test):", line) else line
            self._best[test] = Failure(
                test, f"{best.assertion}\n{more}"[:MAX_LINE_CHARS], best.place
            )
        elif (said := re.fullmatch(_MESSAGE, line)) and not re.search(_COMPLAINT, best.assertion):
            self._best[test], self._margin = Failure(test, said[3], said[2]), f"{said[1]}    "
        else:
            self._margin = ""
        return self._is_panicking or bool(self._margin)

    def take(self, test: str) -> Failure:
        self._is_panicking = False
        return self._best.pop(test, Failure(test))


class _GoOutput(SummaryReader):
    """`go test` prints no totals, and names passing tests only with -v."""

    cues = (
        "=== RUN",
        "--- ",
        "ok  \t",
        "FAIL",
        "[no test files]",
        "=== NAME",
        "=== CONT",
        ".go:",
        "panic: ",
        "\tcoverage: ",
    )

    def __init__(self) -> None:
        super().__init__()
        self._package = Tally()
        self._running = False
        self._tests = Tally()
        self._packages = Tally(unit="packages")
        self._verbose = False
        self._unlisted = False
        self._summarised = False
        self._messages = _Messages()
        self._speaker = ""  # the test that the next message is from
        self._subtests: set[str] | None = None  # how those of the last test ended, if it passed

    @property
    def quoting(self) -> bool:
        return self._running

    def finish(self) -> Tally | None:
        if not self._summarised:
            return None
        is_listed = self._verbose and (self._tests.passed or not self._unlisted)
        return self._tests if is_listed else self._packages

    def _test_starts(self, line: LineMatch) -> None:
        self._verbose = self._running = True
        self._speaker = line[1]

    def _message(self, line: LineMatch) -> None:
        if self._speaker and not self.is_following and self._read_message(line[0]):
            self.follow(self._read_message)

    def _read_message(self, line: str) -> bool:
        return not re.match(r" *--- [A-Z]{4}: ", line) and self._messages.read(self._speaker, line)

    def _test_ends(self, line: LineMatch) -> None:
        if line[2] == "FAIL":
            self._package.name_failure(line[3])
            self._speaker = line[3]  # without -v, its messages come next
        else:
            self._messages.take(line[3])
        if not line[1]:  # subtests are indented, and counted with their parent
            self._count_passing_test()
            self._subtests = set() if line[2] == "PASS" else None
            self._package.failed += line[2] == "FAIL"
            self._package.skipped += line[2] == "SKIP"
        elif self._subtests is not None:
            self._subtests.add(line[2])

    def _count_passing_test(self) -> None:
        """Go says that a test has passed even if all of its subtests were skipped."""
        if self._subtests == {"SKIP"}:
            self._package.skipped += 1
        elif self._subtests is not None:
            self._package.passed += 1
        self._subtests = None

    def _package_passes(self, line: LineMatch) -> None:
        if self._package.failed:  # printed by a test of the failing package
            return
        self.has_replayed |= "\t(cached)" in line[0]
        if "[no tests to run]" not in line[0]:
            self._packages.passed += 1
            self._unlisted |= not self._running
        self._package_ends()

    def _package_fails(self, line: LineMatch) -> None:
        self._count_passing_test()
        for said in map(self._messages.take, self._package.failing):
            self._package.describe(said.id, assertion=said.assertion, place=said.place)
        package = self._package = self._package.renamed(lambda test: f"{line[1]}.{test}")
        package.failing, package.failed = package.failing or [line[1]], max(package.failed, 1)
        as_one = Tally(failed=1, failing=[*package.failing])
        as_one.details = package.details
        self._packages.add(as_one)
        self._package_ends()

    def _package_ends(self, _: LineMatch | None = None) -> None:
        self._count_passing_test()
        self._tests.add(self._package)
        self._package, self._running, self._summarised = Tally(), False, True
        self._messages, self._speaker = _Messages(), ""

    lines: ClassVar[dict[str, Handler]] = {
        r"=== (?:RUN |NAME|CONT)  (\S+)": _test_starts,
        rf"{_MESSAGE}|panic: .*": _message,
        r"( *)--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)": _test_ends,
        r"ok  \t\S+\t(?:[\d.]+s|\(cached\)).*": _package_passes,
        r"FAIL\t(\S+)(?:\t[\d.]+s| \[(?:build|setup) failed\])": _package_fails,
        r"\?   \t\S+\t\[no test files\]": _package_ends,
        r"\t\S+\t+coverage: .*": _package_ends,  # how -cover says that there are no test files
    }


class _GoEvents(SummaryReader):
    """`go test -json`. What tests print is quoted inside events, and matches nothing here."""

    cues = (
        '"Action":"pass"',
        '"Action":"fail"',
        '"Action":"skip"',
        '"Test":"Benchmark',
        '"Output":"    ',
        '"Output":"panic: ',
        "_test.go:",
        "(cached)",
    )

    def __init__(self) -> None:
        super().__init__()
        self._explained: set[str] = set()  # packages in which a test has failed
        self._benchmarked = False
        self._messages = _Messages()

    def finish(self) -> Tally | None:
        if self._benchmarked and self.total and self.total.is_empty:
            return None  # no event says that a benchmark passed
        return self.total

    def _benchmark(self, _: LineMatch) -> None:
        self._benchmarked = True

    def _replay(self, _: LineMatch) -> None:
        self.has_replayed = True

    def _output(self, line: LineMatch) -> None:
        with suppress(ValueError):
            self._messages.read(f"{line[1]}.{line[2]}", json.loads(line[3]).rstrip())

    def _test_ends(self, line: LineMatch) -> None:
        action, package, test = line[1], line[2], re.sub(r'\\(["\\])', r"\1", line[3])
        ended, said = Tally(), self._messages.take(f"{package}.{line[3]}")
        if action == "fail":
            ended.name_failure(f"{package}.{test}", assertion=said.assertion, place=said.place)
        if "/" not in test:  # subtests are counted with their parent
            ended.passed += action == "pass"
            ended.failed += action == "fail"
            ended.skipped += action == "skip"
        if ended.failed and len(self._explained) < MAX_FAILING_IDS:
            self._explained.add(package)
        self.count(ended)

    def _package_ends(self, line: LineMatch) -> None:
        broke = line[1] == "fail" and line[2] not in self._explained
        self._explained.discard(line[2])
        self.count(Tally(failed=1, failing=[line[2]]) if broke else Tally())

    lines: ClassVar[dict[str, Handler]] = {
        rf'{_EVENT},"Test":"(.+)","Elapsed":.*': _test_ends,
        rf'{_EVENT},"Elapsed":.*': _package_ends,
        r'\{[^ ]*"Test":"Benchmark.*': _benchmark,
        r'\{[^ ]*"Package":"[^"]*","Output":"ok  \\t\S+\\t\(cached\).*': _replay,
        r'\{[^ ]*"Package":"([^"]*)","Test":"(\S+?)","Output":("(?:\\.|[^"\\])*+").*': _output,
    }


def _test_id(text: str) -> TestId:
    """`example.com/shop/cart.TestTotals/empty`, or a package that failed as a whole."""
    if test := re.fullmatch(r"(\S+?)\.((?:Test|Example|Fuzz|Benchmark)\w*(?:/\S*)?)", text):
        *parents, name = test[2].split("/")
        return TestId(text, "", tuple(parents), name, package=test[1])
    return TestId(text, package=text) if re.fullmatch(r"[\w.~/-]+", text) else split_id(text)


def _package_of(file: str) -> str:
    return f"./{file}".rpartition("/")[0]


def _propose_tests(folder: Folder) -> Iterator[Proposal]:
    if folder.has("go.mod") and any(path.endswith("_test.go") for path in folder.walk()):
        yield Proposal("go", Kind.TESTS, "go test -v ./...")  # without -v, a skip looks like a pass


def _propose_golangci(folder: Folder) -> Iterator[Proposal]:
    if folder.has("go.mod") and folder.has(*_LINTER_SETTINGS):
        yield Proposal("go", Kind.LINT, "golangci-lint run")


def _propose_vet(folder: Folder) -> Iterator[Proposal]:
    """It compiles every package too, and unlike `go build` it leaves no binary in the tree."""
    if folder.has("go.mod"):
        yield Proposal("go", Kind.LINT, "go vet ./...")


_OPTIONS = Options(
    cosmetic="-v|-count[= ]1",
    idle="-list",
    filters="-run|-skip",
    lenient="-short",
    valued="-timeout|-count|-tags|-coverprofile|-covermode|-coverpkg|-parallel|-o",
)

TOOLS = (
    Tool(
        "go test",
        Kind.TESTS,
        some_files=SomeFiles(r".*_test\.go", _package_of),
        results=Results("go", (_GoOutput, _GoEvents), _test_id),
        options=evolve(_OPTIONS, cosmetic="-count[= ]1"),  # -v decides whether skips show
        # Its cache does not see what a child process reads, as in `go run`.
        uncaching=(RunVariable("GOFLAGS", "-count=1", holds_options=True),),
        # Plain -v would reach `go build` too.
        counting=(RunVariable("GOFLAGS", "-test.v=true", holds_options=True),),
        propose=_propose_tests,
    ),
    Tool(
        "golangci-lint run",
        Kind.LINT,
        spoken=("golangci-lint",),
        options=Options(idle="--issues-exit-code"),
        propose=_propose_golangci,
    ),
    Tool("go vet", Kind.LINT, spoken=("vet",), options=_OPTIONS, propose=_propose_vet),
    Tool("go build", Kind.BUILD, options=_OPTIONS),
    *spoken_of(Kind.TESTS, "gotestsum"),
    *spoken_of(Kind.LINT, "staticcheck"),
)
