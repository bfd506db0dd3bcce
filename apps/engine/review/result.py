"""What came of a review, read from its case."""

from collections.abc import Iterator
from typing import Any

from attrs import frozen

from upheld.domain.findings import Finding
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.vocabulary import EXCUSE, FILED_FOR, TEST_RESULT
from upheld.domain.review.attached_tests import TestOutcome
from upheld.domain.review.comments import Comment, comments_of
from upheld.domain.review.panel import is_refuted_by_a_test, is_unanimous_fail
from upheld.domain.verdicts import Verdict
from upheld.engine.review.plan import Plan
from upheld.engine.stored_case import StoredCase


@frozen(kw_only=True)
class Vote:
    """A position in the last round, after rebuttals."""

    agent: str
    verdict: Verdict
    confidence: float
    grade: str
    weight: float
    rationale: str
    reservations: tuple[str, ...]


@frozen(kw_only=True)
class ReviewersTest:
    """A test that a challenge attached."""

    agent: str
    path: str
    content: str
    outcome: TestOutcome
    detail: str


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
    challenges: tuple[dict[str, Any], ...]  # of the last round, each with its `response`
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
    current = stored.case.round
    shown = current if current and not stored.unbroadcast() else None
    weights = {each["agent"]: each["weight"] for each in stored.case.weights()}
    figures = stored.case.convergence()
    verdict, reason = _conclusion(stored, figures)
    return Review(
        case=stored.id,
        state=stored.state,
        verdict=verdict,
        reason=stopped or reason,
        finished=stopped is None,
        rounds=stored.round_number,
        calls=calls,
        agreement=figures["weighted_agreement"] if shown and shown.positions else None,
        votes=tuple(
            Vote(
                agent=agent,
                verdict=Verdict(position.verdict),
                confidence=position.confidence,
                grade=position.grade,
                weight=weights.get(agent, 0),
                rationale=str(position.payload.get("rationale", "")),
                reservations=tuple(map(str, position.payload.get("reservations") or ())),
            )
            for agent, position in sorted(shown.positions.items() if shown else ())
        ),
        challenges=tuple(
            {
                "agent": each.agent,
                "target": each.target_agent,
                "grounds": each.payload["grounds"],
                "response": each.response,
            }
            for each in (shown.challenges.values() if shown else ())
        ),
        objections=tuple(figures["blocking_objections"]) if shown else (),
        findings=plan.findings,
        shown=plan.shown,
        comments=tuple(comments_of(shown.positions.values() if shown else ())),
        tests=tuple(dict.fromkeys(_tests(stored))),
        notes=tuple(dict.fromkeys([*plan.notes, *_notes(stored)])),
    )


def _conclusion(stored: StoredCase, figures: dict[str, Any]) -> tuple[Verdict, str]:
    if stored.state is CaseState.S5_CONVERGED:
        leading = Verdict(figures["leading_verdict"])
        return leading, "The reviewers agree. You have the last word."
    if is_refuted_by_a_test(stored.case):
        return Verdict.FAIL, "A reviewer's test fails on the change, and passes without it."
    if is_unanimous_fail(stored.case):
        return Verdict.FAIL, "Every reviewer says FAIL, after the debate."
    cause = next((m for m in stored.messages if m["msg_id"] == stored.case.suspension), None)
    if cause and cause["msg_type"] == "BAIT_RESULT":
        agent = cause["payload"]["target_agent"]
        return (
            Verdict.UNKNOWN,
            f"{agent} took a bait: it claimed to know what it could not.",
        )
    if cause and cause["msg_type"] == "SUSPEND":
        return Verdict.UNKNOWN, cause["payload"]["reason"]
    if stored.case.round and not stored.case.round.meets_contract:
        return Verdict.UNKNOWN, "The reviewers cannot pass a change whose checks do not."
    return Verdict.UNKNOWN, "The reviewers did not come to agree. It is for you to decide."


def _tests(stored: StoredCase) -> Iterator[ReviewersTest]:
    for message in stored.of_type("CHALLENGE"):
        if result := message["payload"].get(TEST_RESULT):
            yield ReviewersTest(
                agent=message["from"]["agent_id"],
                outcome=TestOutcome(result["outcome"]),
                detail=result["detail"],
                **message["payload"]["test"],
            )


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
