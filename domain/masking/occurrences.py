"""Where known values show in a text.

A test runner seldom prints a value as it is. It escapes it, wraps it, marks the characters that
differ, or leaves out its middle. So there are three searches:

1. for each usual spelling of the whole value;
2. for a stretch of its letters and digits, whatever stands between them;
3. for its start before an ellipsis, and its end after one.
"""

import json
import re
from binascii import b2a_base64
from bisect import bisect_right
from collections.abc import Collection, Iterator
from itertools import accumulate
from posixpath import commonprefix
from typing import NamedTuple

from upheld.domain.masking.shapes import MASKS

_TELLING = 8  # a shorter value must stand alone, and a shorter stretch could be anything
_TELLING_AT_A_CUT = 4
_LONGEST_PLAIN_WORD = 12
_MOST_OF_IT = 0.75

_ELLIPSIS = r"\.\.\.|…|\[\d+ chars\]"
_CUT_AFTER = rf"""["']? ?(?:{_ELLIPSIS})"""
_CUT_BEFORE = rf"(?:{_ELLIPSIS}) ?\Z"
# Escapes, masks and pytest's margin have letters, and are no words. Nor is what lies beyond ASCII,
# which may or may not have been escaped.
_WORD = rf"(?am)\\(?:x\w\w|u[0-9a-f]{{4}}|[nrt])|%[0-9A-F]{{2}}|&#?\w{{2,4}};|{MASKS}|^E |(\w+)"


class Occurrence(NamedTuple):
    start: int
    end: int
    value: str
    is_whole: bool


class Finder:
    def __init__(self, values: Collection[str]) -> None:
        self._spellings = {each: value for value in values for each in _spellings_of(value)}
        self._letters = {value: "".join(re.findall(_WORD, value)) for value in values}
        # For each run of _TELLING letters, the values that hold it, and where.
        self._places: dict[str, dict[str, int]] = {}
        for value, letters in self._letters.items():
            for at in range(len(letters) - _TELLING + 1):
                self._places.setdefault(letters[at : at + _TELLING], {}).setdefault(value, at)

    def occurrences(self, text: str) -> Iterator[Occurrence]:
        """In no order. They may overlap."""
        has_cut = re.search(_ELLIPSIS, text)
        for spelling, value in self._spellings.items():
            if spelling in text:
                yield from (Occurrence(*span, value, True) for span in _whole(spelling, text))
            if has_cut:
                yield from (Occurrence(*span, value, False) for span in _cut(spelling, text))
        if self._places:
            yield from self._stretches(text)

    def _stretches(self, text: str) -> Iterator[Occurrence]:
        words = [match for match in re.finditer(_WORD, text) if match[1]]
        letters = "".join(word[1] for word in words)
        edges = [0, *accumulate(len(word[1]) for word in words)]  # of the words, in `letters`
        seen_to: dict[str, int] = {}
        for first, start in enumerate(edges):
            for value, at in self._places.get(letters[start : start + _TELLING], {}).items():
                if start < seen_to.get(value, 0):
                    continue
                own = self._letters[value]
                length = len(commonprefix([own[at:], letters[start : start + len(own)]]))
                if length < len(own) * _MOST_OF_IT and at + length < len(own):
                    length = edges[bisect_right(edges, start + length) - 1] - start  # whole words
                end = seen_to[value] = start + length
                if _gives_away(letters[start:end], own):
                    last = bisect_right(edges, end - 1) - 1
                    for span in _lines(text, words[first : last + 1], edges[last + 1] - end):
                        yield Occurrence(*span, value, length == len(own))


def _spellings_of(value: str) -> set[str]:
    data = value.encode(errors="backslashreplace")
    spellings = {value, json.dumps(value)[1:-1], repr(value)[1:-1], repr(data)[2:-1]}
    spellings.add(re.sub(rb"[^\w.~-]", lambda byte: b"%%%02X" % byte[0][0], data).decode())
    if len(data) >= _TELLING:
        # In base64, as in an Authorization header, it may begin anywhere in a group of three bytes.
        for start in range(3):
            groups = data[start : len(data) - (len(data) - start) % 3]
            spellings.add(b2a_base64(groups, newline=False).decode())
    return spellings


def _occurrences(part: str, text: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + len(part))


def _whole(spelling: str, text: str) -> Iterator[tuple[int, int]]:
    for start in _occurrences(spelling, text):
        end = start + len(spelling)
        is_in_a_word = re.search(r"(?<!\\)\w\Z", text[max(start - 2, 0) : start]) or re.match(
            r"\w", text[end : end + 1]
        )
        is_a_mask = re.fullmatch(MASKS, text[start - 1 : end + 1])
        if not is_a_mask and (len(spelling) >= _TELLING or not is_in_a_word):
            yield start, end


def _cut(spelling: str, text: str) -> Iterator[tuple[int, int]]:
    for start in _occurrences(spelling[:_TELLING_AT_A_CUT], text):
        end = start + len(commonprefix([spelling, text[start : start + len(spelling)]]))
        if re.match(_CUT_AFTER, text[end : end + 20]):
            yield start, end
    for at in _occurrences(spelling[-_TELLING_AT_A_CUT:], text):
        end = at + _TELLING_AT_A_CUT
        before = text[max(end - len(spelling), 0) : end]
        start = end - len(commonprefix([spelling[::-1], before[::-1]]))
        if re.search(_CUT_BEFORE, text[max(start - 20, 0) : start]):
            yield start, end


def _gives_away(stretch: str, letters: str) -> bool:
    """Plain words, such as `password` from `my-password-1`, are in any text."""
    if len(stretch) < _TELLING:
        return False
    if not re.fullmatch(r"[A-Z]?[a-z_]+|[A-Z_]+", stretch):
        return True
    is_one_word = stretch.isalpha() and len(stretch) <= _LONGEST_PLAIN_WORD
    return not is_one_word and len(stretch) >= len(letters) * _MOST_OF_IT


def _lines(text: str, words: list[re.Match[str]], spared: int) -> Iterator[tuple[int, int]]:
    """What these words cover of each line, less the last `spared` characters."""
    start, end = words[0].span()
    for word in words[1:]:
        if "\n" in text[end : word.start()]:
            yield start, end
            start = word.start()
        end = word.end()
    yield start, end - spared
