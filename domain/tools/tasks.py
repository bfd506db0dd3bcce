"""What a line such as `make test` comes down to, once tasks and shell scripts are followed."""

import posixpath
import re
from collections.abc import Callable, Sequence
from functools import cached_property

from attrs import frozen

from upheld.domain.shell.steps import steps_of
from upheld.domain.shell.syntax import TooComplexError
from upheld.domain.shell.words import absolute, as_written, unknown
from upheld.domain.shell.wrappers import bare_name, is_shell
from upheld.domain.tools.commands import checker_among, layers_of
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.registry import BY_PROGRAM
from upheld.domain.tools.tool import Recipe, Task

TextOf = Callable[[str], str | None]  # by a file's path from the root; None if it is not at hand

# For all that one line leads to.
MAX_SCRIPTS = 100
MAX_RECIPES = 2000
MAX_SHELL_CHARS = 400_000
MAX_FILE_CHARS = 4 << 20  # a file counts each time that it is read

# They prepare, report or tidy up, and check nothing.
_CHORES = frozenset(
    """: . [ [[ basename cat cd cp declare dirname echo exit export grep head local ls mkdir mv popd
    printf pushd pwd readonly return rm set shift sleep source tail tee test touch trap true type
    unset wait which""".split()  # noqa: SIM905
)
_STOPS_ON_ERROR = r"#!\S+(?: -\w+)* -\w*e"


@frozen
class FinalCommand:
    """One that does some work, and that is followed no further."""

    words: tuple[str, ...]
    is_masked: bool  # its failure does not fail the line
    is_vouched: bool = False  # if the line exits 0, this ran once and exited 0

    @cached_property
    def checker(self) -> Invocation | None:
        return checker_among(self.words)


class Trace:
    """Follows one line as far as the files at hand allow. It vouches for nothing."""

    def __init__(self, line: str, folder: str, text_of: TextOf) -> None:
        self.commands: list[FinalCommand] = []
        self.files: list[str] = []  # those that were read, in order
        self.outputs: list[str] = []  # what it redirects or copies to, from the root
        self.lacks_file = False  # it reached a script that is not at hand
        self.is_past_limit = False  # it gave up, so `commands` lacks the later ones
        self._text_of = text_of
        self._followed: set[tuple[str, tuple[str, ...]]] = set()
        self._recipes = self._shell_chars = self._file_chars = 0
        try:
            self._recipe(Recipe(line), folder, is_vouched=True)
        except TooComplexError:
            self.is_past_limit = True

    def _recipe(self, recipe: Recipe, folder: str, *, is_vouched: bool) -> None:
        self._recipes += 1
        self._shell_chars += len(recipe.text)
        if self._recipes > MAX_RECIPES or self._shell_chars > MAX_SHELL_CHARS:
            raise TooComplexError
        for step in steps_of(recipe.text, posixpath.normpath(f"/{folder}"), unknown("$HOME")):
            if step.program == "exit" and not (step.conditional or step.nested):
                return
            copied_to = step.words[-1:] if step.program in ("cp", "mv", "tee") else ()
            written = (*step.outputs, *(absolute(each, step.folder) for each in copied_to))
            self.outputs += (path[1:] for path in written)
            if not is_chore(step.words):
                is_masked = recipe.is_masked or bool(step.masked_by)
                is_once = not (step.nested or "xargs" in step.wrappers)
                is_sure = is_vouched and step.vouched and is_once and not is_masked
                words = tuple(map(as_written, step.words))
                self._command(FinalCommand(words, is_masked, is_sure), step.folder[1:])

    def _command(self, command: FinalCommand, folder: str) -> None:
        words = command.words
        for launched in layers_of(words):
            paths = script_paths(launched, folder)
            path = next((path for path in paths if self._text_of(path) is not None), None)
            if path is None:
                self.lacks_file |= bool(paths) and checker_among(words) is None
            elif self._script(path, launched, folder, command):
                return
        self.commands.append(command)

    def _script(self, path: str, command: Invocation, folder: str, caller: FinalCommand) -> bool:
        """Follow what the file says of this command. False if it says nothing."""
        if (path, command.words) in self._followed:
            return True
        text = self._text_of(path) or ""
        self.files.append(path)
        self._file_chars += len(text)
        if len(self.files) > MAX_SCRIPTS or self._file_chars > MAX_FILE_CHARS:
            raise TooComplexError
        if command.tool and command.tool.tasks and command.tool.tasks.read:
            task, folder = read_task(command, text), posixpath.dirname(path)
        else:
            task = _shell_script(command.words, text)
        if task is None:
            return False
        self._followed.add((path, command.words))
        for recipe in task.recipes:
            inner = Recipe(recipe.text, caller.is_masked or recipe.is_masked)
            self._recipe(inner, folder, is_vouched=caller.is_vouched)
        return True


def trace_in_project(line: str, folder: str, text_of: TextOf) -> Trace:
    """A known tool's own script, such as `gradlew`, says nothing of the project."""

    def own_text(path: str) -> str | None:
        return None if bare_name(path) in BY_PROGRAM or path.startswith("/") else text_of(path)

    return Trace(line, folder, own_text)


def is_chore(words: Sequence[str]) -> bool:
    folder, name = posixpath.split(words[0] if words else ":")
    return name in _CHORES and folder in ("", "/bin", "/usr/bin")


def script_paths(command: Invocation, folder: str) -> list[str]:
    """The files that may say what this command does. The first that exists is the one."""
    program, *arguments = command.words
    if command.tool and (tasks := command.tool.tasks) and tasks.files:
        names = command.values_of(tasks.file_option)[:1] or tasks.files
        within = command.values_of(tasks.folder_option)
        return [posixpath.normpath(posixpath.join(folder, *within, name)) for name in names]
    if is_shell(program):
        scripts = [word for word in arguments if not word.startswith("-")][:1]
    else:
        scripts = [program] if "/" in program else []
    return [posixpath.normpath(posixpath.join(folder, script)) for script in scripts]


def read_task(command: Invocation, text: str) -> Task | None:
    """What a task runner's command runs, by the text of its file."""
    tasks = command.tool.tasks if command.tool else None
    return tasks.read(text, command) if tasks and tasks.read else None


def _shell_script(words: Sequence[str], text: str) -> Task | None:
    """None for a program in another language."""
    first_line = text.partition("\n")[0]
    if first_line.startswith("#!") and not any(map(is_shell, [words[0], *first_line.split()])):
        return None
    if re.search(r"\.([cm]?[jt]s|py)$", words[0]):  # a launcher such as `node` starts it
        return None
    stops = re.match(_STOPS_ON_ERROR, first_line) or (
        is_shell(words[0]) and re.match(r"-[a-z]*e", words[1])
    )
    return Task([Recipe(f"set -e\n{text}" if stops else text)])
