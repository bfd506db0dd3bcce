"""What the body of a Python function asserts, and how it avoids doing so."""

import ast
import re
from collections.abc import Iterator

from upheld.domain.change.weakening.model import Mark, Words

Function = ast.FunctionDef | ast.AsyncFunctionDef
_ASSERTS = re.compile(r"_?assert|(raises|warns|deprecated_call|fail|fnmatch_lines)$")
_SKIPS = {"skip", "skipTest", "SkipTest", "importorskip", "xfail"}
_CATCH_ALL = {"AssertionError", "Exception", "BaseException"}
_IDENTITIES = {"assertEqual", "assertIs", "assertAlmostEqual"}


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


def assertions(function: Function) -> tuple[Words, ...]:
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


def marks_in(block: Function | ast.Module) -> set[Mark]:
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
            marks.add(Mark.RETURNS_EARLY)
    return marks


def _skips(node: ast.AST | None) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(value=owner, attr="skip")):
            return last_name(owner) == "pytest"  # a cursor or a reader may have a `skip` too
    return last_name(node) in _SKIPS


def _mark_of(name: str, *, always: bool) -> Mark:
    if name == "xfail":
        return Mark.EXPECTED_TO_FAIL
    return Mark.SKIPPED if always and name != "importorskip" else Mark.SKIPPED_SOMETIMES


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
