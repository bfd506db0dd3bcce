"""The line that runs only some of a check's test files, or some of the tests in them."""

import posixpath
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase

from attrs import frozen

from upheld.domain.contracts.model import Check
from upheld.domain.shell.steps import Step, sole_step
from upheld.domain.tools.commands import LEAVES_OUT, invocation_of
from upheld.domain.tools.invocation import Argument, Invocation
from upheld.domain.tools.tasks import TextOf, read_task
from upheld.domain.tools.tool import SomeFiles

# For each file, some of its tests, as `Class::name`. A file with none is run in full.
TestNames = Mapping[str, Collection[str]]

MAX_FILES = 200  # more would gain little, and might not fit on a command line

_READ_AS_A_PATTERN = r"[][(){}*?+^$|\\]"  # by some runners, which then pass over that file


@frozen
class Narrowed:
    line: str
    files: tuple[str, ...]  # those asked for that the check runs, as far as can be told
    names_tests: bool = False  # it leaves out some tests of those files


def narrowed(
    check: Check,
    files: Sequence[str],
    paths: Collection[str],
    text_of: TextOf,
    names: TestNames | None = None,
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
    if (step := _plain_step(check.run)) is None:
        return None
    command = invocation_of(step.words)
    if command.is_task:
        return _for_script(check, command, inside, paths, text_of)
    if names is None or sum(map(len, names.values())) > MAX_FILES:
        names = {}
    if command.tool and command.tool.options.takes_modules:
        return _by_patterns(check, command, inside, names)
    variables = [f"{name}={shlex.quote(value)}" for name, value in step.env.items()]
    return _for_runner(check, variables, command, inside, paths, names)


def _by_patterns(
    check: Check, runner: Invocation, inside: dict[str, str], names: TestNames
) -> Narrowed | None:
    """unittest and Django find their tests as ever, and keep those whose dotted id fits a `-k`."""
    files = tuple(file for file in inside.values() if file.endswith(".py"))
    if not files or not all(map(names.get, files)) or runner.values_of("-k") or runner.passed_on:
        return None
    ids = sorted({name.replace("::", ".") for file in files for name in names[file]})
    options = shlex.join(word for each in ids for word in ("-k", f"*.{each}"))
    return Narrowed(f"{check.run} {options}", files, names_tests=True)


def _operands(some_files: SomeFiles, own: str, names: Collection[str]) -> list[str]:
    file = _as_operand(some_files.operand(own))
    return [f"{file}::{name}" for name in sorted(names) if some_files.takes_node_ids] or [file]


def _for_runner(
    check: Check,
    variables: Sequence[str],
    runner: Invocation,
    inside: dict[str, str],
    paths: Collection[str],
    names: TestNames,
) -> Narrowed | None:
    """The runner's own operands give way to those of the files that lie within them."""
    some_files = runner.tool.some_files if runner.tool else None
    if some_files is None or _chooses_otherwise(runner, inside):
        return None
    scopes = _scopes(runner, check, paths)
    taken = [
        own
        for own in inside
        if re.fullmatch(some_files.takes, own)
        and (not scopes or any(_lies_in(own, scope.value) for scope in scopes))
    ]
    kept = [word for each in runner.arguments if each not in scopes for word in each.words]
    files = tuple(inside[own] for own in taken)
    operands = dict.fromkeys(
        each for own in taken for each in _operands(some_files, own, names.get(inside[own], ()))
    )
    words = shlex.join([*runner.launch_words, *runner.name, *kept, *operands])
    names_tests = some_files.takes_node_ids and any(map(names.get, files))
    return Narrowed(" ".join([*variables, words]), files, names_tests)


def _for_script(
    check: Check, task: Invocation, inside: dict[str, str], paths: Collection[str], text_of: TextOf
) -> Narrowed | None:
    """Words can only be added to a package's script, so it must name no files of its own."""
    runner = _runner_behind(task, check, text_of)
    some_files = runner.tool.some_files if runner and runner.tool else None
    if runner is None or some_files is None:
        return None
    if _scopes(runner, check, paths) or _chooses_otherwise(runner, inside):
        return None
    taken = [own for own in inside if re.fullmatch(some_files.takes, own)]
    operands = shlex.join(_as_operand(some_files.operand(own)) for own in taken)
    separator = " --" if task.name == ("npm",) else ""  # the others would pass it on
    return Narrowed(f"{check.run}{separator} {operands}", tuple(inside[own] for own in taken))


def _runner_behind(task: Invocation, check: Check, text_of: TextOf) -> Invocation | None:
    """The one command of a package's script, where the script is all that is asked for."""
    match task.essential_words:
        case ["npm" | "pnpm" | "yarn" | "bun", "run", _]:
            found = read_task(task, text_of(posixpath.normpath(f"{check.cwd}/package.json")) or "")
            if found and len(found.recipes) == 1 and (step := _plain_step(found.recipes[0].text)):
                return invocation_of(step.words)
    return None


def _plain_step(line: str) -> Step | None:
    """One that can be written out again, and have words added at the end of its line."""
    step = sole_step(line)
    return None if step is None or step.wrappers or re.search(r"[#;{\n]", line) else step


def _chooses_otherwise(runner: Invocation, files: Collection[str]) -> bool:
    """Whether it picks its tests in a way that naming these files would override, or miss."""
    for each in runner.arguments:
        value = each.value
        if each.option == "--" or "::" in value or value.startswith("../"):
            return True
        is_left_out = value and any(value in file or _lies_in(file, value) for file in files)
        if is_left_out and re.fullmatch(LEAVES_OUT, each.option):
            return True
    return False


def _scopes(runner: Invocation, check: Check, paths: Collection[str]) -> list[Argument]:
    """Those of its arguments that say where the tests are."""
    folder = "" if check.cwd == "." else f"{check.cwd}/"
    own = [path.removeprefix(folder) for path in paths if path.startswith(folder)]
    operands = (each for each in runner.arguments if each.is_operand)
    return [each for each in operands if any(_lies_in(path, each.value) for path in own)]


def _lies_in(path: str, scope: str) -> bool:
    """A scope is a file, a folder, a pattern, or Go's `./...`."""
    scope = posixpath.normpath(scope.removesuffix("..."))
    if scope == "." or f"{path}/".startswith(f"{scope}/"):
        return True
    return "*" in scope and fnmatchcase(path, scope.replace("**/", "*"))


def _as_operand(path: str) -> str:
    """A file's name must not be taken for an option, or for a file of more arguments."""
    return f"./{path}" if path.startswith(("-", "@")) else path
