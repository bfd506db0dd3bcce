"""A file's code, told apart from its layout, comments and docstrings, which no test can notice."""

import ast
import io
import re
import tokenize
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import accumulate

from tree_sitter import Node

from upheld.domain.change.languages.model import Code, CodePart, Prose, Span
from upheld.domain.change.languages.python import Function
from upheld.domain.change.languages.syntax import SyntaxTree, text_in
from upheld.domain.files import language_of

_TYPE_DECLARATIONS = (
    "interface_declaration",
    "type_alias_declaration",
    "ambient_declaration",
    "import_statement",
)
# Comments that a compiler or a runner obeys. The last is what a Go example must print.
_DIRECTIVE = (
    r"//go:.*|@(?:ts-[\w-]+|(?:jest|vitest)-environment +[\w./@-]+)"
    r"|// *(?i:(?:unordered )?output):.*(?:\n[ \t]*//.*)*"
)
_COMMENT_IN_SHAPE = r" ?\(\w*comment[^()]*(?:\([^()]*\)[^()]*)*\)"


def python_prose(text: str) -> Prose:
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    comments: list[Span] = []
    strings: list[Span] = []
    with suppress(tokenize.TokenError, SyntaxError, ValueError):  # what came before still holds
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            kind = tokenize.tok_name[token.type]
            if kind in ("COMMENT", "STRING", "FSTRING_MIDDLE", "TSTRING_MIDDLE"):
                start, end = (starts[row - 1] + column for row, column in (token.start, token.end))
                (comments if kind == "COMMENT" else strings).append((start, end))
    return Prose(comments, strings)


def python_code(module: ast.Module) -> Code | None:
    """None if it nests too deeply. It takes the docstrings out of the module."""
    with suppress(RecursionError):
        parts = tuple(_python_parts(module, depth=0))
        return Code(parts, does_nothing=not parts)
    return None


def _python_parts(scope: ast.Module | ast.ClassDef, depth: int) -> Iterator[CodePart]:
    _drop_docstring(scope)
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            members = [*_python_parts(node, depth + 1)]
            node.body = []
            yield from (CodePart(_digest(depth, ast.dump(node))), *members)
        else:
            _drop_docstrings_within(node)
            line = node.lineno if isinstance(node, Function) else None
            yield CodePart(_digest(depth, ast.dump(node)), line)


def _drop_docstrings_within(node: ast.AST) -> None:
    if isinstance(node, Function | ast.ClassDef):
        _drop_docstring(node)
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):  # no expression holds a definition
            _drop_docstrings_within(child)


def _drop_docstring(node: ast.Module | ast.ClassDef | Function) -> None:
    if ast.get_docstring(node, clean=False) is not None:
        del node.body[0]


def code_in(path: str, tree: SyntaxTree) -> Code | None:
    """None for a file with a syntax error."""
    if tree.root.has_error:
        return None
    members = tree.members(tree.root)
    modules = list(_test_modules(members)) if language_of(path) == "rs" else []
    in_tests = [node for module in modules for node in module]
    source = (node for node in members if node not in in_tests)
    directives = re.findall(_DIRECTIVE, tree.text)
    declares_only_types = language_of(path) == "js" and all(map(_declares_a_type, members))
    return Code(
        parts=(CodePart(_digest(_meaning(tree, source), directives)),),
        does_nothing=declares_only_types or not (members or directives),
        test_modules=tuple(tree.span(module[0], module[-1]) for module in modules),
        test_digest=_digest(_meaning(tree, in_tests)) if modules else b"",
    )


def _meaning(tree: SyntaxTree, nodes: Iterable[Node]) -> list[object]:
    """The words alone do not show where a line break ends a statement."""
    return [(tree.words(node), re.sub(_COMMENT_IN_SHAPE, "", str(node))) for node in nodes]


def _test_modules(items: Sequence[Node]) -> Iterator[list[Node]]:
    """Rust's `#[cfg(test)]` modules, each after its attributes."""
    attributes: list[Node] = []
    for item in items:
        if item.type == "mod_item" and "#[cfg(test)]" in map(text_in, attributes):
            yield [*attributes, item]
        attributes = [*attributes, item] if item.type == "attribute_item" else []


def _declares_a_type(node: Node) -> bool:
    declared = node.child_by_field_name("declaration") or node
    exports_none = re.match(r"export (?:type\b|\{\s*\})", text_in(node))
    return declared.type in _TYPE_DECLARATIONS or bool(exports_none)


def _digest(*values: object) -> bytes:
    return sha256(ascii(values).encode()).digest()
