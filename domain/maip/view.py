"""A case as people read it. `maip status`, a report and a review's result all draw this.

It holds only what the fold admitted, and never a position that is still blind.
"""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any

from attrs import field, frozen

from upheld.domain.canonical import timestamp
from upheld.domain.maip.case import Case
from upheld.domain.maip.findings import Flaw
from upheld.domain.maip.fold.round import CaseRound, FiledChallenge, FiledPosition
from upheld.domain.maip.orchestration import CaseFacts, Due, step_due
from upheld.domain.maip.oversight import Oversight, oversight_of
from upheld.domain.maip.states import CaseState
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed

_NEXT = {
    Due.EVIDENCE: "Open it again, with its evidence.",
    Due.SEATS: "Have at least four verifiers accept a contract, then call a round.",
    Due.CALL: "Call the next round.",
    Due.POSITIONS: "Positions are due from {}.",
    Due.BROADCAST: "Broadcast the positions.",
    Due.CHALLENGE: "A challenge is due from {}.",
    Due.REBUTTALS: "Rebuttals are due from {}.",
    Due.REPORT: "Report.",
    Due.RULING: "The adjudicator rules.",
    Due.RELEASE: "The adjudicator may release it.",
    Due.NEW_EVIDENCE: "Nothing, unless new evidence calls for a revocation.",
    Due.RESUMPTION: "A person looks into the cause, and may resume it.",
    Due.NOTHING: "Nothing.",
}
_MAY_JOIN = "A cold party may still join, to be probed and give a receipt."


class Basis(StrEnum):
    """What a case's verdict rests on."""

    RULING = "ruling"
    CONVERGENCE = "convergence"
    FAILING_TEST = "failing test"  # a challenge's test fails on the change, and passes without it
    UNANIMOUS_FAIL = "unanimous fail"


@frozen(kw_only=True)
class Participant:
    agent: str
    role: str
    tier: str
    trust: float
    filed: bool  # in the present round
    probed: bool  # it has passed a probe, and counts as cold at the release gate
    departed: bool  # it took two baits, or missed two rounds running


@frozen(kw_only=True)
class Position:
    """A position as it was filed."""

    agent: str
    role: str
    verdict: Verdict
    confidence: float
    grade: str
    rationale: str
    reservations: tuple[str, ...]


@frozen(kw_only=True)
class Vote(Position):
    """A position of the present round, as rebuttals have left it."""

    weight: float
    dissents: bool


@frozen(kw_only=True)
class Rebuttal:
    response: str
    grounds: str
    revised_verdict: str | None


@frozen(kw_only=True)
class Challenge:
    agent: str
    target: str
    kind: str
    claim: str
    grounds: str
    rebuttal: Rebuttal | None

    @property
    def response(self) -> str | None:
        return self.rebuttal.response if self.rebuttal else None


@frozen(kw_only=True)
class Round:
    number: int
    positions: tuple[Position, ...]
    challenges: tuple[Challenge, ...]


@frozen(kw_only=True)
class CaseView:
    """The defaults are those of a case of which nothing can be believed."""

    case: str
    next: str  # what is due, in words
    state: CaseState = CaseState.S8_SUSPENDED
    due: Due = Due.RESUMPTION
    awaited: tuple[str, ...] = ()  # the participants from whom that is due
    question: str = ""
    classification: str | None = None  # the value that the case proposes
    participants: tuple[Participant, ...] = ()
    offices: dict[str, str] = field(factory=dict)  # who has accepted each one's contract

    round: int = 0
    challenger: str | None = None
    deadline: str | None = None  # for positions
    blind: int = 0  # positions that are filed, and not yet broadcast
    rounds: tuple[Round, ...] = ()  # those with a position to show
    votes: tuple[Vote, ...] = ()
    agreement: float | None = None  # of those votes
    objections: tuple[str, ...] = ()  # what keeps them from converging
    report: dict[str, Any] | None = None  # the last convergence report

    verdict: Verdict | None = None
    basis: Basis | None = None
    ruling: str = ""  # the adjudicator's decision, while it stands
    oversight: Oversight = Oversight.NO_RESULT
    refusals: tuple[dict[str, Any], ...] = ()
    flaws: tuple[Flaw, ...] = ()
    appeals: dict[str, str] = field(factory=dict)  # the state of each case that appeals this one
    masked: tuple[str, ...] = ()  # what the opening masked. Only that step's result has it

    @property
    def usable(self) -> bool:
        """Whether it has had the oversight that its risk calls for."""
        return self.oversight.is_usable

    @property
    def dissenters(self) -> tuple[str, ...]:
        return tuple(vote.agent for vote in self.votes if vote.dissents)

    @property
    def challenges(self) -> tuple[Challenge, ...]:
        """Those of the present round."""
        return self.rounds[-1].challenges if self.votes else ()


def case_view(facts: CaseFacts, *, is_seen: bool, release_blockers: Sequence[str]) -> CaseView:
    """All that follows from the facts. `is_seen` if the adjudicator has signed for the report."""
    case, current = facts.case, facts.case.round
    shown = [each for each in case.rounds[: -1 if facts.unbroadcast else None] if each.positions]
    votes = _votes(case, shown[-1]) if shown and shown[-1] is current else ()
    figures = case.convergence() if votes else {}
    verdict, basis = _conclusion(case)
    due, awaited = step_due(facts)
    is_blocked = due is Due.RELEASE and release_blockers
    return CaseView(
        case=facts.opening.case,
        next=" ".join([*release_blockers, _MAY_JOIN])
        if is_blocked
        else _NEXT[due].format(listed(awaited)),
        state=facts.state,
        due=due,
        awaited=tuple(awaited),
        question=str(facts.opening.question),
        classification=facts.opening.classification,
        participants=tuple(_participant(facts, agent) for agent in facts.enlisted),
        round=current.number if current else 0,
        challenger=current.challenger if current else None,
        deadline=timestamp(current.deadline) if current else None,
        blind=len(facts.filed) if facts.unbroadcast else 0,
        rounds=tuple(map(_round, shown)),
        votes=votes,
        agreement=figures.get("weighted_agreement"),
        objections=tuple(figures.get("blocking_objections", ())),
        verdict=verdict,
        basis=basis,
        ruling=case.ruling["decision"] if case.ruling and basis is Basis.RULING else "",
        oversight=oversight_of(case, facts.opening.risk, facts.now, is_seen=is_seen),
        flaws=tuple(case.flaws),
    )


def basis_of_failure(case: Case) -> Basis | None:
    """Why the last round ended in FAIL, if it did. That never converges (§7.1), yet is final."""
    current = case.round
    if current is None or not current.reported:
        return None
    if any(challenge.shows_regression for challenge in current.challenges.values()):
        return Basis.FAILING_TEST
    votes = [each["verdict"] for each in case.weights() if each["weight"]]
    is_unanimous = len(votes) > len(current.positions) / 2 and set(votes) == {Verdict.FAIL}
    return Basis.UNANIMOUS_FAIL if is_unanimous and not current.is_void else None


def _conclusion(case: Case) -> tuple[Verdict | None, Basis | None]:
    if case.ruling:  # once that is revoked or suspended, the panel's word does not come back
        if case.state not in (CaseState.S6_ADJUDICATED, CaseState.S7_PUBLISHED):
            return None, None
        verdict = case.ruling.get("verdict")
        return Verdict(verdict) if verdict else None, Basis.RULING
    if case.state is CaseState.S5_CONVERGED:
        return Verdict(case.convergence()["leading_verdict"]), Basis.CONVERGENCE
    basis = basis_of_failure(case)
    return Verdict.FAIL if basis else None, basis


def _votes(case: Case, current: CaseRound) -> tuple[Vote, ...]:
    """To dissent is to vote against the verdict that has most weight. UNKNOWN is no vote."""
    weights = {each["agent"]: each["weight"] for each in case.weights()}
    leading = case.convergence()["leading_verdict"]
    return tuple(
        Vote(
            **_said_in(each),
            verdict=Verdict(each.verdict),
            confidence=each.confidence,
            weight=weights.get(agent, 0),
            dissents=leading is not None and each.verdict not in (leading, Verdict.UNKNOWN),
        )
        for agent, each in sorted(current.positions.items())
    )


def _participant(facts: CaseFacts, agent: str) -> Participant:
    case, seat = facts.case, facts.enlisted[agent]
    return Participant(
        agent=agent,
        role=seat["role"],
        tier=seat["tier"],
        trust=round(float(case.trust.get(agent, 1)), 4),
        filed=agent in facts.filed or agent in case.receipts,
        probed=agent in case.probed_cold,
        departed=agent in case.departed,
    )


def _round(played: CaseRound) -> Round:
    positions = (
        Position(
            **_said_in(each),
            verdict=Verdict(each.payload["verdict"]),
            confidence=float(each.payload.get("confidence") or 0),
        )
        for each in played.positions.values()
    )
    challenges = map(_challenge, played.challenges.values())
    return Round(number=played.number, positions=tuple(positions), challenges=tuple(challenges))


def _said_in(position: FiledPosition) -> Mapping[str, Any]:
    """What no rebuttal can revise."""
    return {
        "agent": position.agent,
        "role": position.role,
        "grade": position.grade,
        "rationale": str(position.payload.get("rationale") or ""),
        "reservations": tuple(map(str, position.payload.get("reservations") or ())),
    }


def _challenge(filed: FiledChallenge) -> Challenge:
    answer = filed.rebuttal
    return Challenge(
        agent=filed.agent,
        target=filed.target_agent,
        kind=filed.payload["challenge_type"],
        claim=filed.payload["target_claim"],
        grounds=filed.payload["grounds"],
        rebuttal=Rebuttal(
            response=answer["response"],
            grounds=answer.get("grounds") or "",
            revised_verdict=answer.get("revised_verdict"),
        )
        if answer
        else None,
    )
