"""What came of a review, read from its case."""

from collections.abc import Iterator, Sequence

from attrs import frozen

from upheld.domain.findings import Finding
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.view import Basis, Challenge, Vote
from upheld.domain.maip.vocabulary import EXCUSE, FILED_FOR
from upheld.domain.review.attached_tests import ReviewersTest, reviewers_tests
from upheld.domain.review.comments import Comment, comments_of
from upheld.domain.review.headline import count_of, what_follows
from upheld.domain.review.panel import DEADLOCK
from upheld.domain.verdicts import Verdict
from upheld.engine.maip.status import view_of
from upheld.engine.review.plan import Plan
from upheld.engine.stored_case import StoredCase

_REASONS = {
    Basis.RULING: "The adjudicator has ruled.",
    Basis.CONVERGENCE: "The reviewers agree. You have the last word.",
    Basis.FAILING_TEST: "A reviewer's test fails on the change, and passes without it.",
    Basis.UNANIMOUS_FAIL: "Every reviewer says FAIL, after the debate.",
}


@frozen(kw_only=True)
class Review:
    case: str
    state: CaseState
    verdict: Verdict  # UNKNOWN unless the panel converged, all of it said FAIL, or a test did
    reason: str
    finished: bool  # if not, the same review goes on from here
    rounds: int
    calls: int
    agreement: float | None
    votes: tuple[Vote, ...]
    challenges: tuple[Challenge, ...]  # of the last round
    notes: tuple[str, ...]  # on the contract, abstentions, void rounds, grades and sources
    objections: tuple[str, ...] = ()  # what keeps the panel from converging, in MAIP's terms
    findings: tuple[Finding, ...] = ()  # what Upheld itself found
    shown: tuple[str, ...] = ()  # what the checks and the experiments showed
    comments: tuple[Comment, ...] = ()  # what the reviewers found, in the last round
    tests: tuple[ReviewersTest, ...] = ()  # of every round

    @property
    def holds(self) -> bool:
        return self.state is CaseState.S5_CONVERGED and self.verdict.holds

    def __bool__(self) -> bool:
        return self.holds


def review_of(stored: StoredCase, plan: Plan, calls: int, stopped: str | None = None) -> Review:
    view, current = view_of(stored), stored.case.round
    outcome = _REASONS[view.basis] if view.basis else _why_undecided(stored, view.votes)
    positions = current.positions.values() if current and view.votes else ()
    return Review(
        case=view.case,
        state=view.state,
        verdict=view.verdict or Verdict.UNKNOWN,
        reason=stopped or f"{count_of(view.votes)} {outcome}".lstrip(),
        finished=stopped is None,
        rounds=view.round,
        calls=calls,
        agreement=view.agreement,
        votes=view.votes,
        challenges=view.challenges,
        objections=view.objections,
        findings=plan.findings,
        shown=plan.shown,
        comments=tuple(comments_of(positions, plan.changed)),
        tests=tuple(dict.fromkeys(reviewers_tests(stored.of_type("CHALLENGE")))),
        notes=tuple(dict.fromkeys([*plan.notes, *_notes(stored)])),
    )


def _why_undecided(stored: StoredCase, votes: Sequence[Vote]) -> str:
    cause = next((m for m in stored.messages if m["msg_id"] == stored.case.suspension), None)
    if cause and cause["msg_type"] == "BAIT_RESULT":
        agent = cause["payload"]["target_agent"]
        return f"{agent} took a bait: it claimed to know what it could not."
    if cause and cause["msg_type"] == "SUSPEND" and cause["payload"]["reason"] != DEADLOCK:
        return str(cause["payload"]["reason"])
    is_opposed = any(vote.verdict is Verdict.FAIL for vote in votes)
    if stored.case.round and not stored.case.round.meets_contract and not is_opposed:
        return "The reviewers cannot pass a change whose checks do not."
    return what_follows(votes)


def _notes(stored: StoredCase) -> Iterator[str]:
    for message in (m for m in stored.visible() if m["msg_type"] in ("POSITION", "REBUTTAL")):
        agent, payload = message["from"]["agent_id"], message["payload"]
        if trouble := payload.get(FILED_FOR):
            yield f"{agent} abstains in round {message['round']}: {trouble}"
        if correction := payload.get("corrected_grade"):
            yield f"The evidence of {agent} is weaker than it says. {correction['reason']}"
        for url in payload.get("unchecked_refs", ()):
            yield f"{agent} cites a URL, which is unchecked: {url}"
    reports = stored.of_type("CONVERGENCE_REPORT")
    for each, report in zip(stored.case.rounds, reports, strict=False):
        if each.is_void:
            why = report["payload"].get(EXCUSE, "That costs it trust.")
            yield f"Round {each.number} is void, as {each.challenger} raised no challenge. {why}"
    cold = (agent for agent, terms in stored.enlisted().items() if terms["tier"] == "COLD")
    for agent in cold:
        if agent not in stored.case.probed_cold:
            yield f"{agent} has not been shown to be an outsider, as a release needs."
