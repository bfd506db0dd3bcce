"""Which files decide what a suite checks."""

import posixpath
import re
from collections.abc import Sequence

from upheld.domain.contracts.model import Check
from upheld.domain.files import (
    TASK_FILES,
    is_runner_settings,
    is_snapshot,
    is_test_file,
    language_of,
    may_hold_helpers,
)

MAX_SOURCE_BYTES = 1 << 20  # comparing so much takes up to 20 s and 300 MB
MAX_SNAPSHOT_BYTES = 16 << 20
_READ = ("py", "js", "go", "rs", "rb", "java", "kt", "cs")


def bears_on_tests(path: str, checks: Sequence[Check]) -> bool:
    """Whether a change to this file could make the suite easier to pass."""
    return (
        may_hold_tests(path)
        or is_test_support(path)
        or is_snapshot(path)
        or is_runner_settings(path)
        or is_script(path, checks)
    )


def is_too_large(path: str, content: bytes) -> bool:
    is_parsed = may_hold_tests(path) or is_test_support(path) or not is_snapshot(path)
    return len(content) > (MAX_SOURCE_BYTES if is_parsed else MAX_SNAPSHOT_BYTES)


def may_matter(path: str, content: bytes) -> bool:
    """Any Rust file may hold tests, but the largest are generated bindings, which have none."""
    is_plain_rust = path.endswith(".rs") and not is_test_file(path)
    return not is_plain_rust or bool(re.search(rb"#!?\s*\[[^\]\[]*test", content))


def may_hold_tests(path: str) -> bool:
    return path.endswith(".rs") or (is_test_file(path) and language_of(path) in _READ)


def is_test_support(path: str) -> bool:
    return may_hold_helpers(path) and language_of(path) in _READ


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
