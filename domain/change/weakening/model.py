"""What every language's tests are reduced to for comparing."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from attrs import field, frozen

Words = tuple[str, ...]  # code without its layout or comments; a string starts with a quote
COMPUTED = "..."  # the first word of a table's row that stands for any number of rows


class TestMark(StrEnum):
    """What keeps a test from counting. The value completes the sentence "The test ..."."""

    SKIPPED = "is newly skipped"
    SKIPPED_SOMETIMES = "is newly skipped under a condition"
    EXPECTED_TO_FAIL = "is newly expected to fail"
    RETURNS_EARLY = "now returns before its assertions"
    FOCUSED = "is newly marked `only`, so other tests do not run"


@frozen(kw_only=True, eq=False)
class Test:
    path: str
    line: int | None = None
    name: str
    groups: tuple[str, ...] = ()  # the classes, suites or modules around it
    body: Words = ()
    assertions: tuple[Words, ...] = ()  # those that can fail
    marks: frozenset[TestMark] = frozenset()
    cases: tuple[Words, ...] = ()  # the rows of its table, if it has one
    snapshots: tuple[Words, ...] = ()  # those written inline

    @property
    def title(self) -> str:
        return " > ".join((*self.groups, self.name))


@frozen
class TestFile:
    tests: tuple[Test, ...] = ()
    helpers: Mapping[str, tuple[Words, ...]] = field(factory=dict)  # each function's assertions
    is_parsed: bool = True  # false if a syntax error may hide a test
    tables: Mapping[str, Sequence[Words]] = field(factory=dict)  # the rows kept outside any test


def literals(words: Words) -> set[str]:
    return {word for word in words if word[0] == '"' or word[0].isdigit()}
