"""Whether a line would rewrite the project's own files: those that exist and are not ignored.

Nothing is run, so this goes by options, redirects and the text of scripts. What it misses is
caught by the first run, after which the check is not started unasked again.
"""

import posixpath
import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from upheld.domain.draft.effects import effects_of, trace_of
from upheld.domain.evidence.record import Kind
from upheld.domain.tools.npm import compiler_options
from upheld.domain.tools.project import Folder, Project, strings
from upheld.domain.tools.tasks import FinalCommand

_OUTPUT_OPTION = r"(?i)-[od]|--out(put)?(-?(dir|file|path))?|--declarationDir"
_SCRIPT = r"(?!.*(test|spec)).*\.([cm]?[jt]s|py)"
_FIRST_ARGUMENT = r"\((?P<target>(?:[^(),]|\((?:[^()]|\([^()]*\))*\)){1,300})"
_WRITING_CALLS = (
    rf"\b(?:(?:write|append|output)(?:File|J(?:son|SON))(?:Sync)?|createWriteStream){_FIRST_ARGUMENT}",
    rf"\bopen{_FIRST_ARGUMENT}, *(?:mode=)?[\"'][wa]",
    r"(?P<target>\S{1,300})\.write_(?:text|bytes)\(",
)
_MOST_WRITES = 50  # looked at, in one script


def rewrites(project: Project, folder: Folder, line: str, *, in_doubt: bool = False) -> bool:
    """`in_doubt` is the answer for a script that writes to a place which its text does not show."""
    trace = trace_of(project, line, folder.path)
    *_, root = folder.upwards()
    places = [place for command in trace.commands for place in _places_named(command, folder)]
    return (
        effects_of(project, line, folder.path).rewrites
        or any(_is_the_projects(root, path) for path in trace.outputs)
        or any(_is_the_projects(folder, place) for place in places)
        or any(_script_rewrites(each, folder, in_doubt) for each in trace.commands)
    )


def committed_outputs(
    project: Project, folder: Folder, line: str, committed: Collection[str]
) -> Iterator[str]:
    """Patterns for the folders that it builds into, where git tracks files that it would ignore.

    Those files are nobody's work, yet a run that changes them changes the tree.
    """
    for command in trace_of(project, line, folder.path).commands:
        for place in map(posixpath.normpath, _places_named(command, folder)):
            inside = f"{folder.path_of(place)}/"
            is_committed = any(path.startswith(inside) for path in committed)
            if is_committed and folder.ignores(f"{place}/index.js"):
                yield f"/{place}/"


def _places_named(command: FinalCommand, folder: Folder) -> Iterator[str]:
    """Where it is told to put its output, or is known to."""
    tool = command.checker.tool if command.checker else None
    if tool and tool.kind in (Kind.TESTS, Kind.LINT):
        return
    words = [part for word in command.words for part in word.split("=", 1)]
    named = [value for option, value in pairwise(words) if re.fullmatch(_OUTPUT_OPTION, option)]
    if named:
        yield from named
    elif tool and tool.builds_into:
        yield tool.builds_into
    elif tool and tool.name == "tsc" and len(command.words) == 1:
        options = compiler_options(folder)
        if not options.get("noEmit"):
            yield from strings([options.get("outDir"), options.get("declarationDir")])


def _script_rewrites(command: FinalCommand, folder: Folder, in_doubt: bool) -> bool:
    for script in (word for word in command.words[:4] if re.fullmatch(_SCRIPT, word)):
        text = folder.text(script)
        if in_doubt and not text and command.words[1:2] == (script,):
            return True  # it is compiled by an earlier step
        targets = [each["target"] for call in _WRITING_CALLS for each in re.finditer(call, text)]
        for target in targets[:_MOST_WRITES]:
            path = _spelt_path(target, text)
            if any(folder.ignores(each) for each in (path, f"{path}/a") if path):
                continue
            is_beside = folder.text(posixpath.join(posixpath.dirname(script), path))
            if in_doubt or (path and (folder.text(path) or is_beside)):
                return True
    return False


def _spelt_path(expression: str, script: str) -> str:
    """The strings in an expression and in the variables that it names, joined as a path."""
    parts = []
    for _, literal, name in re.findall(r"([\"'`])(.*?)\1|(\w+)", expression):
        value = re.search(rf"\b{name} ?= ?(.{{1,300}})", script) if name else None
        parts += re.findall(r"[\"'`]([^\"'`]*)[\"'`]", value[1]) if value else [literal]
    steps = (step for part in parts for step in part.split("/"))
    return "/".join(step for step in steps if step not in ("", ".", ".."))


def _is_the_projects(folder: Folder, place: str) -> bool:
    path = posixpath.normpath(place)
    if path == "." or posixpath.isabs(path) or folder.path_of(path).startswith(".."):
        return False
    parent, name = posixpath.split(path)
    is_ignored = folder.ignores(path) or folder.ignores(f"{path}/index.js")
    return name in folder.names(parent or ".") and not is_ignored
