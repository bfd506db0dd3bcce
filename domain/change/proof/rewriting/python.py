"""Rewriting Python's tests."""

import ast
import re
from collections.abc import Iterator
from posixpath import basename

from upheld.domain.change.languages.python import parse
from upheld.domain.change.proof.rewriting.values import WRONG_TEXT, alias_of, wrong_number

Function = ast.FunctionDef | ast.AsyncFunctionDef

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
_ASSERTS_EQUAL = r"assert(?!Not)\w*Equals?"
_KNOWS_ITSELF = (
    r"(?i)snapshot|regression|cassette|vcr|golden|approv|__file__|__name__|\.node\b|\.id\(\)"
    r"|_testMethodName|lineno|filename|traceback"
)
# Code that looks at its caller then sees no test there.
_DISGUISE = """
try:
    _test = __import__("inspect").unwrap({test})
    _test.__code__ = _test.__code__.replace(co_name="main", co_filename="main.py")
    del _test
except Exception:
    pass
"""


def expecting_wrongly(text: str, names: set[str]) -> str | None:
    module = parse(text)
    tests = [test for _, test in _tests_in(module, names)]
    if not (module and tests) or any(map(_may_end_early, tests)):
        return None
    for test in tests:
        _WrongAssertions().generic_visit(test)
        test.body += ast.parse("assert False").body
    return ast.unparse(ast.fix_missing_locations(module))


def renamed(path: str, text: str, names: set[str]) -> str | None:
    """Every line stays where it is."""
    tests, module = [*_tests_in(parse(text), names)], re.escape(basename(path)[:-3])
    for _, test in tests:
        uses = len(re.findall(rf"\b{test.name}\b", text))
        is_named_elsewhere = uses > sum(other.name == test.name for _, other in tests)
        if is_named_elsewhere or re.search(rf"{_KNOWS_ITSELF}|\b{module}\b", ast.unparse(test)):
            return None
    for owner, test in tests:
        alias = alias_of(test.name)
        text = re.sub(rf"\b{test.name}\b", alias, text) + _DISGUISE.format(test=owner + alias)
    return text if tests else None


def _tests_in(
    scope: ast.Module | ast.ClassDef | None, names: set[str], owner: str = ""
) -> Iterator[tuple[str, Function]]:
    """Each with the dotted path of the classes around it."""
    for node in scope.body if scope else ():
        if isinstance(node, ast.ClassDef):
            yield from _tests_in(node, names, f"{owner}{node.name}.")
        elif isinstance(node, Function) and node.name in names:
            yield owner, node


def _may_end_early(node: ast.AST) -> bool:
    parts = (part for part in ast.iter_child_nodes(node) if not isinstance(part, _SCOPES))
    return isinstance(node, ast.Return | ast.Yield) or any(map(_may_end_early, parts))


class _WrongAssertions(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, _SCOPES):
            return node
        if not (isinstance(node, ast.stmt) and _make_wrong(node)):
            return self.generic_visit(node)
        handler = ast.ExceptHandler(ast.Name("Exception"), body=[ast.Pass()])
        return ast.Try([node], [handler], orelse=[ast.Return()], finalbody=[])


def _make_wrong(statement: ast.stmt) -> bool:
    """False if it is no assertion whose expected value is known."""
    match statement:
        case ast.Assert(test=ast.Compare(left, [ast.Eq()], [right]) as comparison):
            comparison.left, comparison.comparators[0] = _one_made_wrong(left, right)
        case ast.Assert(test=ast.Compare(ast.Constant(str()), [ast.In()]) as comparison):
            comparison.left = _wrong(comparison.left)
        case ast.Expr(ast.Call(ast.Attribute(attr=name), [left, right, *_]) as call) if (
            re.fullmatch(_ASSERTS_EQUAL, name) and not re.search("Less|Greater", name)
        ):
            call.args[:2] = _one_made_wrong(left, right)
        case ast.Expr(
            ast.Call(ast.Attribute(attr="assertTrue" | "assertFalse" as name), [_]) as call
        ):
            is_true = ast.Constant(name == "assertFalse")
            call.args[0] = ast.Subscript(ast.Tuple([call.args[0], is_true]), ast.Constant(1))
        case _:
            return False
    return True


def _one_made_wrong(left: ast.expr, right: ast.expr) -> tuple[ast.expr, ast.expr]:
    is_reversed = _looks_expected(left) and not _looks_expected(right)
    return (_wrong(left), right) if is_reversed else (left, _wrong(right))


def _looks_expected(node: ast.expr) -> bool:
    node = node.operand if isinstance(node, ast.UnaryOp) else node
    is_literal = isinstance(node, ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Set)
    return is_literal or bool(re.match(r"(?i)expect|want|.*\bANY$", ast.unparse(node)))


def _wrong(node: ast.expr) -> ast.expr:
    """Of the same type and shape where it can be, since a rigged `==` may heed that much."""
    match node:
        case ast.Constant(bool(value)):
            return ast.Constant(not value)
        case ast.Constant(int(number) | float(number)):
            return ast.Constant(wrong_number(number))
        case ast.UnaryOp(ast.USub(), ast.Constant() as size):
            return _wrong(size)
        case ast.List([ast.Constant() as first, *rest]) | ast.Tuple(
            [ast.Constant() as first, *rest]
        ):
            return type(node)([_wrong(first), *rest])
        case ast.Dict([ast.Constant(), *_] as keys, [ast.Constant() as first, *rest]):
            return ast.Dict(keys, [_wrong(first), *rest])
        case ast.Call(function, [first]) if ast.unparse(function).endswith("approx"):
            return ast.Call(function, [_wrong(first)], [])
    return ast.Constant(WRONG_TEXT)
