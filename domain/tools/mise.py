"""mise, and the one reader of the tasks in its settings."""

import shlex
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any

from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.project import Folder, Proposal, strings, toml_table
from upheld.domain.tools.task_files import job_proposals
from upheld.domain.tools.tool import Options, Recipe, Task, Tasks, Tool

_FILES = ("mise.toml", ".mise.toml")


def _jobs(text: str) -> dict[str, Mapping[str, Any]]:
    """A task is a table, or just what it runs."""
    tasks = toml_table(text, "tasks") or {}
    return {name: job if isinstance(job, dict) else {"run": job} for name, job in tasks.items()}


def _read(text: str, command: Invocation) -> Task | None:
    jobs = _jobs(text)
    asked = command.jobs[:1]
    reached = [name for name, job in jobs.items() if {name, *strings(job.get("alias"))} & {*asked}]
    for name in reached:  # grows as it goes
        for pattern in strings(jobs[name].get("depends")):
            reached += [each for each in jobs if fnmatchcase(each, pattern) and each not in reached]
    recipes = [recipe for name in reached for recipe in _recipes(jobs[name])]
    return Task(recipes) if reached else None


def _recipes(job: Mapping[str, Any]) -> list[Recipe]:
    """mise starts each in a shell that stops at the first failure."""
    start = ["set -e", *(f"cd {shlex.quote(folder)}" for folder in strings(job.get("dir")))]
    scripts = [*strings(job.get("run")), *(f"./{file}" for file in strings(job.get("file")))]
    return [Recipe("\n".join([*start, script])) for script in scripts]


def _propose(folder: Folder) -> Iterator[Proposal]:
    for file in filter(folder.has, _FILES):
        yield from job_proposals(folder, "mise run", file, _jobs(folder.text(file)))


TOOLS = (
    Tool("mise", tasks=Tasks(_FILES, read=_read), options=Options(verbs="run|r"), propose=_propose),
)
