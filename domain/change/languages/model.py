"""What a file of any language is reduced to: its tests, its code and its prose."""

from collections.abc import Mapping, Sequence
from enum import StrEnum

from attrs import field, frozen

Words = tuple[str, ...]  # code without its layout or comments; a string starts with a quote
Span = tuple[int, int]  # where some characters of a text start and end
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
    helper_lines: Mapping[int, str] = field(factory=dict)  # where each of the `helpers` starts


@frozen
class Prose:
    """The parts of a text that are no code."""

    comments: Sequence[Span]
    strings: Sequence[Span]


@frozen
class CodePart:
    digest: bytes
    function_line: int | None = field(default=None, eq=False)  # where it starts, if it is one


@frozen
class Code:
    """It stays the same when only layout, comments or docstrings change."""

    parts: tuple[CodePart, ...]  # in Python, each statement of the module and its classes
    does_nothing: bool  # it is empty, or declares only types, so no test could tell that it loads
    test_modules: tuple[Span, ...] = ()  # in Rust, those under `#[cfg(test)]`; they are no `parts`
    test_digest: bytes = b""  # of those modules


@frozen(kw_only=True)
class Parsed:
    """One version of a file. What is None could not be had."""

    prose: Prose | None
    code: Code | None = None
    tests: TestFile | None = None
    exclusions: frozenset[str] = frozenset()  # how a conftest.py keeps tests from counting


def literals(words: Words) -> set[str]:
    return {word for word in words if word[0] == '"' or word[0].isdigit()}
