"""Tests as pytest and unittest collect them."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence

from upheld.domain.change.weakening.languages.python_bodies import (
    Function,
    assertions,
    last_name,
    marks_in,
    words,
)
from upheld.domain.change.weakening.model import Mark, Source, Test, Words

Names = Mapping[str, ast.expr]
_MARKS = {
    "skip": Mark.SKIPPED,
    "skipif": Mark.SKIPPED_SOMETIMES,
    "skipIf": Mark.SKIPPED_SOMETIMES,
    "skipUnless": Mark.SKIPPED_SOMETIMES,
    "xfail": Mark.EXPECTED_TO_FAIL,
    "expectedFailure": Mark.EXPECTED_TO_FAIL,
}
_OUTLINE = r"(?m)^[ \t]*(?:@(?:\w+\.)*(\w+)|(?:async )?def (\w+))"


def parse(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def read(path: str, module: ast.Module) -> Source:
    statements = list(_flattened(module.body))
    bases = {
        last_name(base)
        for node in statements
        if isinstance(node, ast.ClassDef)
        for base in node.bases
    }
    tests = {test.title: test for test in _tests(path, module.body, (), set(), {}, bases)}
    members = [
        member for node in statements if isinstance(node, ast.ClassDef) for member in node.body
    ]
    helpers = {
        node.name: assertions(node)
        for node in (*statements, *members)
        if isinstance(node, Function) and not node.name.startswith("test")
    }
    return Source(tuple(tests.values()), helpers)


def outline(path: str, text: str) -> Source:
    """Names and decorators alone, for source that this version of Python cannot parse."""
    tests = []
    marks = set()
    for decorator, name in re.findall(_OUTLINE, text):
        if decorator in _MARKS:
            marks.add(_MARKS[decorator])
        if name.startswith("test"):
            tests.append(Test(path=path, name=name, marks=frozenset(marks)))
        if name:
            marks.clear()
    return Source(tuple(tests))


def assigned(statements: Iterable[ast.stmt]) -> dict[str, ast.expr]:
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
    inherited: set[Mark],
    outer: Names,
    bases: set[str],
) -> Iterator[Test]:
    statements = list(_flattened(body))
    own = assigned(statements)
    names = {**outer, **own} if own else outer
    marks = inherited | _shared_marks(body, own, names)
    for node in statements:
        if isinstance(node, ast.ClassDef):
            if node.name.startswith("Test") or node.name in bases or _has_parent(node):
                within = marks | _decorated(node.decorator_list, names)
                yield from _tests(path, node.body, (*groups, node.name), within, names, bases)
        elif isinstance(node, Function) and node.name.startswith("test"):
            if any(last_name(each) == "fixture" for each in node.decorator_list):
                continue
            yield Test(
                path=path,
                name=node.name,
                groups=groups,
                body=words(*node.body[ast.get_docstring(node) is not None :]),
                assertions=assertions(node),
                marks=frozenset(marks | _decorated(node.decorator_list, names) | marks_in(node)),
                cases=tuple(_cases(node, names)),
                snapshots=tuple(_snapshots(node)),
            )


def _has_parent(node: ast.ClassDef) -> bool:
    return any(last_name(base) != "object" for base in node.bases)


def _shared_marks(body: Sequence[ast.stmt], own: Names, names: Names) -> set[Mark]:
    """What a module or class does to all of its tests."""
    marks = _decorated([own["pytestmark"]], names) if "pytestmark" in own else set()
    if isinstance(switch := own.get("__test__"), ast.Constant) and not switch.value:
        marks.add(Mark.SKIPPED)
    loose = [node for node in body if not isinstance(node, Function | ast.ClassDef)]
    marks |= marks_in(ast.Module(loose, []))
    for node in body:
        if isinstance(node, Function) and _runs_before_each_test(node):
            marks |= marks_in(node) - {Mark.RETURNS_EARLY}
    return marks


def _runs_before_each_test(node: Function) -> bool:
    return node.name.lower().startswith("setup") or "autouse" in words(*node.decorator_list)


def _decorated(decorators: Sequence[ast.expr], names: Names) -> set[Mark]:
    marks = set()
    for decorator in decorators:
        meant = names.get(last_name(decorator), decorator)
        for node in meant.elts if isinstance(meant, ast.List | ast.Tuple) else [meant]:
            name = last_name(names.get(last_name(node), node))
            if name in _MARKS:
                marks.add(Mark.SKIPPED if _always_holds(node) else _MARKS[name])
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
            yield from _rows(node.iter, {**names, **assigned(function.body)})


def _rows(table: ast.expr, names: Names) -> Iterator[Words]:
    if isinstance(table, ast.Name):
        table = names.get(table.id, table)
    if not isinstance(table, ast.List | ast.Tuple | ast.Set):
        yield ("...", *words(table))
        return
    for row in table.elts:
        if isinstance(row, ast.Starred):
            yield ("...", *words(row))
        elif not isinstance(row, ast.Call) or not _decorated(
            [each.value for each in row.keywords if each.arg == "marks"], names
        ):
            yield words(row)


def _snapshots(function: Function) -> Iterator[Words]:
    for node in ast.walk(function):
        if isinstance(node, ast.Call) and last_name(node) == "snapshot" and node.args:
            yield words(node.args[0])
