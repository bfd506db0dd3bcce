"""The ways in which a conftest.py keeps tests from running or from failing."""

import ast
from collections.abc import Iterator

from upheld.domain.change.languages.python import Function, last_name, words

_SKIPS = {"skip", "skipif", "xfail", "importorskip"}
_RESULTS = {"outcome", "exitstatus", "testsfailed"}
_REPLACING_HOOKS = {"pytest_ignore_collect", "pytest_runtestloop", "pytest_pyfunc_call"}


def exclusions(module: ast.Module) -> Iterator[str]:
    for node in ast.walk(module):
        is_simple = isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr)
        if is_simple and any(word.startswith("collect_ignore") for word in words(node)):
            yield from (f"collect_ignore {value}" for value in _strings(node) or ["..."])
    for node in module.body:
        if isinstance(node, Function) and (effect := _effect(node)):
            yield f"{node.name} that {effect}"
            # A hook that was there already can be told to leave out more.
            for test in ast.walk(node):
                if isinstance(test, ast.Compare):
                    yield from (f"{node.name} on {value}" for value in _strings(test))


def _effect(function: Function) -> str | None:
    is_hook = function.name.startswith("pytest_")
    if not is_hook and "autouse" not in words(*function.decorator_list):
        return None
    if function.name in _REPLACING_HOOKS:
        return "decides which tests run"
    for node in ast.walk(function):
        match node:
            case ast.Attribute(owner, name) if name in _SKIPS:
                if last_name(owner) in ("pytest", "mark"):
                    return "skips tests"
            case ast.Attribute(attr=name, ctx=ast.Store()) if is_hook and name in _RESULTS:
                return "rewrites results"
            case ast.Call(ast.Attribute(attr="force_result" | "force_exception")) if is_hook:
                return "rewrites results"
        if is_hook and _drops_items(node):
            return "drops tests"
    return None


def _drops_items(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Name("items"), "remove" | "pop" | "clear")):
            return True
        case ast.Delete([ast.Subscript(ast.Name("items"))]):
            return True
        case ast.Assign([ast.Subscript(ast.Name("items"))], value):
            reorders = isinstance(value, ast.BinOp) or last_name(value) in ("sorted", "reversed")
            return not reorders
    return False


def _strings(node: ast.AST) -> list[str]:
    return [word[1:] for word in words(node) if word.startswith('"')]
