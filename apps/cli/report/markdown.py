"""The report as GitHub's Markdown. Of any text, only plain words stand outside a code span."""

import re
from functools import cache
from itertools import groupby

from jinja2 import Template

from upheld.cli.report.templating import clipped, environment
from upheld.engine.report.overview import Overview
from upheld.engine.report.window import MAX_LIMIT

MAX_BYTES = 65_000  # a comment holds 65,536 characters
_MAX_TEXT = 400

# Longer numbers could name a commit, which GitHub would link.
_PLAIN_WORD = re.compile(
    r"""[("]?(?:[^\W\d_]+(?:['-][^\W\d_]+)*|\d{1,6}(?:[.,:-]\d{1,3})*%?)[")]?[.,;:!?…]?"""
)
_QUOTED_CODE = re.compile(r"(?<!\S)`([^`]+)`([.,;:]?)(?!\S)")


class _Inert(str):
    """Text that is safe to print: escaped already, or what a template's own macro wrote."""


def as_markdown(overview: Overview) -> str:
    """Every list is cut shorter until the whole fits a comment."""
    most = MAX_LIMIT
    while True:
        text = _template().render(report=overview, most=most)
        if len(text.encode()) <= MAX_BYTES or not most:
            return text
        most //= 2


def inert(value: object) -> str:
    """Backslashes do not stop GitHub's mentions, references and bare links. Code spans do."""
    if isinstance(value, _Inert):
        return value
    text, parts, position = _one_line(value), [], 0
    for quoted in _QUOTED_CODE.finditer(text):
        parts += [*_words(text[position : quoted.start()]), _span(quoted[1]) + quoted[2]]
        position = quoted.end()
    return _Inert(" ".join([*parts, *_words(text[position:])]))


def code(value: object) -> str:
    text = _one_line(value)
    return _Inert(_span(text) if text else "")


def cell(value: object) -> str:
    """A table is split at each bar, even within a code span."""
    return _Inert(inert(value).replace("|", r"\|"))


@cache
def _template() -> Template:
    templates = environment(inert)
    templates.filters.update(code=code, cell=cell, own=_Inert)
    return templates.get_template("report.md")


def _one_line(value: object) -> str:
    """A runner obeys `::` at the start of a line, and `##[` anywhere in it."""
    return " ".join(clipped(value, _MAX_TEXT).split()).replace("##[", "## [")


def _words(text: str) -> list[str]:
    stretches = groupby(text.split(), lambda word: bool(_PLAIN_WORD.fullmatch(word)))
    return [" ".join(words) if plain else _span(" ".join(words)) for plain, words in stretches]


def _span(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, padding = "`" * (longest + 1), " " if longest else ""
    return f"{fence}{padding}{text}{padding}{fence}"
