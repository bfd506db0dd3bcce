"""Path patterns, which read as the lines of a `.gitignore` at the root.

The hook before an edit asks whether a bound covers it, so pathspec is loaded only for a pattern.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache


@lru_cache(maxsize=64)
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """A test of one path. Raises ValueError for a malformed pattern."""
    if not patterns:
        return lambda path: False
    return _compiled([each for line in patterns for each in _readings(line)])


def covers(patterns: Sequence[str], path: str) -> bool:
    """Whether a bound covers a path. `vendor/lib/` also covers a submodule or link of that name."""
    return matcher(tuple(patterns))(path) or any(line.strip("/") == path for line in patterns)


def covering_nothing(patterns: Sequence[str], paths: Sequence[str]) -> list[str]:
    """Those among a bound's patterns that select none of the paths, as a misspelt one does."""
    selecting = (line for line in dict.fromkeys(patterns) if not line.startswith("!"))
    return [line for line in selecting if not any(covers([line], path) for path in paths)]


def is_ignored(gitignore: str, path: str) -> bool:
    """By the text of a `.gitignore`. One that is malformed ignores nothing."""
    return _ignored_by(gitignore)(path)


@lru_cache(maxsize=16)
def _ignored_by(gitignore: str) -> Callable[[str], bool]:
    try:
        return _compiled(gitignore.splitlines())
    except ValueError:
        return lambda path: False


def _compiled(lines: Sequence[str]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines, backend="simple").match_file


def _readings(line: str) -> list[str]:
    """To git `app/[id]/` is `app/i/` or `app/d/`, but web frameworks name folders so."""
    literal = re.sub(r"(\\.)|([\[\]])", lambda found: found[1] or f"\\{found[2]}", line)
    return [literal] if literal == line or "[[." in line else [line, literal]
