"""The programs and command lines that a message names, and the kind of check that each is."""

import re
from collections.abc import Sequence

from attrs import evolve, frozen

from upheld.domain.evidence.record import Kind
from upheld.domain.shell.steps import steps_of
from upheld.domain.shell.syntax import TooComplexError
from upheld.domain.shell.words import as_written
from upheld.domain.shell.wrappers import bare_name, is_shell
from upheld.domain.tools.commands import invocation_as, invocation_of, layers_of
from upheld.domain.tools.invocation import Effect, Invocation
from upheld.domain.tools.registry import BY_PROGRAM, BY_SPELLING, BY_SPOKEN_NAME, TOOLS
from upheld.domain.tools.tool import Tasks, Tool, task_kind

# After one of these comes the name of a tool, a task or a subcommand.
_STARTERS = frozenset(
    program
    for (program, *others), tool in BY_SPELLING.items()
    if tool.launches or tool.tasks or (others and not others[0].startswith("-"))
)
# Stands for whatever runs a job that a message names by itself, such as `test:unit`.
_ANY_RUNNER = Tool("", tasks=Tasks(hands_on=True))
_SCRIPT = r"(?:\./|(?:make|just|bash|sh|python3?|node|(?:npm|pnpm|yarn|mise) run) )\S.*|\S+\.sh\b.*"
_EVERYTHING = frozenset({"", ".", "./", "./..."})
_PATH = r"[\w./@~\[\]-]{1,300}"
_EXTENSIONS = frozenset(
    """py pyi js jsx mjs cjs ts tsx mts json jsonl md mdx rst txt toml yaml yml ini cfg html css
    scss go rs java kt swift c h cc cpp hpp cs rb php sh sql csv tsv xml svg png pdf vue svelte lock
    proto ipynb tf ex exs dart lua docx xlsx""".split()  # noqa: SIM905
)
_BARE_FILES = frozenset(
    {"Makefile", "Dockerfile", "LICENSE", ".gitignore", ".editorconfig", ".env"}
)
_NOT_FILES = frozenset({"node.js", "next.js", "vue.js", "three.js", "res.json", "response.json"})


@frozen
class NamedCheck:
    """What a command in a message checks."""

    kinds: tuple[str, ...]
    tool: str
    narrowed: tuple[str, ...]  # what limits it to some tests or files, or to layout


def read_command(line: str) -> NamedCheck | None:
    """What a line such as `pnpm vitest run src/cart` checks, if it is a check at all."""
    if not any(map(_is_known, map(_plain, line.split()))):
        return None  # most code in a message is no command, though the shell could read it as one
    try:
        commands = [tuple(map(as_written, step.words)) for step in steps_of(line, "/", "~")]
    except TooComplexError:
        return None
    checks = [check for words in commands if (check := _in_its_packages(words))]
    if len(checks) > 1:
        layouts = {_layout_check(tool) for tool in TOOLS if tool.layout_only}
        checks = [check for check in checks if check.narrowed not in layouts] or checks[:1]
    if len(checks) > 1:
        return NamedCheck(tuple(dict.fromkeys(check.kinds[0] for check in checks)), "", ())
    return checks[0] if checks else None


def is_script(line: str) -> bool:
    """Whether it runs a script or a task of the project's own, which is no known kind of check."""
    return bool(re.fullmatch(_SCRIPT, line)) and read_command(line) is None


def _in_its_packages(words: Sequence[str]) -> NamedCheck | None:
    """`pnpm --filter api test` is about the package `api`."""
    if (check := read_words(words)) is None:
        return None
    picks = (each for layer in layers_of(words) for each in layer.having(Effect.PICKS_PACKAGE))
    narrowed = dict.fromkeys([*(each.value for each in picks if each.value), *check.narrowed])
    return evolve(check, narrowed=tuple(narrowed))


def read_words(words: Sequence[str]) -> NamedCheck | None:
    """The same for one simple command."""
    if not words or ("/" in words[0] and not words[0].startswith(".")):
        return None  # a folder, such as `src/build`
    names = [_plain(word) for word in words]
    for place, name in enumerate(names):
        arguments = words[place + 1 :]
        command = invocation_of([name, *arguments])
        if command.tool and command.tool.kind:
            return _of_tool(command.tool, command)
        if "format" in names and name in BY_SPOKEN_NAME:
            return None  # it rewrites, and checks nothing
        if tool := BY_SPOKEN_NAME.get(name.partition(":")[0]):
            return _of_tool(tool, invocation_as(tool, [name], arguments))
        if kind := task_kind(name):
            job = invocation_as(_ANY_RUNNER, (), [kind, *arguments])
            return NamedCheck((kind,), names[0] if place else "", _selection(job))
        if not starts_check(names[0]):
            break
    return None


def starts_check(word: str) -> bool:
    """Whether the words after this one may name a check, as after `npm` or `cargo`."""
    return bare_name(word) in _STARTERS or is_shell(word)


def is_file(name: str) -> bool:
    """Whether `name` is clearly a file's path, and not an attribute or a product."""
    if not re.fullmatch(_PATH, name) or name.lower() in _NOT_FILES:
        return False
    last = name.rpartition("/")[2]
    stem, _, extension = last.rpartition(".")
    return last in _BARE_FILES or (bool(stem) and extension in _EXTENSIONS)


def _plain(word: str) -> str:
    return bare_name(word).lower().removesuffix(".sh")


def _is_known(name: str) -> bool:
    return name in BY_PROGRAM or name.partition(":")[0] in BY_SPOKEN_NAME or bool(task_kind(name))


def _of_tool(tool: Tool, command: Invocation) -> NamedCheck:
    kind, narrowed = tool.kind or Kind.OTHER, _selection(command)
    if tool.layout_only:
        narrowed = _layout_check(tool)
    elif tool.tasks:  # `nox -s lint` runs one of its jobs
        narrowed = tuple(
            each.value
            for each in command.arguments
            if each.value and Effect.VERB not in each.effects
        )
        if kinds := [kind for kind in map(task_kind, narrowed) if kind]:
            kind, narrowed = kinds[0], ()
    return NamedCheck((kind,), (*tool.spoken, *tool.name.split())[0], narrowed)


def _layout_check(tool: Tool) -> tuple[str]:
    """A formatter is only one part of linting, so a claim about it is about that part."""
    return (tool.name.partition(" -")[0],)


def _selection(command: Invocation) -> tuple[str, ...]:
    """The paths among its operands, and the values of its filters."""
    return tuple(
        each.value
        for each in command.arguments
        if each.value not in _EVERYTHING
        and (Effect.FILTERS in each.effects or (each.is_operand and _is_path(each.value)))
    )


def _is_path(word: str) -> bool:
    return "/" in word or "::" in word or is_file(word)
