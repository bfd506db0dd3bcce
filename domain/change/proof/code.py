"""What experiments need to know of source code: whether an edit can matter, and where."""

import ast
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from posixpath import splitext

from upheld.domain.change.weakening.languages import READERS, python
from upheld.domain.change.weakening.languages.syntax import (
    SyntaxTree,
    TooComplexError,
    line_of,
    text_in,
)
from upheld.domain.change.weakening.paths import MAX_SOURCE_BYTES
from upheld.domain.files import JAVASCRIPT, text_of

_DEFINITIONS = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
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


def is_same_code(path: str, old: bytes, new: bytes) -> bool:
    """Whether they differ only in layout, comments and docstrings. In doubt, they do not."""
    if max(len(old), len(new)) > MAX_SOURCE_BYTES:
        return old == new
    meaning = _meaning(path, text_of(old))
    return old == new or (meaning is not None and meaning == _meaning(path, text_of(new)))


def only_adds_functions(old: bytes, new: bytes, lines: Container[int | None]) -> bool:
    """Whether two Python files differ only by the new one's functions on these lines."""
    before, after = python.parse(text_of(old)), python.parse(text_of(new))
    if before is None or after is None:
        return False
    for node in ast.walk(after):
        if isinstance(node, ast.Module | ast.ClassDef):
            functions = (each for each in node.body if isinstance(each, python.Function))
            added = {each for each in functions if each.lineno in lines}
            node.body = [each for each in node.body if each not in added]
    with suppress(RecursionError):
        return ast.dump(before) == ast.dump(after)
    return False


def can_be_parsed(path: str, content: bytes) -> bool:
    return _meaning(path, text_of(content)) is not None


def does_nothing(path: str, content: bytes) -> bool:
    """Whether no test could tell that this file is loaded: it is empty, or declares only types."""
    if path.endswith(".d.ts") or is_same_code(path, b"", content):
        return True
    tree = _tree(path, text_of(content)) if path.endswith(JAVASCRIPT) else None
    return tree is not None and all(
        (each.child_by_field_name("declaration") or each).type in _TYPE_DECLARATIONS
        or re.match(r"export (?:type\b|\{\s*\})", text_in(each))
        for each in tree.members(tree.root)
    )


def inline_tests(path: str, content: bytes) -> tuple[bytes, bytes]:
    """A Rust file without its `#[cfg(test)]` modules, and those modules."""
    tree = _tree(path, content.decode(errors="replace")) if b"cfg(test)" in content else None
    if tree is None or not path.endswith(".rs") or tree.text.encode() != content:
        return content, b""
    source, tests, taken, attributes = b"", b"", 0, []
    for item in tree.members(tree.root):
        if item.type == "attribute_item":
            attributes.append(item)
            continue
        if item.type == "mod_item" and "#[cfg(test)]" in map(text_in, attributes):
            source += content[taken : attributes[0].start_byte]
            tests += content[attributes[0].start_byte : item.end_byte] + b"\n"
            taken = item.end_byte
        attributes = []
    return source + content[taken:], tests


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
    elif path.endswith(JAVASCRIPT) and (tree := _tree(path, text)):
        nothing = b"undefined as never" if "t" in splitext(path)[1] else b"undefined"
        waiting = [tree.root]
        while waiting:
            waiting += reversed((part := waiting.pop()).named_children)
            body = part.child_by_field_name("body") if part.type == "arrow_function" else None
            values = tree.members(part) if part.type == "return_statement" else [body]
            if values and values[0] and values[0].type != "statement_block":
                yield line_of(part), values[0].start_byte, values[0].end_byte, nothing


def _meaning(path: str, text: str) -> object:
    if path.endswith(".py"):
        module = python.parse(text)
        with suppress(RecursionError):
            return module and ast.dump(_without_docstrings(module))
    elif tree := _tree(path, text):
        shape = re.sub(r" ?\(\w*comment[^()]*(?:\([^()]*\)[^()]*)*\)", "", str(tree.root))
        return tree.words(tree.root), shape, re.findall(_DIRECTIVE, text)
    return None


def _without_docstrings(module: ast.Module) -> ast.Module:
    for node in ast.walk(module):
        if isinstance(node, _DEFINITIONS) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    return module


def _tree(path: str, text: str) -> SyntaxTree | None:
    """None for another language, and for a file with a syntax error."""
    reader = READERS.get(splitext(path)[1])
    with suppress(TooComplexError):
        if reader and len(text) <= MAX_SOURCE_BYTES:
            tree = SyntaxTree(reader.grammar, text)
            return None if tree.root.has_error else tree
    return None
