"""What Upheld knows of one tool.

Each pattern is a regular expression for the whole of a word or a name. Only `name` is required: a
tool that is known by no more is still judged by its exit code.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from attrs import field, frozen

from upheld.domain.evidence.ids import TestId, split_id
from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import SummaryReader
from upheld.domain.run_variables import RunVariable
from upheld.domain.tools.project import Folder, Proposal

if TYPE_CHECKING:  # it holds a Tool in turn
    from upheld.domain.tools.invocation import Invocation

NEVER = r"(?!)"
JAVASCRIPT_FILE = r".*\.[cm]?[jt]sx?"

_TASK_NAMES = {
    Kind.TYPES: "type-?check|types|check[:-]types|test:types",
    Kind.TESTS: "tests?|e2e|spec",
    Kind.LINT: "lint",
    Kind.BUILD: "build|compile|assemble(?:debug|release)?",
}


@frozen
class Results:
    """How a test runner tells what it did."""

    runner: str  # the name by which stored counts know it
    readers: tuple[type[SummaryReader], ...]  # one for each format that it prints
    test_id: Callable[[str], TestId] = split_id
    empty_exit: int | None = None  # the exit code by which it says that it found no test
    sums_up_once: bool = False  # in a run, so any other summary is one that a test printed
    prints_like: tuple[str, ...] = ()  # other runners, whose formats it may take on
    # The variables that make this very command print its counts. They would break any other.
    counting: Callable[["Invocation"], Iterable[RunVariable]] | None = None


@frozen
class Options:
    """What its arguments do. The first two patterns may also span an option and its value."""

    cosmetic: str = NEVER  # they change only what is printed
    stops_early: str = NEVER  # at the first failure
    idle: str = NEVER  # it checks nothing, or succeeds whatever it finds
    watches: str = NEVER  # it never ends
    filters: str = "--exclude|--extend-exclude|--ignore|--ignore-pattern"  # each takes a value
    picks_package: str = NEVER  # each takes the name of one in a workspace
    lenient: str = NEVER  # it asks less
    floors: str = NEVER  # each takes the least score that passes
    valued: str = NEVER  # the others that take a value, which is then no path to check
    verbs: str = NEVER  # a first operand that names nothing, as in `vitest run`
    defaults_to_here: bool = False  # a lone `.` adds nothing
    takes_modules: bool = False  # its operands may be dotted names in place of paths


@frozen
class Settings:
    """Where a project tells it which tests to run, and under which keys."""

    files: Mapping[str, str]  # for a file's name, how its dotted keys start; "" for all of them
    includes: str = NEVER
    excludes: str = NEVER
    lenient: str = NEVER  # matched against `key=value`
    floors: str = NEVER
    arguments: str = NEVER  # holds more of its command line


@frozen
class Recipe:
    """Text that a task hands to one shell."""

    text: str
    is_masked: bool = False  # the task goes on if it fails


@frozen
class Task:
    recipes: Sequence[Recipe]
    is_exact: bool = False  # they are surely all that runs, just as written


@frozen
class Tasks:
    """How it runs jobs that are asked for by name, such as `test`."""

    files: tuple[str, ...] = ()  # where they are defined, in the order that it looks
    file_option: str = NEVER  # names another file
    folder_option: str = NEVER  # names another folder
    job_option: str = NEVER  # names jobs, with commas between them
    aliases: Mapping[str, str] = field(factory=dict)  # other names of jobs
    also_test: str = NEVER  # jobs that run the tests, whatever their names say; "" is the default
    hands_on: bool = False  # the job gets the options after its name, with no `--` before them
    # From that file's text and the command. None if it cannot tell what that runs.
    read: Callable[[str, "Invocation"], Task | None] | None = None
    # From the command's words, its arguments in the one spelling that stands for all the others.
    spelling: Callable[[Sequence[str]], list[str]] | None = None
    nothing_done: str = NEVER  # all that it prints when it runs no job


@frozen
class Launcher:
    """How it starts the rest of its arguments, as `uv run` does."""

    # With none but its cosmetic options, there is no doubt which copy of a tool it starts.
    is_certain: bool = False
    lock_file: str = ""  # a Python manager keeps its virtualenv in `.venv`, beside this file
    makes_virtualenv: bool = False  # even where there is none yet


@frozen
class SomeFiles:
    """How a test runner is told to run only some test files."""

    takes: str  # the paths of the files that it can run
    operand: Callable[[str], str] = str  # from such a path, as seen from where it runs
    takes_node_ids: bool = False  # `file::Class::name` runs one test


@frozen
class Tool:
    name: str  # the words that start it, such as `go vet`
    kind: Kind | None = None  # of check; for a task runner, that of its default job
    aliases: tuple[str, ...] = ()  # other words that start it
    spoken: tuple[str, ...] = ()  # words that mean it in a sentence, and can mean little else
    layout_only: bool = False  # a formatter, whose pass says nothing of the rest of linting
    launches: Launcher | None = None
    tasks: Tasks | None = None
    results: Results | None = None
    options: Options = field(factory=Options)
    settings: Settings | None = None
    some_files: SomeFiles | None = None
    # They go to any command that may start it, so they must mean nothing to other programs.
    uncaching: tuple[RunVariable, ...] = ()  # with these it replays no result from a cache
    counting: tuple[RunVariable, ...] = ()  # with these it prints what each test did
    builds_into: str = ""  # a folder
    # The checks that `init` drafts for it. In each ecosystem, the first of a kind is taken.
    propose: Callable[[Folder], Iterable[Proposal]] | None = None

    @property
    def spellings(self) -> list[list[str]]:
        return [name.split() for name in (self.name, *self.aliases)]


def task_kind(name: str) -> Kind | None:
    """What a job checks, by the names that projects give their jobs: `lint`, `test:unit`."""
    kinds = (kind for kind, names in _TASK_NAMES.items() if re.fullmatch(f"({names})(:.+)?", name))
    return next(kinds, None)


def spoken_of(kind: Kind, *names: str) -> list[Tool]:
    """Tools of which only the name is known, where that name is no everyday word."""
    return [Tool(name, kind, spoken=(name,)) for name in names]
