"""The line that runs only some of a check's test files."""

import posixpath
import re
import shlex
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise, takewhile
from typing import NamedTuple

from upheld.domain.contracts.model import Check
from upheld.domain.tools.commands import Found, launched_commands, leading_tool
from upheld.domain.tools.tasks import TextOf, read_task

MAX_FILES = 200  # more would gain little, and might not fit on a command line

_NEEDS_A_SHELL = r"[|&;<>`$#\n(){}~]"
_TAKES_A_PATH = "-c|--config|--require|--import|--file|--root|--dir|--env-file"
_LEAVES_OUT = r"--[\w-]*(?i:ignore|exclude|deselect)[\w-]*"
_READ_AS_A_PATTERN = r"[][(){}*?+^$|\\]"  # by some runners, which then pass over that file


class Narrowed(NamedTuple):
    line: str
    files: tuple[str, ...]  # those asked for that the check runs, as far as can be told


def narrowed(
    check: Check, files: Sequence[str], paths: Collection[str], text_of: TextOf
) -> Narrowed | None:
    """None if only the whole check can be run. `paths` are all the files of the tree."""
    inside = {posixpath.relpath(f"/{file}", f"/{check.cwd}"): file for file in files}
    inside = {own: file for own, file in inside.items() if not own.startswith("../")}
    if len(inside) > MAX_FILES:
        return None
    if check.run_files:
        operands = shlex.join(map(_as_operand, inside))
        return Narrowed(check.run_files.replace("{files}", operands), tuple(inside.values()))
    if any(re.search(_READ_AS_A_PATTERN, own) for own in inside):
        return None
    words = _words(check.run)
    if (script := _script_of(words, check, text_of)) is not None:
        return _for_script(check, _words(script), inside, paths)
    return _for_runner(check, words, inside, paths)


def _for_runner(
    check: Check, words: Sequence[str], inside: dict[str, str], paths: Collection[str]
) -> Narrowed | None:
    """The runner's own operands give way to those of the files that lie within them."""
    found = _runner_in(words)
    if found is None or found.tool.some_files is None or _chooses_otherwise(found, inside):
        return None
    some_files, start = found.tool.some_files, len(words) - len(found.arguments)
    places = _places_of_paths(found, check, paths)
    scopes = [found.arguments[place] for place in places]
    taken = [
        own
        for own in inside
        if re.fullmatch(some_files.takes, own)
        and (not scopes or any(_lies_in(own, scope) for scope in scopes))
    ]
    kept = [word for place, word in enumerate(found.arguments) if place not in places]
    operands = dict.fromkeys(_as_operand(some_files.operand(own)) for own in taken)
    line = " ".join(map(_quoted, (*words[:start], *kept, *operands)))
    return Narrowed(line, tuple(inside[own] for own in taken))


def _for_script(
    check: Check, script: Sequence[str], inside: dict[str, str], paths: Collection[str]
) -> Narrowed | None:
    """Words can only be added to a package's script, so it must name no files of its own."""
    found = _runner_in(script)
    if found is None or found.tool.some_files is None or _places_of_paths(found, check, paths):
        return None
    if _chooses_otherwise(found, inside):
        return None
    some_files = found.tool.some_files
    taken = [own for own in inside if re.fullmatch(some_files.takes, own)]
    operands = shlex.join(_as_operand(some_files.operand(own)) for own in taken)
    separator = " --" if check.run.split()[0] == "npm" else ""  # the others would pass it on
    return Narrowed(f"{check.run}{separator} {operands}", tuple(inside[own] for own in taken))


def _script_of(words: Sequence[str], check: Check, text_of: TextOf) -> str | None:
    match words:
        case ["npm" | "pnpm" | "yarn", "test"] | ["npm" | "pnpm" | "yarn" | "bun", "run", _]:
            manifest = text_of(posixpath.normpath(f"{check.cwd}/package.json"))
            task = read_task([words[0], "run", words[-1]], manifest or "")
            return task.recipes[0].text if task and len(task.recipes) == 1 else ""
    return None


def _words(line: str) -> list[str]:
    """Those of a line that is one plain command, and else none."""
    try:
        return [] if re.search(_NEEDS_A_SHELL, line) else shlex.split(line)
    except ValueError:
        return []


def _runner_in(words: Sequence[str]) -> Found | None:
    command = words[len(list(takewhile(lambda word: re.match(r"\w+=", word), words))) :]
    if not command:
        return None
    *_, launched = launched_commands(command)
    return leading_tool(launched)


def _chooses_otherwise(found: Found, files: Collection[str]) -> bool:
    """Whether it picks its tests in a way that naming these files would override, or miss."""
    for before, word in pairwise(("", *found.arguments)):
        if word == "--" or "::" in word or word.startswith("../"):
            return True
        option, _, value = word.partition("=") if word.startswith("-") else (before, "", word)
        is_left_out = value and any(value in file or _lies_in(file, value) for file in files)
        if is_left_out and re.fullmatch(_LEAVES_OUT, option):
            return True
    return False


def _places_of_paths(found: Found, check: Check, paths: Collection[str]) -> list[int]:
    """Which of its arguments say where the tests are."""
    options = found.tool.options
    valued = f"{options.valued}|{options.filters}|{_TAKES_A_PATH}|{_LEAVES_OUT}"
    folder = "" if check.cwd == "." else f"{check.cwd}/"
    own = [path.removeprefix(folder) for path in paths if path.startswith(folder)]
    return [
        place
        for place, (before, word) in enumerate(pairwise(("", *found.arguments)))
        if not word.startswith("-")
        and not re.fullmatch(valued, before)
        and any(_lies_in(path, word) for path in own)
    ]


def _lies_in(path: str, scope: str) -> bool:
    """A scope is a file, a folder, a pattern, or Go's `./...`."""
    scope = posixpath.normpath(scope.removesuffix("..."))
    if scope == "." or f"{path}/".startswith(f"{scope}/"):
        return True
    return "*" in scope and fnmatchcase(path, scope.replace("**/", "*"))


def _as_operand(path: str) -> str:
    """A file's name must not be taken for an option, or for a file of more arguments."""
    return f"./{path}" if path.startswith(("-", "@")) else path


def _quoted(word: str) -> str:
    setting = re.fullmatch(r"(?s)(\w+)=(.*)", word)
    return f"{setting[1]}={shlex.quote(setting[2])}" if setting else shlex.quote(word)
