"""Python that is newer than the one Upheld runs on, respelt so that `ast` can read it.

tree-sitter finds the newer syntax. Each respelling keeps the lines and columns of all else, and
depends only on its own text, so two versions of a file still compare. The result is never run.
"""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Language, Node, Parser

Respelling = tuple[int, bytes]  # an offset, and what takes the place of as many bytes there

_LAZY_IMPORT = rb"(?m)^([ \t]*)lazy( +)(import|from)\b"  # which the grammar does not know
_LINE_BREAK = b"\0"  # stands for one that needs a backslash, until offsets no longer matter


def respelt(text: str, can_parse: Callable[[str], object]) -> str:
    import tree_sitter_python

    source = re.sub(_LAZY_IMPORT, rb"\1\3\2    ", text.encode(errors="replace"))
    result = bytearray(source)
    pending = [Parser(Language(tree_sitter_python.language())).parse(source).root_node]
    while pending:
        node = pending.pop()
        for start, spelling in _respellings(node, source, can_parse):
            result[start : start + len(spelling)] = spelling
        if node.type not in ("string", "type_parameter"):
            pending += node.named_children
    return result.replace(_LINE_BREAK, b"\\\n").decode(errors="replace")


def _respellings(
    node: Node, source: bytes, can_parse: Callable[[str], object]
) -> Iterator[Respelling]:
    match node.type:
        case "string" if re.match(rb"(?i)r?[ft]", own := source[node.start_byte : node.end_byte]):
            if not can_parse(own.decode()):
                yield from _as_plain_string(node, source)
        case "type_alias_statement" if re.match(rb"type \s*\w", node.text or b""):
            yield node.start_byte, b"type."
            name = node.named_children[0].named_children[0]
            for parameters in name.named_children[1:]:
                yield (
                    parameters.start_byte + 1,
                    _blank(parameters, source)[1:-1].replace(b" ", b"0", 1),
                )
        case "function_definition" | "class_definition":
            yield from _without_type_parameters(node, source)
        case "except_clause":
            yield from ((each.start_byte, b"|") for each in node.children if each.type == ",")
        case "list_comprehension" | "set_comprehension" | "generator_expression":
            if (body := node.child_by_field_name("body")) and body.type == "list_splat":
                yield body.start_byte, b"+"


def _without_type_parameters(definition: Node, source: bytes) -> Iterator[Respelling]:
    """The parenthesis moves forward, since the list may take several lines."""
    if parameters := definition.child_by_field_name("type_parameters"):
        yield parameters.start_byte, b"(" + _blank(parameters, source)[1:]
        after = parameters.next_sibling
        if after and after.type in ("parameters", "argument_list"):
            yield after.start_byte, b" "
        else:
            yield parameters.end_byte - 1, b")"


def _as_plain_string(string: Node, source: bytes) -> Iterator[Respelling]:
    """Its fields become part of its text."""
    opening = string.children[0].text or b""
    yield string.start_byte, re.sub(rb"(?i)[ft]", b"", opening) + b" "
    for field in (each for each in string.children if each.type == "interpolation"):
        inert = re.sub(rb"[\"'\\\r]", b"`", source[field.start_byte : field.end_byte])
        yield field.start_byte, inert.replace(b"\n", _LINE_BREAK)


def _blank(node: Node, source: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", source[node.start_byte : node.end_byte])
