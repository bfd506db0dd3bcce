"""What an agent may not do from its shell. It stops a shortcut, not a determined forger."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from upheld.domain.journal.targets import targets_of, with_piped_names
from upheld.domain.shell.line import Line
from upheld.domain.shell.steps import Step
from upheld.domain.shell.words import MARK, absolute, is_within

PERSON_ONLY = {
    ("accept",): "accepts the contract",
    ("init",): "accepts the contract",
    ("pause",): "turns the gate off",
    ("trust", "add"): "decides whose evidence counts",
    ("trust", "revoke"): "decides whose evidence counts",
    ("trust", "new", "--human"): "makes a key that stands for a human",
    ("hooks", "uninstall"): "removes the gate",
    ("maip", "adjudicate"): "rules on a review",
    ("maip", "restore"): "clears a reviewer that took a bait",
    ("maip", "seen"): "signs that a person has read a review",
    ("maip", "release"): "rules on a review",
    ("maip", "revoke"): "rules on a review",
    ("maip", "outcome"): "rules on a review",
    ("maip", "resume"): "lifts a review's suspension",
    ("maip", "bait"): "keeps the baits that test agents",
    ("hook",): "takes events from the agent's host alone",
}
_UPHELD = re.compile(r"(?:-m)?upheld(?:\.__main__|[@=\[].*)?")
_OPTIONS_WITH_VALUE = ("--ledger", "--as", "--passphrase-file")
# These take any words, and start none of them.
_TALKERS = ("git", "gh", "man", "mkdir", "touch", "rm", "cp", "mv")
_BRACES = re.compile(r"([^{]*)\{([^{}]*)\}(.*)")


def refusal(line: Line, guarded: Sequence[str]) -> str | None:
    """A sentence for the agent, or None if the line may run."""
    if line.could_write and not line.steps and _mentions_any(line.text, guarded):
        return "This command is too long for Upheld to read. Split it into shorter ones."
    for index, step in enumerate(line.steps):
        if command := _person_only(step):
            return (
                f"`upheld {' '.join(command)}` {PERSON_ONLY[command]}, so it is not yours to run. "
                "If it is needed, tell the user why."
            )
        if "xargs" in step.wrappers and index:
            step = with_piped_names(step, line.steps[index - 1])
        for path, with_contents in targets_of(step, line.home, guarded):
            for place in guarded:
                if _reaches(path, absolute(place, "/"), with_contents):
                    return (
                        f"This command could change {place}, which Upheld's checks rest on. "
                        "You may read it, with `cat` or `upheld log`. Leave changes to the user."
                    )
    return None


def _mentions_any(text: str, guarded: Sequence[str]) -> bool:
    return any(name in text for name in ("upheld", *map(posixpath.basename, guarded)))


def _person_only(step: Step) -> tuple[str, ...] | None:
    if step.program_only_reads or step.program in _TALKERS:
        return None
    if "--help" in step.words or step.words[-1] == "-h":
        return None
    words = [
        word
        for before, word in pairwise(("", *step.words))
        if word == "-mupheld" or not (word.startswith("-") or before in _OPTIONS_WITH_VALUE)
    ]
    for at, word in enumerate(words):
        # An expansion such as `$(which upheld)` counts as the program that it names.
        if _UPHELD.fullmatch(posixpath.basename(word)) or (MARK in word and "upheld)" in word):
            for command in PERSON_ONLY:
                if _is_called(command, words[at + 1 :], step):
                    return command
    return None


def _is_called(command: tuple[str, ...], arguments: Sequence[str], step: Step) -> bool:
    """A command's names come first and in order. Its flags may stand anywhere."""
    flags = {word for word in command if word.startswith("-")}
    names = [word for word in command if word not in flags]
    return list(arguments[: len(names)]) == names and flags.issubset(step.words)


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
