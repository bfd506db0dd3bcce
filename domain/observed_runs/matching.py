"""Which checks some steps were, however they were spelt. What might test other code is no match.

Two commands are the same if their words agree, or if these steps bring them to the same:

1. A package script or a make target that is one command stands for that command.
2. A launcher, a path or a place on the PATH stands for the environment that the tool comes from.
3. `python -m TOOL` stands for `TOOL`, unless the folder that it adds to the import path matters.
4. A folder stands for its real path.
"""

import posixpath
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile

from attrs import evolve, frozen

from upheld.domain.contracts.model import Check
from upheld.domain.evidence.record import Kind
from upheld.domain.observed_runs.steps import CheckStep, relative, spellings_of, step_behind
from upheld.domain.shell.words import absolute, is_within
from upheld.domain.shell.wrappers import bare_name
from upheld.domain.tools.commands import invocation_of, layers_of
from upheld.domain.tools.invocation import Effect
from upheld.domain.tools.tool import Launcher

# fmt: off
_COSMETIC_VARIABLES = frozenset({
    "CARGO_TERM_COLOR", "CI", "CLICOLOR", "COLUMNS", "FORCE_COLOR", "NO_COLOR", "PY_COLORS",
    "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "RUST_BACKTRACE", "TERM",
})
# fmt: on
_NODE_PROGRAMS = "/node_modules/.bin"
_NOT_THE_PRODUCT = ("tests", "test", "docs", "setup.py", "noxfile.py")


@frozen
class Whereabouts:
    """The work tree, and the machine around it. `read` and `names` take paths from the root."""

    root: str
    home: str
    read: Callable[[str], str | None] = lambda _: ""
    names: Callable[[str], Sequence[str]] = lambda _: ()
    real_path: Callable[[str], str] = lambda path: path
    program_file: Callable[[str], str | None] = lambda _: None  # on the PATH of the gate's own runs


@frozen
class MatchedCheck:
    check: Check  # with no name, it is none of the contract's: a partial run
    span: slice  # of the steps: one for each of its commands, as far as they got


@frozen
class _Meaning:
    environment: str  # the folder that the tool comes from, or what stands for that
    words: tuple[str, ...]
    patterns: tuple[str, ...]
    folder: str
    variables: Mapping[str, str]


def matched_checks(
    steps: Sequence[CheckStep | None], checks: Sequence[Check], around: Whereabouts
) -> Iterator[MatchedCheck]:
    """Each step is part of some of the checks, or a partial run, or nothing. Oldest first."""
    spellings = [
        (check, wanted)
        for check in checks
        for wanted in spellings_of(check, around.root, around.home)
    ]
    invocations = {check.invocation for check in checks}
    used_until = 0
    for start, step in enumerate(steps):
        matched = set()
        for check, wanted in spellings:
            length = _length_of_match(steps[start:], wanted, around)
            if length and check.name not in matched:
                matched.add(check.name)
                used_until = max(used_until, start + length)
                yield MatchedCheck(check, slice(start, start + length))
        partial = _partial_check(step, around) if step and start >= used_until else None
        if partial and partial.invocation not in invocations:
            yield MatchedCheck(partial, slice(start, start + 1))


def _length_of_match(
    steps: Sequence[CheckStep | None], wanted: Sequence[CheckStep], around: Whereabouts
) -> int:
    """How many steps make up the check: all of its commands, or those up to a failure. Else 0."""
    for length, (step, want) in enumerate(zip(steps, wanted, strict=False), start=1):
        if step is None or not _is_same(step, want, around):
            return 0
        if length > 1 and step.follows_an_edit:
            return 0
        if step.has_failed is not False and _stops_early(step) and not _stops_early(want):
            return 0  # `pytest -x` is the whole suite only when it passes
        if step.has_failed or length == len(wanted):
            return length
    return 0


def _stops_early(run: CheckStep) -> bool:
    return bool(run.command.having(Effect.STOPS_EARLY))


def _partial_check(run: CheckStep, around: Whereabouts) -> Check | None:
    """A script whose name tells nothing, such as `check`, is of the kind of the tool behind it."""
    step = run.step
    told = run if run.command.kind else step_behind(run, around.read, around.root, around.home)
    if told is None or told.command.kind is None or run.command.is_idle or told.command.is_idle:
        return None
    if not is_within(step.folder, around.root):
        return None
    assignments = [f"{name}={shlex.quote(value)}" for name, value in step.env.items()]
    words = [word if word in step.patterns else shlex.quote(word) for word in step.words]
    folder = relative(step.folder, around.root)
    return Check(name="", run=" ".join(assignments + words), kind=told.command.kind, cwd=folder)


def _is_same(ran: CheckStep, wanted: CheckStep, around: Whereabouts) -> bool:
    inherited = {name: value for name, value in ran.inherited.items() if name in wanted.step.env}
    ran = evolve(ran, step=ran.step._replace(env=inherited | dict(ran.step.env)))
    if not wanted.step.env.items() <= ran.step.env.items():
        return False
    if _as_spelt(ran) == _as_spelt(wanted):
        return True
    files = dict.fromkeys([None, ran.program_file])
    return _meaning(wanted, None, around) in [_meaning(ran, file, around) for file in files]


def _as_spelt(run: CheckStep) -> _Meaning:
    step = run.step
    return _Meaning("", run.command.essential_words, step.patterns, step.folder, _telling(step.env))


def _telling(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in variables.items() if name not in _COSMETIC_VARIABLES}


def _meaning(run: CheckStep, program_file: str | None, around: Whereabouts) -> _Meaning:
    variables = dict(run.step.env)
    if inner := step_behind(run, around.read, around.root, around.home):  # 1
        run, program_file, variables = inner, None, variables | dict(inner.step.env)
    folder = around.real_path(run.step.folder)  # 4
    launcher, (program, *arguments) = _unlaunched(run.step.words)
    if launcher and launcher.lock_file and "/" not in program:  # 2
        environment = _virtualenv_of(launcher, folder, around)
    else:
        environment = _folder_of(program if launcher else program_file or program, folder, around)
    words = [posixpath.basename(program), *arguments]
    if bare_name(program) == "python" and arguments[:1] == ["-m"] and arguments[1:]:  # 3
        is_managed = launcher is not None and launcher.makes_virtualenv
        runs_tests = invocation_of(arguments[1:]).kind in (Kind.TESTS, None)
        has_one_python = words[0] in ("python", "python3")
        if has_one_python and (not runs_tests or _imports_the_same(folder, is_managed, around)):
            words = arguments[1:]
        elif has_one_python:
            words[0] = "python"
    return _Meaning(
        environment,
        invocation_of(words).essential_words,
        run.step.patterns,
        folder,
        _telling(variables),
    )


def _unlaunched(words: Sequence[str]) -> tuple[Launcher | None, Sequence[str]]:
    """What a launcher starts, if it leaves no doubt which copy of that runs."""
    outer, *launched = layers_of(words)
    launcher = outer.tool.launches if outer.tool else None
    if not (launched and launcher and launcher.is_certain) or "/" in words[0]:
        return None, words
    options = takewhile(lambda each: each.option, outer.arguments)
    is_plain = all(Effect.COSMETIC in each.effects or each.option == "--" for each in options)
    return (launcher, launched[0].words) if is_plain else (None, words)


def _folder_of(program: str, folder: str, around: Whereabouts) -> str:
    """A package's own program counts as one on the PATH, as it is for its scripts and for npx."""
    if "/" in program:
        place = around.real_path(posixpath.dirname(absolute(program, folder)))
        if not (place.endswith(_NODE_PROGRAMS) and is_within(place, around.root)):
            return place
    file = around.program_file(posixpath.basename(program))
    return around.real_path(posixpath.dirname(file)) if file else ""


def _virtualenv_of(launcher: Launcher, folder: str, around: Whereabouts) -> str:
    project = folder
    while project != around.root and launcher.lock_file not in _names(project, around):
        if not is_within(project, around.root):
            return launcher.lock_file
        project = posixpath.dirname(project)
    if launcher.makes_virtualenv or ".venv" in _names(project, around):
        return around.real_path(f"{project}/.venv/bin")
    return launcher.lock_file


def _imports_the_same(folder: str, is_managed: bool, around: Whereabouts) -> bool:
    """Whether tests find the same code with the folder on the import path as without."""
    names = _names(folder, around)
    if "conftest.py" in names or "__init__.py" in _names(f"{folder}/tests", around):
        return True  # pytest puts it there itself
    manifest = around.read(relative(f"{folder}/pyproject.toml", around.root)) or ""
    if is_managed and "[build-system]" in manifest:
        return True  # it is installed in place
    return "src" in names and not any(
        name.endswith(".py") or "__init__.py" in _names(f"{folder}/{name}", around)
        for name in names
        if name not in _NOT_THE_PRODUCT
    )


def _names(folder: str, around: Whereabouts) -> Sequence[str]:
    return around.names(relative(folder, around.root)) if is_within(folder, around.root) else ()
