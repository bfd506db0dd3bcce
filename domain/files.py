"""What a file is, by its path: the only lists of test names, manifests, settings and prose.

Which files a tool reads for itself is part of its `Tool`, and is gathered from there.
"""

import re
from enum import Enum, auto
from posixpath import basename, splitext

from upheld.domain.tools.registry import TOOLS


class FileRole(Enum):
    TESTS = auto()  # with their helpers, fixtures and snapshots
    SOURCE = auto()
    SETTINGS = auto()  # with the manifests and their lock files
    PROSE = auto()


JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile")
MANIFESTS = (
    *PYTHON_MANIFESTS,
    *("package.json", "pnpm-workspace.yaml", "composer.json", "Cargo.toml", "go.mod", "go.work"),
    *("pom.xml", "Gemfile", "mix.exs", "Package.swift"),
)
# Each file that defines tasks, with the first tool that reads it.
TASK_FILES = {name: tool for tool in reversed(TOOLS) if tool.tasks for name in tool.tasks.files}

_TEST_NAME = re.compile(
    r"tests?(?:[_A-Z\d].*)?\.py|.*_tests?\.(?:py|rb|exs|c|cc|cpp|dart)|.*_test\.go|tests?\.rs"
    r"|(?:.*[._-](?:test|spec)|tests?|test-.*)\.[cm]?[jt]sx?|.*_spec\.rb|test_.*\.(?:sh|rb)"
    r"|(?:.*Tests?|.+TestCase)\.(?:java|kt|cs|php|swift)|.*\.(?:bats|t)"
)
_TEST_FOLDER = re.compile(
    r"(?i:tests?|specs?|e2e|testdata)|__(?:tests|mocks|fixtures)__|.+[._-]?Tests"
)
_TEST_FOLDERS_AT_TOP = ("testing", "fixtures", "t")  # further down, these are often the product
_SAMPLE_FOLDERS = frozenset({"fixtures", "__fixtures__", "__mocks__", "testdata"})
# In these languages an annotation makes a test, so any file in such a folder may hold some.
_ANNOTATED = (".java", ".kt", ".cs")
_ANNOTATED_FOLDER = re.compile(r"tests?|.*(?:Tests?|\.Specs?)")
_SNAPSHOTS = (".snap", ".snapshot", ".ambr", ".golden")
_GOLDEN = re.compile(
    r"(?i)(^|/)_*goldens?(_files)?_*/|[._-](golden|approved|verified|expected)(\.\w+)?$"
    r"|(^|/)(tests?|testdata|fixtures|spec)/(.*/)?(expected|golden|snapshots/)"
)

_OTHER_DEPENDENCY_FILE = re.compile(
    r"(?:.*-)?(?:requirements|constraints).*\.(?:txt|in)|.*[.-]lock(?:b|\.json|\.yaml)?|go\.sum"
    r"|deno\.jsonc?|.*\.gradle(?:\.kts)?|.*\.gemspec|.*\.(?:[cf]sproj|sln)"
)
_RUNNER_SETTINGS = re.compile(
    "|".join([r"conftest\.py", *(name for t in TOOLS if t.settings for name in t.settings.files)])
)
_OTHER_SETTINGS = re.compile(
    r"upheld\.toml|.*\.config\.\w+|[jt]sconfig.*\.json|(?:turbo|nx|biome)\.jsonc?|noxfile\.py"
    r"|(?:ruff|mypy|tox)\.(?:toml|ini)|MANIFEST\.in|Dockerfile.*|(?:docker-)?compose.*\.ya?ml"
    r"|mkdocs\.yml|py\.typed|pyrightconfig\.json|pylintrc"
)
_TOOL_SETTINGS = re.compile(
    r"\.\w+rc(?:\.\w+)?|\.(?!git|docker|npm)\w+ignore|\.env\.test.*|\.flake8|\.golangci\.\w+"
    r"|\.?(?:ruff|mypy|tox|biome|clippy|rubocop)\.\w+|(?:[jt]s|pyright)config.*\.json"
    r"|pylintrc|noxfile\.py|(?:eslint|babel|vite|prettier|stylelint)\.config\.\w+"
)
_SOURCE_FOLDERS = frozenset({"src", "lib"})  # `src/app.config.ts` is the product's own code

MANUAL_FOLDERS = ("docs", "doc")
_DOCUMENT = re.compile(
    r"(?i).*\.(?:md|rst|adoc)"
    r"|(?:readme|change(?:s|log)|history|news|authors|contribut\w+)(?:\.txt)?"
)
_OTHER_PROSE = re.compile(r"(?i).*\.mdx|(?:licen[sc]e|notice)(?:\.txt)?")
# A fragment of a changelog starts with its issue's number. A package may be called `news` too.
_FRAGMENT = re.compile(r"changelog\.d/.*|(?:changelog|news|changes)/(?:[\d+][^/]*|[^/]*\.txt)")
_PROGRAMS = (
    *(".py", ".go", ".rs", ".sh", ".vue", ".svelte", *JAVASCRIPT, *_ANNOTATED),
    *(".rb", ".php", ".ex", ".exs", ".c", ".cc", ".cpp", ".h", ".hpp", ".swift", ".scala", ".dart"),
)

_VENDORED = re.compile(
    r"(?:^|/)(?:node_modules|_?vendor|third_party|dist|\.?venv)/|\.min\.js$|\.d\.[cm]?ts$"
)
_BESIDE_THE_PRODUCT = re.compile(
    r"^(?:dev_?)?tools/|(?:^|/)(?:examples?|bench(?:es|marks?)?|scripts?)/|test_?utils?\b"
    r"|(?:^|[/_-])test(?:s|ing|env|kit|helpers?)?(?:[_-][\w-]*)?/"
    r"|test/[^/]*\.go$"  # Go names a package of helpers so: `httptest`
)


def role_of(path: str) -> FileRole:
    *folders, name = path.split("/")
    if _is_among_tests(path) or is_named_as_test(path) or is_snapshot(path) or is_conftest(path):
        return FileRole.TESTS
    is_in_manual = bool(folders) and folders[0] in MANUAL_FOLDERS
    is_prose = is_document(path) or _OTHER_PROSE.fullmatch(name) or _FRAGMENT.fullmatch(path)
    if is_in_manual or is_prose:
        return FileRole.PROSE
    is_hidden = any(part.startswith(".") for part in (*folders, name))
    is_known = declares_dependencies(path) or is_runner_settings(path) or name in TASK_FILES
    is_likely = _OTHER_SETTINGS.fullmatch(name) and _SOURCE_FOLDERS.isdisjoint(folders)
    return FileRole.SETTINGS if is_hidden or is_known or is_likely else FileRole.SOURCE


def language_of(path: str) -> str:
    """Its ending, without the dot. Every dialect of JavaScript and TypeScript is `js`."""
    return "js" if path.endswith(JAVASCRIPT) else splitext(path)[1].removeprefix(".")


def text_of(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


# Tests


def is_named_as_test(path: str) -> bool:
    return _TEST_NAME.fullmatch(basename(path)) is not None


def is_test_file(path: str) -> bool:
    """Whether a runner collects it by default. Such a file has the role TESTS."""
    *folders, name = path.split("/")
    if _is_passed_over(path):
        return False
    if is_named_as_test(path):
        return True
    if not (_is_among_tests(path) and _SAMPLE_FOLDERS.isdisjoint(folders)):
        return False
    match language_of(path):
        case "py":
            return name.startswith("test")  # unittest wants no more
        case "js":
            return "__tests__" in folders or "test" in folders
        case "rb":
            return name.startswith("spec_") and name != "spec_helper.rb"
        case "rs":
            return "tests" in folders
    return _is_in_annotated_folder(path)


def can_be_run_alone(path: str, *, holds_tests: bool) -> bool:
    """Whether a runner can be given this file of the tests, as against a helper or a sample."""
    if not _SAMPLE_FOLDERS.isdisjoint(path.split("/")[:-1]):
        return False
    return is_named_as_test(path) or (holds_tests and language_of(path) != "py")


def may_hold_helpers(path: str) -> bool:
    """Whether assertions may move here. A product may ship such helpers, in `testing`."""
    folders = path.split("/")[:-1]
    is_near_tests = role_of(path) is FileRole.TESTS or "testing" in folders
    return is_near_tests and "node_modules" not in folders


def is_conftest(path: str) -> bool:
    return basename(path) == "conftest.py"


def is_snapshot(path: str) -> bool:
    return "__snapshots__" in path.split("/") or path.endswith(_SNAPSHOTS)


def is_golden(path: str) -> bool:
    """Whether it holds a test's expected output, and is no runner's own snapshot."""
    return bool(_GOLDEN.search(path)) and not (is_snapshot(path) or is_program(path))


def _is_among_tests(path: str) -> bool:
    folders = path.split("/")[:-1]
    if folders and folders[0] in _TEST_FOLDERS_AT_TOP:
        return True
    return any(map(_TEST_FOLDER.fullmatch, folders)) or _is_in_annotated_folder(path)


def _is_in_annotated_folder(path: str) -> bool:
    folders = path.split("/")[:-1]
    return path.endswith(_ANNOTATED) and any(map(_ANNOTATED_FOLDER.fullmatch, folders))


def _is_passed_over(path: str) -> bool:
    """Whether the runner of its language leaves it out, whatever its name."""
    *folders, name = path.split("/")
    match language_of(path):
        case "go":
            is_hidden = any(part.startswith((".", "_")) for part in (*folders, name))
            return is_hidden or "testdata" in folders or "vendor" in folders
        case "py" if "venv" in folders or any(folder.startswith(".") for folder in folders):
            return True
    return "node_modules" in folders


# Source, settings and prose


def is_code(path: str) -> bool:
    """Whether it decides what the tests do: it is source, a test or a list of dependencies."""
    return role_of(path) in (FileRole.SOURCE, FileRole.TESTS) or declares_dependencies(path)


def is_program(path: str) -> bool:
    """Whether it is written in a programming language, as against a template or data."""
    return path.endswith(_PROGRAMS)


def is_product(path: str) -> bool:
    """Whether it is source, and no example, benchmark, maintainer's script or aid to tests."""
    return role_of(path) is FileRole.SOURCE and not _BESIDE_THE_PRODUCT.search(path)


def is_vendored(path: str) -> bool:
    """Whether it was installed, copied in or built, and so is nobody's writing here."""
    return _VENDORED.search(path) is not None


def declares_dependencies(path: str) -> bool:
    name = basename(path)
    return name in MANIFESTS or _OTHER_DEPENDENCY_FILE.fullmatch(name) is not None


def is_runner_settings(path: str) -> bool:
    return _RUNNER_SETTINGS.fullmatch(basename(path)) is not None


def steers_checks(path: str) -> bool:
    """Whether a test runner, a linter or a type checker may take settings from it."""
    name = basename(path)
    is_known = is_runner_settings(path) or name in (*MANIFESTS, *TASK_FILES)
    return role_of(path) is FileRole.SETTINGS and bool(is_known or _TOOL_SETTINGS.fullmatch(name))


def is_document(path: str) -> bool:
    """Prose that is only for people. MDX is compiled too, and a linter may read the licence."""
    return _DOCUMENT.fullmatch(basename(path)) is not None


def is_log(path: str) -> bool:
    return path.lower().endswith(".log")


def is_only_prose(path: str) -> bool:
    """A program in the manual's folder has the role of prose, but can still be wrong."""
    return role_of(path) is FileRole.PROSE and not is_program(path)
