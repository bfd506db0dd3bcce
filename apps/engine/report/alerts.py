"""Bad news from anywhere in a report, which is told again under its verdict."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from attrs import frozen

from upheld.domain.errors import UpheldError
from upheld.domain.handoff.state import HandoffState
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, listed
from upheld.engine.context import Context
from upheld.engine.handoff.state import Handoff
from upheld.engine.report.debates import Debate
from upheld.engine.report.records import ClaimEntry, Credit
from upheld.engine.status import status
from upheld.engine.verify import Report

BAD_STATES = (HandoffState.BROKEN, HandoffState.INVALID)


@frozen
class Alert:
    verdict: Verdict
    section: str  # where the report says more
    text: str


def on_change(context: Context, verified: Report | None) -> Iterator[Alert]:
    """Without a base nothing is compared, but the gate may have compared these very files."""
    if verified is None:
        return
    weakened, findings = verified.weakened, verified.findings
    with suppress(UpheldError):
        if (receipt := status(context)).tree == verified.tree:
            weakened = weakened or receipt.weakened
            findings = tuple(dict.fromkeys([*findings, *receipt.findings]))
    if refuted := [claim.text for claim in verified.claims if claim.verdict is Verdict.FAIL]:
        yield Alert(Verdict.FAIL, "claims", f'The message says "{refuted[0]}", which is refuted.')
    if weakened:
        yield Alert(Verdict.CONDITIONAL, "verdict", f"Tests were weakened: {listed(weakened, 2)}.")
    if findings:
        more = f" And {counted(len(findings) - 1, 'more finding')}." if len(findings) > 1 else ""
        yield Alert(findings[0].verdict, "verdict", f"{findings[0]}{more}")


def on_claims(claims: Iterable[ClaimEntry]) -> Iterator[Alert]:
    refuted = [c for c in claims if c.verdict is Verdict.FAIL and c.credit is Credit.TRUSTED]
    if refuted:
        newest, more = refuted[0], len(refuted) - 1
        text = f'On {newest.time[:10]}, {newest.agent} said "{newest.text}", which was refuted.'
        others = f" The record has {counted(more, 'other refuted claim')}." if more else ""
        yield Alert(Verdict.FAIL, "claims", text + others)


def on_handoffs(handoffs: Iterable[Handoff]) -> Iterator[Alert]:
    for handoff in handoffs:
        if handoff.state in BAD_STATES:
            text = f"The handoff {handoff.offer[:12]} is {handoff.state}. {handoff.reason}"
            yield Alert(Verdict.FAIL, "handoffs", text)


def on_reviews(reviews: Iterable[Debate]) -> Iterator[Alert]:
    for review in reviews:
        if review.verdict == Verdict.FAIL and review.credit is Credit.TRUSTED:
            who = "A person ruled" if review.is_ruled else "Every reviewer said"
            text = f"{who} FAIL in the review {review.case}, of {review.time[:10]}."
            yield Alert(Verdict.FAIL, "reviews", f"{text} {review.ruling}".strip())
