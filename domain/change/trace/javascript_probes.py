"""A JavaScript or TypeScript file with a probe before each statement.

Probes are text, since every runner transforms a file in its own way. No line moves. Each calls a
function that is appended to the file, and that hands on to the tracer's preload if there is one.
"""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from tree_sitter import Node

from upheld.domain.change.languages.syntax import SyntaxTree
from upheld.domain.change.trace.javascript import LISTS, is_arrows_body, javascript_statements
from upheld.domain.change.trace.trees import clean_tree

_PREFIX = "__cov_upheld_"  # Jest lets a mock's factory use outer names that start with `__cov`
# XO has a rule against the first comment. Elsewhere, the first hides that the rule is unknown.
_NO_LINT = "/* eslint-disable *//* eslint unicorn/no-abusive-eslint-disable: 0 */"

# It is hoisted, and one line, so that one comment hides it from each tool. A script that sets its
# own NODE_OPTIONS drops the preload, which is then fetched from the trace's folder.
_FUNCTION = """
/* istanbul ignore next */ /* c8 ignore next 2 */ // @ts-ignore
function NAME(line = 0, order = 0) { try { if (!NAME.to) { NAME.to = function () {}; \
var host = globalThis["process"], folder = host["env"]["UPHELD_TRACE"]; \
NAME.to = (host.__upheld_probes__ || host.getBuiltinModule("module").createRequire(folder + "/")\
("./preload.cjs"))(PATH, globalThis); } NAME.to(line, order); } catch (error) {} }
NAME();
"""


class _Insertion(NamedTuple):
    """They sort as they must be written: where several meet, the innermost closes first."""

    offset: int
    rank: int
    text: str


def probed(path: str, content: bytes) -> bytes | None:
    """None if it cannot be parsed. Every byte of the content is kept."""
    mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
    text = content.removeprefix(mark).decode(errors="surrogateescape")
    if (tree := clean_tree(path, text.encode(errors="replace").decode())) is None:
        return None
    name = _PREFIX + sha256(path.encode(errors="replace")).hexdigest()[:8]
    shebang = re.match(r"#!.*\n?", text)
    insertions = [_Insertion(shebang.end() if shebang else 0, 0, _NO_LINT)]
    for rank, (node, statement) in enumerate(javascript_statements(tree).items(), start=1):
        # A function may be sent as text to a browser or a worker, where the name is unknown.
        call = f'typeof {name}==="function"&&{name}({statement.spot.line},{statement.spot.order})'
        insertions += _around(tree, node, call, rank)

    parts, done = [], 0
    for offset, _, inserted in sorted(insertions):
        parts += [text[done:offset], inserted]
        done = offset
    parts += [text[done:], _FUNCTION.replace("NAME", name).replace("PATH", json.dumps(path))]
    return mark + "".join(parts).encode(errors="surrogateescape")


def _around(tree: SyntaxTree, node: Node, call: str, rank: int) -> Iterator[_Insertion]:
    start = tree.span(node)[0]
    if is_arrows_body(node):
        yield _Insertion(start, rank, f"({call},")
        yield _Insertion(_end(tree, node), -rank, ")")
    elif node.parent and node.parent.type not in LISTS:
        yield _Insertion(start, rank, f"{{{call};")
        yield _Insertion(_end(tree, node), -rank, "}")
    elif before := _code_at(node.prev_sibling):  # so the statement keeps the comments above it
        yield _Insertion(_end(tree, before), rank, f";{call};")
    else:
        yield _Insertion(start, rank, f"{call};")


def _code_at(node: Node | None) -> Node | None:
    """The node, or the nearest before it that is no comment."""
    while node and node.type in ("comment", "html_comment", "hash_bang_line"):
        node = node.prev_sibling
    return node


def _end(tree: SyntaxTree, node: Node) -> int:
    """Where no semicolon ends a statement, the grammar takes in the comment that follows."""
    while node.children and (last := _code_at(node.children[-1])):
        node = last
    return tree.span(node)[1]
