"""What the page and the Markdown share: their phrases, and how a template is found."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from upheld.domain.maip.states import CaseState
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, listed, printable
from upheld.engine.report.records import Credit
from upheld.engine.report.standings import Standings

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
_RESPONSES = {"ACCEPT": "accepts", "REJECT": "rejects", "PARTIAL": "partly accepts"}
_SETTLED = (
    "SETTLED means that the successor has what was offered. "
    "It does not show that all was offered, or that the work is done."
)


def environment(finalize: Callable[[Any], Any]) -> Environment:
    """Every value that a template prints goes through `finalize`."""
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
        SETTLED=_SETTLED,
    )
    made.filters.update(
        basis=_basis,
        counted=counted,
        party=_party,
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
    return names.get(identity) or f"{identity[:16]} (untrusted key)"


def _basis(standings: Standings) -> str:
    read = f"{counted(standings.claims, 'claim')} and {counted(standings.cases, 'case')}"
    cut = " Only the best agents are shown." if standings.agents.more else ""
    if standings.partial:
        return f"From the newest {read} under trusted keys; `upheld rank` reads them all.{cut}"
    return f"From {read} under trusted keys.{cut}"


def _worst_first(judged: Iterable[Any]) -> list[Any]:
    return sorted(judged, key=lambda each: -list(Verdict).index(each.verdict))
