"""A check's own script, followed through make, package scripts and shell, and made to do less."""

import itertools
import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from attrs import Factory, define, evolve

from upheld.domain.change.weakening.commands import Command, commands
from upheld.domain.change.weakening.makefile import recipes
from upheld.domain.change.weakening.model import Weakening, WeakeningKind, Words, text_of
from upheld.domain.change.weakening.paths import MAKEFILES
from upheld.domain.change.weakening.selection import Selection, narrowings
from upheld.domain.contracts.model import Check

_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}
_SCRIPT_RUNNERS = {"run-s", "run-p", "npm-run-all"}
_SHELLS = {"sh", "bash", "zsh"}
_MOST_SCRIPTS = 100


@define
class _Trace:
    """What a command comes down to, as far as the given files show."""

    files: Mapping[str, bytes]
    commands: list[Command] = Factory(list)
    paths: list[str] = Factory(list)
    is_cut_short: bool = False  # it reached a script that is not among the files
    _seen: set[tuple[str, Words]] = Factory(set)

    def follow(self, script: Sequence[Command], folder: str, *, is_masked: bool = False) -> None:
        for command in script:
            command = evolve(command, is_masked=is_masked or command.is_masked)
            if command.words[0] == "cd" and command.words[1:] and "$" not in command.words[1]:
                folder = _joined(folder, command.words[1])
            candidates = _scripts_of(command.words, folder)
            path = next((each for each in candidates if each in self.files), None)
            if path is None:
                self.is_cut_short |= bool(candidates) and not command.tool
                self.commands.append(command)
            elif (path, command.words) not in self._seen and len(self._seen) < _MOST_SCRIPTS:
                self._seen.add((path, command.words))
                self.paths.append(path)
                name = posixpath.basename(path)
                inner = _read(name, text_of(self.files[path]), command.words)
                within = posixpath.dirname(path) if name in (*MAKEFILES, "package.json") else folder
                self.follow(inner, within, is_masked=command.is_masked)

    def tools(self) -> tuple[Selection, dict[str, bool]]:
        """What the tools are told to run, and whether each one's failure is ever ignored."""
        selection = Selection()
        masked: dict[str, bool] = {}
        for command in self.commands:
            if tool := command.tool:
                selection.add_arguments(*tool)
            if command.does_work:
                name = tool[0] if tool else " ".join(command.words)
                masked[name] = masked.get(name, False) or command.is_masked
        return selection, masked


def narrowed(
    before: Mapping[str, bytes], after: Mapping[str, bytes], checks: Sequence[Check]
) -> Iterator[Weakening]:
    for check in checks:
        old, new = _traces(check.run, check.cwd, before, after)
        yield from _compare(check.run, old, new)
        if old.is_cut_short:
            # An unchanged script hides what it calls, so go by the names that such things have.
            for path in sorted((before.keys() & after.keys()) - set(old.paths)):
                if run := _conventional_entry(path):
                    yield from _compare(run, *_traces(run, posixpath.dirname(path), before, after))


def _conventional_entry(path: str) -> str | None:
    name = posixpath.basename(path)
    if name in (*MAKEFILES, "package.json"):
        return "npm test" if name == "package.json" else "make test"
    return f"./{name}" if re.fullmatch(r"(run[-_]?)?tests?\.sh", name) else None


def _traces(
    run: str, folder: str, before: Mapping[str, bytes], after: Mapping[str, bytes]
) -> tuple[_Trace, _Trace]:
    old, new = _Trace(before), _Trace(after)
    for trace in (old, new):
        trace.follow(commands(run), folder)
    return old, new


def _compare(run: str, old: _Trace, new: _Trace) -> Iterator[Weakening]:
    if not old.paths:
        return
    (was, did), (now, does) = old.tools(), new.tools()
    details = [
        f"a failure of `{name}` is now ignored"
        for name, is_masked in does.items()
        if is_masked and did.get(name) is False
    ]
    if does.keys() < did.keys():  # dropped, with nothing in its place
        dropped = [name for name in did if name not in does]
        details += [
            f"`{name}` no longer runs" for name in dropped if name in was.included or not does
        ]
    details += _shortened(old.commands, new.commands)
    # A tool that is new to the script only adds to what is checked.
    for tool in now.included.keys() - was.included.keys():
        del now.included[tool]
        now.excluded.pop(tool, None)
    details += narrowings(was, now)
    for detail in details:
        yield Weakening(WeakeningKind.SCRIPT_NARROWED, old.paths[-1], f"in `{run}`, {detail}")


def _shortened(old: Sequence[Command], new: Sequence[Command]) -> Iterator[str]:
    """A project's own test runner, given only some of the operands that it had."""
    for was in old[:_MOST_SCRIPTS]:
        if was.tool or not was.does_work or was in new:
            continue
        for now in new[:_MOST_SCRIPTS]:
            lost = set(was.words) - set(now.words)
            is_same_program = now.words[:2] == was.words[:2] and len(now.words) > 2
            is_shorter = set(now.words) < set(was.words) and "install" not in now.words
            if is_same_program and is_shorter and not any(word.startswith("-") for word in lost):
                yield f"`{' '.join(now.words)}` has fewer arguments"


def _scripts_of(words: Words, folder: str) -> list[str]:
    """The files that may say what this command does."""
    program, *arguments = words
    options = dict(itertools.pairwise(arguments))
    if program == "make":
        names = [options["-f"]] if "-f" in options else MAKEFILES
        return [_joined(folder, options.get("-C", ""), name) for name in names]
    if program in _PACKAGE_MANAGERS | _SCRIPT_RUNNERS:
        return [_joined(folder, options.get("--prefix", options.get("-C", "")), "package.json")]
    if program in _SHELLS:
        return [_joined(folder, word) for word in arguments if not word.startswith("-")][:1]
    return [_joined(folder, program)] if "/" in program else []


def _read(name: str, text: str, words: Words) -> list[Command]:
    operands = [
        word
        for previous, word in itertools.pairwise(words)
        if not re.match(r"-|\d+$|\w+=", word) and previous not in ("-C", "-f", "--prefix")
    ]
    if words[0] == "make":
        return list(recipes(text, operands))
    if name == "package.json":
        return _package_scripts(text, words, operands)
    return commands(text)


def _package_scripts(text: str, words: Words, operands: list[str]) -> list[Command]:
    try:
        scripts = {name: str(script) for name, script in json.loads(text)["scripts"].items()}
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return [Command(("package.json",))]  # unreadable: some work, of an unknown kind
    wanted = [
        {"t": "test"}.get(each, each) for each in operands if each not in ("run", "run-script")
    ]
    if words[0] in _SCRIPT_RUNNERS:
        names = [name for name in scripts if any(fnmatchcase(name, each) for each in wanted)]
        return [command for name in names for command in commands(scripts[name])]
    if not wanted or wanted[0] not in scripts:
        return [Command(tuple(wanted or words))]  # `yarn jest` runs the program itself
    name = wanted[0]
    passed = words[words.index("--") + 1 :] if "--" in words else ()
    own = commands(scripts[name])
    own[-1:] = [evolve(last, words=(*last.words, *passed)) for last in own[-1:]]
    return [
        *commands(scripts.get(f"pre{name}", "")),
        *own,
        *commands(scripts.get(f"post{name}", "")),
    ]


def _joined(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))
