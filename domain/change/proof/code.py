"""Source code that an experiment makes up, by undoing a hunk or blanking a `return`."""

import ast
from collections.abc import Iterator
from posixpath import splitext

from upheld.domain.change.languages import has_parser, parse_versions, python, syntax_tree
from upheld.domain.change.languages.model import Code
from upheld.domain.change.languages.syntax import line_of
from upheld.domain.files import JAVASCRIPT


def code_of(path: str, content: bytes) -> Code | None:
    """None for a file that cannot be parsed."""
    return parse_versions(path, [content])[content].code if has_parser(path) else None


def blanked_returns(path: str, content: bytes, lines: range) -> Iterator[tuple[int, bytes]]:
    """For each `return` of a value that starts on these lines: its line, and the file without it.

    Only Python and JavaScript let a function return nothing in place of anything.
    """
    for line, start, end, nothing in _returned_values(path, content):
        if line in lines and content[start:end] not in (b"None", b"undefined"):
            space = b" " if content.endswith(b"return", 0, start) else b""
            yield line, content[:start] + space + nothing + content[end:]


def _returned_values(path: str, content: bytes) -> Iterator[tuple[int, int, int, bytes]]:
    text = content.decode(errors="replace")
    if text.encode() != content:
        return
    if path.endswith(".py") and (module := python.parse(text)):
        starts = [0]
        for line in content.splitlines(keepends=True):
            starts.append(starts[-1] + len(line))
        for node in ast.walk(module):
            if isinstance(node, ast.Return) and (value := node.value):
                start = starts[value.lineno - 1] + value.col_offset
                end = starts[(value.end_lineno or 1) - 1] + (value.end_col_offset or 0)
                yield node.lineno, start, end, b"None"
    elif (
        path.endswith(JAVASCRIPT) and (tree := syntax_tree(path, text)) and not tree.root.has_error
    ):
        nothing = b"undefined as never" if "t" in splitext(path)[1] else b"undefined"
        waiting = [tree.root]
        while waiting:
            waiting += reversed((part := waiting.pop()).named_children)
            body = part.child_by_field_name("body") if part.type == "arrow_function" else None
            values = tree.members(part) if part.type == "return_statement" else [body]
            if values and values[0] and values[0].type != "statement_block":
                yield line_of(part), values[0].start_byte, values[0].end_byte, nothing
