"""Follows a script as the shell would: what runs, where, and what the line's status says of it.

A hook does this before every command, so neither this module nor those it imports load attrs.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from upheld.domain.shell.masking import masks_of, pipe_mask_of
from upheld.domain.shell.read_only import only_reads, reads_whatever_follows
from upheld.domain.shell.syntax import (
    MAX_DEPTH,
    MAX_LINE_CHARS,
    MAX_WORDS,
    Pipeline,
    Redirect,
    Script,
    Stage,
    TooComplexError,
    parse,
)
from upheld.domain.shell.words import absolute, as_written, expanded, is_literal, unknown
from upheld.domain.shell.wrappers import is_plain_shell_call, is_shell, shell_text, unwrapped

MAX_STEPS = 2000
MAX_VARIABLES = 200
_SHELL_STATE = frozenset({"", "exit", "export", "popd", "pushd", "set"})
_CHANGES_FOLDER = ("cd", "pushd", "popd")


class Step(NamedTuple):
    """One simple command, without wrappers such as `time`."""

    words: tuple[str, ...]
    folder: str
    env: Mapping[str, str]  # what the line has set for it
    wrappers: tuple[str, ...]
    patterns: tuple[str, ...]
    redirects: tuple[Redirect, ...]
    fed: str
    piped: bool  # its output goes to the next step
    background: bool
    plain: bool  # everything above is certain
    vouched: bool  # if the line exits 0, this ran and exited 0
    decisive: bool  # if this fails, its exit code is the line's
    conditional: bool  # it runs only if something other than a `cd` went a certain way
    gives_up: bool  # it is the `exit` of `|| exit 1`
    nested: bool  # it stands in a group, a loop, a condition, a function or a substitution
    masked_by: str  # the operator that discards its failure, if one surely does: `||`, `|` or `;`

    @property
    def program(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(absolute(r.target, self.folder) for r in self.redirects if r.writes_file)

    @property
    def program_only_reads(self) -> bool:
        if self.program in _SHELL_STATE or reads_whatever_follows(self.program):
            return True
        return only_reads(self.words)


class _Shell:
    def __init__(self, folder: str, home: str, env: Mapping[str, str]) -> None:
        self.folder = folder
        self.home = home
        self.env = dict(env)
        self.options: frozenset[str] = frozenset()  # those that are set, such as pipefail
        self.certain = True

    def fork(self) -> "_Shell":
        child = _Shell(self.folder, self.home, self.env)
        child.options, child.certain = self.options, self.certain
        return child

    def state(self) -> object:
        """Differs whenever a command has left something behind."""
        return (self.folder, dict(self.env), "pipefail" in self.options, self.certain)

    def expand(self, words: list[str]) -> list[str]:
        variables = {"HOME": self.home, "PWD": self.folder, **self.env}
        return [expanded(word, variables) for word in words]


class _Surroundings(NamedTuple):
    """What a command inherits from the syntax around it."""

    depth: int = 0
    plain: bool = True
    vouched: bool = True
    decisive: bool = True
    conditional: bool = False
    background: bool = False
    piped: bool = False
    gives_up: bool = False
    masked_by: str = ""
    wrappers: tuple[str, ...] = ()


def steps_of(line: str, cwd: str, home: str) -> tuple[Step, ...]:
    walk = _Walk()
    walk.script(parse(line), _Shell(cwd, home, {}), _Surroundings())
    return tuple(walk.steps)


def sole_step(line: str) -> Step | None:
    """The one command that a line is, if the shell only splits it and expands any patterns."""
    try:
        steps = steps_of(line, unknown("$PWD"), unknown("$HOME"))
    except TooComplexError:
        return None
    if len(steps) != 1 or not (step := steps[0]).words:
        return None
    is_alone = step.plain and not (step.redirects or step.nested or step.background)
    return step if is_alone and is_literal(*step.words, *step.env.values()) else None


class _Walk:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._reparsed_chars = 0
        self._words = 0  # variables can make many of a short line

    def script(self, script: Script, shell: _Shell, outer: _Surroundings) -> None:
        if outer.depth > MAX_DEPTH or len(script) > MAX_STEPS:
            raise TooComplexError
        conditional = unsure_state = False
        for index, (pipeline, mask) in enumerate(zip(script, masks_of(script), strict=True)):
            if pipeline.joint == ";":
                conditional = False
            if pipeline.joint != "&&" and unsure_state:
                shell.certain = False
            conditional |= pipeline.joint == "||"
            around = _surroundings_of(script, index, outer, conditional)
            if mask == "||" or (mask and _carries_on(script, index, shell, outer)):
                around = around._replace(masked_by=mask)
            before = shell.state()
            self._pipeline(script, index, shell, around)
            if shell.state() != before:
                unsure_state |= conditional
                shell.certain &= pipeline.joint != "||"
            conditional |= pipeline.stages[0].words[:1] != ["cd"]
        shell.certain &= not unsure_state

    def _pipeline(self, script: Script, index: int, shell: _Shell, around: _Surroundings) -> None:
        pipeline = script[index]
        *upstream, last = pipeline.stages
        for command in upstream:
            piped = around._replace(piped=True)
            if "pipefail" not in shell.options:
                mask = pipe_mask_of(script, index)
                piped = piped._replace(vouched=False, decisive=False, masked_by=mask)
            self._command(command, shell.fork(), piped)
        self._command(last, shell.fork() if upstream or pipeline.background else shell, around)

    def _command(self, command: Stage, shell: _Shell, around: _Surroundings) -> None:
        # A condition or a function may act on a failure before any later command hides it.
        mask = "" if around.masked_by == ";" else around.masked_by
        unfollowed = around._replace(plain=False, depth=around.depth + 1, masked_by=mask)
        for script in command.hidden:
            self.script(script, shell.fork(), unfollowed)
        step = _step(command, shell, around)
        text = None if step.program_only_reads else shell_text(step.words)
        if command.body is not None:
            self._group(command.body, step, shell.fork() if command.subshell else shell, around)
        elif text is not None and is_plain_shell_call(step.words):
            child = _Shell(shell.folder, shell.home, step.env)
            self._group(self._parsed(text, around), step._replace(words=()), child, around)
        else:
            if text is None and is_shell(step.program):
                text = step.fed or self._piped_text()
            self._add(step)
            if text:
                self.script(self._parsed(text, around), shell.fork(), unfollowed)
            _apply(step, shell)

    def _group(self, body: Script, group: Step, shell: _Shell, around: _Surroundings) -> None:
        redirected = any(r != Redirect("2", ">&", "1") for r in group.redirects)
        if redirected or not group.plain:
            self._add(group._replace(plain=False))
        # Of several commands that share a pipe, only the last step is next to its reader.
        alone = all(earlier.stages[0].words[:1] == ["cd"] for earlier in body[:-1])
        plain = group.plain and (alone or not around.piped)
        inner = around._replace(depth=around.depth + 1, plain=plain, wrappers=group.wrappers)
        self.script(body, shell, inner)

    def _parsed(self, text: str, around: _Surroundings) -> Script:
        self._reparsed_chars += len(text)
        if self._reparsed_chars > MAX_LINE_CHARS:
            raise TooComplexError
        return parse(as_written(text), around.depth + 1)

    def _piped_text(self) -> str:
        if not self.steps or not self.steps[-1].piped:
            return ""
        source = self.steps[-1]
        return " ".join(source.words[1:]) if source.program in ("echo", "printf") else source.fed

    def _add(self, step: Step) -> None:
        self.steps.append(step)
        self._words += len(step.words)
        is_long = len(self.steps) > MAX_STEPS or self._words > MAX_LINE_CHARS
        if is_long or len(step.env) > MAX_VARIABLES:
            raise TooComplexError


def _carries_on(script: Script, index: int, shell: _Shell, outer: _Surroundings) -> bool:
    """Whether the shell surely goes on to the next line when this pipeline fails."""
    stops = "errexit" in shell.options and script[index + 1].joint != "&&"
    return outer.plain and not stops


def _surroundings_of(
    script: Script, index: int, outer: _Surroundings, conditional: bool
) -> _Surroundings:
    pipeline = script[index]
    end = index + 1
    while end < len(script) and script[end].joint == "&&":
        end += 1
    is_last = end == len(script)
    leaves = not is_last and _gives_up(script[end])
    counts = pipeline.joint != "||" and not pipeline.background and (is_last or leaves)
    return outer._replace(
        vouched=outer.vouched and counts,
        decisive=outer.decisive and counts,
        conditional=outer.conditional or conditional,
        background=outer.background or pipeline.background,
        piped=outer.piped and index == len(script) - 1,
        gives_up=_gives_up(pipeline),
    )


def _gives_up(pipeline: Pipeline) -> bool:
    program, *codes = pipeline.stages[0].words or [""]
    alone = pipeline.joint == "||" and len(pipeline.stages) == 1
    return alone and program == "exit" and codes in ([], ["1"], ["2"], [unknown("$?")])


def _step(command: Stage, shell: _Shell, around: _Surroundings) -> Step:
    found = unwrapped(_words(command, shell))
    assigned = _variables(shell.expand(command.assignments) + found.assignments)
    targets = shell.expand([redirect.target for redirect in command.redirects])
    understood = command.plain and not command.hidden and found.transparent
    if is_plain_shell_call(found.words):
        understood &= is_literal(*found.words)
    return Step(
        words=tuple(found.words),
        folder=shell.folder,
        env={**shell.env, **assigned},
        wrappers=(*around.wrappers, *found.wrappers),
        patterns=tuple(shell.expand(command.patterns)),
        redirects=tuple(
            redirect._replace(target=target)
            for redirect, target in zip(command.redirects, targets, strict=True)
        ),
        fed=command.fed,
        piped=around.piped,
        background=around.background,
        plain=around.plain and shell.certain and understood,
        vouched=around.vouched,
        decisive=around.decisive,
        conditional=around.conditional,
        gives_up=around.gives_up,
        nested=around.depth > 0,
        masked_by=around.masked_by,
    )


def _words(command: Stage, shell: _Shell) -> list[str]:
    words = []
    for word, value in zip(command.words, shell.expand(command.words), strict=True):
        words += value.split() if word in command.unquoted and is_literal(value) else [value]
    if len(words) > MAX_WORDS:
        raise TooComplexError
    return words


def _variables(assignments: list[str]) -> dict[str, str]:
    return {name: value for name, _, value in (word.partition("=") for word in assignments)}


def _apply(step: Step, shell: _Shell) -> None:
    """What a step leaves behind in its shell."""
    arguments = list(step.words[1:])
    if not step.words:
        shell.env = dict(step.env)
    elif step.program == "export":
        shell.env |= _variables(arguments)
    elif step.program == "set":
        shell.options = _options_after(arguments, shell.options)
    elif activates_virtualenv(step):
        shell.env["VIRTUAL_ENV"] = absolute(f"{arguments[0]}/../..", shell.folder)
    elif step.program in _CHANGES_FOLDER:
        target = next((word for word in arguments if word not in ("--", "-L", "-P")), shell.home)
        known = is_literal(target) and target != "-" and step.program != "popd"
        if known:
            shell.folder = absolute(target, shell.folder)
        # A silenced `cd` may have failed unseen.
        shell.certain &= known and not step.patterns and (step.vouched or not step.redirects)


def _options_after(arguments: list[str], options: frozenset[str]) -> frozenset[str]:
    """Follows `set -e` and `set -o NAME`, and the `+` that undoes each."""
    for word, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if word == "--":
            break
        if re.fullmatch(r"[-+][a-zA-Z]+", word):
            named = {"errexit"} if "e" in word else set()
            named |= {following} if "o" in word else set()
            options = options | named if word[0] == "-" else options - named
    return options


def activates_virtualenv(step: Step) -> bool:
    sources = step.program in ("source", ".") and len(step.words) == 2
    return sources and step.words[1].endswith("venv/bin/activate")
