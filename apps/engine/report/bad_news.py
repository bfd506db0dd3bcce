"""Bad news from elsewhere in the record that still stands. A report tells it near its top."""

from collections.abc import Iterable, Iterator

from upheld.domain.assessment.assess import Assessment
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.handoff.state import HandoffState
from upheld.domain.verdicts import Verdict
from upheld.engine.handoff.state import Handoff
from upheld.engine.report.debates import Debate
from upheld.engine.report.records import ClaimEntry, Credit

BAD_STATES = (HandoffState.BROKEN, HandoffState.INVALID)


def bad_news(
    assessment: Assessment,
    claims: Iterable[ClaimEntry],
    handoffs: Iterable[Handoff],
    reviews: Iterable[Debate],
) -> Iterator[Finding]:
    """The subject of each is the section of the report that says more."""
    told = {each.kind for each in assessment.findings}
    here = (c for c in claims if c.tree == assessment.tree and c.credit is Credit.TRUSTED)
    refuted = next((each for each in here if each.verdict is Verdict.FAIL), None)
    if refuted and FindingKind.CLAIM_REFUTED not in told:
        text = f'Of these files, {refuted.agent} said "{refuted.text}", which was refuted.'
        yield Finding(kind=FindingKind.CLAIM_REFUTED, subject="claims", reason=text)
    for handoff in handoffs:
        text = f"The handoff {handoff.offer[:12]} is {handoff.state}. {handoff.reason}"
        yield Finding(kind=FindingKind.HANDOFF_BROKEN, subject="handoffs", reason=text)
    for review in reviews:
        is_told = any(each.subject == review.case for each in assessment.findings)
        if review.stands and review.is_against and not is_told:
            text = f"The review {review.case} is against this work. {review.conclusion}"
            yield Finding(kind=FindingKind.REVIEW_FAILED, subject="reviews", reason=text)


def still_broken(newest_first: Iterable[Handoff]) -> Iterator[Handoff]:
    """A later handoff between the same two that settled has mended a broken one."""
    settled = set()
    for handoff in newest_first:
        parties = handoff.predecessor, handoff.successor
        if handoff.state is HandoffState.SETTLED:
            settled.add(parties)
        elif handoff.state in BAD_STATES and parties not in settled:
            yield handoff
