"""CMake, and CTest, for which a test is a whole program."""

import re
from collections.abc import Iterator
from typing import ClassVar

from upheld.domain.evidence.record import MAX_FAILING_IDS, Failure, Kind
from upheld.domain.evidence.summaries import (
    MAX_ASSERTION_LINES,
    NUMBER,
    Handler,
    LineMatch,
    SummaryReader,
    Tally,
)
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.tool import Options, Results, Tool

_TEST_ENDS = r" *(?:\d+/\d+ )?Test +#\d+: (.+?) \.+ *(?:\*\*\*)?(.+?) +[\d.]+ sec"
# As `assert`, GoogleTest, Catch2 and doctest print it.
_LOCATED = r"(?:\S+: )?(\S+\.(?:[ch](?:c|pp|xx)?|cu|mm?):\d+): (?!Skipped|warning|note)(.+)"
_BUILDERS_THAT_CALL_CMAKE = ("pyproject.toml", "setup.py", "package.json", "Cargo.toml")
_BUILD_FOLDERS = ("build", "_build", "out", "cmake-build-debug")
_OPTION_FOR_TESTS = r"(?i)\b(?:cmake_dependent_)?option\s*\(\s*(\w*?(?<![^\W_])TEST(?:S|ING)?)\s"


class _CTestOutput(SummaryReader):
    """A test's own output may hold another runner's summary, or that of another CTest."""

    cues = ("Test project ", " sec", "% tests passed", "No tests were found", "Total Tests: ")

    def __init__(self) -> None:
        super().__init__()
        self._depth = 0
        self._run = Tally()
        self._endings: dict[str, str] = {}  # how each failing test ended, such as "Timeout"
        self._disabled = 0

    @property
    def quoting(self) -> bool:
        return self._depth > 0

    def _start(self, _: LineMatch) -> None:
        self._depth += 1
        self.begin()

    def _test_ends(self, line: LineMatch) -> None:
        name, ending = line[1], line[2].partition("***")[0]
        if self._depth > 1:
            return
        if ending == "Passed":
            self._run.flaky += self._endings.pop(name, None) is not None
        elif ending == "Skipped":
            self._run.skipped += 1
        elif ending == "Not Run (Disabled)":
            self._disabled += 1
        elif len(self._endings) < MAX_FAILING_IDS:
            self._endings[name] = ending
            self._find_assertion(name)

    def _find_assertion(self, name: str) -> None:
        """With --output-on-failure: the first line that gives a place, and its paragraph."""
        said: list[str] = []
        place = ""

        def read(line: str) -> bool:
            nonlocal place
            if re.match(r" *Start +\d+: |\d+% tests passed", line) or re.match(_TEST_ENDS, line):
                return False
            if place and (not line or line.startswith("[ ") or len(said) == MAX_ASSERTION_LINES):
                return False
            if place:
                said.append(line)
            elif located := re.fullmatch(_LOCATED, line):
                place, said[:] = located[1], [located[2]]
            if place:
                self._run.details[name] = Failure(name, "\n".join(said), place)
            return True

        if self._run.wants_details:
            self.follow(read)

    def _summary(self, line: LineMatch) -> None:
        """Its total has skipped tests, as if they had passed, and lacks disabled ones."""
        if self._depth <= 1:
            run = self._run
            run.failed = int(line[1] or 0)
            run.passed = max(0, int(line[2]) - run.failed - run.skipped)
            for name, ending in self._endings.items():
                run.name_failure(name, assertion=ending)
        self._end()

    def _nothing(self, _: LineMatch) -> None:
        if self._depth:
            self._end()

    def _end(self) -> None:
        self._depth = max(0, self._depth - 1)
        if not self._depth:
            self._run.skipped += self._disabled
            self.count(self._run)
            self._run, self._endings, self._disabled = Tally(), {}, 0

    lines: ClassVar[dict[str, Handler]] = {
        r"Test project (?:/|[A-Za-z]:[/\\]).*": _start,
        _TEST_ENDS: _test_ends,
        rf"\d+% tests passed(?:, ({NUMBER}) tests? failed)? out of ({NUMBER})": _summary,
        rf"No tests were found!!!|Total Tests: {NUMBER}": _nothing,
    }


def _propose(folder: Folder) -> Iterator[Proposal]:
    """CTest builds nothing, and would run whatever programs an earlier build left."""
    lists = re.sub("#.*", "", folder.text("CMakeLists.txt"))
    if not re.search(r"(?i)\bproject\s*\(", lists) or folder.has(*_BUILDERS_THAT_CALL_CMAKE):
        return
    ignored = next((name for name in _BUILD_FOLDERS if folder.ignores(f"{name}/")), None)
    into, writes = (ignored, ()) if ignored else ("build", ("/build/",))
    # Most projects build their tests only if asked, each by an option of its own.
    options = re.findall(_OPTION_FOR_TESTS, lists)
    switches = [f"-D{name}=ON" for name in options if _is_main_switch(name)][:1]
    build = " ".join([f"cmake -S . -B {into}", *switches, f"&& cmake --build {into}"])
    if re.search(r"(?i)\benable_testing\s*\(|\binclude\s*\(\s*CTest\b", lists):
        run = f"{build} && ctest --test-dir {into} --output-on-failure"
        yield Proposal("cmake", Kind.TESTS, run, writes)
    else:
        yield Proposal("cmake", Kind.BUILD, build, writes)


def _is_main_switch(option: str) -> bool:
    """`SHOP_BUILD_TESTS` or `SHOP_TEST`, but not `SHOP_CUDA_TEST` or `SKIP_TESTS`."""
    main = (
        r"(?i)(?:\w+_)?(?:BUILD|ENABLE|WITH)_(?:UNIT_)?TEST\w*|(?!NO_|SKIP_|DISABLE_)[^_]+_TEST\w*"
    )
    return re.fullmatch(main, option) is not None


TOOLS = (
    Tool(
        "ctest",
        Kind.TESTS,
        spoken=("ctest",),
        results=Results("ctest", (_CTestOutput,)),
        options=Options(
            cosmetic="--output-on-failure|--progress|-VV|--(?:extra-)?verbose",
            stops_early="--stop-on-failure",
            idle="-N|--show-only|--print-labels|--list-presets",
            filters="-R|-E|-L|-LE|-I|--tests-regex|--exclude-regex|--label-(?:regex|exclude)",
            lenient="--rerun-failed",
            valued="--test-dir|--preset|-C|-j|--parallel|--timeout|--repeat|--output-junit",
        ),
        propose=_propose,
    ),
    Tool("cmake --build", Kind.BUILD),
)
