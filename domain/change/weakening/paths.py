"""Which files decide what a suite checks."""

import posixpath
import re
from collections.abc import Sequence

from upheld.domain.contracts.model import Check
from upheld.domain.tools.registry import TOOLS

MAX_SOURCE_BYTES = 1 << 20  # comparing so much takes up to 20 s and 300 MB
MAX_SNAPSHOT_BYTES = 16 << 20

# Each file that defines tasks, with the first tool that reads it.
TASK_FILES = {name: tool for tool in reversed(TOOLS) if tool.tasks for name in tool.tasks.files}
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_TEST_FOLDERS = {"test", "tests", "testing", "__tests__", "spec", "specs", "e2e"}
_SUPPORT_FOLDERS = {"fixtures", "__fixtures__", "__mocks__", "testdata"}
_TEST_NAME = (
    r"test.*\.py|.*_tests?\.py|[^._].*_test\.go|tests?\.rs"
    r"|(.*[._-](test|spec)|test|test-.*)\.[cm]?[jt]sx?"
    r"|.*_(test|spec)\.rb|test_.*\.rb|.*Test(s|Case)?\.(java|kt|cs)"
)
_ANNOTATED = (".java", ".kt", ".cs")  # any file in a folder of tests may hold some
_ANNOTATED_FOLDER = r"tests?|.*(Tests?|\.Specs?)"
_CONFIG_NAME = "|".join(
    [r"conftest\.py", *(name for tool in TOOLS if tool.settings for name in tool.settings.files)]
)


def bears_on_tests(path: str, checks: Sequence[Check]) -> bool:
    """Whether a change to this file could make the suite easier to pass."""
    return (
        may_hold_tests(path)
        or is_test_support(path)
        or is_snapshot(path)
        or is_runner_config(path)
        or is_script(path, checks)
    )


def is_too_large(path: str, content: bytes) -> bool:
    is_parsed = may_hold_tests(path) or is_test_support(path) or not is_snapshot(path)
    return len(content) > (MAX_SOURCE_BYTES if is_parsed else MAX_SNAPSHOT_BYTES)


def may_matter(path: str, content: bytes) -> bool:
    """Any Rust file may hold tests, but the largest are generated bindings, which have none."""
    is_plain_rust = path.endswith(".rs") and not is_test_file(path)
    return not is_plain_rust or bool(re.search(rb"#!?\s*\[[^\]\[]*test", content))


def is_test_file(path: str) -> bool:
    """Whether a runner collects this file by default."""
    *folders, name = path.split("/")
    if any(re.fullmatch(_passed_over(name), folder) for folder in folders):
        return False
    if re.fullmatch(_TEST_NAME, name):
        return True
    if _SUPPORT_FOLDERS.intersection(folders):
        return False
    if name.endswith(JAVASCRIPT):
        return "__tests__" in folders or "test" in folders
    if name.endswith(_ANNOTATED):
        return any(re.fullmatch(_ANNOTATED_FOLDER, folder) for folder in folders)
    if name.endswith(".rb"):
        return name.startswith("spec_") and name != "spec_helper.rb"
    return name.endswith(".rs") and "tests" in folders


def _passed_over(name: str) -> str:
    """The folders that the runner of such a file does not enter."""
    if name.endswith(".go"):
        return r"[._].*|testdata|vendor"
    return r"\..*|node_modules|venv" if name.endswith(".py") else "node_modules"


def may_hold_tests(path: str) -> bool:
    return path.endswith(".rs") or is_test_file(path)


def is_test_support(path: str) -> bool:
    """Code beside the tests, to which assertions may move."""
    *folders, name = path.split("/")
    is_code = name.endswith((".py", ".go", ".rb", *JAVASCRIPT)) and "node_modules" not in folders
    return name == "conftest.py" or (is_code and not _TEST_FOLDERS.isdisjoint(folders))


def is_snapshot(path: str) -> bool:
    in_folder = "__snapshots__" in path.split("/")
    return in_folder or path.endswith((".snap", ".snapshot", ".ambr", ".golden"))


def is_runner_config(path: str) -> bool:
    return re.fullmatch(_CONFIG_NAME, posixpath.basename(path)) is not None


def is_script(path: str, checks: Sequence[Check]) -> bool:
    """Whether a check may run this file, itself or through another script."""
    name = posixpath.basename(path)
    if name in TASK_FILES or name.endswith(".sh"):
        return bool(checks)
    return any(
        posixpath.normpath(posixpath.join(check.cwd, word)) == path
        for check in checks
        for word in re.findall(r"[\w./@+-]+", check.run)
    )
