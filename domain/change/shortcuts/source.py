"""A file's text with its comments and strings told apart from its code.

Each view keeps the length and the line breaks of the text, so an offset means the same in all.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from attrs import frozen

from upheld.domain.change.languages.model import Prose, Span, TestFile
from upheld.domain.change.model import FileChange, TestPair
from upheld.domain.files import FileRole, is_product, language_of, role_of
from upheld.domain.findings import FindingKind

_LONGEST_STATEMENT = 12  # lines


@frozen
class ShortcutCandidate:
    """What would be a shortcut if it were new."""

    kind: FindingKind
    span: Span
    reason: str
    subject: str = ""  # with the kind, what it is counted by: a directive, or a function's name


@frozen
class Statement:
    span: Span
    test: str  # the name of the test or function that it is in
    text: str  # on one line, without comments


class Source:
    """`headings` gives the name of the test or the helper that starts on a line."""

    def __init__(self, path: str, text: str, prose: Prose, headings: Mapping[int, str]) -> None:
        self.path = path
        self.language = language_of(path)
        self.text = text
        self.comments = prose.comments
        self._strings = prose.strings
        self._headings = sorted(headings.items())
        self.lines = self.text.split("\n")
        self._line_starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def uncommented(self) -> str:
        return _blanked(self.text, self.comments)

    @cached_property
    def code(self) -> str:
        """Without comments, and with only the first and last character of each string."""
        inner = ((start + 1, end - 1) for start, end in self._strings)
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

    def _heading_over(self, line: int) -> str:
        index = bisect_right(self._headings, line, key=lambda heading: heading[0])
        return self._headings[index - 1][1] if index else ""

    @cached_property
    def test_statements(self) -> list[Statement]:
        """A call that a formatter spread over several lines is one statement."""
        statements = []
        lines, starts = self.code.split("\n"), self._line_starts
        first = self.line_at(self.tests_start) - 1
        while first < len(lines):
            last = _last_line_of_statement(lines, first)
            start, end = starts[first], starts[last + 1] - 1
            if self.code[start:end].strip():
                text = " ".join(self.uncommented[start:end].split())
                text = re.sub(r"(?<=\() |,? (?=\))| (?=\.\w)|;$", "", text)
                statements.append(Statement((start, end), self._heading_over(last + 1), text))
            first = last + 1
        return statements


class SourceEdit:
    """One file as it was and as it is. A line that was only moved or indented is not new."""

    def __init__(self, old: Source, new: Source) -> None:
        self.old, self.new = old, new
        was, now = (Counter(map(str.strip, each.lines)) for each in (self.old, self.new))
        self.added, self.removed = now - was, was - now
        self._known = was

    def adds(self, span: Span) -> bool:
        """Whether any line of this part of the new text may be new."""
        return any(line in self.added for line in self._lines_of(span))

    def is_surely_new(self, span: Span) -> bool:
        return any(line not in self._known for line in self._lines_of(span))

    def _lines_of(self, span: Span) -> Iterator[str]:
        first, last = self.new.line_at(span[0]), self.new.line_at(span[1] - 1)
        return filter(None, map(str.strip, self.new.lines[first - 1 : last]))


def edit_of(file: FileChange, tests: Sequence[TestPair]) -> SourceEdit | None:
    """None unless it was parsed. Each old one of its `tests` goes by the name that it has now."""
    old, new = (each.prose for each in file.parsed) if file.parsed else (None, None)
    if old is None or new is None:
        return None
    before, after = (
        {test.line or 0: test.name for test in each.tests} | dict(each.helper_lines)
        for each in file.test_files or (TestFile(), TestFile())
    )
    before |= {p.before.line or 0: p.after.name for p in tests if p.before and p.after}
    old_text, new_text = file.texts
    return SourceEdit(
        Source(file.path, old_text, old, before), Source(file.path, new_text, new, after)
    )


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
