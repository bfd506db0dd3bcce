"""Knowing a check by what it runs, however it was spelt. What might test other code is no match.

Two commands are the same if their words agree, or if these steps bring them to the same:

1. A package script or a make target that is one command stands for that command.
2. A launcher, a path or a place on the PATH stands for the environment that the tool comes from.
3. `python -m TOOL` stands for `TOOL`, unless the folder that it adds to the import path matters.
4. A folder stands for its real path.
"""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from upheld.domain.evidence.record import Kind
from upheld.domain.observed_runs.plan import CheckStep, relative, step_behind, telling_variables
from upheld.domain.shell.words import absolute, is_within
from upheld.domain.shell.wrappers import bare_name
from upheld.domain.tools.commands import recognise
from upheld.domain.tools.launchers import Launcher, unlaunched

_NODE_PROGRAMS = "/node_modules/.bin"
_NOT_THE_PRODUCT = ("tests", "test", "docs", "setup.py", "noxfile.py")


class Surroundings(NamedTuple):
    """The work tree, and the machine around it. `read` and `names` take paths from the root."""

    root: str
    home: str
    read: Callable[[str], str | None] = lambda _: ""
    names: Callable[[str], Sequence[str]] = lambda _: ()
    real_path: Callable[[str], str] = lambda path: path
    program_file: Callable[[str], str | None] = lambda _: None  # on the PATH of the gate's own runs


class _Meaning(NamedTuple):
    environment: str  # the folder that the tool comes from, or what stands for that
    words: tuple[str, ...]
    patterns: tuple[str, ...]
    folder: str
    variables: Mapping[str, str]


def is_same(ran: CheckStep, wanted: CheckStep, around: Surroundings) -> bool:
    if not wanted.step.env.items() <= ran.step.env.items():
        return False
    if ran.meaning == wanted.meaning:
        return True
    files = dict.fromkeys([None, ran.program_file])
    return _meaning(wanted, None, around) in [_meaning(ran, file, around) for file in files]


def _meaning(run: CheckStep, program_file: str | None, around: Surroundings) -> _Meaning:
    variables = dict(run.step.env)
    if inner := step_behind(run, around.read, around.root, around.home):  # 1
        run, program_file, variables = inner, None, variables | dict(inner.step.env)
    folder = around.real_path(run.step.folder)  # 4
    launcher, (program, *arguments) = unlaunched(run.step.words)
    if launcher and launcher.lock_file and "/" not in program:  # 2
        environment = _virtualenv_of(launcher, folder, around)
    else:
        environment = _folder_of(program if launcher else program_file or program, folder, around)
    words = [posixpath.basename(program), *arguments]
    if bare_name(program) == "python" and arguments[:1] == ["-m"] and arguments[1:]:  # 3
        is_managed = launcher is not None and launcher.makes_virtualenv
        runs_tests = recognise(arguments[1:]).kind in (Kind.TESTS, None)
        has_one_python = words[0] in ("python", "python3")
        if has_one_python and (not runs_tests or _imports_the_same(folder, is_managed, around)):
            words = arguments[1:]
        elif has_one_python:
            words[0] = "python"
    return _Meaning(
        environment, recognise(words).words, run.step.patterns, folder, telling_variables(variables)
    )


def _folder_of(program: str, folder: str, around: Surroundings) -> str:
    """A package's own program counts as one on the PATH, as it is for its scripts and for npx."""
    if "/" in program:
        place = around.real_path(posixpath.dirname(absolute(program, folder)))
        if not (place.endswith(_NODE_PROGRAMS) and is_within(place, around.root)):
            return place
    file = around.program_file(posixpath.basename(program))
    return around.real_path(posixpath.dirname(file)) if file else ""


def _virtualenv_of(launcher: Launcher, folder: str, around: Surroundings) -> str:
    project = folder
    while project != around.root and launcher.lock_file not in _names(project, around):
        if not is_within(project, around.root):
            return launcher.words[0]
        project = posixpath.dirname(project)
    if launcher.makes_virtualenv or ".venv" in _names(project, around):
        return around.real_path(f"{project}/.venv/bin")
    return launcher.words[0]


def _imports_the_same(folder: str, is_managed: bool, around: Surroundings) -> bool:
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


def _names(folder: str, around: Surroundings) -> Sequence[str]:
    return around.names(relative(folder, around.root)) if is_within(folder, around.root) else ()
