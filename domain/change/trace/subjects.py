"""Which changed files a check is expected to run or open, by their paths."""

import re

from upheld.domain.files import FileRole, is_program, is_vendored, role_of

MOST_WATCHED = 200  # files in one run

_ONLY_LOOKED_AT = (
    *(".css", ".scss", ".sass", ".less", ".styl", ".map", ".pyi", ".txt", ".pdf", ".po", ".pot"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico", ".mp3", ".mp4", ".webm"),
    *(".woff", ".woff2", ".ttf", ".otf", ".eot", ".example", ".sample"),
)
# Other settings are read by the tools that the checks run, or by an editor.
_RUNS_ELSEWHERE = re.compile(
    r"\.github/(?:workflows|actions)/.*\.ya?ml|\.gitlab-ci\.yml|\.circleci/.*"
    r"|(?:.*/)?(?:Dockerfile[^/]*|(?:docker-)?compose[^/]*\.ya?ml)"
)
_MIGRATION = re.compile(r"(?:.*/)?(?:migrations?|migrate|alembic)/(?:.*/)?(?:versions/.*|\d[^/]*)")


def is_to_be_run(path: str) -> bool:
    """Whether it is code, whose changed functions tests should enter."""
    is_source = role_of(path) is FileRole.SOURCE and not is_vendored(path)
    return is_source and is_program(path) and not _MIGRATION.fullmatch(path)


def is_to_be_opened(path: str) -> bool:
    """Whether it is a template, a migration, a workflow, or the product's settings or data."""
    if _RUNS_ELSEWHERE.fullmatch(path):
        return True
    is_source = role_of(path) is FileRole.SOURCE and not is_vendored(path)
    return is_source and not (is_to_be_run(path) or path.lower().endswith(_ONLY_LOOKED_AT))
