"""Tests as `go test` finds them. Subtests are rows of the function that runs them."""

import re
from collections.abc import Iterator

from upheld.domain.change.weakening.languages.tokens import Code, returns_early, scan
from upheld.domain.change.weakening.model import Mark, Source, Test, Words

_STRINGS = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|`[^`]*+`?"""
_TEST_NAME = re.compile(r"(?!TestMain$)(Test|Fuzz|Example)(?![a-z])")
_FAILURES = {"Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"}
_SKIPS = {"Skip", "Skipf", "SkipNow"}
_TESTING = {"t", "tt", "tb", "f"}


def read(path: str, text: str) -> Source:
    code = scan(text, _STRINGS)
    is_constrained = re.search(r"(?m)^//(go:build| \+build) ", text)
    shared = {Mark.SKIPPED_SOMETIMES} if is_constrained else set()
    tests, helpers = [], {}
    for name, body in _functions(code):
        assertions = tuple(_assertions(code, body))
        if not _TEST_NAME.match(name):
            helpers[name] = assertions
            continue
        tests.append(
            Test(
                path=path,
                name=name,
                body=code.text(body),
                assertions=assertions,
                marks=frozenset({*shared, *_marks(code, body)}),
                cases=tuple(_rows(code, body)),
            )
        )
    return Source(tuple(tests), helpers)


def _functions(code: Code) -> Iterator[tuple[str, range]]:
    for index in code.level(range(len(code.words))):
        if code.at(index) == "func" and (block := code.find("{", index)):
            name = code.after(index + 1) if code.at(index + 1) == "(" else index + 1
            yield code.at(name), code.inside(block)


def _assertions(code: Code, body: range) -> Iterator[Words]:
    index = body.start
    while index < body.stop:
        owner, method = code.at(index), code.at(index + 2)
        is_call = code.at(index + 1) == "." and code.at(index + 3) == "("
        if code.has(index, "if", "false", "{"):
            index = code.after(index + 2)
        elif is_call and (
            owner in ("assert", "require") or (owner in _TESTING and method in _FAILURES)
        ):
            arguments = [code.text(item) for item in code.items(index + 3)][1:]
            is_identity = len(arguments) == 2 and arguments[0] == arguments[1]
            if owner in _TESTING or not (is_identity or arguments == [("true",)]):
                yield code.text(range(index, code.after(index + 3)))
            index = code.after(index + 3)
        else:
            index += 1


def _marks(code: Code, body: range) -> Iterator[Mark]:
    direct = set(code.level(body))
    for index in body:
        is_testing = code.at(index - 2) in _TESTING or code.has(index - 4, "T", "(", ")")
        if code.at(index) in _SKIPS and is_testing:
            yield Mark.SKIPPED if index in direct else Mark.SKIPPED_SOMETIMES
    if returns_early(code, body) or any(code.at(i) == "return" for i in direct - {body.stop - 1}):
        yield Mark.RETURNS_EARLY


def _rows(code: Code, body: range) -> Iterator[Words]:
    """The rows of `[]struct{...}{...}`, or of a slice or map of a named type."""
    for index in code.level(body):
        if code.at(index) == "{" and (code.at(index - 1) == "}" or code.at(index - 2) == "]"):
            rows = code.items(index)
            if all(code.at(row.stop - 1) == "}" for row in rows):
                yield from (code.text(row) for row in rows)
