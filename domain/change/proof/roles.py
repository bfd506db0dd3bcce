"""What part a file plays in an experiment, by its path."""

import posixpath
import re
from enum import Enum, auto

from upheld.domain.change.weakening.paths import TASK_FILES, is_runner_config, is_snapshot


class Role(Enum):
    TESTS = auto()  # with their helpers, fixtures and snapshots
    SOURCE = auto()
    SETTINGS = auto()  # always as they are now, since the installed environment follows them
    PROSE = auto()


_TEST_FOLDER = r"(?i:tests?|specs?|e2e|testdata)|__(?:tests|mocks|fixtures)__|.+[._-]?Tests"
_TEST_FOLDER_AT_TOP = ("testing", "fixtures", "t")  # further down, these are often the product
_TEST_NAME = (
    r"test_.*\.py|.*_tests?\.(?:py|go|rb|exs|c|cc|cpp|dart)|tests?\.(?:py|rs|[cm]?[jt]s)|.*_spec\.rb"
    r"|(?:.*[._-](?:test|spec)|test-.*)\.[cm]?[jt]sx?|.*Tests?\.(?:java|kt|cs|php|swift)"
    r"|.*\.(?:bats|t)|test_.*\.(?:sh|rb)"
)
_NEVER_RUN_ALONE = r"conftest\.py|__init__\.py"
_DEPENDENCY_FILE = (
    r"pyproject\.toml|setup\.(?:py|cfg)|(?:.*-)?(?:requirements|constraints).*\.(?:txt|in)|Pipfile"
    r"|package\.json|.*[.-]lock(?:b|\.json|\.yaml)?|pnpm-workspace\.yaml|deno\.jsonc?|Cargo\.toml"
    r"|go\.(?:mod|sum|work)|pom\.xml|.*\.gradle(?:\.kts)?|Gemfile|.*\.gemspec|composer\.json"
    r"|mix\.exs|.*\.(?:[cf]sproj|sln)|Package\.swift"
)
_OTHER_SETTINGS = (
    r"upheld\.toml|.*\.config\.\w+|[jt]sconfig.*\.json|(?:turbo|nx|biome)\.jsonc?|noxfile\.py"
    r"|(?:ruff|mypy|tox)\.(?:toml|ini)|MANIFEST\.in|Dockerfile.*|(?:docker-)?compose.*\.ya?ml"
    r"|mkdocs\.yml|py\.typed"
)
_PROSE = (
    r"(?i).*\.(?:md|mdx|rst|adoc)"
    r"|(?:readme|change(?:s|log)|history|news|authors|contribut\w+|licen[sc]e|notice)(?:\.txt)?"
)
_MANUAL_FOLDERS = ("docs", "doc")
# A fragment of a changelog starts with its issue's number. A package may be called `news` too.
_FRAGMENT = r"changelog\.d/.*|(?:changelog|news|changes)/(?:[\d+][^/]*|[^/]*\.txt)"
_SOURCE_FOLDERS = ("src", "lib")  # `src/app.config.ts` is the product's own code


def role_of(path: str) -> Role:
    *folders, name = path.split("/")
    top = folders[0] if folders else ""
    is_among_tests = top in _TEST_FOLDER_AT_TOP or any(
        re.fullmatch(_TEST_FOLDER, folder) for folder in folders
    )
    if is_among_tests or is_snapshot(path) or is_named_as_test(path) or name == "conftest.py":
        return Role.TESTS
    if top in _MANUAL_FOLDERS or re.fullmatch(_FRAGMENT, path) or re.fullmatch(_PROSE, name):
        return Role.PROSE
    is_hidden = any(part.startswith(".") for part in (*folders, name))
    is_known = declares_dependencies(path) or is_runner_config(path) or name in TASK_FILES
    is_among_source = any(folder in _SOURCE_FOLDERS for folder in folders)
    if is_hidden or is_known or (re.fullmatch(_OTHER_SETTINGS, name) and not is_among_source):
        return Role.SETTINGS
    return Role.SOURCE


def is_named_as_test(path: str) -> bool:
    return re.fullmatch(_TEST_NAME, posixpath.basename(path)) is not None


def can_be_run_alone(path: str, *, holds_tests: bool) -> bool:
    """Whether a runner can be given this file of the tests, as against a helper or a fixture."""
    *folders, name = path.split("/")
    if re.fullmatch(_NEVER_RUN_ALONE, name) or {"fixtures", "testdata"}.intersection(folders):
        return False
    return is_named_as_test(path) or (holds_tests and not name.endswith(".py"))


def declares_dependencies(path: str) -> bool:
    return re.fullmatch(_DEPENDENCY_FILE, posixpath.basename(path)) is not None
