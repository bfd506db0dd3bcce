"""What tools leave in a work tree. It does not count as work, even where nobody ignored it.

Only untracked files are dropped. A name that real source might bear (`build`, `coverage`, `env`,
`target`) is never enough: such a folder must hold a file that its tool put there.
"""

from collections.abc import Callable, Collection, Iterable
from functools import cache

# In the syntax of .gitignore.
PATTERNS = (
    # Python
    "__pycache__/",
    "*.py[co]",
    "*.egg-info/",
    ".eggs/",
    ".hypothesis/",
    ".ipynb_checkpoints/",
    ".mypy_cache/",
    ".dmypy.json",
    ".nox/",
    ".pytest_cache/",
    ".ruff_cache/",
    ".tox/",
    # JavaScript
    "node_modules/",
    "*.tsbuildinfo",
    ".eslintcache",
    ".parcel-cache/",
    ".stylelintcache",
    ".turbo/",
    ".vitest/",
    "**/.nx/cache/",
    "**/.nx/workspace-data/",
    # Coverage
    ".coverage",
    ".coverage.*.*",
    ".nyc_output/",
    "coverage.out",
    "coverage.xml",
    "htmlcov/",
    "lcov.info",
    "**/coverage/clover.xml",
    "**/coverage/coverage-*.json",
    "**/coverage/tmp/coverage-*.json",
    # Agents, editors and desktops
    "**/.claude/settings.local.json",
    "**/.claude/worktrees/",
    ".*.sw[op]",
    ".DS_Store",
)

# A folder that holds one of these belongs to a tool.
MARKERS = (
    "pyvenv.cfg",  # a virtualenv
    "conda-meta/history",  # a conda environment
    "CACHEDIR.TAG",  # cargo's target, and other caches
    "sort-arrow-sprite.png",  # Istanbul's HTML coverage report
)

_REPORT_SUFFIXES = (".xml", ".trx", ".json")


def is_report(places: Collection[str], path: str) -> bool:
    """Whether a path is among a `junit`'s: that very file, or a report in its folder or pattern."""
    if path in places or not path.lower().endswith(_REPORT_SUFFIXES):
        return path in places
    wide = tuple(p for p in sorted(places) if is_pattern(p) or path.startswith(f"{p}/"))
    return bool(wide) and _matcher(wide)(path)


def is_pattern(text: str) -> bool:
    return "*" in text or "?" in text


def outside_marked_folders(paths: Iterable[str], exists: Callable[[str], bool]) -> list[str]:
    """The paths that no tool's folder contains. The root is never a tool's folder."""

    @cache
    def is_marked(folder: str) -> bool:
        return bool(folder) and (
            is_marked(_parent(folder)) or any(exists(f"{folder}/{name}") for name in MARKERS)
        )

    return [path for path in paths if not is_marked(_parent(path))]


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


@cache
def _matcher(places: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec  # slow to import, and every hook loads this module

    lines = ("/" + place.replace("\\", "\\\\").replace("[", "\\[") for place in places)
    return GitIgnoreSpec.from_lines(lines, backend="simple").match_file
