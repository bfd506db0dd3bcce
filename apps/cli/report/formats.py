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

from upheld.domain.assessment.assess import Assessment
from upheld.domain.assessment.on_checks import failing_tests_of
from upheld.domain.findings import Finding
from upheld.domain.maip.states import CaseState
from upheld.domain.review.attached_tests import OUTCOMES
from upheld.domain.trust.identities import DEFAULT_IDENTITY
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, listed, printable
from upheld.engine.report.changes import ShownChange
from upheld.engine.report.judgement import Scope
from upheld.engine.report.listing import Line, Remark
from upheld.engine.report.overview import MAX_LIMIT, Overview, RecentRanking
from upheld.engine.report.records import Credit, RunEntry
from upheld.engine.report.remarks import failures_behind

_MAX_PAGE_TEXT = 4_000

MAX_BYTES = 65_000  # a comment holds 65,536 characters
_MAX_MARKDOWN_TEXT = 400

# Longer numbers could name a commit, which GitHub would link.
_PLAIN_WORD = re.compile(
    r"""[("]?(?:[^\W\d_]+(?:['-][^\W\d_]+)*|\d{1,6}(?:[.,:-]\d{1,3})*%?)"""
    r"""(?:[.!?]?[")])?[.,;:!?…]?"""
)
_QUOTED_CODE = re.compile(r"(?<!\S)`([^`]+)`([.,;:]?)(?!\S)")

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
_ROLES = {
    "VER-TECH": "judges the technique",
    "VER-FACT": "judges the facts",
    "VER-NORM": "judges rules and ethics",
}
_SCOPES = {
    Scope.BRANCH: "The change",
    Scope.TURN: "The last turn's change",
    Scope.UNCOMMITTED: "The uncommitted change",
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
        anchors=_anchors,
        with_code=_with_code,
    )
    return templates.get_template("page.html")


def _shown(value: object) -> str:
    return value if isinstance(value, Markup) else clipped(value, _MAX_PAGE_TEXT)


def _with_code(text: str) -> Markup:
    """Escaped text, in which what a message sets in backticks becomes code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(_shown(text)))))


def _anchors(change: ShownChange) -> dict[int | None, Remark]:
    """For each finding that stands beside code, the first remark that tells of it."""
    anchors: dict[int | None, Remark] = {}
    for listing in (file.listing for file in change.files):
        beside_lines = (each for hunk in listing.hunks for line in hunk for each in line.remarks)
        for remark in (*listing.remarks, *beside_lines):
            anchors.setdefault(remark.finding, remark)
    return anchors


def _told(finding: Finding, assessment: Assessment) -> str:
    """Its reason, less the failing tests that are listed under a check's own finding."""
    reason = finding.reason
    failing = {each.subject for each in assessment.findings if each.kind.is_result_of_a_check}
    for check in (each for each in assessment.checks if each.name in failing):
        if sentence := failing_tests_of(check):
            reason = reason.replace(f" {sentence}", "")
    return reason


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


def _listed_line(line: Line, is_traced: bool) -> str:
    """For a fenced block. Its number comes first, so it can end no fence and start no command."""
    mark = {True: "run", False: "NOT RUN", None: ""}[line.ran].ljust(8 * is_traced)
    text = printable(line.text).replace("##[", "## [")
    return _Inert(f"{line.sign} {line.number:>4} {mark}| {text}".rstrip())


def _listed_remark(remark: Remark) -> str:
    return _Inert(f"!      ^ {_one_line(remark.text)}")


@cache
def _markdown_template() -> Template:
    templates = environment(inert)
    templates.filters.update(
        code=code, cell=cell, listed_line=_listed_line, listed_remark=_listed_remark, own=_Inert
    )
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
        DISCOUNTS=_DISCOUNTS,
        STATES=_STATES,
        RESPONSES=_RESPONSES,
        GRADES=_GRADES,
        ROLES=_ROLES,
        SCOPES=_SCOPES,
        TEST_OUTCOMES=OUTCOMES,
        SETTLED=_SETTLED,
    )
    made.filters.update(
        basis=_basis,
        failures=failures_behind,
        told=_told,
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
    return _signer(names.get(identity) or "someone whose key is not trusted here")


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
