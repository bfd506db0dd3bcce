"""just, and the one reader of justfiles. It follows recipes and plain variables, and no more."""

import re
from collections.abc import Iterator

from attrs import frozen

from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.task_files import job_proposals
from upheld.domain.tools.tool import Options, Recipe, Task, Tasks, Tool

_FILES = ("justfile", "Justfile", ".justfile", "JUSTFILE")
_QUOTED = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_VARIABLE = rf"(?m)^(?:export +)?([\w-]+) *:= *({_QUOTED}) *(?:#.*)?$"
_ALIAS = r"(?m)^alias +([\w-]+) *:= *([\w-]+)"
_HEADING = rf"@?([\w-]++)((?:{_QUOTED}|[^:\"'#])*+):(?!=)([^#]*)"
_PARAMETER = rf"([*+]?)\$?([\w-]+)(?:=({_QUOTED}|\S+))?"
_MOST_EXPANDED_CHARS = 500  # of one variable


@frozen
class _Job:
    defaults: dict[str, str]  # of its parameters
    needs: list[str]
    lines: list[str]


def _jobs(text: str) -> dict[str, _Job]:
    jobs: dict[str, _Job] = {}
    lines: list[str] = []
    for line in text.replace("\\\n", " ").splitlines():
        if line[:1] in (" ", "\t"):
            lines.append(line.strip())
        elif heading := re.match(_HEADING, line):
            parameters = re.findall(_PARAMETER, heading[2])
            defaults = {
                n: d[1:-1] for star, n, d in parameters if star == "*" or d[:1] in ("'", '"')
            }
            lines = []
            jobs[heading[1]] = _Job(defaults, re.findall(r"[\w-]+", heading[3]), lines)
        elif line and not line.startswith("#"):
            lines = []
    return jobs | {alias: jobs[name] for alias, name in re.findall(_ALIAS, text) if name in jobs}


def _read(text: str, command: Invocation) -> Task | None:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    jobs = _jobs(text)
    reached = [job for job in command.jobs if job in jobs] if command.arguments else list(jobs)[:1]
    for name in reached:  # grows as it goes
        reached += [each for each in jobs[name].needs if each in jobs and each not in reached]
    variables = {name: value[1:-1] for name, value in re.findall(_VARIABLE, text)}
    recipes = [recipe for name in reached for recipe in _recipes(jobs[name], variables)]
    return Task(recipes) if reached else None


def _recipes(job: _Job, variables: dict[str, str]) -> list[Recipe]:
    def value(use: re.Match[str]) -> str:
        known = job.defaults.get(name := use[1].strip(), variables.get(name))
        is_known = known is not None and len(known) <= _MOST_EXPANDED_CHARS
        return (known or "") if is_known else "${" + re.sub(r"\W", "_", name) + "}"

    lines = [re.sub(r"\{\{([^{}]*)\}\}", value, line) for line in job.lines if line]
    if lines and lines[0].startswith("#!"):  # one script, which may be in another language
        return [Recipe("\n".join(lines) if re.search(r"\b(ba|z)?sh\b", lines[0]) else lines[0][2:])]
    return [Recipe(line.lstrip("@-"), is_masked=bool(re.match("@?-", line))) for line in lines]


def _propose(folder: Folder) -> Iterator[Proposal]:
    for file in filter(folder.has, _FILES):
        yield from job_proposals(folder, "just", file, _jobs(folder.text(file)))


TOOLS = (
    Tool(
        "just",
        tasks=Tasks(_FILES, file_option="-f|--justfile", read=_read),
        options=Options(idle="-[lns]|--show|--summary|--dump|--evaluate"),
        propose=_propose,
    ),
)
