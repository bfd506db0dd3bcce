"""Programs whose work is to start the rest of their arguments."""

import posixpath
import re
from collections.abc import Sequence
from itertools import pairwise

# Each with its options that take a value.
_WRAPPERS = {
    "builtin": (),
    "command": (),
    "env": ("-u", "--unset", "-C", "--chdir"),
    "exec": ("-a",),
    "nice": ("-n",),
    "nohup": (),
    "setsid": (),
    "stdbuf": ("-i", "-o", "-e"),
    "sudo": ("-u", "-g"),
    "time": ("-f", "-o"),
    "timeout": ("-s", "--signal", "-k", "--kill-after"),
    "xargs": ("-a", "-d", "-I", "-L", "-n", "-P"),
}
# These change neither what runs nor how it ends, given no options but these.
_TRANSPARENT = {
    "command": (),
    "env": (),
    "nice": ("-n",),
    "stdbuf": ("-oL", "-eL", "-o0"),
    "time": ("-p", "-v"),
    "timeout": ("-k", "--kill-after", "--foreground"),
}
_SYSTEM_FOLDERS = ("/bin", "/usr/bin")
_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh"})
_ASSIGNMENT = r"\w+\+?="
_MAX_WRAPPERS = 20


class Unwrapped:
    """A command less its wrappers, and what they did to it."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.wrappers: list[str] = []
        self.assignments: list[str] = []
        self.transparent = True


def unwrapped(words: Sequence[str]) -> Unwrapped:
    found = Unwrapped(words)
    while len(found.words) > 1 and len(found.wrappers) < _MAX_WRAPPERS:
        name = program_name(found.words[0])
        if name == "command" and found.words[1] in ("-v", "-V"):
            found.words = ["type", *found.words[2:]]
        elif name in _WRAPPERS:
            _strip(found, name)
        else:
            break
    if found.words:
        found.words = [program_name(found.words[0]), *found.words[1:]]
    return found


def without_unsetting(words: Sequence[str]) -> tuple[list[str], Sequence[str]]:
    """The variables that a leading `env` takes away, and the command less those options."""
    if not words or program_name(words[0]) != "env":
        return [], words
    names, rest = [], list(words[1:])
    while len(rest) > 1 and (option := re.fullmatch(r"(?:-u|--unset=?)(\w*)", rest[0])):
        del rest[0]
        names.append(option[1] or rest.pop(0))
    return names, [words[0], *rest]


def program_name(word: str) -> str:
    """`/bin/sh` is `sh`, but `./sh` could be anything."""
    folder, name = posixpath.split(word)
    return name if folder in _SYSTEM_FOLDERS and name in {*_WRAPPERS, *_SHELLS} else word


def bare_name(word: str) -> str:
    """A program's name without its folder or its version: `.venv/bin/python3.12` is `python`."""
    return re.sub(r"^(python|php)\d[\d.]*$", r"\1", posixpath.basename(word))


def is_shell(word: str) -> bool:
    return posixpath.basename(word) in _SHELLS


def shell_text(words: Sequence[str]) -> str | None:
    """The line that these words hand to a shell, wherever in them the shell is started."""
    if words and words[0] == "eval":
        return " ".join(words[1:])
    after_shell = False
    for option, text in pairwise(words):
        if after_shell and re.fullmatch(r"-[a-z]+", option) and "c" in option:
            return text
        after_shell |= is_shell(option)
    return None


def is_plain_shell_call(words: Sequence[str]) -> bool:
    return tuple(words[:-1]) in {(shell, flag) for shell in _SHELLS for flag in ("-c", "-lc")}


def _strip(found: Unwrapped, name: str) -> None:
    words, at = found.words, 1
    found.wrappers.append(name)
    found.transparent &= name in _TRANSPARENT
    while at < len(words):
        word = words[at]
        if word.startswith("-"):
            found.transparent &= word in _TRANSPARENT.get(name, ())
        elif re.match(_ASSIGNMENT, word):
            found.assignments.append(word)
        else:
            break
        at += 2 if word in _WRAPPERS[name] else 1
    found.words = words[at + (name == "timeout") :]  # its first argument is the duration
