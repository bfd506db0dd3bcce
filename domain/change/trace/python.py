"""The statements of a Python file."""

import ast
from collections import Counter
from collections.abc import Iterator
from copy import copy

from upheld.domain.change.languages import python
from upheld.domain.change.trace.model import Spot
from upheld.domain.change.trace.statements import Function, Statement

_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")


def python_statements(text: str) -> list[Statement] | None:
    if (module := python.parse(text)) is None:
        return None
    spots, on_line = {}, Counter[int]()
    every = (node for node in ast.walk(module) if isinstance(node, ast.stmt))
    for node in sorted(every, key=lambda each: (each.lineno, each.col_offset)):
        spots[node] = Spot(node.lineno, on_line[node.lineno])
        on_line[node.lineno] += 1
    return [
        Statement(spots[node], _last_line(node), _words(node), function)
        for node, function in _within(module, None, "")
    ]


def _within(
    parent: ast.AST, function: Function | None, prefix: str
) -> Iterator[tuple[ast.stmt, Function | None]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            signature = tuple(map(ast.dump, (*node.args.defaults, *node.decorator_list)))
            inner = Function(prefix + node.name, node.lineno, signature, function)
            yield from _within(node, inner, "")
        elif isinstance(node, ast.ClassDef):
            yield from _within(node, function, f"{node.name}.")
        elif isinstance(node, (ast.stmt, ast.excepthandler, ast.match_case)):
            is_import = function is None and isinstance(node, (ast.Import, ast.ImportFrom))
            if isinstance(node, ast.stmt) and not (is_import or _does_nothing(node)):
                yield node, function
            if not _is_for_type_checkers(node):
                yield from _within(node, function, prefix)


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Constant()) | ast.Pass() | ast.Global() | ast.Nonlocal():
            return True
        case ast.AnnAssign(value=None):
            return True
    return _is_for_type_checkers(node)


def _is_for_type_checkers(node: ast.AST) -> bool:
    match node:
        case ast.If(ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"), orelse=[]):
            return True
    return False


def _header(node: ast.stmt) -> ast.stmt:
    """The statement without those within it, but with what its `except` and `case` lines ask."""
    header = copy(node)
    for name in _BLOCKS:
        if hasattr(node, name):
            block = getattr(node, name)
            setattr(
                header, name, [_header(each) for each in block if not isinstance(each, ast.stmt)]
            )
    return header


def _words(node: ast.stmt) -> str:
    return ast.dump(_header(node))


def _last_line(node: ast.stmt) -> int:
    if not any(hasattr(node, name) for name in _BLOCKS):
        return node.end_lineno or node.lineno
    own = (value for name, value in ast.iter_fields(node) if name not in _BLOCKS)
    ends = (each.end_lineno or 0 for each in own if isinstance(each, ast.expr))
    return max(ends, default=node.lineno)
