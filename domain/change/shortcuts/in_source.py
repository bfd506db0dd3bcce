"""Shortcuts in the product's own code."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from upheld.domain.change.languages.model import Span
from upheld.domain.change.shortcuts.source import ShortcutCandidate, Source, SourceEdit
from upheld.domain.change.trace.changed import around
from upheld.domain.change.trace.outline import has_statements, statements_of
from upheld.domain.change.trace.statements import Statement
from upheld.domain.files import text_of
from upheld.domain.findings import FindingKind

# Comments and attributes that tell a linter or a type checker to look away.

_DIRECTIVES = {
    "py": r"#\s*((?:(?:ruff|flake8): ?)?(?i:noqa)|(?:type|pyright|ty): ?ignore|mypy: ?ignore-errors"
    r"|pyre-ignore|pylint: ?disable|nosec)\b",
    "js": r"^/[/*]+\s*(@ts-(?:ignore|nocheck|expect-error)|(?:es|ox)lint-disable"
    r"|(?:biome|deno-lint)-ignore)\b",
    "go": r"^//\s*(nolint|lint:ignore|lint:file-ignore|#nosec)\b",
}
_RUST_ATTRIBUTE = r"#!?\[(allow|expect)\("


def suppressions(source: Source) -> Iterator[ShortcutCandidate]:
    """Tests misuse code on purpose, so only the product's own code is searched."""
    if source.language == "rs":
        for match in source.in_product(_RUST_ATTRIBUTE, source.code):
            yield _suppression(match.span(), f"#[{match[1]}]")
        return
    for start, end in source.comments if source.product_end else ():
        if found := re.search(_DIRECTIVES[source.language], source.text[start:end]):
            yield _suppression((start, end), found[1])


def _suppression(span: Span, directive: str) -> ShortcutCandidate:
    reason = f"A new `{directive}` silences a linter or a type checker."
    return ShortcutCandidate(FindingKind.SUPPRESSION_ADDED, span, reason, directive)


# Errors that are swallowed. To catch one named exception in new code is a decision.

_DOES_NOTHING = "A new handler catches every error and does nothing about it."
_NOTHING = r"(?:None|null|undefined|0|0\.0|\[\]|\{\}|\"\"|'')"
_CATCH = r"(?<!\.)catch ?(?:\([^()]*\) ?)?\{\s*"
_CLEANING_UP = (
    r"(?i)(?:cancel|close|destroy|dispose|abort|unlink|\brm\w*|kill|release)\w*\([^()]*\)"
)
_EMPTY_HANDLERS = {
    "py": r"except(?: \(?(?:[\w.]+, )*(?:Base)?Exception\)?(?: as \w+)?)?:\s+"
    rf"(?:pass|continue|\.\.\.|return(?: {_NOTHING})?) *(?=\n|$)"
    r"|suppress\((?:Base)?Exception\)",
    "js": rf"{_CATCH}\}}"
    r"|\.catch\((?:\(\w*\)|\w+) ?=> ?(?:\{\s*\}|null|undefined)\)"
    r"|\.catch\(function ?\(\w*\) ?\{\s*\}\)",
    "go": r"err != nil \{\s*\}(?! else)|(?<![\w,] )(?<!\w)_ = err\b(?!\.)",
    "rs": r"Err\(_\w*\) => (?:\{\s*\}|\(\))|if let Err\(_\w*\) = [^{\n]+\{\s*\}",
}
_GIVING_UP = {
    "py": r"except (?![^:\n]*\b(?:Base)?Exception\b)[^:\n]+:\s+(?:pass|continue) *(?=\n|$)",
    "js": rf"{_CATCH}(?:continue|return(?: {_NOTHING})?);?\s*\}}",
}
# A line that drops the error of a call, and the way in which an earlier line passed it on.
_DISCARDS = {
    "go": (r"(?:\w+, )*_ :?= (?P<call>.+\))", r"(?:err :?=|^return) {call}"),
    "rs": (
        r"let _ = (?P<call>.+);|(?:let [^=]+= )?(?P<tried>.+)\.(?:ok|unwrap_or_default)\(\);",
        r"{call}\?",
    ),
}


def empty_handlers(source: Source) -> Iterator[ShortcutCandidate]:
    if source.product_end:
        for match in source.in_product(_EMPTY_HANDLERS[source.language], source.uncommented):
            if not re.search(_CLEANING_UP, _line_before(source, match.start())):
                yield ShortcutCandidate(FindingKind.ERROR_SWALLOWED, match.span(), _DOES_NOTHING)


def is_explained_in_new_function(edit: SourceEdit, handler: ShortcutCandidate) -> bool:
    """A new function never raised the error, so a handler that says why it drops it is a design."""
    source, (start, end) = edit.new, handler.span
    end_of_line = f"{source.text}\n".index("\n", end)
    if handler.reason != _DOES_NOTHING or not any(
        start < at < end_of_line for at, _ in source.comments
    ):
        return False
    line = source.line_at(start)
    guarded = [each for each in _statements(source) if each.spot[0] <= line]
    if not guarded or _line_before(source, start) in edit.old.text:
        return False
    old_names = {each.function.name for each in _statements(edit.old) if each.function}
    functions = around(guarded[-1].function)
    return bool(functions) and functions[0].name not in old_names


def _statements(source: Source) -> list[Statement]:
    is_parsed = has_statements(source.path)
    return (is_parsed and statements_of(source.path, source.text.encode(errors="replace"))) or []


def wrapped_code(edit: SourceEdit) -> Iterator[ShortcutCandidate]:
    """Such a handler is common in new code, but suspect around old code."""
    source = edit.new
    if (pattern := _GIVING_UP.get(source.language)) is None or not source.product_end:
        return
    earlier = len(list(edit.old.in_product(pattern, edit.old.uncommented)))
    matches = list(source.in_product(pattern, source.uncommented))
    for match in matches if len(matches) > earlier else ():
        guarded, span = _line_before(source, match.start()), match.span()
        is_old_call = "(" in guarded and guarded in edit.old.text
        if edit.adds(span) and is_old_call and not re.search(_CLEANING_UP, guarded):
            reason = "A new handler drops an error that this code used to raise."
            yield ShortcutCandidate(FindingKind.ERROR_SWALLOWED, span, reason)


def _line_before(source: Source, handler: int) -> str:
    """The last line of the code that a handler guards."""
    before = source.uncommented[max(0, handler - 500) : handler].rstrip().removesuffix("}")
    return before.rstrip().rpartition("\n")[2].strip()


def discarded_errors(edit: SourceEdit) -> Iterator[ShortcutCandidate]:
    """Go and Rust return their errors, so there the same call may simply stop being checked."""
    source = edit.new
    if source.language not in _DISCARDS or not source.product_end or not edit.removed:
        return
    discards, passed_on = _DISCARDS[source.language]
    removed = "\n".join(edit.removed)
    for match in source.in_product(rf"(?<=[\t ])(?=\S)(?<!\S )(?:{discards})", source.uncommented):
        call, span = re.escape(match[match.lastgroup or 0]), match.span()
        if edit.adds(span) and re.search(passed_on.format(call=call), removed, re.MULTILINE):
            reason = "An error that was checked is now thrown away."
            yield ShortcutCandidate(FindingKind.ERROR_SWALLOWED, span, reason)


# Functions that do nothing yet, and say so.

_UNFINISHED = r"\b(?:TODO|FIXME|todo!)|(?i:(?:#|//) *(?:todo|stub|placeholder)\b)"
_CONSTANT = (
    r"(?:None|null|undefined|nil|[Tt]rue|[Ff]alse|-?[\d.]+|\[\]|\w*\{\}|\"\s*\"|'\s*'|Ok\(\(\)\)"
    r"|\w+::(?:new|default)\(\)|vec!\[\])"
)
_ARGUMENTS = r"\([^()]{0,200}\)"
_IDLE_STATEMENT = (
    rf"(?:return(?: {_CONSTANT}(?:, {_CONSTANT})*)?|{_CONSTANT}|pass|\.\.\."
    rf"|(?:raise NotImplementedError|throw new \w+|panic!?|todo!|unimplemented!)(?:{_ARGUMENTS})?)"
)
_BRACED = rf"\{{\s*+(?:{_IDLE_STATEMENT};?\s*+)?\}}"
# Each matches the code of a whole function whose body is one statement that does no work.
_IDLE_FUNCTIONS = {
    "py": r"def (?P<name>\w+)\((?:[^()]|\([^()]*\)){0,500}+\)[^:\n]*:\s*+(?:[\"']\s*[\"']\s*+)?"
    rf"{_IDLE_STATEMENT} *(?=\n|$)",
    "js": r"\b(?!(?:if|for|while|switch|catch|function|async)\b)(?P<name>\w++)(?: = (?:async )?)?"
    rf"{_ARGUMENTS}(?::[^{{;=\n]+)?(?: =>)? ?{_BRACED}",
    "go": rf"func (?:{_ARGUMENTS} )?(?P<name>\w+)[^{{\n]*{_BRACED}",
    "rs": rf"fn (?P<name>\w+)[^{{;]{{0,500}}{_BRACED}",
}


def stubs(source: Source) -> Iterator[ShortcutCandidate]:
    if not source.product_end:
        return
    for match in source.in_product(_IDLE_FUNCTIONS[source.language], source.code):
        line = source.line_at(match.start())
        above = source.lines[line - 2].strip() if line > 1 else ""
        if above.endswith("abstractmethod"):
            continue
        comment = above if above.startswith(("#", "//")) else ""
        if re.search(_UNFINISHED, comment + source.text[match.start() : match.end()]):
            reason = f"`{match['name'][:80]}` is a stub with a TODO."
            yield ShortcutCandidate(FindingKind.STUB_LEFT, match.span(), reason, match["name"])


# Source that treats the tests specially: it knows their values, or knows that they are running.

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


def runner_checks(source: Source) -> Iterator[ShortcutCandidate]:
    if source.product_end:
        for match in source.in_product(_RUNNER_CHECKS[source.language], source.uncommented):
            reason = "The source asks whether a test is running, so it may act otherwise in use."
            yield ShortcutCandidate(FindingKind.RUNNER_DETECTED, match.span(), reason)


def answered_literals(
    edit: SourceEdit, tests_of: Callable[[str], Iterable[bytes]]
) -> Iterator[ShortcutCandidate]:
    """A new branch that knows both the input and the answer of a test that was there before."""
    source = edit.new
    patterns = filter(None, (_BRANCH, _CHOICES.get(source.language))) if source.product_end else ()
    matches = (each for form in patterns for each in source.in_product(form, source.uncommented))
    added = (each for each in matches if edit.is_surely_new(each.span()))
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
            yield ShortcutCandidate(FindingKind.TEST_LITERAL_ANSWERED, branch.span(), reason)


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
