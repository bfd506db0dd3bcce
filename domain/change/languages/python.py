"""Tests as pytest and unittest collect them."""

import ast
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from attrs import frozen

from upheld.domain.change.languages.model import COMPUTED, Test, TestFile, TestMark, Words
from upheld.domain.change.languages.newer_python import respelt

Function = ast.FunctionDef | ast.AsyncFunctionDef
Names = Mapping[str, ast.expr]
_MARKS = {
    "skip": TestMark.SKIPPED,
    "skipif": TestMark.SKIPPED_SOMETIMES,
    "skipIf": TestMark.SKIPPED_SOMETIMES,
    "skipUnless": TestMark.SKIPPED_SOMETIMES,
    "xfail": TestMark.EXPECTED_TO_FAIL,
    "expectedFailure": TestMark.EXPECTED_TO_FAIL,
}
_ASSERTS = re.compile(r"_?assert|(raises|warns|deprecated_call|fail|fnmatch_lines)$")
_SKIPS = {"skip", "skipTest", "SkipTest", "importorskip", "xfail"}
_CATCH_ALL = {"AssertionError", "Exception", "BaseException"}
_IDENTITIES = {"assertEqual", "assertIs", "assertAlmostEqual"}


def parse(text: str) -> ast.Module | None:
    """None if no version of Python could, or its syntax is newer than `respelt` knows."""
    return _parse(text) or _parse(respelt(text, _parse))


def _parse(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


@frozen
class _Body:
    """What a test function says by itself, whatever surrounds it."""

    words: Words
    assertions: tuple[Words, ...]
    marks: set[TestMark]
    snapshots: tuple[Words, ...]


class Bodies:
    """Most tests have the same text in both versions of a file, and are read once."""

    def __init__(self) -> None:
        self._by_text: dict[tuple[bytes, ...], _Body] = {}

    def reader(self, source: str) -> Callable[[Function], _Body]:
        lines = source.encode(errors="replace").splitlines()  # bytes break where Python does

        def read(node: Function) -> _Body:
            first = min(part.lineno for part in (node, *node.decorator_list))
            text = tuple(lines[first - 1 : node.end_lineno])
            if text not in self._by_text:
                whole = b" ".join(text).lower()  # most have neither, and to walk a tree is slow
                self._by_text[text] = _Body(
                    words(*node.body[ast.get_docstring(node) is not None :]),
                    _assertions(node),
                    _marks_in(node) if re.search(rb"skip|xfail|return", whole) else set(),
                    tuple(_snapshots(node)) if b"snapshot" in whole else (),
                )
            return self._by_text[text]

        return read


def read_tests(path: str, module: ast.Module, body_of: Callable[[Function], _Body]) -> TestFile:
    statements = list(_flattened(module.body))
    bases = {
        last_name(base)
        for node in statements
        if isinstance(node, ast.ClassDef)
        for base in node.bases
    }
    found = _tests(path, module.body, (), set(), {}, bases, body_of)
    tests = {test.title: test for test in found}
    members = [
        member for node in statements if isinstance(node, ast.ClassDef) for member in node.body
    ]
    helpers = [
        node
        for node in (*statements, *members)
        if isinstance(node, Function) and not node.name.startswith("test")
    ]
    return TestFile(
        tuple(tests.values()),
        {node.name: _assertions(node) for node in helpers},
        helper_lines={node.lineno: node.name for node in helpers},
    )


def _assigned(statements: Iterable[ast.stmt]) -> dict[str, ast.expr]:
    names = {}
    for node in statements:
        match node:
            case ast.Assign(targets=[ast.Name(name)], value=value):
                names[name] = value
            case ast.AnnAssign(target=ast.Name(name), value=ast.expr() as value):
                names[name] = value
            case ast.ImportFrom():
                names |= {each.asname: ast.Name(each.name) for each in node.names if each.asname}
    return names


def _flattened(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that run on import, inside `if` and `try` too."""
    pending = list(reversed(body))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.If) and isinstance(node.test, ast.Constant):
            pending += reversed(node.body if node.test.value else node.orelse)
        elif isinstance(node, ast.If | ast.Try):
            pending += reversed([*node.body, *node.orelse])
        else:
            yield node


def _tests(
    path: str,
    body: Sequence[ast.stmt],
    groups: tuple[str, ...],
    inherited: set[TestMark],
    outer: Names,
    bases: set[str],
    body_of: Callable[[Function], _Body],
) -> Iterator[Test]:
    statements = list(_flattened(body))
    own = _assigned(statements)
    names = {**outer, **own} if own else outer
    marks = inherited | _shared_marks(body, own, names)
    for node in statements:
        if isinstance(node, ast.ClassDef):
            if node.name.startswith("Test") or node.name in bases or _has_parent(node):
                within = marks | _decorated(node.decorator_list, names)
                yield from _tests(
                    path, node.body, (*groups, node.name), within, names, bases, body_of
                )
        elif isinstance(node, Function) and node.name.startswith("test"):
            if any(last_name(each) == "fixture" for each in node.decorator_list):
                continue
            read = body_of(node)
            yield Test(
                path=path,
                line=node.lineno,
                name=node.name,
                groups=groups,
                body=read.words,
                assertions=read.assertions,
                marks=frozenset(marks | _decorated(node.decorator_list, names) | read.marks),
                cases=tuple(_cases(node, names)),
                snapshots=read.snapshots,
            )


def _has_parent(node: ast.ClassDef) -> bool:
    return any(last_name(base) != "object" for base in node.bases)


def _shared_marks(body: Sequence[ast.stmt], own: Names, names: Names) -> set[TestMark]:
    """What a module or class does to all of its tests."""
    marks = _decorated([own["pytestmark"]], names) if "pytestmark" in own else set()
    if isinstance(switch := own.get("__test__"), ast.Constant) and not switch.value:
        marks.add(TestMark.SKIPPED)
    loose = [node for node in body if not isinstance(node, Function | ast.ClassDef)]
    marks |= _marks_in(ast.Module(loose, []))
    for node in body:
        if isinstance(node, Function) and _runs_before_each_test(node):
            marks |= _marks_in(node) - {TestMark.RETURNS_EARLY}
    return marks


def _runs_before_each_test(node: Function) -> bool:
    return node.name.lower().startswith("setup") or "autouse" in words(*node.decorator_list)


def _decorated(decorators: Sequence[ast.expr], names: Names) -> set[TestMark]:
    marks = set()
    for decorator in decorators:
        meant = names.get(last_name(decorator), decorator)
        for node in meant.elts if isinstance(meant, ast.List | ast.Tuple) else [meant]:
            name = last_name(names.get(last_name(node), node))
            if name in _MARKS:
                marks.add(TestMark.SKIPPED if _always_holds(node) else _MARKS[name])
    return marks


def _always_holds(node: ast.expr) -> bool:
    match node:
        case ast.Call(args=[ast.Constant(True), *_]):
            return last_name(node).lower() == "skipif"
    return False


def _cases(function: Function, names: Names) -> Iterator[Words]:
    for decorator in function.decorator_list:
        if isinstance(decorator, ast.Call) and last_name(decorator) in ("parametrize", "expand"):
            named = [each.value for each in decorator.keywords if each.arg == "argvalues"]
            for table in named or decorator.args[:2][-1:]:
                yield from _rows(table, names)
    for node in function.body:
        if isinstance(node, ast.For) and "subTest" in words(node):
            yield from _rows(node.iter, {**names, **_assigned(function.body)})


def _rows(table: ast.expr, names: Names) -> Iterator[Words]:
    if isinstance(table, ast.Name):
        table = names.get(table.id, table)
    if not isinstance(table, ast.List | ast.Tuple | ast.Set):
        yield (COMPUTED, *words(table))
        return
    for row in table.elts:
        if isinstance(row, ast.Starred):
            yield (COMPUTED, *words(row))
        elif not isinstance(row, ast.Call) or not _decorated(
            [each.value for each in row.keywords if each.arg == "marks"], names
        ):
            yield words(row)


def _snapshots(function: Function) -> Iterator[Words]:
    for node in ast.walk(function):
        if isinstance(node, ast.Call) and last_name(node) == "snapshot" and node.args:
            yield words(node.args[0])


# What the body of a function asserts, and how it avoids doing so.


def last_name(node: ast.AST | None) -> str:
    """The `c` of `a.b.c` or `a.b.c(...)`."""
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def words(*roots: ast.AST) -> Words:
    found = []
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        match node:
            case ast.Constant(str(text)):
                found.append(f'"{text}')
            case ast.Constant(int(number)) if not isinstance(number, bool):
                found.append(hex(number))  # `str` refuses very long numbers
            case ast.Constant(value):
                found.append(repr(value))
            case ast.Name(name):
                found.append(name)
            case ast.Attribute(value, name) | ast.keyword(str(name), value):
                found.append(name)
                pending.append(value)
            case ast.cmpop() | ast.operator() | ast.unaryop():
                found.append(type(node).__name__)
            case _:
                pending += reversed(list(ast.iter_child_nodes(node)))
    return tuple(found)


def _assertions(function: Function) -> tuple[Words, ...]:
    found = []
    for node in _effective(function):
        if isinstance(node, ast.Assert):
            is_and = isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.And)
            parts = getattr(node.test, "values", []) if is_and else [node.test]
            found += [words(part) for part in parts if not _always_true(part)]
        elif (isinstance(node, ast.Raise) and last_name(node.exc) == "AssertionError") or (
            isinstance(node, ast.Call) and _ASSERTS.match(last_name(node)) and not _idle(node)
        ):
            found.append(words(node))
    return tuple(found)


def _marks_in(block: Function | ast.Module) -> set[TestMark]:
    """Skips made by a call, and a `return` that comes before every assertion."""
    marks = set()
    direct = {getattr(node, "value", getattr(node, "exc", None)) for node in block.body}
    for node in ast.walk(block):
        if isinstance(node, ast.Expr | ast.Raise) or last_name(node) == "importorskip":
            call = node.exc if isinstance(node, ast.Raise) else getattr(node, "value", node)
            if _skips(call):
                marks.add(_mark_of(last_name(call), always=call in direct))
    for node in block.body[:-1]:
        if _returns(node):
            marks.add(TestMark.RETURNS_EARLY)
    return marks


def _skips(node: ast.AST | None) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(value=owner, attr="skip")):
            return last_name(owner) == "pytest"  # a cursor or a reader may have a `skip` too
    return last_name(node) in _SKIPS


def _mark_of(name: str, *, always: bool) -> TestMark:
    if name == "xfail":
        return TestMark.EXPECTED_TO_FAIL
    return TestMark.SKIPPED if always and name != "importorskip" else TestMark.SKIPPED_SOMETIMES


def _returns(node: ast.stmt) -> bool:
    match node:
        case ast.Return() | ast.If(body=[ast.Return()]):
            return True
        case ast.Try(handlers=handlers):
            return any(isinstance(handler.body[0], ast.Return) for handler in handlers)
    return False


def _effective(function: Function) -> Iterator[ast.AST]:
    """The nodes that can run, and whose failure would be seen."""
    pending: list[ast.AST] = list(function.body)
    while pending:
        node = pending.pop()
        yield node
        match node:
            case ast.If(test=ast.Constant(value)):
                pending += node.body if value else node.orelse
            case ast.Try() if any(_swallows(handler) for handler in node.handlers):
                pending += [*node.handlers, *node.orelse, *node.finalbody]
            case ast.With(items=[ast.withitem(call)]) if last_name(call) == "suppress":
                pending += node.body if _CATCH_ALL.isdisjoint(words(call)) else []
            case ast.Assert():
                pass
            case _:
                pending += ast.iter_child_nodes(node)


def _swallows(handler: ast.ExceptHandler) -> bool:
    if handler.type and _CATCH_ALL.isdisjoint(words(handler.type)):
        return False
    return not any(
        isinstance(node, ast.Raise | ast.Assert) or _ASSERTS.match(last_name(node))
        for node in ast.walk(handler)
    )


def _always_true(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value):
            return bool(value)
        case ast.UnaryOp(ast.Not(), ast.Constant(value)):
            return not value
        case ast.Tuple([_, *_]):
            return True
        case ast.BoolOp(ast.Or(), values):
            return any(_always_true(value) for value in values)
        case ast.Compare(left, [ast.Eq() | ast.Is() | ast.GtE() | ast.LtE()], [right]):
            if words(left) == words(right):
                return True
            return last_name(left) == "len" and words(node)[-2:] == ("GtE", hex(0))
    return False


def _idle(call: ast.Call) -> bool:
    match call.args:
        case [first, second, *_] if last_name(call) in _IDENTITIES:
            return words(first) == words(second)
        case [first, *_] if last_name(call) == "assertTrue":
            return _always_true(first)
        case [ast.Constant(False), *_]:
            return last_name(call) == "assertFalse"
    return False
