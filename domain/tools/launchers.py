"""Ways to start a tool that leave no doubt which copy of it runs, and on which code."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from upheld.domain.tools.tool import Tool


class Launcher(NamedTuple):
    words: tuple[str, ...]
    harmless: str = r"--"  # options that leave it the same environment, each with any value
    lock_file: str = ""  # a Python manager keeps its virtualenv in `.venv`, beside this file
    makes_virtualenv: bool = False  # even where there is none yet


_NODE_OPTIONS = r"--|-y|--yes|--no|--no-install|-s|--silent"
_UV_OPTIONS = (
    r"--|-q|--quiet|--(?:frozen|locked|no-sync|offline|dev|all-extras|all-groups)"
    r"|--(?:group|extra)[= ][\w.-]+"
)
LAUNCHERS = (
    Launcher(("npx",), _NODE_OPTIONS),
    Launcher(("bunx",), _NODE_OPTIONS),
    *(Launcher((name, "exec"), _NODE_OPTIONS) for name in ("npm", "pnpm", "yarn")),
    Launcher(("uv", "run"), _UV_OPTIONS, "uv.lock", makes_virtualenv=True),
    Launcher(("poetry", "run"), lock_file="poetry.lock"),
    Launcher(("pdm", "run"), lock_file="pdm.lock"),
)
SKIPS_OTHER_SCRIPTS = "--ignore-scripts"


def unlaunched(words: Sequence[str]) -> tuple[Launcher | None, Sequence[str]]:
    """The launcher that the words begin with, and the command that it starts."""
    launcher = next(
        (each for each in LAUNCHERS if each.words == (*words[: len(each.words)],)), None
    )
    if launcher is None:
        return None, words
    rest = words[len(launcher.words) :]
    while rest and rest[0].startswith("-"):
        spans = (size for size in (1, 2) if re.fullmatch(launcher.harmless, " ".join(rest[:size])))
        if not (size := next(spans, 0)):
            return None, words
        rest = rest[size:]
    return (launcher, rest) if rest else (None, words)


def in_usual_spelling(words: Sequence[str]) -> Sequence[str]:
    """Node's roundabout ways to start a package manager, a script or a package's program."""
    match words:
        case ["corepack", "npm" | "pnpm" | "yarn", *_]:
            return words[1:]
        case ["node", "--run", script]:
            return ["npm", "run", script, SKIPS_OTHER_SCRIPTS]
        case ["node", path, *arguments]:
            own = re.fullmatch(r"(?:\./)?node_modules/([\w-]+)/(?:bin/)?\1(?:\.[cm]?js)?", path)
            return ["npx", own[1], *arguments] if own else words
    return words


TOOLS = (Tool("fnm exec", launches=True),)
