"""From the nodes that a language calls statements to `Statement`s, for any tree-sitter grammar."""

from collections import Counter
from collections.abc import Callable

from tree_sitter import Node

from upheld.domain.change.languages import MAX_PARSED_BYTES, syntax_tree
from upheld.domain.change.languages.syntax import ChainLink, SyntaxTree, line_of
from upheld.domain.change.trace.model import Spot
from upheld.domain.change.trace.statements import Function, Statement

Naming = Callable[[SyntaxTree, Node, Function | None], Function | None]

_BLOCKS = {"statement_block", "block"}
_SHAPING = ("_expression", "identifier", "number", "_literal")  # how their types end


def clean_tree(path: str, text: str) -> SyntaxTree | None:
    """A probe in code that the grammar misread could break it."""
    tree = syntax_tree(path, text) if len(text) <= MAX_PARSED_BYTES else None
    return tree if tree and not tree.root.has_error else None


def statements_in(
    tree: SyntaxTree, is_statement: Callable[[Node], bool], function_of: Naming
) -> dict[Node, Statement]:
    """In the order of the text. `function_of` gives the function that a node starts, if any."""
    owners: dict[Node, Function | None] = {}
    pending: list[tuple[Node, Function | None]] = [(tree.root, None)]
    while pending:
        node, function = pending.pop()
        if is_statement(node):
            owners[node] = function
        inner = function_of(tree, node, function) or function
        pending += [(child, inner) for child in reversed(node.named_children)]

    statements, on_line = {}, Counter[int]()
    for node, function in owners.items():
        line, (holes, shape) = line_of(node), _parts(node, owners)
        starts = [node.start_byte, *(hole.end_byte for hole in holes)]
        ends = [*(hole.start_byte for hole in holes), node.end_byte]
        own = (ChainLink("", None, *span) for span in zip(starts, ends, strict=True))
        words = (shape, *(word for part in own for word in tree.words(part)))
        last_line = line_of(holes[0]) if holes else node.end_point[0] + 1
        statements[node] = Statement(Spot(line, on_line[line]), last_line, words, function)
        on_line[line] += 1
    return statements


def _parts(
    statement: Node, statements: dict[Node, Function | None]
) -> tuple[list[Node], tuple[str, ...]]:
    """The blocks and statements within it, and the shape of the rest, which is its own.

    Words lack parentheses, so only the shape tells `f` from `f()`, and shows what is grouped.
    """
    holes, shape, pending = [], [], [statement]
    while pending:
        node = pending.pop()
        if node != statement and (node.type in _BLOCKS or node in statements):
            holes.append(node)
            continue
        if node.type.endswith(_SHAPING) and node.type != "parenthesized_expression":
            shape.append(node.type)
        pending += reversed(node.named_children)
    return holes, tuple(shape)
