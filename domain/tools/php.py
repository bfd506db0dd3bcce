"""PHP's tools: PHPUnit, Pest, and Composer's scripts."""

import json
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
from upheld.domain.run_variables import RunVariable
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.tool import Launcher, Options, Recipe, Results, Task, Tasks, Tool

_OWN_FRAME = r"(?!.*\bvendor[/\\])(\S+\.php):(\d+)"
_PHPUNIT_FAILURE = Layout(
    end=r"\d+\) .*|--|[A-Z]+!",
    place=_OWN_FRAME,
    assertion=r"(?!\S+\.php:\d+$|--- Expected|\+\+\+ Actual|@@ )(.+)",
)
_TESTDOX_FAILURE = Layout(
    end=r"(?!   [│├┐┴╵]).*",
    place=rf"   . {_OWN_FRAME}",
    assertion=r"   . (?!\S+\.php:\d+$)(.+)",
)
_PEST_SUMMARY = rf"  Tests:  +((?:{NUMBER} (?!total)[a-z]+(?:, )?)+)(?: \({NUMBER} assertions?\))?"
_PEST_FAILURE = Layout(
    end=r"  ─+.*|   FAILED  .*|  Tests: .*",
    place=rf"  (?:at|\d+ +) ?{_OWN_FRAME}",
    assertion=r"(?! *(?:➜ +)?\d+[▕ ]|  at |      )(.+)",
)

# The files that set a linter up, and the command by which it checks without rewriting.
_LINTERS = {
    r"pint\.json": (Kind.LINT, "pint --test"),
    r"\.php-cs-fixer(?:\.dist)?\.php": (Kind.LINT, "php-cs-fixer fix --dry-run"),
    r"\.?phpcs\.xml(?:\.dist)?": (Kind.LINT, "phpcs"),
    r"phpstan(?:\.dist)?\.neon(?:\.dist)?": (Kind.TYPES, "phpstan analyse --no-progress"),
    r"psalm\.xml(?:\.dist)?": (Kind.TYPES, "psalm"),
}


class _PhpUnitOutput(SummaryReader):
    cues = (
        *("PHPUnit ", "There w", "✘", "OK (", "Assertions: ", "No tests executed!"),
        *(f"{digit}) " for digit in range(10)),
    )

    def __init__(self) -> None:
        super().__init__()
        self._run = Tally()
        self._lists = ""  # what the numbered entries are, such as "failure" or "risky test"
        self._stand_ins = 0

    def _list_starts(self, line: LineMatch) -> None:
        self._lists = line[1]

    def _entry(self, line: LineMatch) -> None:
        if self._lists in ("failure", "error"):
            self._run.name_failure(line[1])
            self.explain(self._run, line[1], _PHPUNIT_FAILURE)
        elif (self._lists, line[1]) == ("warning", "Warning"):
            self._stand_ins += 1  # before version 10, a class with no test counts as one test

    def _testdox_failure(self, line: LineMatch) -> None:
        if self.has_begun:
            self._run.name_failure(line[1])
            self.explain(self._run, line[1], _TESTDOX_FAILURE)

    def _all_passed(self, line: LineMatch) -> None:
        self._end(Tally(passed=int(line[1])))

    def _summary(self, line: LineMatch) -> None:
        n = {word: int(figure) for word, figure in re.findall(rf"(\w[\w ]*): ({NUMBER})", line[0])}
        run = self._run
        run.failed = n.get("Errors", 0) + n.get("Failures", 0)
        run.skipped = n.get("Skipped", 0) + n.get("Incomplete", 0)
        run.passed = max(0, n["Tests"] - run.failed - run.skipped - self._stand_ins)
        self._end(run)

    def _nothing(self, _: LineMatch) -> None:
        self._end(Tally())

    def _end(self, run: Tally) -> None:
        self.count(run)
        self._run, self._lists, self._stand_ins = Tally(), "", 0

    lines: ClassVar[dict[str, Handler]] = {
        r"PHPUnit \S+ (?:#\w+ )?by Sebastian Bergmann.*": SummaryReader.begin,
        rf"There (?:was|were) {NUMBER} (.+?)s?:": _list_starts,
        r"\d+\) (.+?)(?:(?<=[\d\"]) \(.*)?": _entry,  # less the values of its data set
        r" ✘ (.+?)(?: +[\d.]+ ms)?": _testdox_failure,
        rf"OK \(({NUMBER}) tests?, {NUMBER} assertions?\)": _all_passed,
        rf"Tests: {NUMBER}, Assertions: {NUMBER}(?:, [\w ]+: {NUMBER})*\.": _summary,
        "No tests executed!": _nothing,
    }


class _PestOutput(SummaryReader):
    """Laravel's `artisan test` prints the same."""

    cues = ("   FAILED  ", "  Tests:  ", "  No tests found.")

    def __init__(self) -> None:
        super().__init__()
        self._run = Tally()

    def _failure(self, line: LineMatch) -> None:
        self._run.name_failure(line[1])
        self.explain(self._run, line[1], _PEST_FAILURE)

    def _summary(self, line: LineMatch) -> None:
        n, run = numbers(line[1]), self._run
        run.failed = n["failed"]
        run.skipped = sum(n[word] for word in ("skipped", "incomplete", "todo", "todos", "pending"))
        run.passed = n.total() - run.failed - run.skipped  # some with a warning or a notice
        self.count(run)
        self._run = Tally()

    def _nothing(self, _: LineMatch) -> None:
        self.count(Tally())

    lines: ClassVar[dict[str, Handler]] = {
        r"   FAILED  (\S+ > .+?)(?:  +\w+)?": _failure,
        _PEST_SUMMARY: _summary,
        r"   INFO  No tests found\.": _nothing,
    }


def _test_id(text: str) -> TestId:
    r"""`Shop\CartTest::testAdds with data set #0`, or Pest's `Tests\CartTest > it adds`."""
    if test := re.fullmatch(r"([\w\\]+)(?:::| > )(.+?)(?: with data set .*|#\d+)?", text):
        return TestId(text, "", tuple(test[1].split("\\")), test[2])
    return split_id(text)


def _read_script(text: str, command: Invocation) -> Task | None:
    """A script is one command or a list of them. `@name` is another script, and `@php` is PHP."""
    try:
        script = json.loads(text.removeprefix("\ufeff"))["scripts"][command.jobs[0]]
    except (ValueError, RecursionError, LookupError, TypeError):
        return None
    lines = [each for each in (script if isinstance(script, list) else [script]) if _is_shell(each)]
    spelt_out = (re.sub(r"^@(?=php |composer )", "", line) for line in lines)
    return Task([Recipe(re.sub("^@", "composer ", line)) for line in spelt_out])


def _is_shell(step: object) -> bool:
    """A step may also set a variable, or name a method to call."""
    return isinstance(step, str) and not re.fullmatch(r"@putenv .*|\S+::\w+", step)


def _program(folder: Folder, command: str) -> str:
    if not folder.has("composer.json"):
        return command
    folder_of_programs = (folder.json("composer.json", "config") or {}).get("bin-dir")
    is_plain = isinstance(folder_of_programs, str) and re.fullmatch(r"[\w./-]+", folder_of_programs)
    return f"{str(folder_of_programs).rstrip('/') if is_plain else 'vendor/bin'}/{command}"


def _propose_script(folder: Folder) -> Iterator[Proposal]:
    """Only a script that just tests: many also run a formatter, which rewrites files."""
    if "test" in (folder.json("composer.json", "scripts") or {}):
        commands = folder.behind("composer test").commands
        testing = r"\b(?:phpunit|pest|paratest|artisan (?:test|config:clear))\b"
        if commands and all(re.search(testing, command) for command in commands):
            yield Proposal("php", Kind.TESTS, "composer test", source="composer.json")


def _propose_pest(folder: Folder) -> Iterator[Proposal]:
    if "pestphp/pest" in (folder.json("composer.json", "require-dev") or {}):
        yield Proposal("php", Kind.TESTS, _program(folder, "pest"))


def _propose_phpunit(folder: Folder) -> Iterator[Proposal]:
    if folder.has("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"):
        has_own = "phpunit" in folder.names("bin")  # as in Symfony
        yield Proposal("php", Kind.TESTS, "bin/phpunit" if has_own else _program(folder, "phpunit"))


def _propose_linters(folder: Folder) -> Iterator[Proposal]:
    for settings, (kind, command) in _LINTERS.items():
        if any(re.fullmatch(settings, name) for name in folder.names()):
            yield Proposal("php", kind, _program(folder, command))


_OPTIONS = Options(
    cosmetic="--testdox|--no-progress|--compact|--display-[a-z-]+",
    stops_early="--stop-on-(?:defect|error|failure)|--bail",
    idle="--list-[a-z-]+|--generate-configuration|--migrate-configuration",
    filters="--(?:exclude-)?(?:filter|group|testsuite)|--covers|--uses|--test-suffix|--shard",
    lenient="--dirty|--update-snapshots|--do-not-fail-on-[a-z-]+",
    floors="--min",
    valued="-c|-d|--configuration|--bootstrap|--log-[a-z-]+|--coverage-(?:clover|html|xml)",
)
# Under an agent, laravel/pao puts a line of JSON in place of the summary.
_USUAL_OUTPUT = (RunVariable("PAO_DISABLE", "1"),)

TOOLS = (
    Tool("php", launches=Launcher()),
    Tool(
        "composer",
        tasks=Tasks(("composer.json",), read=_read_script),
        options=Options(verbs="run|run-script"),
        propose=_propose_script,
    ),
    Tool(
        "pest",
        Kind.TESTS,
        spoken=("pest",),
        results=Results("pest", (_PestOutput,), _test_id, prints_like=("phpunit",)),
        counting=_USUAL_OUTPUT,
        options=_OPTIONS,
        propose=_propose_pest,
    ),
    Tool(
        "phpunit",
        Kind.TESTS,
        spoken=("phpunit",),
        results=Results("phpunit", (_PhpUnitOutput,), _test_id, prints_like=("pest",)),
        counting=_USUAL_OUTPUT,
        options=_OPTIONS,
        propose=_propose_phpunit,
    ),
    Tool("artisan test", Kind.TESTS, options=_OPTIONS),
    Tool("phpcs", Kind.LINT, spoken=("phpcs",), propose=_propose_linters),
    Tool("pint --test", Kind.LINT, layout_only=True),
    Tool("phpstan", Kind.TYPES, spoken=("phpstan",)),
    Tool("psalm", Kind.TYPES),
)
