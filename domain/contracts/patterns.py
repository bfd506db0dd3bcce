"""Path patterns, which read as the lines of a `.gitignore` at the root."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache


@lru_cache(maxsize=64)
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """A test of one path. Raises ValueError for a malformed pattern."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec  # slow to import, and most contracts have no patterns

    lines = [each for line in patterns for each in _readings(line)]
    return GitIgnoreSpec.from_lines(lines, backend="simple").match_file


def covers(patterns: Sequence[str], path: str) -> bool:
    """Whether a bound covers a path. `vendor/lib/` also covers a submodule or link of that name."""
    return matcher(tuple(patterns))(path) or any(line.strip("/") == path for line in patterns)


def _readings(line: str) -> list[str]:
    """To git `app/[id]/` is `app/i/` or `app/d/`, but web frameworks name folders so."""
    literal = re.sub(r"(\\.)|([\[\]])", lambda found: found[1] or f"\\{found[2]}", line)
    return [literal] if literal == line or "[[." in line else [line, literal]
