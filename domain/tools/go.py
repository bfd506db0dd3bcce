"""Go's tools."""

import re
from collections.abc import Iterator
from typing import ClassVar

from upheld.domain.evidence.record import MAX_FAILING_IDS, Kind
from upheld.domain.evidence.summaries import Handler, LineMatch, SummaryReader, Tally
from upheld.domain.evidence.test_ids import TestId, split_id
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.tool import Options, Results, Tool, spoken_of

_EVENT = r'\{(?:"Time":"[^"]*",)?"Action":"(pass|fail|skip)","Package":"([^"]*)"'


class _GoOutput(SummaryReader):
    """`go test` prints no totals, and names passing tests only with -v."""

    cues = ("=== RUN", "--- ", "ok  \t", "FAIL", "[no test files]")

    def __init__(self) -> None:
        super().__init__()
        self._package = Tally()
        self._running = False
        self._tests = Tally()
        self._packages = Tally(unit="packages")
        self._verbose = False
        self._unlisted = False
        self._summarised = False

    @property
    def quoting(self) -> bool:
        return self._running

    def finish(self) -> Tally | None:
        if not self._summarised:
            return None
        return self._tests if self._verbose and not self._unlisted else self._packages

    def _test_starts(self, _: LineMatch) -> None:
        self._verbose = self._running = True

    def _test_ends(self, line: LineMatch) -> None:
        if line[2] == "FAIL":
            self._package.name_failure(line[3])
        if not line[1]:  # subtests are indented, and counted with their parent
            self._package.passed += line[2] == "PASS"
            self._package.failed += line[2] == "FAIL"
            self._package.skipped += line[2] == "SKIP"

    def _package_passes(self, line: LineMatch) -> None:
        if self._package.failed:  # printed by a test of the failing package
            return
        if "[no tests to run]" not in line[0]:
            self._packages.passed += 1
            self._unlisted |= not self._running
        self._package_ends()

    def _package_fails(self, line: LineMatch) -> None:
        package = self._package
        package.failing = [f"{line[1]}.{test}" for test in package.failing] or [line[1]]
        package.failed = max(package.failed, 1)
        self._packages.add(Tally(failed=1, failing=package.failing))
        self._package_ends()

    def _package_ends(self, _: LineMatch | None = None) -> None:
        self._tests.add(self._package)
        self._package, self._running, self._summarised = Tally(), False, True

    lines: ClassVar[dict[str, Handler]] = {
        r"=== RUN   \S+": _test_starts,
        r"( *)--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)": _test_ends,
        r"ok  \t\S+\t(?:[\d.]+s|\(cached\)).*": _package_passes,
        r"FAIL\t(\S+)(?:\t[\d.]+s| \[(?:build|setup) failed\])": _package_fails,
        r"\?   \t\S+\t\[no test files\]": _package_ends,
    }


class _GoEvents(SummaryReader):
    """`go test -json`. What tests print is quoted inside events, and matches nothing here."""

    cues = ('"Action":"pass"', '"Action":"fail"', '"Action":"skip"', '"Test":"Benchmark')

    def __init__(self) -> None:
        super().__init__()
        self._explained: set[str] = set()  # packages in which a test has failed
        self._benchmarked = False

    def finish(self) -> Tally | None:
        if self._benchmarked and self.total and self.total.is_empty:
            return None  # no event says that a benchmark passed
        return self.total

    def _benchmark(self, _: LineMatch) -> None:
        self._benchmarked = True

    def _test_ends(self, line: LineMatch) -> None:
        action, package, test = line[1], line[2], re.sub(r'\\(["\\])', r"\1", line[3])
        ended = Tally(failing=[f"{package}.{test}"] if action == "fail" else [])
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
    }


def _test_id(text: str) -> TestId:
    """`example.com/shop/cart.TestTotals/empty`, or a package that failed as a whole."""
    if test := re.fullmatch(r"(\S+?)\.((?:Test|Example|Fuzz|Benchmark)\w*(?:/\S*)?)", text):
        *parents, name = test[2].split("/")
        return TestId(text, "", tuple(parents), name, package=test[1])
    return TestId(text, package=text) if re.fullmatch(r"[\w.~/-]+", text) else split_id(text)


def _propose_tests(folder: Folder) -> Iterator[Proposal]:
    if folder.has("go.mod") and any(path.endswith("_test.go") for path in folder.walk()):
        yield Proposal("go", Kind.TESTS, "go test ./...")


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
        results=Results("go", (_GoOutput, _GoEvents), _test_id, trouble="panic:"),
        options=_OPTIONS,
        propose=_propose_tests,
    ),
    Tool("go vet", Kind.LINT, spoken=("vet",), options=_OPTIONS, propose=_propose_vet),
    Tool("go build", Kind.BUILD, options=_OPTIONS),
    Tool(
        "golangci-lint run",
        Kind.LINT,
        spoken=("golangci-lint",),
        options=Options(idle="--issues-exit-code"),
    ),
    *spoken_of(Kind.TESTS, "gotestsum"),
    *spoken_of(Kind.LINT, "staticcheck"),
)
