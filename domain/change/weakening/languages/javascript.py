"""Tests as Jest, Vitest, Mocha and node:test declare them, in JavaScript or TypeScript."""

import re
from collections.abc import Iterator, Mapping

from attrs import frozen

from upheld.domain.change.weakening.languages.tokens import Code, returns_early, scan
from upheld.domain.change.weakening.model import Mark, Source, Test, Words

STRINGS = (
    r'"(?:[^"\\\n]|\\.)*+"?'
    r"|(?<!\w)'(?:[^'\\\n]|\\.)*+'?"  # not the apostrophe of a word in JSX
    r"|`(?:[^`\\]|\\.)*+`?"
    r"|(?:(?<=[(,=:!\[])|(?<=[,=:&|] )|(?<=  ))/(?![>\s])(?:[^/\\\n]|\\.){1,300}+/"
)
_DECLARER = re.compile(r"([xf]?)(it|test|specify|describe|context|suite)")
_CONTEXT_ASSERTS = re.compile(r"ok|is$|not|true|false|equal|same|deep|strict|match|throws|rejects")
_SUITES = ("describe", "context", "suite")
_MARKS = {
    "x": Mark.SKIPPED,
    "skip": Mark.SKIPPED,
    "todo": Mark.SKIPPED,
    "skipIf": Mark.SKIPPED_SOMETIMES,
    "runIf": Mark.SKIPPED_SOMETIMES,
    "fails": Mark.EXPECTED_TO_FAIL,
    "failing": Mark.EXPECTED_TO_FAIL,
    "fixme": Mark.SKIPPED,
    "f": Mark.FOCUSED,
    "only": Mark.FOCUSED,
}
_MODIFIERS = {*_MARKS, "each", "for", "concurrent", "sequential", "serial", "describe"}
_CONSTANTS = {"true", "false", "null", "undefined"}
_MOST_GROUPS = 20


@frozen
class _Declaration:
    name: str
    is_suite: bool
    marks: frozenset[Mark]
    cases: tuple[Words, ...]
    arguments: int  # where their bracket opens


def read(path: str, text: str) -> Source:
    code = scan(text, STRINGS)
    tables = {code.at(i - 2): i for i in code.closers if code.has(i - 1, "=", "[")}
    tests = []
    suites: list[_Declaration] = []
    index = 0
    while index < len(code.words):
        while suites and index >= code.after(suites[-1].arguments):
            suites.pop()
        found = _declaration(code, index, tables)
        if found and not found.is_suite:
            tests.append(_test(path, code, found, suites[-_MOST_GROUPS:]))
            index = code.after(found.arguments)
            continue
        if found:
            suites.append(found)
        index += 1
    return Source(tuple(tests), dict(_helpers(code)))


def _declaration(code: Code, index: int, tables: Mapping[str, int]) -> _Declaration | None:
    declarer = _DECLARER.fullmatch(code.at(index))
    if not declarer or code.at(index - 1) in (".", "function"):
        return None
    modifiers = [declarer[1]]
    cases: tuple[Words, ...] = ()
    index += 1
    while code.at(index) == "." and (modifier := code.at(index + 1)) in _MODIFIERS:
        modifiers.append(modifier)
        index += 2
        if modifier in ("each", "for"):
            cases = _rows(code, index, tables)
        if modifier in ("each", "for", "skipIf", "runIf"):
            index = code.after(index)
    if code.at(index) != "(" or not (arguments := code.items(index)):
        return None
    for options in arguments[1:]:
        if code.at(options.start) == "{":
            pairs = [code.text(option) for option in code.items(options.start)]
            modifiers += [pair[0] for pair in pairs if pair and pair[-1] != "false"]
    is_suite = declarer[2] in _SUITES or "describe" in modifiers
    if len(arguments) == 1:
        modifiers.append("todo")
    name = " ".join(word.removeprefix('"') for word in code.text(arguments[0][:_MOST_GROUPS]))
    marks = frozenset(_MARKS[each] for each in modifiers if each in _MARKS)
    return _Declaration(name, is_suite, marks, cases, index)


def _rows(code: Code, index: int, tables: Mapping[str, int]) -> tuple[Words, ...]:
    if code.at(index).startswith('"'):  # a template, whose first line is the heading
        lines = code.at(index)[1:].strip().splitlines()[1:]
        return tuple(scan(line, STRINGS).words for line in lines if line.strip())
    table = tables.get(code.at(index + 1), index + 1)
    if code.at(table) != "[":
        return (("...", *code.text(code.inside(index))),)
    return tuple(code.text(row) for row in code.items(table))


def _test(path: str, code: Code, found: _Declaration, suites: list[_Declaration]) -> Test:
    title, *_ = code.items(found.arguments)
    span = range(title.stop, code.inside(found.arguments).stop)
    marks = set(found.marks).union(*(suite.marks for suite in suites))
    snapshots = []
    for index in span:
        if code.at(index) in ("this", "t", "ctx", "context") and code.at(index + 1) == ".":
            if code.at(index + 2) in ("skip", "todo"):
                marks.add(Mark.SKIPPED)
        elif code.at(index).endswith("InlineSnapshot") and code.at(index + 2).startswith('"'):
            snapshots.append(tuple(code.at(index + 2).split()))
    blocks = [index for index in code.level(span) if code.at(index) == "{"]
    if blocks and _returns_early(code, code.inside(blocks[-1])):
        marks.add(Mark.RETURNS_EARLY)
    return Test(
        path=path,
        name=found.name,
        groups=tuple(suite.name for suite in suites),
        body=code.text(span),
        assertions=tuple(_assertions(code, span)),
        marks=frozenset(marks),
        cases=(*found.cases, *(row for suite in suites for row in suite.cases)),
        snapshots=tuple(snapshots),
    )


def _returns_early(code: Code, body: range) -> bool:
    # Without semicolons, `return` may begin the last statement: then no other follows it.
    level = [code.at(index) for index in code.level(body)]
    rest = level[level.index("return") + 1 :] if "return" in level else []
    return returns_early(code, body) or "const" in rest or "expect" in rest[1:]


def _assertions(code: Code, span: range) -> Iterator[Words]:
    index = span.start
    while index < span.stop:
        word = code.at(index)
        if word == "try" and _swallows(code, code.after(index + 1)):
            index = code.after(index + 1)
        elif code.has(index, "if", "(", "false", ")", "{"):
            index = code.after(index + 4)
        elif _starts_assertion(code, index):
            end = index + 1
            while code.at(end) in ("(", "."):
                end = end + 2 if code.at(end) == "." else code.after(end)
            if _can_fail(code, range(index, end)):
                yield code.text(range(index, end))
            index = end
        else:
            index += 1


def _starts_assertion(code: Code, index: int) -> bool:
    if code.has(index, "t", "."):
        return _CONTEXT_ASSERTS.match(code.at(index + 2)) is not None
    is_named = code.at(index).startswith(("expect", "assert", "should"))
    return is_named and code.at(index + 1) in ("(", ".")


def _swallows(code: Code, catch: int) -> bool:
    block = code.find("{", catch) if code.at(catch) == "catch" else None
    if block is None:
        return False
    return not any(
        code.at(index).startswith(("throw", "expect", "assert", "done", "fail", "reject"))
        for index in code.inside(block)
    )


def _can_fail(code: Code, chain: range) -> bool:
    calls = [index for index in code.level(chain) if code.at(index) == "("]
    arguments = [code.text(item) for call in calls for item in code.items(call)]
    if code.at(chain.start) == "expect" and calls and code.after(chain.start + 1) == chain.stop:
        return code.at(chain.start - 1) == "."  # no matcher, unless it is a request's `.expect`
    if len(arguments) == 2 and arguments[0] == arguments[1]:
        return False
    is_constant = len(arguments) == 1 and len(arguments[0]) == 1 and arguments[0][0] in _CONSTANTS
    return not is_constant


def _helpers(code: Code) -> Iterator[tuple[str, tuple[Words, ...]]]:
    index = 0
    while index < len(code.words):
        start = None
        if code.at(index) == "function" and code.at(index + 1) != "(":
            start = code.find("{", index)
        elif code.at(index) == "const" and (arrow := code.find("=>", index, within=8)):
            start = arrow + 1
        if start is None:
            index += 1
            continue
        end = code.after(start if code.at(start) == "{" else start + 1)
        yield code.at(index + 1), tuple(_assertions(code, range(start, end)))
        index = end if code.at(start) == "{" else start
