"""Ruby's tools: RSpec, Minitest, and what starts them."""

import re
from collections.abc import Iterator
from typing import ClassVar

from upheld.domain.evidence.ids import TestId, split_id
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
from upheld.domain.tools.tool import Launcher, Options, Results, SomeFiles, Tasks, Tool

_OWN_FRAME = r"(?!.*/(?:gems|lib/ruby)/)(?:\./)?(\S+):(\d+)(?::in .*)?"
_RSPEC_SUMMARY = rf"({NUMBER}) examples?, {NUMBER} failures?(?:, .+)?"
_RSPEC_FAILURE = Layout(
    end=r"  \d+\) .*|Finished in .*|An error occurred .*",
    place=rf" *# {_OWN_FRAME}",
    assertion=r"(?! *# | *Failure/Error:| *\(compared using| +rspec \./)(.+)",
)
_MINITEST_SUMMARY = (
    rf"({NUMBER}) (?:runs|tests), {NUMBER} assertions, ({NUMBER}) failures, ({NUMBER}) errors, "
    rf"({NUMBER}) skips"
)
_MINITEST_FAILURE = Layout(
    end=rf"(?: *\d+\) )?(?:Failure|Error|Skipped):|(?:bin/)?rails test .*|{_MINITEST_SUMMARY}",
    place=rf"    {_OWN_FRAME}",
    assertion=r"(?!    \S+:\d+:in )(.+)",
)


class _RSpecOutput(SummaryReader):
    """A failure's block has no file in its title. The list after the summary has both."""

    cues = (
        *("Failures:", " example", "rspec ", "An error occurred "),
        *(f"{digit}) " for digit in range(10)),
    )

    def __init__(self) -> None:
        super().__init__()
        self._run = Tally()
        self._by_title = Tally()
        self._has_failures = False

    def _failures_start(self, _: LineMatch) -> None:
        self._has_failures, self._by_title = True, Tally()

    def _block(self, line: LineMatch) -> None:
        if self._has_failures:  # pending examples, which come first, are numbered too
            self.explain(self._by_title, line[1], _RSPEC_FAILURE)

    def _cannot_load(self, line: LineMatch) -> None:
        self._run.name_failure(line[1])
        self.explain(self._run, line[1], _RSPEC_FAILURE)

    def _summary(self, line: LineMatch) -> None:
        n, run = numbers(line[0]), self._run
        failures = n["failure"] + n["failures"]
        run.failed = failures + n["error occurred"] + n["errors occurred"]
        run.passed, run.skipped = max(0, int(line[1]) - failures - n["pending"]), n["pending"]
        self.count(run)
        self._run, self._has_failures = Tally(), False

    def _failed_example(self, line: LineMatch) -> None:
        if self.total and self.total.failed:
            test_id = f"{line[1]} > {line[2]}"  # without its line, which any edit above it moves
            self.total.name_failure(test_id)
            if known := self._by_title.details.get(line[2]):
                self.total.describe(test_id, assertion=known.assertion, place=known.place)

    lines: ClassVar[dict[str, Handler]] = {
        "Failures:": _failures_start,
        r"  \d+\) (.+)": _block,
        r"An error occurred while loading (?:\./)?(.+?\.rb)\..*": _cannot_load,
        _RSPEC_SUMMARY: _summary,
        r"rspec '?(?:\./)?(.+?)(?::\d+|\[[\d:]+\])'? # (.+)": _failed_example,
    }


class _MinitestOutput(SummaryReader):
    cues = ("# Running", "Failure:", "Error:", " assertions, ")

    def __init__(self) -> None:
        super().__init__()
        self._run = Tally()
        self._blocks = Tally()

    def _block_starts(self, _: LineMatch) -> None:
        self.follow(self._title)

    def _title(self, line: str) -> bool:
        if title := re.fullmatch(r"(\S.*?#test_.*?)(?: \[([^\[\]]+:\d+)\])?:", line):
            self._run.name_failure(title[1], place=title[2] or "")
            self.explain(self._blocks, title[1], _MINITEST_FAILURE)
        return False

    def _summary(self, line: LineMatch) -> None:
        total, failures, errors, skips = map(int, line.groups())
        run = self._run
        run.failed, run.skipped = failures + errors, skips
        run.passed = max(0, total - run.failed - skips)
        for block in self._blocks.details.values():
            run.describe(block.id, assertion=block.assertion, place=block.place)
        self.count(run)
        self._run, self._blocks = Tally(), Tally()

    lines: ClassVar[dict[str, Handler]] = {
        "# Running:": SummaryReader.begin,
        r"(?: *\d+\) )?(?:Failure|Error):": _block_starts,
        _MINITEST_SUMMARY: _summary,
    }


def _rspec_id(text: str) -> TestId:
    """`spec/cart_spec.rb > Cart adds`. Nothing shows where the groups end and the name starts."""
    file, _, title = text.partition(" > ")
    return TestId(text, file, (), title) if file.endswith(".rb") else split_id(text)


def _minitest_id(text: str) -> TestId:
    """`Shop::CartTest#test_adds`, or `Cart::when empty#test_0001_costs nothing` for a spec."""
    if test := re.fullmatch(r"(.+?)#(?:test_\d{4}_(.*)|(test_.*))", text):
        return TestId(text, "", tuple(test[1].split("::")), test[2] or test[3] or "")
    return split_id(text)


def _started(folder: Folder, command: str) -> str:
    return f"bundle exec {command}" if folder.has("Gemfile", "gems.rb") else command


def _has_ruby(folder: Folder, start: str, name: str) -> bool:
    return any(re.search(rf"/{name}\.rb$", path) for path in folder.walk(start))


def _propose_rspec(folder: Folder) -> Iterator[Proposal]:
    helpers = folder.text("spec/spec_helper.rb") + folder.text("spec/helper.rb")
    is_minitest = "minitest" in helpers and not folder.has(".rspec")
    if _has_ruby(folder, "spec", r"[^/]*_spec") and not is_minitest:
        yield Proposal("ruby", Kind.TESTS, _started(folder, "rspec"))


def _propose_minitest(folder: Folder) -> Iterator[Proposal]:
    if "rails" in folder.names("bin") and _has_ruby(folder, "test", r"[^/]*_test"):
        yield Proposal("ruby", Kind.TESTS, "bin/rails test")
    elif task := re.search(
        r"""TestTask\.(?:new|create)\b[( ]*[:"']?((?!do\b)\w*)|task[( ]+:?(test)\b""",
        folder.text("Rakefile") or folder.text("rakefile"),
    ):
        yield Proposal("ruby", Kind.TESTS, _started(folder, f"rake {task[1] or 'test'}"))


def _propose_linter(folder: Folder) -> Iterator[Proposal]:
    if folder.has(".standard.yml"):
        yield Proposal("ruby", Kind.LINT, _started(folder, "standardrb --no-fix"))
    elif folder.has(".rubocop.yml"):
        yield Proposal("ruby", Kind.LINT, _started(folder, "rubocop"))


def _propose_sorbet(folder: Folder) -> Iterator[Proposal]:
    if "config" in folder.names("sorbet"):
        yield Proposal("ruby", Kind.TYPES, _started(folder, "srb tc"))


_RAKE_OPTIONS = Options(idle="-n|-T|--tasks")
_MINITEST_OPTIONS = Options(
    cosmetic="-v|--verbose|-p|--pride",
    stops_early="-f|--fail-fast",
    filters="-n|--name|-i|--include|-e|--exclude",
    valued="-s|--seed",
)

TOOLS = (
    Tool("bundle exec", launches=Launcher()),
    Tool("rake", tasks=Tasks(also_test="|default"), options=_RAKE_OPTIONS),
    Tool(
        "rspec",
        Kind.TESTS,
        some_files=SomeFiles(r".*_spec\.rb"),
        spoken=("rspec",),
        results=Results("rspec", (_RSpecOutput,), _rspec_id),
        options=Options(
            cosmetic="(?:-f ?|--format[= ])(?:p|progress|d|doc|documentation)|-b|--backtrace",
            stops_early=r"--fail-fast(?:=\d+)?",
            idle="-v|--failure-exit-code",
            filters="-e|--example|-E|--example-matches|-t|--tag|-P|--pattern|--exclude-pattern",
            lenient="--only-failures|-n|--next-failure",
            valued="-f|--format|-o|--out|-r|--require|-I|--seed|--order|-O|--options",
        ),
        propose=_propose_rspec,
    ),
    Tool(
        "minitest",
        Kind.TESTS,
        spoken=("minitest",),
        results=Results("minitest", (_MinitestOutput,), _minitest_id),
        options=_MINITEST_OPTIONS,
        propose=_propose_minitest,
    ),
    Tool("rake test", Kind.TESTS, options=_RAKE_OPTIONS),  # known behind `bundle exec` too
    Tool("rails test", Kind.TESTS, options=_MINITEST_OPTIONS),
    Tool("rubocop", Kind.LINT, spoken=("rubocop",), propose=_propose_linter),
    Tool("standardrb", Kind.LINT, spoken=("standardrb",)),
    Tool("srb tc", Kind.TYPES, spoken=("sorbet",), propose=_propose_sorbet),
)
