"""Path patterns, which read as the lines of a `.gitignore` at the root."""

from collections.abc import Callable
from functools import lru_cache


@lru_cache(maxsize=64)
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """A test of one path. Raises ValueError for a malformed pattern."""
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec  # slow to import, and most contracts have no patterns

    return GitIgnoreSpec.from_lines(patterns, backend="simple").match_file
