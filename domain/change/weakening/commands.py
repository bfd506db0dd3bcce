"""The commands of a script, and which tool each of them runs.

Recipes and package scripts are not quite shell, and nothing here vouches for a result, so a
reading by words is enough.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress

from attrs import frozen

from upheld.domain.change.weakening.model import Words

_TOOLS = {
    *("pytest", "unittest", "jest", "vitest", "mocha", "playwright", "tox", "nox"),
    *("ruff", "mypy", "pyright", "flake8", "pylint", "eslint", "tsc"),
}
_TOOLS_WITH_VERB = {("go", "test"), ("cargo", "test"), ("cargo", "nextest")}
_VERBS = {"run", "test", "check", "discover"}
_KEYWORDS = {"then", "else", "do", "{", "(", "exec", "time", "env", "cross-env"}
_INERT = {
    *("echo", "printf", "true", ":", "exit", "cd", "set", "export", "rm", "mkdir", "touch", "cp"),
    *("mv", "cat", "tee", "tail", "head", "grep", "sleep", "fi", "done", "}", ")", "[", "[["),
    *("test", "source", "."),
}
_SEPARATORS = {";", "&&", "||", "|", "&", "|&"}
_LONGEST_LINE = 20_000
_MOST_EXPANSIONS = 3


@frozen
class Command:
    words: Words
    is_masked: bool = False  # its failure does not fail the script

    @property
    def does_work(self) -> bool:
        return self.words[0] not in _INERT

    @property
    def tool(self) -> tuple[str, Words] | None:
        """The known tool that it runs, behind any launcher, and that tool's arguments."""
        if not self.does_work or {"install", "add"}.intersection(self.words[:4]):
            return None
        for index, word in enumerate(self.words):
            name, rest = posixpath.basename(word), self.words[index + 1 :]
            if (name, *rest[:1]) in _TOOLS_WITH_VERB:
                name, rest = name, rest[1:]
            elif name not in _TOOLS and not (name in ("node", "tsx") and "--test" in rest):
                continue
            return name, rest[1:] if _VERBS.intersection(rest[:1]) else rest
        return None


def split(line: str) -> list[str]:
    lexer = shlex.shlex(line[:_LONGEST_LINE], posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    with suppress(ValueError):
        return list(lexer)
    return line.split()  # a quotation that spans lines


def expanded(text: str, variables: Mapping[str, str]) -> str:
    for _ in range(_MOST_EXPANSIONS):
        text = re.sub(
            r"\$(?:[({](\w+)[)}]|(\w+))",
            lambda use: variables.get(use[1] or use[2], use[0])[:_LONGEST_LINE],
            text[:_LONGEST_LINE],
        )
    return text


def commands(script: str) -> list[Command]:
    """Those that a shell would reach, in order."""
    steps = list(_steps(script))
    stops_on_error = re.search(r"(?m)^(set|#!\S+)( -\w+)* (-\w*e|-o errexit)", script)
    stops_on_error = None if re.search(r"(?m)^set \+e", script) else stops_on_error
    keeps_status = bool(stops_on_error) or "$?" in script
    found = []
    for (words, separator), (following, _) in zip(steps, [*steps[1:], ((), "")], strict=False):
        if separator == "||":
            is_masked = following[:1] in (("true",), (":",), ("echo",)) or following == (
                "exit",
                "0",
            )
        elif separator in ("|", "|&"):
            is_masked = "pipefail" not in script
        else:
            ends_well = steps[-1][0][0] in ("true", "echo", ":") or steps[-1][0] == ("exit", "0")
            is_masked = separator == ";" and bool(following) and ends_well and not keeps_status
        found.append(Command(words, is_masked))
    return found


def _steps(script: str) -> Iterator[tuple[Words, str]]:
    """Each simple command, and the separator after it."""
    variables: dict[str, str] = {}
    for line in script.replace("\\\n", " ").splitlines():
        if re.match(r"exit( 0)?\s*($|[;#])", line):  # not indented, so not under a condition
            yield ("exit", "0"), ";"
            return
        words: list[str] = []
        for word in (*split(re.sub(r"\d?>&\d|[\d&]?>>? ?\S+", "", expanded(line, variables))), ";"):
            if word in _SEPARATORS:
                if words:
                    yield tuple(words), word
                words = []
            elif not words and (assignment := re.fullmatch(r"(\w+)=(.*)", word)):
                variables[assignment[1]] = assignment[2]
            elif words or word not in _KEYWORDS:
                words.append(word)
