"""A challenge may be a test. Upheld runs it, and files the result beside the challenge."""

import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from attrs import frozen

from upheld.domain.errors import InputError
from upheld.domain.maip.vocabulary import REGRESSION, TEST_RESULT
from upheld.domain.masking.shapes import redact

MAX_TEST_CHARS = 20_000
_LONGEST_PATH = 200


class TestOutcome(StrEnum):
    REGRESSION = REGRESSION
    FAILS_ON_BOTH = "fails_on_both"
    FAILS_IN_NEW_CODE = "fails_in_new_code"
    PASSES = "passes"
    CANNOT_RUN = "cannot_run"
    NOT_RUN = "not_run"


# Each completes "The test ...".
OUTCOMES = {
    TestOutcome.REGRESSION: "fails on the change, and passes without it.",
    TestOutcome.FAILS_ON_BOTH: "fails with the change and without it. Whether it is right is for "
    "a person to judge.",
    TestOutcome.FAILS_IN_NEW_CODE: "fails on the change, in code that the base lacks. Whether it "
    "is right is for a person to judge.",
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


@frozen(kw_only=True)
class ReviewersTest:
    """A test that a challenge attached."""

    agent: str
    path: str
    content: str
    outcome: TestOutcome
    detail: str


def reviewers_tests(challenges: Iterable[Mapping[str, Any]]) -> Iterator[ReviewersTest]:
    for message in challenges:
        if result := message["payload"].get(TEST_RESULT):
            yield ReviewersTest(
                agent=message["from"]["agent_id"],
                outcome=TestOutcome(result["outcome"]),
                detail=result["detail"],
                **message["payload"]["test"],
            )


def attached_to(challenge: Mapping[str, Any], taken: Collection[str]) -> AttachedTest:
    """The test that a challenge attaches. `taken` are the paths that exist."""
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
    return AttachedTest(path, content.encode(errors="replace").decode())


def with_result(
    challenge: Mapping[str, Any], test: AttachedTest, result: TestResult
) -> dict[str, Any]:
    """A test that was tried on both trees alone decides whether its challenge blocks the panel."""
    masked = test._replace(content=redact(test.content))
    filed = {**challenge, "test": masked._asdict(), TEST_RESULT: result._asdict()}
    filed[TEST_RESULT] |= {"pins": list(result.pins), "means": OUTCOMES[result.outcome]}
    if result.outcome not in (TestOutcome.NOT_RUN, TestOutcome.FAILS_IN_NEW_CODE):
        filed.pop("blocking", None)
    if result.outcome is TestOutcome.REGRESSION:
        filed |= {"evidence_grade": "E1", "evidence_refs": list(result.pins)}
    return filed


def on_the_test_alone(
    filed: Mapping[str, Any], agent: str, messages: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """A sound challenge in place of a malformed one, so that a proven regression is not lost."""
    others = (m for m in messages if m["msg_type"] == "POSITION" and m["from"]["agent_id"] != agent)
    target = max(
        others, key=lambda message: (message["round"], message["payload"]["verdict"] == "PASS")
    )
    return {
        name: filed[name] for name in ("test", TEST_RESULT, "evidence_grade", "evidence_refs")
    } | {
        "target_msg_id": target["msg_id"],
        "target_claim": target["payload"]["rationale"],
        "challenge_type": "CONTRADICTION",
        "grounds": f"The attached test {OUTCOMES[TestOutcome.REGRESSION]}",
    }
