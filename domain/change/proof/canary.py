"""A canary is a line that stops whatever loads its file, with a word that says which file it was.

The word is joined as the line runs or compiles. So a linter that merely quotes it fires nothing.
"""

import ast
import re
from hashlib import sha256
from posixpath import splitext

from upheld.domain.change.languages import python
from upheld.domain.files import JAVASCRIPT

FIRED = rb"upheld_canary_([0-9a-f]{8})"

# These go first, since a script may exit before its end. The condition keeps the rest of the
# file reachable for TypeScript.
_FIRST = {
    ".py": 'raise RuntimeError("_".join(["upheld", "canary", "MARK"]))',
    ".rb": 'raise ["upheld", "canary", "MARK"].join("_")',
    ".php": 'throw new \\Error("upheld_" . "canary_MARK");',
    ".sh": 'echo "upheld_""canary_MARK" >&2; exit 97',
    **dict.fromkeys(
        JAVASCRIPT, 'if (Date.now() > 0) throw new Error(["upheld", "canary", "MARK"].join("_"));'
    ),
}
_LAST = {
    ".go": 'func init() { panic("upheld_" + "canary_MARK") }',
    ".rs": 'compile_error!(concat!("upheld_", "canary_MARK"));',
    ".java": "class UpheldMARK { int canary = upheld\\u005fcanary_MARK; }",
    ".ex": 'raise "upheld_" <> "canary_MARK"',
    **dict.fromkeys(
        (".c", ".cc", ".cpp"),
        "#define UPHELD_JOIN(a, b) a##b\nint upheld_MARK = UPHELD_JOIN(upheld_, canary_MARK);",
    ),
}
# What must stay first in PHP: the opening tag, `declare` and `namespace`, with their comments.
_PHP_HEADING = (
    rb"(?s).*?<\?php\b"
    rb"(?:\s+|(?://|#(?!\[))[^\n]*|/\*.*?\*/|declare\s*\([^)]*\)\s*;|namespace\b[\w\s\\]*[;{])*+"
)


def can_hold_canary(path: str) -> bool:
    return splitext(path)[1] in {*_FIRST, *_LAST}


def mark_of(path: str) -> str:
    return sha256(path.encode(errors="surrogateescape")).hexdigest()[:8]


def with_canary(path: str, content: bytes) -> bytes:
    ending = splitext(path)[1]
    canary = (_FIRST.get(ending) or _LAST[ending]).replace("MARK", mark_of(path)).encode()
    if ending == ".php":
        if heading := re.match(_PHP_HEADING, content):
            return b"\n".join([heading[0], canary, content[heading.end() :]])
        return b"<?php %b ?>%b" % (canary, content)  # a template
    lines = content.splitlines(keepends=True)
    place = _end_of_heading(path, content) if ending in _FIRST else len(lines)
    before = b"".join(lines[:place])
    if not before:  # a byte order mark is allowed only at the very start
        return canary + b"\n" + content.removeprefix(b"\xef\xbb\xbf")
    return b"".join([before, b"\n", canary, b"\n", *lines[place:]])


def _end_of_heading(path: str, content: bytes) -> int:
    """How many lines must stay first: `#!`, an encoding, and Python's imports from the future."""
    module = python.parse(content.decode("utf-8-sig", "replace")) if path.endswith(".py") else None
    futures = [
        statement.end_lineno or 0
        for statement in (module.body if module else ())
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
    ]
    comments = re.match(rb"(?:#.*\n){0,2}", content)
    return max(futures, default=comments[0].count(b"\n") if comments else 0)
