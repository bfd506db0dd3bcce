"""Which tool a command runs, and which spellings of it mean the same.

`recognise` is strict, since evidence rests on it: only known launchers may come before the tool.
`find_tool` looks anywhere among the words, for readers that vouch for nothing.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from upheld.domain.evidence.record import Kind
from upheld.domain.shell.wrappers import bare_name
from upheld.domain.tools.registry import BY_SPELLING, BY_SPOKEN_NAME, PROGRAMS, TOOLS
from upheld.domain.tools.tool import Tool, task_kind

# What options mean by convention, whatever the tool.
_COLOUR = r"--(?:no-)?colou?rs?(?:[= ](?:yes|no|auto|always|never|true|false))?"
_IDLE = "-h|--help|-V|--version|--list|--dry-run|--init|--exit-zero"
_WATCHES = "--watch"
_REWRITES = r"--(?:fix|write|update|snapshot-update).*|-u|(?!-).*[:_-](?:fix|update)"
_LAUNCHER_OPTIONS_WITH_VALUE = (
    "--filter|-F|--prefix|-w|--workspace|-C|--dir|--cwd|--group|--extra|--with|--python|--project"
    "|--directory|-f"
)
_MOST_LAUNCHERS = 20
_LONGEST_NAME = max(map(len, BY_SPELLING))  # in words


class ToolCommand(NamedTuple):
    """A command's meaning. Two with equal `words` that both pass have shown the same."""

    words: tuple[str, ...]
    tool: Tool | None = None
    kind: Kind | None = None  # None: no check that is known here
    direct: bool = False  # the tool itself checks, not a task that may run anything
    idle: bool = False  # it checks nothing, or succeeds whatever it finds
    rewrites: bool = False
    stops_early: bool = False


class Found(NamedTuple):
    tool: Tool
    arguments: tuple[str, ...]  # less the words of its name

    @property
    def watches(self) -> bool:
        return any(_is_on(f"{_WATCHES}|{self.tool.options.watches}", a) for a in self.arguments)


def recognise(words: Sequence[str]) -> ToolCommand:
    *_, launched = launched_commands(words)
    found = leading_tool(launched)
    if found is None or found.tool.kind is None:
        # A task counts only when nothing launches its runner.
        launched, found = words, leading_tool(words)
        if found is None or found.tool.tasks is None:
            return ToolCommand(tuple(words))
    tool, options = found.tool, found.tool.options
    start = tuple(words[: len(words) - len(found.arguments)])
    quiet = _without(found.arguments, f"{_COLOUR}|{options.cosmetic}")
    if tool.tasks and tool.tasks.spelling:
        quiet = tool.tasks.spelling([bare_name(launched[0]), *quiet])
    essential = _without(quiet, options.stops_early)
    is_all_here = options.defaults_to_here and essential == ["."]
    return ToolCommand(
        words=start if is_all_here else (*start, *essential),
        tool=tool,
        kind=_kind_of_job(tool, essential) if tool.tasks else tool.kind,
        direct=tool.tasks is None,
        idle=found.watches or any(_is_idle(tool, word) for word in found.arguments),
        rewrites=any(re.fullmatch(_REWRITES, word) for word in found.arguments),
        stops_early=essential != quiet,
    )


def find_tool(words: Sequence[str]) -> Found | None:
    """The first checking tool among the words, behind whatever starts it."""
    if {"install", "add"}.intersection(words[:4]):
        return None
    return next(filter(None, (checking_tool_at(words, at) for at in range(len(words)))), None)


def checking_tool_at(words: Sequence[str], at: int) -> Found | None:
    """An option that is part of a tool's name may come late: `black . --check`."""
    program = bare_name(words[at])
    if program not in PROGRAMS:
        return None
    for (first, *others), tool in BY_SPELLING.items():
        if first != program or tool.kind is None:
            continue
        verbs = [word for word in others if not word.startswith("-")]
        arguments = words[at + 1 + len(verbs) :]
        if list(words[at + 1 : at + 1 + len(verbs)]) == verbs and {*others} <= {*verbs, *arguments}:
            flags = set(others) - set(verbs)
            return Found(tool, tuple(word for word in arguments if word not in flags))
    return None


def leading_tool(words: Sequence[str]) -> Found | None:
    """The tool with the longest name that the words begin with."""
    for length in range(min(_LONGEST_NAME, len(words)), 0, -1):
        if tool := BY_SPELLING.get((bare_name(words[0]), *words[1:length])):
            return Found(tool, tuple(words[length:]))
    return None


def launched_commands(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """The command, then what it launches, and so on: `uv run make test`, then `make test`."""
    for _ in range(_MOST_LAUNCHERS):
        yield words
        found = leading_tool(words)
        if found is None or not found.tool.launches:
            return
        if not (words := _after_options(found.arguments)):
            return


def _after_options(words: Sequence[str]) -> Sequence[str]:
    at = 0
    while at < len(words) and re.match(r"-|\w+=", words[at]):
        at += 2 if re.fullmatch(_LAUNCHER_OPTIONS_WITH_VALUE, words[at]) else 1
    return words[at:]


def _kind_of_job(runner: Tool, arguments: Sequence[str]) -> Kind | None:
    """By its name, which may be that of a tool, or start with a usual one: `test-unit`."""
    job = _after_options(arguments)
    if job and job[0] in ("run", "run-script"):
        job = _after_options(job[1:])
    if not job:
        return runner.kind if not arguments else None
    first_part = re.split(r"[:_-]", job[0])[0]
    if named := BY_SPOKEN_NAME.get(first_part):
        return named.kind
    return task_kind(job[0]) or task_kind(first_part)


def _without(arguments: Sequence[str], pattern: str) -> list[str]:
    """After `--` the words belong to some other program, and all stay."""
    kept, at = [], 0
    while at < len(arguments) and arguments[at] != "--":
        if at + 1 < len(arguments) and re.fullmatch(pattern, " ".join(arguments[at : at + 2])):
            at += 1
        elif not re.fullmatch(pattern, arguments[at]):
            kept.append(arguments[at])
        at += 1
    return [*kept, *arguments[at:]]


def _is_idle(tool: Tool, word: str) -> bool:
    """A task may hand a long option on to any tool."""
    hearers = TOOLS if tool.tasks and word.startswith("--") else (tool,)
    patterns = (
        pattern for each in hearers for pattern in (each.options.idle, each.options.watches)
    )
    return _is_on("|".join(dict.fromkeys([_IDLE, *patterns])), word)


def _is_on(pattern: str, option: str) -> bool:
    name, _, value = option.partition("=")
    return value != "false" and re.fullmatch(pattern, name) is not None
