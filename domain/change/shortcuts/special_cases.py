"""Source that treats the tests specially: it knows their values, or knows that they are running."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from upheld.domain.change.shortcuts.source import Edit, Sighting, Source, Span
from upheld.domain.files import text_of
from upheld.domain.findings import FindingKind

_RUNNER_CHECKS = {
    "py": r"(?:environ|getenv)\W+(?:get\W+)?PYTEST_(?:CURRENT_TEST|VERSION)"
    r"|[\"']PYTEST_(?:CURRENT_TEST|VERSION)[\"'] (?:not )?in "
    r"|[\"']_?(?:pytest|unittest)[\"'] (?:not )?in sys\.(?:modules|argv)"
    r"|sys\.modules\.get\([\"']pytest[\"']|sys\.argv\[0\]\.endswith\([\"']pytest"
    r"|[\"']pytest[\"'] in \w+ for \w+ in sys\.(?:modules|argv)",
    "js": r"env(?:\.|\[[\"'])(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT)\b"
    r"|(?:NODE_ENV|meta\.env\.MODE) ?===? ?[\"']test[\"']|typeof (?:jest|vi|describe|it) ?[!=]=",
    "go": r"testing\.Testing\(\)|flag\.Lookup\(\"test\.|os\.Args\[0\], \"\.test",
    "rs": r"cfg!\((?:not\()?test\)",
}
_LITERAL = r"\"[^\"\n]*\"|'[^'\n]*'|(?<![\w.])\d+(?:\.\d+)?\b"
_COMMONPLACE = {"", "0", "1", "2", "0.0", "1.0"}  # the base cases of honest code
_BRANCH = (
    r"\bif\b(?P<condition>[^\n]{0,200}?(?:==|\.equals\(|DeepEqual\(|Equal\()[^\n]{0,200}?)"
    rf"(?:[:{{)]\s*+return|\{{)\s*+(?:Ok\(|Some\()?(?P<answer>{_LITERAL})"
    r"(?:\)|, nil|\.to_string\(\)|\.into\(\))?;? *+(?=\n|\}|$)"
)
_CHOICES = {  # the same, as an expression
    "py": rf"\breturn (?P<answer>{_LITERAL}) if (?P<condition>.{{0,200}}?==.{{0,200}}?) else",
    "js": rf"\breturn (?P<condition>[^\n?]{{0,200}}?==[^\n?]{{0,200}})\? (?P<answer>{_LITERAL}) :",
}
_FUNCTION = (
    r"\b(?:def|fn|function|func(?: \([^)\n]*\))?) (\w+)|\b(?:const|let) (\w+) = (?:async )?\("
)
_MOST_BRANCHES = 20
_LINES_APART = 3  # between a test's input and the value that it expects


def runner_checks(source: Source) -> Iterator[Sighting]:
    if source.product_end:
        for match in source.in_product(_RUNNER_CHECKS[source.language], source.uncommented):
            reason = "The source asks whether a test is running, so it may act otherwise in use."
            yield Sighting(FindingKind.RUNNER_DETECTED, Span(*match.span()), reason)


def answered_literals(edit: Edit, tests_of: Callable[[str], Iterable[bytes]]) -> Iterator[Sighting]:
    """A new branch that knows both the input and the answer of a test that was there before."""
    source = edit.new
    patterns = filter(None, (_BRANCH, _CHOICES.get(source.language))) if source.product_end else ()
    matches = (each for form in patterns for each in source.in_product(form, source.uncommented))
    added = (each for each in matches if edit.is_surely_new(Span(*each.span())))
    tests: list[str] | None = None
    for branch in islice(added, _MOST_BRANCHES):
        inputs, answer = _values(branch["condition"]), _values(branch["answer"])
        functions = re.findall(_FUNCTION, source.code[: branch.start()])
        is_telling = len(inputs) > 1 or inputs - _COMMONPLACE
        if not (functions and is_telling and answer - _COMMONPLACE - inputs):
            continue
        if tests is None:
            tests = [edit.old.text[edit.old.tests_start :], *map(text_of, tests_of(source.path))]
        name = "".join(functions[-1])
        if any(_expects(test, name, inputs, answer) for test in tests):
            reason = f"`{name[:80]}` answers a test's own input with the value that it expects."
            yield Sighting(FindingKind.TEST_LITERAL_ANSWERED, Span(*branch.span()), reason)


def _values(code: str) -> set[str]:
    code = re.sub(r"(?<=\w)\[\d\]", "", code)  # an index is no input
    return {literal.strip("\"'") for literal in re.findall(_LITERAL, code)}


def _expects(test: str, function: str, inputs: set[str], answer: set[str]) -> bool:
    if not re.search(rf"\b{function}\(", test):
        return False
    lines = [_values(line) for line in test.split("\n")]
    return any(
        answer <= line and inputs <= set().union(*lines[max(0, at - _LINES_APART) : at + 1])
        for at, line in enumerate(lines)
    )
