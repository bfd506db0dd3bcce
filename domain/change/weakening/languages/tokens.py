"""Source with curly braces as a row of words, each bracket paired with its closer.

No grammar is involved, so any dialect and any broken file can be read. A string or comment
that is never closed still matches, which keeps the scan linear.
"""

import re
from collections.abc import Iterator

from attrs import frozen

from upheld.domain.change.weakening.model import Words

_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_OPENERS = {"(": ")", "[": "]", "{": "}"}
_CLOSERS = frozenset(_OPENERS.values())


@frozen
class Code:
    words: Words
    closers: dict[int, int]

    def at(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    def has(self, index: int, *expected: str) -> bool:
        return self.words[index : index + len(expected)] == expected

    def after(self, index: int) -> int:
        """Where the next word is, stepping over a whole bracket."""
        return self.closers.get(index, index) + 1

    def inside(self, opener: int) -> range:
        return range(opener + 1, self.closers.get(opener, opener))

    def level(self, span: range) -> Iterator[int]:
        """The words of a span that are in no inner bracket."""
        index = span.start
        while index < span.stop:
            yield index
            index = self.after(index)

    def items(self, opener: int) -> list[range]:
        """What commas separate inside a bracket."""
        span = self.inside(opener)
        ends = [*(index for index in self.level(span) if self.words[index] == ","), span.stop]
        starts = [span.start, *(end + 1 for end in ends[:-1])]
        return [range(start, end) for start, end in zip(starts, ends, strict=True) if start < end]

    def text(self, span: range) -> Words:
        """The words of a span, less those that a formatter adds and removes."""
        return tuple(word for word in self.words[span.start : span.stop] if word not in ",;()")

    def find(self, word: str, start: int, within: int = 40) -> int | None:
        """The next such word at this level, if it is near."""
        for _ in range(within):
            if self.at(start) == word:
                return start
            if self.at(start) in (";", "", *_CLOSERS):
                break
            start = self.after(start)
        return None


def scan(text: str, strings: str) -> Code:
    """`strings` is the language's pattern for its string literals."""
    words: list[str] = []
    closers: dict[int, int] = {}
    opened: list[int] = []
    pattern = rf"(?s){_COMMENT}|(?P<string>{strings})|(?P<word>[\w$]+|=>|\.\.\.|\S)"
    for match in re.finditer(pattern, text):
        if match["string"]:
            words.append('"' + match["string"][1:-1])
        elif word := match["word"]:
            if word in _OPENERS:
                opened.append(len(words))
            elif word in _CLOSERS and opened and _OPENERS[words[opened[-1]]] == word:
                closers[opened.pop()] = len(words)
            words.append(word)
    return Code(tuple(words), closers | dict.fromkeys(opened, len(words)))


def returns_early(code: Code, body: range) -> bool:
    """Whether the block has a bare `return` of its own, or a guard that holds nothing else."""
    for index in code.level(body):
        if code.at(index) == "return" and index + 2 < body.stop:
            if code.at(index + 1) == ";" or code.has(index + 1, "Ok", "(", "(", ")", ")", ";"):
                return code.find(";", index) != body.stop - 1
        elif code.has(index, "{", "return") and code.text(code.inside(index)) == ("return",):
            return code.after(index) < body.stop
    return False
