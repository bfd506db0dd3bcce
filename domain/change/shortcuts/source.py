"""A file's text with its comments and strings told apart from its code.

Each view keeps the length and the line breaks of the text, so an offset means the same in all.
"""

import io
import re
import tokenize
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from upheld.domain.files import FileRole, is_product, language_of, role_of, text_of
from upheld.domain.findings import FindingKind

_LONGEST_STATEMENT = 12  # lines
_TEST_HEADING = (
    r"(?m)^[ \t]*(?:(?:async |pub )?(?:def|fn|func) (?:\([^)\n]*\) )?(\w+)"
    r"|(?:await )?(?:t\.)?(?:it|test|Run)(?:\.\w+)*\(\s*['\"`](.*)['\"`],)"
)


class Span(NamedTuple):
    start: int
    end: int


class Sighting(NamedTuple):
    """What would be a shortcut if it were new."""

    kind: FindingKind
    span: Span
    reason: str


class Statement(NamedTuple):
    span: Span
    test: str  # the name of the test or function that it is in
    text: str  # on one line, without comments


class Source:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.language = language_of(path)
        self.text = text_of(content)
        self.lines = self.text.split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    @property
    def comments(self) -> list[Span]:
        return self._comments_and_strings[0]

    @cached_property
    def uncommented(self) -> str:
        return _blanked(self.text, self.comments)

    @cached_property
    def code(self) -> str:
        """Without comments, and with only the first and last character of each string."""
        inner = (Span(start + 1, end - 1) for start, end in self._comments_and_strings[1])
        return _blanked(self.uncommented, inner)

    @cached_property
    def tests_start(self) -> int:
        """The offset from which it is test code. Rust keeps tests at the end of a source file."""
        if role_of(self.path) is FileRole.TESTS:
            return 0
        pattern = r"#\[cfg\((all\()?test\b.*\s*(#.*\s*)*(pub\S* )?mod \w+ \{|#\[test\]"
        module = re.search(pattern, self.text) if self.language == "rs" else None
        return module.start() if module else len(self.text)

    @cached_property
    def product_end(self) -> int:
        """The offset up to which it is the product's own code."""
        return self.tests_start if is_product(self.path) else 0

    def in_product(self, pattern: str, view: str) -> Iterator[re.Match[str]]:
        """The matches in a view that start in the product's code, and not inside a string."""
        for match in re.compile(pattern).finditer(view, 0, self.product_end):
            if not self.code[match.start()].isspace():
                yield match

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def heading_before(self, offset: int) -> str:
        """The name of the last test or function to start before an offset."""
        index = bisect_right(self._headings, offset, key=lambda heading: heading[0])
        return self._headings[index - 1][1] if index else ""

    @cached_property
    def test_statements(self) -> list[Statement]:
        """A call that a formatter spread over several lines is one statement."""
        statements = []
        lines, starts = self.code.split("\n"), self._line_starts
        first = self.line_at(self.tests_start) - 1
        while first < len(lines):
            last = _last_line_of_statement(lines, first)
            span = Span(starts[first], starts[last + 1] - 1)
            if self.code[span.start : span.end].strip():
                text = " ".join(self.uncommented[span.start : span.end].split())
                text = re.sub(r"(?<=\() |,? (?=\))| (?=\.\w)|;$", "", text)
                statements.append(Statement(span, self.heading_before(span.end), text))
            first = last + 1
        return statements

    @cached_property
    def _headings(self) -> list[tuple[int, str]]:
        found = re.finditer(_TEST_HEADING, self.uncommented)
        return [(each.start(), each[1] or each[2]) for each in found]

    @cached_property
    def _comments_and_strings(self) -> tuple[list[Span], list[Span]]:
        spans = list(self._python_tokens() if self.language == "py" else self._syntax_nodes())
        return (
            [span for is_comment, span in spans if is_comment],
            [span for is_comment, span in spans if not is_comment],
        )

    def _python_tokens(self) -> Iterator[tuple[bool, Span]]:
        with suppress(tokenize.TokenError, SyntaxError, ValueError):  # what came before still holds
            for token in tokenize.generate_tokens(io.StringIO(self.text).readline):
                kind = tokenize.tok_name[token.type]
                if kind in ("COMMENT", "STRING", "FSTRING_MIDDLE"):
                    ends = (token.start, token.end)
                    offsets = (self._line_starts[row - 1] + column for row, column in ends)
                    yield kind == "COMMENT", Span(*offsets)

    def _syntax_nodes(self) -> Iterator[tuple[bool, Span]]:
        from upheld.domain.change.weakening.languages import READERS  # slow to import
        from upheld.domain.change.weakening.languages.syntax import parse

        grammar = READERS[self.path[self.path.rindex(".") :]].grammar
        # With one byte for each character, the parser's offsets are those of the text.
        pending = [parse(grammar.loaders, re.sub(r"[^\x01-\x7f]", "x", self.text).encode())]
        while pending:
            node = pending.pop()
            if node.type.endswith("comment") or node.type in grammar.strings:
                yield node.type.endswith("comment"), Span(node.start_byte, node.end_byte)
            else:
                pending += reversed(node.named_children)


class Edit:
    """One file as it was and as it is. A line that was only moved or indented is not new."""

    def __init__(self, path: str, before: bytes, after: bytes) -> None:
        self.old, self.new = Source(path, before), Source(path, after)
        was, now = (Counter(map(str.strip, each.lines)) for each in (self.old, self.new))
        self.added, self.removed = now - was, was - now
        self._known = was

    def adds(self, span: Span) -> bool:
        """Whether any line of this part of the new text may be new."""
        return any(line in self.added for line in self._lines_of(span))

    def is_surely_new(self, span: Span) -> bool:
        return any(line not in self._known for line in self._lines_of(span))

    def _lines_of(self, span: Span) -> Iterator[str]:
        first, last = self.new.line_at(span.start), self.new.line_at(span.end - 1)
        return filter(None, map(str.strip, self.new.lines[first - 1 : last]))


def _last_line_of_statement(lines: list[str], first: int) -> int:
    depth = 0
    for number in range(first, min(first + _LONGEST_STATEMENT, len(lines))):
        line = lines[number].rstrip()
        if re.search(r"(=>|\)|\|) ?\{$", line):  # a block, whose statements count by themselves
            break
        depth += line.count("(") - line.count(")")
        if depth <= 0:
            return number
    return first


def _blanked(text: str, spans: Iterable[Span]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        if position <= start < end:
            pieces += [text[position:start], re.sub(r"[^\n]", " ", text[start:end])]
            position = end
    return "".join([*pieces, text[position:]])
