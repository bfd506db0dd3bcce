"""Bad news from elsewhere in the record, which a report tells again near its top."""

from collections.abc import Iterable, Iterator

from upheld.domain.findings import Finding, FindingKind
from upheld.domain.handoff.state import HandoffState
from upheld.domain.maip.view import Basis
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted
from upheld.engine.handoff.state import Handoff
from upheld.engine.report.debates import Debate
from upheld.engine.report.records import ClaimEntry, Credit

BAD_STATES = (HandoffState.BROKEN, HandoffState.INVALID)
_WHO_FAILED_IT: dict[Basis | None, str] = {
    Basis.RULING: "A person ruled",
    Basis.FAILING_TEST: "A reviewer's test showed a",
    Basis.UNANIMOUS_FAIL: "Every reviewer said",
}


def bad_news(
    claims: Iterable[ClaimEntry], handoffs: Iterable[Handoff], reviews: Iterable[Debate]
) -> Iterator[Finding]:
    """The subject of each is the section of the report that says more."""
    refuted = [c for c in claims if c.verdict is Verdict.FAIL and c.credit is Credit.TRUSTED]
    if refuted:
        newest, more = refuted[0], len(refuted) - 1
        text = f'On {newest.time[:10]}, {newest.agent} said "{newest.text}", which was refuted.'
        others = f" The record has {counted(more, 'other refuted claim')}." if more else ""
        yield Finding(kind=FindingKind.CLAIM_REFUTED, subject="claims", reason=text + others)
    for handoff in handoffs:
        if handoff.state in BAD_STATES:
            text = f"The handoff {handoff.offer[:12]} is {handoff.state}. {handoff.reason}"
            yield Finding(kind=FindingKind.HANDOFF_BROKEN, subject="handoffs", reason=text)
    for review in reviews:
        if review.verdict == Verdict.FAIL and review.credit is Credit.TRUSTED:
            who = _WHO_FAILED_IT.get(review.basis, "The reviewers agreed on")
            text = f"{who} FAIL in the review {review.case}, of {review.time[:10]}. {review.ruling}"
            yield Finding(kind=FindingKind.REVIEW_FAILED, subject="reviews", reason=text.strip())
