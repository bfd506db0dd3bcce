"""The report as one HTML page, or as GitHub's Markdown. No recorded text can act in either.

The page's policy allows its own style sheet and nothing else. In Markdown, only plain words stand
outside a code span.
"""

import base64
import hashlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template, select_autoescape
from markupsafe import Markup, escape

from upheld.domain.maip.states import CaseState
from upheld.domain.trust.identities import DEFAULT_IDENTITY
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, listed, printable
from upheld.engine.report.overview import MAX_LIMIT, Overview, RecentRanking
from upheld.engine.report.records import Credit, RunEntry

_MAX_PAGE_TEXT = 4_000

MAX_BYTES = 65_000  # a comment holds 65,536 characters
_MAX_MARKDOWN_TEXT = 400

# Longer numbers could name a commit, which GitHub would link.
_PLAIN_WORD = re.compile(
    r"""[("]?(?:[^\W\d_]+(?:['-][^\W\d_]+)*|\d{1,6}(?:[.,:-]\d{1,3})*%?)"""
    r"""(?:[.!?]?[")])?[.,;:!?…]?"""
)
_QUOTED_CODE = re.compile(r"(?<!\S)`([^`]+)`([.,;:]?)(?!\S)")

_HEADLINES = {
    Verdict.PASS: "Fresh evidence supports this work.",
    Verdict.CONDITIONAL: "Supported, with a reservation that a person should see.",
    Verdict.UNKNOWN: "The record does not settle it.",
    Verdict.FAIL: "The evidence refutes this work.",
}
_DISCOUNTS = {
    Credit.UNTRUSTED: "Untrusted key: does not count",
    Credit.ALTERED: "Altered: does not count",
    Credit.UNREADABLE: "Unreadable: does not count",
    Credit.MISSING: "Not in this ledger: does not count",
}
_STATES = {state: state.partition("_")[2].capitalize() for state in CaseState} | {
    CaseState.S2_ROUND: "In a round"
}
_GRADES = {
    "E1": "cites a signed run",
    "E2": "cites a source",
    "E3": "its own word",
    "E4": "inferred",
}
_RESPONSES = {"ACCEPT": "accepts", "REJECT": "rejects", "PARTIAL": "partly accepts"}
_SETTLED = (
    "SETTLED means that the successor has what was offered. "
    "It does not show that all was offered, or that the work is done."
)


def as_page(overview: Overview) -> str:
    style = (files("upheld.cli.report") / "templates" / "page.css").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return _page_template().render(report=overview, style=Markup(style), style_digest=digest)


@cache
def _page_template() -> Template:
    templates = environment(_shown)
    templates.filters.update(
        along="{:.2%}".format,
        by_tree=_by_tree,
        found_in=lambda pins, runs: [runs[pin] for pin in pins],
        label=_label,
        with_code=_with_code,
    )
    return templates.get_template("page.html")


def _shown(value: object) -> str:
    return value if isinstance(value, Markup) else clipped(value, _MAX_PAGE_TEXT)


def _with_code(text: str) -> Markup:
    """Escaped text, in which what a message sets in backticks becomes code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(_shown(text)))))


def _by_tree(runs: Sequence[RunEntry]) -> list[tuple[str, list[RunEntry]]]:
    """Runs in groups of neighbours on one tree. A tree comes back when an edit is undone."""
    stretches = groupby(runs, lambda run: run.evidence.tree if run.evidence else "")
    return [(tree, list(stretch)) for tree, stretch in stretches]


def _label(run: RunEntry) -> str:
    return str(run.evidence.check or run.evidence.kind) if run.evidence else "?"


class _Inert(str):
    """Text that is safe to print: escaped already, or what a template's own macro wrote."""


def as_markdown(overview: Overview) -> str:
    """The report in Markdown, with every list cut shorter until the whole fits a comment."""
    most = MAX_LIMIT
    while True:
        text = _markdown_template().render(report=overview, most=most)
        if len(text.encode()) <= MAX_BYTES or not most:
            return text
        most //= 2


def inert(value: object) -> str:
    """Text that Markdown shows and does not act on. Only a code span stops GitHub's mentions."""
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
    """Inert text for a table, which is split at each bar, even within a code span."""
    return _Inert(inert(value).replace("|", r"\|"))


@cache
def _markdown_template() -> Template:
    templates = environment(inert)
    templates.filters.update(code=code, cell=cell, own=_Inert)
    return templates.get_template("report.md")


def _one_line(value: object) -> str:
    """Text that a CI runner will not obey: it reads `::` at a line's start, and `##[` anywhere."""
    return " ".join(clipped(value, _MAX_MARKDOWN_TEXT).split()).replace("##[", "## [")


def _words(text: str) -> list[str]:
    stretches = groupby(text.split(), lambda word: bool(_PLAIN_WORD.fullmatch(word)))
    return [" ".join(words) if plain else _span(" ".join(words)) for plain, words in stretches]


def _span(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, padding = "`" * (longest + 1), " " if longest else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def environment(finalize: Callable[[Any], Any]) -> Environment:
    """The templates and their phrases. Every value that one prints goes through `finalize`."""
    made = Environment(
        loader=PackageLoader("upheld.cli.report"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    made.globals.update(
        HEADLINES=_HEADLINES,
        DISCOUNTS=_DISCOUNTS,
        STATES=_STATES,
        RESPONSES=_RESPONSES,
        GRADES=_GRADES,
        SETTLED=_SETTLED,
    )
    made.filters.update(
        basis=_basis,
        counted=counted,
        party=_party,
        signer=_signer,
        listed=listed,
        percent="{:.0%}".format,
        short=lambda digest: str(digest)[:12],
        when=lambda time: f"{time[:16].replace('T', ' ')} UTC",
        worst_first=_worst_first,
    )
    return made


def clipped(value: object, most: int) -> str:
    text = str(value)
    cut = f"… ({counted(len(text) - most, 'more character')})" if len(text) > most else ""
    return printable(text[:most]) + cut


def _party(identity: str, names: Mapping[str, str]) -> str:
    return _signer(names.get(identity) or f"{identity[:16]} (untrusted key)")


def _signer(name: str) -> str:
    """The name that a first key gets would tell a stranger nothing."""
    return "the key that made this report" if name == DEFAULT_IDENTITY else name


def _basis(ranking: RecentRanking) -> str:
    read = f"{counted(ranking.claims, 'claim')} and {counted(ranking.cases, 'case')}"
    cut = " Only the best agents are shown." if ranking.agents.more else ""
    if ranking.partial:
        return f"From the newest {read} under trusted keys; `upheld rank` reads them all.{cut}"
    return f"From {read} under trusted keys.{cut}"


def _worst_first(judged: Iterable[Any]) -> list[Any]:
    return sorted(judged, key=lambda each: -list(Verdict).index(each.verdict))
