"""`bun test`. What tests log is printed as it is, so runs may nest."""

import re
from collections.abc import Iterator
from typing import ClassVar

from upheld.domain.evidence.record import Failure, Kind
from upheld.domain.evidence.summaries import NUMBER, Handler, LineMatch, SummaryReader, Tally
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.stack_traces import error_layout
from upheld.domain.tools.tool import JAVASCRIPT_FILE, Options, Results, Settings, SomeFiles, Tool

_TEST_FILE = r".*[._](?:test|spec)\.[cm]?[jt]sx?"
_FINAL_LINE = r"Ran \d+ tests? across \d+ files?\..*"
_LAYOUT = error_layout(end=r"\((?:pass|fail|skip|todo)\) .*|[✓✗] .*|-{5,}|::error.*| \d+ pass")
_LATEST = "the latest error"


class _BunOutput(SummaryReader):
    cues = (
        *("bun test v", "ts:", "js:", "sx:", "(fail) ", "✗", "# Unhandled error", "Ran "),
        *("(pass) ", "✓", "rror: "),
        *(" pass", " skip", " todo", " fail", " error", " filtered out"),
        *("No tests found!", "filters did not match", " matched 0 tests"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._depth = 0
        self._file = ""
        self._figures: dict[str, int] = {}
        self._run = Tally()
        self._errors = Tally()  # an error is printed before the name of its test

    @property
    def quoting(self) -> bool:
        return self._depth > 0

    def finish(self) -> Tally | None:
        if self._depth:
            self.begin()
        return self.total

    def _start(self, _: LineMatch) -> None:
        self._depth += 1

    def _file_starts(self, line: LineMatch) -> None:
        if self._depth <= 1:
            self._file = line[1]

    def _error(self, line: LineMatch) -> None:
        if self._depth == 1 and self._run.wants_details:
            self._errors = Tally()
            self.explain(self._errors, _LATEST, _LAYOUT, starting_with=line[0])

    def _test_ends(self, _: LineMatch) -> None:
        self._errors = Tally()

    def _failure(self, line: LineMatch) -> None:
        if self._depth <= 1 and self._file:
            test_id = f"{self._file} > {line[1]}"
            error = self._errors.details.get(_LATEST, Failure(test_id))
            self._run.name_failure(test_id, assertion=error.assertion, place=error.place)
        self._test_ends(line)

    def _file_fails(self, _: LineMatch) -> None:
        if self._depth <= 1 and self._file:
            self._run.name_failure(self._file)

    def _recap_starts(self, _: LineMatch) -> None:
        """A long run lists its failures again, without their files."""
        if self._depth <= 1:
            self._file = ""

    def _figure(self, line: LineMatch) -> None:
        self._figures[line[2]] = int(line[1])

    def _summary(self, _: LineMatch) -> None:
        n, run = self._figures, self._run
        has_figures = "pass" in n and "fail" in n  # not after --bail
        if has_figures and self._depth <= 1:
            run.passed, run.skipped = n["pass"], n.get("skip", 0) + n.get("todo", 0)
            # A file that cannot load is both a failure and an error.
            run.failed, run.deselected = max(n["fail"], n.get("error", 0)), n.get("filtered out", 0)
            self.count(run)
        self._end()

    def _nothing(self, _: LineMatch) -> None:
        if self._depth == 1:
            self.count(Tally(found_none=True))
        self._end()

    def _end(self) -> None:
        self._depth, self._figures = max(0, self._depth - 1), {}
        if not self._depth:
            self._file, self._run = "", Tally()

    lines: ClassVar[dict[str, Handler]] = {
        r"bun test v\d.*": _start,
        r"(?:::group::)?(\S.*\.[cm]?[jt]sx?):": _file_starts,
        r"(?:\(fail\)|✗) (.+?)(?: \[[\d.]+m?s\])?": _failure,
        r"# Unhandled error between tests": _file_fails,
        r"(?:\(pass\)|✓) .*": _test_ends,
        rf"{NUMBER} tests? failed:": _recap_starts,
        rf" ({NUMBER}) (pass|skip|todo|fail|error|filtered out)s?": _figure,
        _FINAL_LINE: _summary,
        r"No tests found!|The following filters did not match any test files.*": _nothing,
        r"error: regex .* matched 0 tests\..*": _nothing,
        r"(?:error|\w*Error): .*": _error,
    }


def _propose(folder: Folder) -> Iterator[Proposal]:
    uses_bun = folder.has("bun.lock", "bun.lockb", "bunfig.toml")
    tests = (path for path in folder.walk() if re.fullmatch(_TEST_FILE, path))
    if uses_bun and any("bun:test" in folder.text(path) for path in tests):
        yield Proposal("node", Kind.TESTS, "bun test")


TOOLS = (
    Tool(
        "bun test",
        Kind.TESTS,
        some_files=SomeFiles(JAVASCRIPT_FILE, "./{}".format),
        results=Results("bun", (_BunOutput,)),
        options=Options(
            cosmetic="--dots|--only-failures",
            stops_early=r"--bail(?:=\d+)?",
            filters="-t|--test-name-pattern|--path-ignore-patterns|--shard",
            lenient="-u|--update-snapshots|--only|--changed|--pass-with-no-tests",
            valued="--preload|--retry|--seed|--reporter-outfile|--coverage-(?:dir|reporter)",
        ),
        settings=Settings(
            files={r"bunfig\.toml": r"test\."},
            includes="root",
            excludes="pathIgnorePatterns",
            floors="coverageThreshold|lines|functions|statements",
        ),
        propose=_propose,
    ),
)
