"""Words as a program receives them. What only the shell could expand stays between two marks."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

MARK = "\0"  # no argument can hold it
MAX_VALUE_CHARS = 4096
_EXPANSION = f"{MARK}([^{MARK}]*){MARK}"
_VARIABLE = r"\$(\w+)|\$\{(\w+)\}"
_AS_WRITTEN = frozenset({"number", "variable_name", "test_operator", "regex", "extglob_pattern"})


def source_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def word_of(node: Node) -> str:
    text = source_of(node)
    if node.type == "word":
        text = re.sub(r"^~(?=/|$)", unknown("$HOME"), text)
        return re.sub(r"\\(.)", r"\1", text)
    if node.type == "raw_string":
        return text[1:-1]
    if node.type == "ansi_c_string" and "\\" not in text:
        return text[2:-1]
    if node.type == "string":
        return _double_quoted(node)
    if node.type in ("concatenation", "command_name", "variable_assignment"):
        return "".join(map(word_of, node.children))
    return text if node.type in _AS_WRITTEN or not node.is_named else unknown(text)


def is_pattern(node: Node) -> bool:
    """Whether the shell may turn it into several words."""
    if node.type == "concatenation":
        return any(map(is_pattern, node.children))
    return node.type == "word" and any(char in source_of(node) for char in "*?[{")


def unknown(source: str) -> str:
    return f"{MARK}{source}{MARK}"


def is_literal(*words: str) -> bool:
    return not any(MARK in word for word in words)


def as_written(word: str) -> str:
    """The word with its expansions spelt out, for a person to read."""
    return word.replace(MARK, "")


def expanded(word: str, variables: Mapping[str, str]) -> str:
    def value(expansion: re.Match[str]) -> str:
        name = re.fullmatch(_VARIABLE, expansion[1])
        known = variables.get(name[1] or name[2], expansion[0]) if name else expansion[0]
        return known if len(known) <= MAX_VALUE_CHARS else expansion[0]

    return re.sub(_EXPANSION, value, word) if MARK in word else word


def absolute(word: str, folder: str) -> str:
    """A path that starts with an expansion may lie anywhere, and is left as it is."""
    if word.startswith(MARK):
        return word
    return "/" + posixpath.normpath(posixpath.join(folder, word)).lstrip("/")


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")


def _double_quoted(node: Node) -> str:
    raw, parts, at = node.text or b"", [], 1
    for child in node.named_children:
        if child.type != "string_content":
            source = source_of(child).lstrip()  # the grammar includes the space before it
            end = child.end_byte - node.start_byte
            parts += [_unescaped(raw[at : end - len(source.encode())]), unknown(source)]
            at = end
    return "".join([*parts, _unescaped(raw[at:-1])])


def _unescaped(quoted: bytes) -> str:
    return re.sub(r'\\(?:([$`"\\])|\n)', r"\1", quoted.decode(errors="replace"))
