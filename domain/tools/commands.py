"""From a command's words to an `Invocation`: which tool it starts, and what each argument does.

Evidence rests on `invocation_of`, so it is strict: only known launchers may come before the tool.
`checker_among` looks anywhere among the words, for readers that vouch for nothing.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from attrs import evolve

from upheld.domain.evidence.record import Kind
from upheld.domain.shell.wrappers import bare_name
from upheld.domain.tools.invocation import Argument, Effect, Invocation
from upheld.domain.tools.registry import BY_PROGRAM, BY_SPOKEN_NAME, TOOLS
from upheld.domain.tools.tool import NEVER, Tool, task_kind

_MOST_LAUNCHERS = 20

# What arguments mean by convention, whatever the tool.
_COLOUR = r"--(?:no-)?colou?rs?(?:[= ](?:yes|no|auto|always|never|true|false))?"
_IDLE = "-h|--help|-V|--version|--list|--dry-run|--init|--exit-zero"
_REWRITES = r"--(?:fix|write|update|snapshot-update).*|-u|(?!-).*[:_-](?:fix|update)"
LEAVES_OUT = r"--[\w-]*(?i:ignore|exclude|deselect)[\w-]*"
_NAMES_SETTINGS = "-c|--config|-p|--project"
_VALUED_IN_CHECKERS = (
    f"{_NAMES_SETTINGS}|{LEAVES_OUT}|-r|-j|--timeout|--reporter|--require|--import|--format"
    "|--file|--root|--dir|--env-file"
)
_VALUED_IN_STARTERS = (
    "--filter|-F|--prefix|--workspace|-C|--dir|--cwd|--group|--extra|--with|--python|--project"
    "|--directory|-f"
)

# A task may hand an option on to any tool.
_ANY_IDLE = "|".join(dict.fromkeys(f"{t.options.idle}|{t.options.watches}" for t in TOOLS))
_ANY_FILTER = "(?!(?:{})$)(?:{})".format(
    _NAMES_SETTINGS, "|".join(dict.fromkeys(tool.options.filters for tool in TOOLS))
)
_OTHER_JOB_NAMES = {
    Kind.TYPES: "typing|type",
    Kind.LINT: "style|linters?|linting",
    Kind.TESTS: "unit|unittests?",
}


def invocation_of(words: Sequence[str]) -> Invocation:
    """The checker that the words start. Failing that, the last task runner, or the last program."""
    layers = layers_of(words)
    if layers[-1].tool and layers[-1].tool.kind:
        return layers[-1]
    return next((each for each in reversed(layers) if each.is_task), layers[-1])


def layers_of(words: Sequence[str]) -> list[Invocation]:
    """The command, then what it launches, and so on: `uv run make test`, then `make test`."""
    layers = [_outermost(tuple(words))]
    while len(layers) < _MOST_LAUNCHERS and (launched := _launched_by(layers[-1])):
        layers.append(evolve(_outermost(launched), launchers=tuple(layers)))
    return layers


def checker_among(words: Sequence[str]) -> Invocation | None:
    """The first checking tool among the words, behind whatever starts it."""
    if {"install", "add"}.intersection(words[:4]):
        return None
    for at, word in enumerate(words):
        if bare_name(word) in BY_PROGRAM and (named := _tool_named(tuple(words[at:]))):
            tool, name, rest = named
            if tool.kind:
                return invocation_as(tool, name, rest)
    return None


def invocation_as(tool: Tool, name: Sequence[str], rest: Sequence[str]) -> Invocation:
    """The words after `name`, as this tool takes them."""
    arguments = tuple(_arguments(tool, rest))
    jobs = _jobs(tool, arguments)
    named = [_job_kind(job) for job in jobs]
    testing = [
        Kind.TESTS if tool.tasks and re.fullmatch(tool.tasks.also_test, job) else None
        for job in jobs or ("",)
    ]
    kind = (named[0] if jobs else tool.kind) or testing[0]
    return Invocation(
        words=(*name, *rest),
        tool=tool,
        name=tuple(name),
        arguments=arguments,
        jobs=jobs,
        kind=kind,
        kinds=frozenset(filter(None, (kind, *named, *testing))),
    )


def _outermost(words: tuple[str, ...]) -> Invocation:
    named = _tool_named(words)
    return evolve(invocation_as(*named), words=words) if named else Invocation(words=words)


def _tool_named(words: tuple[str, ...]) -> tuple[Tool, Sequence[str], Sequence[str]] | None:
    """The tool with the longest name that the words begin with, that name, and the other words.

    An option that is part of a name may come late, as in `black . --check`. But in
    `node app.js --test` it belongs to what is launched.
    """
    candidates = BY_PROGRAM.get(bare_name(words[0]), ()) if words else ()
    can_launch = any(tool.launches for _, tool in candidates)
    for others, tool in candidates:
        verbs = tuple(word for word in others if not word.startswith("-"))
        options, rest = others[len(verbs) :], words[1 + len(verbs) :]
        own = rest[: _leading_length(_arguments(tool, rest))] if options and can_launch else rest
        if words[1 : 1 + len(verbs)] == verbs and all(option in own for option in options):
            return tool, (words[0], *others), [word for word in rest if word not in options]
    return None


def _launched_by(launcher: Invocation) -> tuple[str, ...]:
    if launcher.tool is None or not launcher.tool.launches:
        return ()
    return launcher.words[len(launcher.name) + _leading_length(iter(launcher.arguments)) :]


def _leading_length(arguments: Iterator[Argument]) -> int:
    """In words, of the options before the first operand."""
    return sum(len(each.words) for each in takewhile(lambda each: each.option, arguments))


def _arguments(tool: Tool, words: Sequence[str]) -> Iterator[Argument]:
    """The one walk of a command's arguments."""
    at, is_passed_on, has_operand = 0, False, False
    while at < len(words):
        word = words[at]
        is_for_the_job = tool.tasks is not None and (
            is_passed_on or (has_operand and tool.tasks.hands_on)
        )
        span: tuple[str, ...] = (word,)
        if at + 1 < len(words) and _takes(tool, word, words[at + 1], is_for_the_job):
            span = (word, words[at + 1])
        option, value = _option_and_value(tool, span)
        effects = _effects(tool, option or value, value, is_for_the_job)
        if not is_passed_on:  # after `--`, another program decides what is needless
            effects |= _needlessness(tool, " ".join(span))
        if not (option or has_operand) and re.fullmatch(tool.options.verbs, word):
            effects |= Effect.VERB
        argument = Argument(
            words=span, option=option, value=value, effects=effects, is_passed_on=is_passed_on
        )
        yield argument
        at += len(span)
        is_passed_on |= word == "--"
        has_operand |= argument.is_operand


def _takes(tool: Tool, word: str, following: str, is_for_the_job: bool) -> bool:
    """Whether the word is an option, and the following one its value."""
    options, tasks = tool.options, tool.tasks
    if following.startswith("-") or "=" in word:
        return False
    if _needlessness(tool, f"{word} {following}"):
        return True
    valued = [options.valued, options.filters, options.floors, options.picks_package]
    if tasks:
        valued += (tasks.file_option, tasks.folder_option, tasks.job_option)
    valued.append(_VALUED_IN_STARTERS if tasks or tool.launches else _VALUED_IN_CHECKERS)
    if is_for_the_job:
        valued += (_VALUED_IN_CHECKERS, _ANY_FILTER)
    return not _needlessness(tool, word) and any(re.fullmatch(each, word) for each in valued)


def _option_and_value(tool: Tool, span: tuple[str, ...]) -> tuple[str, str]:
    """To `make` and to `cross-env`, a variable is as good as an option."""
    if len(span) == 2:
        return span[0], span[1]
    if re.match(r"-|\w+=" if tool.launches or tool.tasks else "-", span[0]):
        option, _, value = span[0].partition("=")
        return option, value
    return "", span[0]


def _effects(tool: Tool, word: str, value: str, is_for_the_job: bool) -> Effect:
    """Of an option's name, or of an operand such as `list` in `vitest list`."""
    options, is_on = tool.options, value != "false"
    any_idle = _ANY_IDLE if tool.tasks and word.startswith("--") else NEVER
    patterns = {
        Effect.IDLE: f"{_IDLE}|{options.idle}|{any_idle}" if is_on else NEVER,
        Effect.WATCHES: f"--watch|{options.watches}" if is_on else NEVER,
        Effect.REWRITES: _REWRITES,
        Effect.FILTERS: _ANY_FILTER if is_for_the_job else options.filters,
        Effect.PICKS_PACKAGE: options.picks_package,
        Effect.LENIENT: f"--exit-zero|{options.lenient}",
        Effect.FLOOR: options.floors,
    }
    return Effect(sum(e.value for e, pattern in patterns.items() if re.fullmatch(pattern, word)))


def _needlessness(tool: Tool, text: str) -> Effect:
    if re.fullmatch(f"{_COLOUR}|{tool.options.cosmetic}", text):
        return Effect.COSMETIC
    return Effect.STOPS_EARLY if re.fullmatch(tool.options.stops_early, text) else Effect.NONE


def _jobs(tool: Tool, arguments: Sequence[Argument]) -> tuple[str, ...]:
    """A number is the value of an option that may do without one, as in `make -j 4`."""
    if (tasks := tool.tasks) is None:
        return ()
    return tuple(
        tasks.aliases.get(job, job)
        for each in arguments
        if not each.is_passed_on
        and (each.is_operand or re.fullmatch(tasks.job_option, each.option))
        for job in (each.value.split(",") if each.option else [each.value])
        if job and not job.isdigit()
    )


def _job_kind(job: str) -> Kind | None:
    """By its name, which may be that of a tool, or start with a usual one: `test-unit`."""
    first = re.split(r"[:_-]", job)[0]
    if tool := BY_SPOKEN_NAME.get(first):
        return tool.kind
    others = (kind for kind, names in _OTHER_JOB_NAMES.items() if re.fullmatch(names, first))
    return task_kind(job) or task_kind(first) or next(others, None)
