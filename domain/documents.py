"""JSON and TOML from outside: limits on their shape, and what to say when JSON is broken."""

import json
import re
import tomllib
from typing import Any, NoReturn

from upheld.domain.errors import InputError

MAX_JSON_MARKS = 2_000_000
MAX_DEPTH = 200
MAX_KEY_PARTS = 32

_STRING = r'"(?:[^"\\]|\\.)*+"?'
STRING_OR_COMMENT = re.compile(rf"(?s){_STRING}|(?P<comment>//[^\r\n]*|/\*.*?(?:\*/|\Z))")

_CONTAINERS = (dict, list)
_STRAYS = {"\ufeff": "byte order mark", "```": "Markdown fence", "/": "comment", "#": "comment"}
_KEY_PART = r"""[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_LONG_KEY = rf"(?:\.[ \t]*+(?:{_KEY_PART})[ \t]*+){{{MAX_KEY_PARTS}}}"


def is_too_dense(json_text: str) -> bool:
    """Three bytes of JSON can take a hundred once parsed, so values are counted beforehand."""
    return sum(map(json_text.count, ",[{")) > MAX_JSON_MARKS


def refuse_dense(json_text: str, name: str) -> None:
    if is_too_dense(json_text):
        raise InputError(
            f"{name} is over the limit of {MAX_JSON_MARKS:,} commas and opening brackets."
        )


def is_deeper_than(value: Any, levels: int) -> bool:
    """Whether a JSON value has more than `levels` arrays and objects inside one another."""
    level: list[Any] = [[value]]
    for _ in range(levels + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, _CONTAINERS)
        ]
        if not level:
            return False
    return True


def refuse_constant(word: str) -> NoReturn:
    """For `parse_constant`: Python reads NaN and Infinity, which JSON does not have."""
    raise ValueError(f"{word} is not a JSON number")


def not_json(error: json.JSONDecodeError, name: str, first_line: int = 1) -> InputError:
    """The refusal of a text that is not JSON, with the place and the likely cause."""
    text, at, cause = error.doc, error.pos, error.msg.removesuffix(" at")
    # Python 3.13 points at a trailing comma, and earlier versions at the bracket after it.
    comma = text.rfind(",", 0, at + 1)
    if (trailing := re.compile(r",\s*[]}]").match(text, comma)) and at < trailing.end():
        at, cause = comma, "remove the comma before the closing bracket"
    for start, stray in _STRAYS.items():
        if text.startswith(start, at):
            cause = f"remove the {stray}"
    line, column = first_line + text.count("\n", 0, at), at - text.rfind("\n", 0, at)
    return InputError(f"{name} is not JSON at line {line}, column {column}: {cause}.")


def without_comments(json_text: str) -> str:
    """Comments become spaces, so every other character keeps its line and column."""
    return STRING_OR_COMMENT.sub(
        lambda found: re.sub(r"[^\r\n]", " ", found[0]) if found["comment"] else found[0],
        json_text,
    )


def parse_jsonc(text: str) -> Any:
    """JSON that may hold comments and trailing commas. Raises as `json.loads` does."""
    return json.loads(re.sub(rf"(?s)({_STRING})|,(?=\s*+[}}\]])", r"\1", without_comments(text)))


def parse_toml(text: str) -> dict[str, Any]:
    """Raises as `tomllib` does, whose time and memory grow with the square of a key's parts."""
    if re.search(_LONG_KEY, text):
        raise ValueError(f"A dotted name is over the limit of {MAX_KEY_PARTS} parts")
    return tomllib.loads(text)
