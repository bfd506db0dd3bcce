"""The paths that a step may change."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from upheld.domain.shell.line import git_call, paths_named
from upheld.domain.shell.read_only import only_reads, reads_whatever_follows
from upheld.domain.shell.steps import Step
from upheld.domain.shell.words import absolute, is_within

_REMOVERS = ("rm", "rmdir", "unlink", "shred", "trash")
_COPIERS = ("cp", "mv", "ln", "install", "rsync")
_GIT_WRITERS = ("checkout", "restore", "rm", "mv")
_VIEWERS = ("bat", "less", "more", "xxd", "mkdir")
_EDITS_IN_PLACE = re.compile(r"-[a-zA-Z]*i.*|--in-place.*")
_QUERY = re.compile(r"\s*(?:select\s[^;]*;?\s*|\.(?:tables|schema|dump)[\w ]*)", re.IGNORECASE)
_RECURSIVE = re.compile(r"-[a-zA-Z]*[rR][a-zA-Z]*|--recursive")

Target = tuple[str, bool]  # a path or glob, and whether all that it holds goes with it


def with_piped_names(step: Step, source: Step) -> Step:
    """What a step under `xargs` amounts to, given the step that feeds it."""
    if source.program == "find" and step.program in _REMOVERS:
        return source._replace(words=(*source.words, "-delete"))
    if source.program in ("echo", "ls"):
        return step._replace(words=step.words + source.words[1:])
    return step


def targets_of(step: Step, home: str, guarded: Sequence[str]) -> Iterator[Target]:
    """Where a step searches a whole folder, only what it finds among `guarded` is given."""
    yield from ((path, False) for path in step.outputs)
    program = posixpath.basename(step.program)
    if _leaves_arguments_alone(program, step):
        return
    paths = paths_named(step, home)
    if program == "git":
        yield from _git_targets(step, paths, guarded)
    elif program == "find":
        yield from _find_targets(step, guarded)
    elif program in _COPIERS and paths:
        yield from _copy_targets(program, step, paths)
    else:
        recursive = _is_recursive(step)
        yield from ((path, recursive) for path in paths)


def _is_recursive(step: Step) -> bool:
    if any(posixpath.basename(word) in _REMOVERS for word in step.words):
        return step.program == "trash" or any(map(_RECURSIVE.fullmatch, step.words))
    return "rmtree" in " ".join((*step.words, step.fed))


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


def _git_targets(step: Step, paths: list[str], guarded: Sequence[str]) -> Iterator[Target]:
    folder, words = git_call(step)
    action = words[0] if words else ""
    letters = "".join(word for word in words if re.fullmatch(r"-[a-zA-Z]+", word))
    if action in _GIT_WRITERS and {"--staged", "--cached"}.isdisjoint(words):
        yield from ((path, action in ("rm", "mv") and path != folder) for path in paths)
    elif action == "clean" and "n" not in letters and "--dry-run" not in words:
        yield from ((path, path != folder) for path in paths if "e" not in letters)
        if "x" in letters.lower() and "e" not in letters and paths in ([], [folder]):
            # A host's local settings are ignored by git, so they would go too.
            yield from ((place, True) for place in _in_work_tree(folder, guarded))


def _find_targets(step: Step, guarded: Sequence[str]) -> Iterator[Target]:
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
            for place in _in_work_tree(path, guarded):
                yield f"{posixpath.dirname(place)}/{name}", False


def _in_work_tree(folder: str, guarded: Sequence[str]) -> Iterator[str]:
    """The guarded places below a folder, apart from those in git's own."""
    return (place for place in guarded if is_within(place, folder) and "/.git/" not in place)


def _copy_targets(program: str, step: Step, paths: list[str]) -> Iterator[Target]:
    named = [absolute(word, step.folder) for before, word in pairwise(step.words) if before == "-t"]
    destination = named[0] if named else paths[-1]
    yield destination, False
    for source in paths:
        if source != destination:
            yield f"{destination}/{posixpath.basename(source)}", "*" not in source
            if program == "mv":
                yield source, True
