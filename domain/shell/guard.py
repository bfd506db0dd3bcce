"""What an agent may not do from its shell. It stops a shortcut, not a determined forger."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise, takewhile

from attrs import evolve

from upheld.domain.shell.line import Line, git_call, paths_named
from upheld.domain.shell.read_only import only_reads, reads_whatever_follows
from upheld.domain.shell.steps import Step
from upheld.domain.shell.words import MARK, absolute, is_within

PERSON_ONLY = {
    ("accept",): "accepts the contract",
    ("init",): "accepts the contract",
    ("pause",): "turns the gate off",
    ("trust", "add"): "decides whose evidence counts",
    ("trust", "revoke"): "decides whose evidence counts",
    ("hooks", "uninstall"): "removes the gate",
    ("maip", "adjudicate"): "rules on a review",
    ("maip", "release"): "rules on a review",
    ("maip", "revoke"): "rules on a review",
    ("hook",): "takes events from the agent's host alone",
}
_UPHELD = re.compile(r"(?:-m)?upheld(?:\.__main__|[@=\[].*)?")
_OPTIONS_WITH_VALUE = ("--ledger", "-C")
_TALKERS = ("git", "gh", "man")  # they take any words, and start none of them
_REMOVERS = ("rm", "rmdir", "unlink", "shred", "trash", "chmod", "chown")
_COPIERS = ("cp", "mv", "ln", "install", "rsync")
_GIT_WRITERS = ("checkout", "restore", "rm", "mv")
_VIEWERS = ("bat", "less", "more", "xxd", "mkdir")
_EDITS_IN_PLACE = re.compile(r"-[a-zA-Z]*i.*|--in-place.*")
_QUERY = re.compile(r"\s*(?:select\s[^;]*;?\s*|\.(?:tables|schema|dump)[\w ]*)", re.IGNORECASE)
_BRACES = re.compile(r"([^{]*)\{([^{}]*)\}(.*)")


def is_guarded(path: str, guarded: Sequence[str]) -> bool:
    """Letter case is ignored, as some file systems ignore it."""
    path = absolute(path, "/").casefold()
    return any(is_within(path, absolute(place, "/").casefold()) for place in guarded)


def refusal(line: Line, guarded: Sequence[str]) -> str | None:
    """A sentence for the agent, or None if the line may run."""
    for index, step in enumerate(line.steps):
        if command := _person_only(step):
            return (
                f"`upheld {' '.join(command)}` {PERSON_ONLY[command]}, so it is not yours to run. "
                "If it is needed, tell the user why."
            )
        if "xargs" in step.wrappers and index:
            step = _with_piped_names(step, line.steps[index - 1])
        for path, with_contents in _targets(step, line.home):
            for place in guarded:
                if _reaches(path, absolute(place, "/"), with_contents):
                    return (
                        f"This command could change {place}, which Upheld's checks rest on. "
                        "You may read it, with `cat` or `upheld log`. Leave changes to the user."
                    )
    return None


def _person_only(step: Step) -> tuple[str, ...] | None:
    if step.program_only_reads or step.program in _TALKERS or "--help" in step.words:
        return None
    words = [
        word
        for before, word in pairwise(("", *step.words))
        if word == "-mupheld" or not (word.startswith("-") or before in _OPTIONS_WITH_VALUE)
    ]
    if step.program in (*_REMOVERS, *_COPIERS, "mkdir", "touch") or "-h" in step.words:
        return None
    for at, word in enumerate(words):
        # An expansion such as `$(which upheld)` counts as the program that it names.
        if _UPHELD.fullmatch(posixpath.basename(word)) or (MARK in word and "upheld)" in word):
            for command in PERSON_ONLY:
                if tuple(words[at + 1 : at + 1 + len(command)]) == command:
                    return command
    return None


def _with_piped_names(step: Step, source: Step) -> Step:
    if source.program == "find":
        return (
            source if step.program_only_reads else evolve(source, words=(*source.words, "-delete"))
        )
    return (
        evolve(step, words=step.words + source.words[1:])
        if source.program in ("echo", "ls")
        else step
    )


def _targets(step: Step, home: str) -> Iterator[tuple[str, bool]]:
    """The paths that a step may change, and for each whether all that it holds goes with it."""
    yield from ((path, False) for path in step.outputs)
    program = posixpath.basename(step.program)
    if _leaves_arguments_alone(program, step):
        return
    paths = paths_named(step, home)
    if program == "git":
        yield from _git_targets(step, paths)
    elif program == "find":
        yield from _find_targets(step)
    elif program in _COPIERS and paths:
        yield from _copy_targets(program, step, paths)
    else:
        recursive = program in _REMOVERS[:-2] or "rmtree" in " ".join((*step.words, step.fed))
        yield from ((path, recursive) for path in paths)


def _leaves_arguments_alone(program: str, step: Step) -> bool:
    arguments = step.words[1:]
    if not step.words or only_reads((program, *arguments)):
        return True
    if program in ("sed", "awk"):
        return not any(map(_EDITS_IN_PLACE.fullmatch, arguments))
    if program == "sqlite3":
        queries = [word for word in arguments if not word.startswith("-")][1:]
        selects = bool(queries) and all(map(_QUERY.fullmatch, queries))
        return selects or "-readonly" in arguments or "--readonly" in arguments
    if program == "tar":
        return bool(arguments) and arguments[0].lstrip("-")[:1] in ("c", "t")
    pretty_prints = arguments[:2] == ("-m", "json.tool") and len(arguments) == 3
    reports = program == "upheld" and "--" not in arguments
    return pretty_prints or reports or program in (*_VIEWERS, "gh")


def _git_targets(step: Step, paths: list[str]) -> Iterator[tuple[str, bool]]:
    folder, words = git_call(step)
    action = words[0] if words else ""
    letters = "".join(word for word in words if re.fullmatch(r"-[a-zA-Z]+", word))
    if action in _GIT_WRITERS and {"--staged", "--cached"}.isdisjoint(words):
        yield from ((path, action in ("rm", "mv") and path != folder) for path in paths)
    elif action == "clean" and "n" not in letters and "--dry-run" not in words:
        yield from ((path, path != folder) for path in paths if "e" not in letters)
        if "x" in letters.lower() and "e" not in letters and paths in ([], [folder]):
            yield f"{folder}/.claude", True  # its local settings are ignored by git


def _find_targets(step: Step) -> Iterator[tuple[str, bool]]:
    words = step.words[1:]
    started = [word for before, word in pairwise(words) if before.startswith(("-exec", "-ok"))]
    if "-delete" not in words and all(map(reads_whatever_follows, started)):
        return
    names = [word for before, word in pairwise(words) if before in ("-name", "-iname")]
    removes = "-delete" in words or not set(started).isdisjoint(_REMOVERS)
    narrowed = any(word in ("-path", "-regex", "-empty", "-mtime", "-mmin") for word in words)
    for start in takewhile(lambda word: word[:1] not in "-(!", words):
        path = absolute(start, step.folder)
        yield path, removes and not names and not narrowed
        for name in names:
            yield f"{path}/{name}", removes
            yield f"{path}/.claude/{name}", False


def _copy_targets(program: str, step: Step, paths: list[str]) -> Iterator[tuple[str, bool]]:
    named = [absolute(word, step.folder) for before, word in pairwise(step.words) if before == "-t"]
    destination = named[0] if named else paths[-1]
    yield destination, False
    for source in paths:
        if source != destination:
            yield f"{destination}/{posixpath.basename(source)}", True
            if program == "mv":
                yield source, True


def _reaches(pattern: str, place: str, with_contents: bool) -> bool:
    if (braces := _BRACES.fullmatch(pattern)) and MARK not in pattern:
        paths = [braces[1] + choice + braces[3] for choice in braces[2].split(",")]
        return any(_matches(path, place, with_contents) for path in paths)
    if MARK not in pattern:
        return _matches(pattern, place, with_contents)
    # Behind an expansion, only an ending that names the place itself tells anything.
    ending = pattern.rpartition(MARK)[2].rstrip("/")
    last_two = "/" + "/".join(place.split("/")[-2:])
    in_git_folder = "-dir)" in pattern and is_within(f"/.git{ending}", last_two)
    return is_within(ending, last_two) or in_git_folder


def _matches(pattern: str, place: str, with_contents: bool) -> bool:
    wanted = [part for part in pattern.casefold().split("/") if part]
    actual = [part for part in place.casefold().split("/") if part]
    if len(wanted) < len(actual) and not with_contents:
        return False
    return all(
        glob == name or (fnmatchcase(name, glob) and (glob[0] == "." or name[0] != "."))
        for glob, name in zip(wanted, actual, strict=False)
    )
