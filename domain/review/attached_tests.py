"""A challenge may be a test. Upheld runs it, and files the result beside the challenge."""

import posixpath
from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from upheld.domain.errors import InputError
from upheld.domain.maip.vocabulary import REGRESSION, TEST_RESULT
from upheld.domain.redaction import redact

MAX_TEST_CHARS = 20_000
_LONGEST_PATH = 200


class TestOutcome(StrEnum):
    REGRESSION = REGRESSION
    FAILS_ON_BOTH = "fails_on_both"
    PASSES = "passes"
    CANNOT_RUN = "cannot_run"
    NOT_RUN = "not_run"


# Each completes "The test ...".
OUTCOMES = {
    TestOutcome.REGRESSION: "fails on the change, and passes without it.",
    TestOutcome.FAILS_ON_BOTH: "fails with the change and without it. Whether it is right is for "
    "a person to judge.",
    TestOutcome.PASSES: "passes on the change, which counts against the challenge.",
    TestOutcome.CANNOT_RUN: "cannot be run, which counts against the challenge.",
    TestOutcome.NOT_RUN: "was not run.",
}


class AttachedTest(NamedTuple):
    path: str
    content: str


class TestResult(NamedTuple):
    outcome: TestOutcome
    detail: str = ""  # the assertion that failed, or why it could not run
    pins: tuple[str, ...] = ()


def attached_to(challenge: Mapping[str, Any], taken: Collection[str]) -> AttachedTest:
    """The test that a challenge attaches, masked as it will be on record. `taken` are paths."""
    attached = challenge["test"]
    path, content = (
        attached.get(k) if isinstance(attached, dict) else None for k in AttachedTest._fields
    )
    if not (isinstance(path, str) and isinstance(content, str) and content.strip()):
        raise InputError('A `test` is {"path": "tests/test_x.py", "content": "the whole file"}.')
    if len(content) > MAX_TEST_CHARS:
        raise InputError(f"The test is over the limit of {MAX_TEST_CHARS:,} characters.")
    path = posixpath.normpath(path)
    is_plain = path.isprintable() and len(path) <= _LONGEST_PATH and "\\" not in path
    if not is_plain or any(not part or part[0] in ".-" for part in path.split("/")):
        raise InputError(
            "The test's `path` must lead from the project's root to a place inside it."
        )
    if path in taken:
        raise InputError(
            f"{path} exists. Give the test a new file, beside the project's own tests."
        )
    return AttachedTest(path, redact(content.encode(errors="replace").decode()))


def with_result(
    challenge: Mapping[str, Any], test: AttachedTest, result: TestResult
) -> dict[str, Any]:
    """Once a test has been run, it alone decides whether its challenge blocks the panel."""
    filed = {**challenge, "test": test._asdict(), TEST_RESULT: result._asdict()}
    filed[TEST_RESULT] |= {"pins": list(result.pins), "means": OUTCOMES[result.outcome]}
    if result.outcome is not TestOutcome.NOT_RUN:
        filed.pop("blocking", None)
    if result.outcome is TestOutcome.REGRESSION:
        filed |= {"evidence_grade": "E1", "evidence_refs": list(result.pins)}
    return filed
