"""hatch, tox and nox, which run a Python project's jobs in environments that they make.

Where the project has an environment of its own, its tools are started there, which is quicker.
"""

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import evolve

from upheld.domain.evidence.record import Kind
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.project import Folder, Proposal, strings, toml_table
from upheld.domain.tools.python import environment_of
from upheld.domain.tools.task_files import job_proposals
from upheld.domain.tools.tool import Launcher, Options, Recipe, Task, Tasks, Tool

_HATCH_FILES = ("hatch.toml", "pyproject.toml")
_MOST_HATCH_LINES = 200  # scripts may call each other in a circle
_TOX_FILES = ("tox.ini", "tox.toml", "pyproject.toml")
_TOX_SECTION = r"(?m)^\[(?:testenv:|(?:tool\.tox\.)?env\.)([\w-]+)\]"
_NOX_SESSION = r"(?m)^@(?:nox\.)?session\b([^@]*?)^def (\w+)"


def _hatch_environments(text: str) -> Mapping[str, Any]:
    return toml_table(text, "tool", "hatch", "envs") or toml_table(text, "envs") or {}


def _hatch_scripts(environments: Mapping[str, Any], name: str) -> dict[str, list[str]]:
    """An environment has the scripts of the default one, unless it is detached."""
    own = environments.get(name)
    is_detached = isinstance(own, dict) and own.get("detached")
    tables = [own] if is_detached else [environments.get("default"), own]
    found = [each.get("scripts") for each in tables if isinstance(each, dict)]
    return {k: strings(v) for each in found if isinstance(each, dict) for k, v in each.items()}


def _read_hatch(text: str, command: Invocation) -> Task | None:
    job, *passed = [word for word in command.words[2:] if not word.startswith("+")] or [""]
    environment, _, name = job.rpartition(":")
    scripts = _hatch_scripts(_hatch_environments(text), environment or "default")
    if name not in scripts:
        return None
    waiting = [Recipe(f"{name} {shlex.join(passed)}")]
    recipes: list[Recipe] = []
    for _ in range(_MOST_HATCH_LINES):
        if not waiting:
            return Task(recipes)
        recipe = waiting.pop(0)
        first, _space, rest = recipe.text.partition(" ")
        if lines := scripts.get(first):
            waiting[:0] = [_hatch_recipe(line, rest, recipe.is_masked) for line in lines]
        else:
            recipes.append(recipe)
    return None


def _hatch_recipe(line: str, passed: str, is_masked: bool) -> Recipe:
    text = re.sub(r"\{args(?::([^{}]*))?\}", lambda use: passed or use[1] or "", line)
    return Recipe(text.removeprefix("- "), is_masked or text.startswith("- "))


def _propose_hatch(folder: Folder) -> Iterator[Proposal]:
    for file in () if environment_of(folder).is_own else _HATCH_FILES:
        environments = _hatch_environments(folder.text(file))
        jobs = _hatch_scripts(environments, "default")
        yield from _for_python(job_proposals(folder, "hatch run", file, jobs))
        source = f"the environments in {folder.path_of(file)}"
        if "hatch-test" in environments:
            yield Proposal("python", Kind.TESTS, "hatch test", source=source)
        for name, kind in (("test", Kind.TESTS), ("lint", Kind.LINT), ("types", Kind.TYPES)):
            scripts = _hatch_scripts(environments, name) if name in environments else {}
            for script in filter(scripts.__contains__, ("check", "run", "test", "style")):
                yield Proposal("python", kind, f"hatch run {name}:{script}", source=source)


def _propose_tox(folder: Folder) -> Iterator[Proposal]:
    for file in () if environment_of(folder).is_own else _TOX_FILES:
        text = folder.text(file)
        if re.search(r"(?m)^\[(testenv|(tool\.tox\.)?env_run_base)\]", text):
            yield Proposal("python", Kind.TESTS, "tox -e py", source=folder.path_of(file))
            jobs = re.findall(_TOX_SECTION, text)
            yield from _for_python(job_proposals(folder, "tox -e", file, jobs))


def _propose_nox(folder: Folder) -> Iterator[Proposal]:
    text = "" if environment_of(folder).is_own else folder.text("noxfile.py")
    jobs = {
        named[1] if (named := re.search(r"""\bname=["']([\w-]+)""", options)) else function
        for options, function in re.findall(_NOX_SESSION, text)
    }
    yield from _for_python(job_proposals(folder, "nox -s", "noxfile.py", jobs))


def lints_by_hooks(folder: Folder, proposal: Proposal) -> bool:
    """Whether tox or nox would lint with pre-commit, whose hooks may rewrite files."""
    runner = re.search(r"\b[tn]ox\b", proposal.run)
    if runner is None or proposal.kind is not Kind.LINT:
        return False
    files = ("noxfile.py",) if runner[0] == "nox" else _TOX_FILES
    return any(re.search(r"\b(pre[-_]commit|prek)\W+run\b", folder.text(file)) for file in files)


def _for_python(proposals: Iterator[Proposal]) -> Iterator[Proposal]:
    return (evolve(each, ecosystem="python", fills_gap=False) for each in proposals)


TOOLS = (
    Tool(
        "hatch run",
        launches=Launcher(),
        tasks=Tasks(_HATCH_FILES, read=_read_hatch),
        propose=_propose_hatch,
    ),
    Tool("hatch test", Kind.TESTS, tasks=Tasks(also_test=".*")),
    Tool(
        "tox",
        Kind.TESTS,
        spoken=("tox",),
        tasks=Tasks(job_option="-e|-f|-m", also_test=r"(?:py|pypy)[\d.]*(?:-.*)?"),
        options=Options(idle="-l|-a", valued="-c|-x|--installpkg", verbs="run|r|run-parallel|p"),
        propose=_propose_tox,
    ),
    Tool(
        "nox",
        Kind.TESTS,
        spoken=("nox",),
        tasks=Tasks(job_option="-s|-e|--sessions?"),
        options=Options(idle="-l", valued="-p|-k|-t|-db|--(?:force|extra)-pythons?"),
        propose=_propose_nox,
    ),
)
