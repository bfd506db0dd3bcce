"""The statements of a Go file, and which of them a cover profile counts as run."""

from collections.abc import Collection
from typing import NamedTuple

from tree_sitter import Node

from upheld.domain.change.languages.syntax import SyntaxTree, line_of, text_in
from upheld.domain.change.trace.model import Spot
from upheld.domain.change.trace.statements import Function, Statement
from upheld.domain.change.trace.trees import statements_in

_IDLE = {"comment", "empty_statement", "type_declaration", "block", "labeled_statement"}


class Block(NamedTuple):
    """A stretch of a cover profile. Each end is a line and a column in bytes, from 1."""

    start: tuple[int, int]
    end: tuple[int, int]
    has_run: bool


def go_statements(tree: SyntaxTree) -> dict[Node, Statement]:
    return statements_in(tree, _is_statement, _function_of)


def spots_run(statements: dict[Node, Statement], blocks: Collection[Block]) -> set[Spot]:
    """Of a file that was linked. Its top level is in no block, and runs when the program starts."""
    run = [block for block in blocks if block.has_run]
    return {
        statement.spot
        for node, statement in statements.items()
        if _is_at_top(node) or any(block.start <= _start(node) < block.end for block in run)
    }


def _start(node: Node) -> tuple[int, int]:
    return line_of(node), node.start_point[1] + 1


def _is_at_top(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "source_file"


def _is_statement(node: Node) -> bool:
    if _is_at_top(node):
        return node.type in ("var_declaration", "const_declaration")
    place = node.parent.type if node.parent else ""
    is_listed = place in ("statement_list", "labeled_statement") and node.type != "label_name"
    is_else_if = place == node.type == "if_statement"
    return (is_listed and node.type not in _IDLE) or is_else_if


def _function_of(_tree: SyntaxTree, node: Node, outer: Function | None) -> Function | None:
    name = text_in(node.child_by_field_name("name"))
    if node.type == "method_declaration":
        receiver = text_in(node.child_by_field_name("receiver")).partition("[")[0]
        name = f"{receiver.strip('()').replace('*', ' ').split()[-1]}.{name}"
    elif node.type == "func_literal" and outer is None:
        name = _variable_around(node)
    elif node.type != "function_declaration":
        return None
    return Function(name, line_of(node)) if name else None


def _variable_around(node: Node) -> str:
    around = node.parent
    while around and around.type != "var_spec":
        around = around.parent
    return text_in(around.child_by_field_name("name")) if around else ""
