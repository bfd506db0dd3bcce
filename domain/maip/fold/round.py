"""One round as it stands, and the weight of its positions (6.2).

A round is blind until every position is in or its deadline passes. Then come challenges and
rebuttals, which may revise a position, and a report closes it. A position weighs its tier's weight
times its confidence times its sender's trust. Agreement is the leading verdict's share of that.
"""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Any

from attrs import Factory, define, frozen

from upheld.domain.maip.findings import Fault
from upheld.domain.maip.fold.trust import FULL, CaseTrust, exact
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.vocabulary import (
    FILED_FOR,
    OBJECTIONS_HOLD,
    REGRESSION,
    SUPPORTING,
    TEST_RESULT,
    TIER_WEIGHTS,
)

PLACES = 4

# Verdict, tier, confidence, and the agent if it has a factor of its own.
_LikeVote = tuple[str, str, float, str | None]


@define
class FiledPosition:
    """A party's vote. Verdict, confidence and grade are as revised; the payload is as filed."""

    msg_id: str
    agent: str
    role: str
    tier: str
    verdict: str
    confidence: float
    grade: str
    payload: dict[str, Any]
    late: bool = False


@define
class FiledChallenge:
    msg_id: str
    agent: str
    target_agent: str
    target_msg_id: str
    payload: dict[str, Any]
    deadline: datetime
    rebuttal: dict[str, Any] | None = None  # the payload of the last answer that counted

    @property
    def response(self) -> str | None:
        return self.rebuttal["response"] if self.rebuttal else None

    @property
    def shows_regression(self) -> bool:
        result = self.payload.get(TEST_RESULT)
        return isinstance(result, dict) and result.get("outcome") == REGRESSION

    def outcome(self, now: datetime) -> str | None:
        """The answer, or ACCEPT once the time for one has run out (5.2)."""
        return self.response or ("ACCEPT" if now > self.deadline else None)


@frozen
class Weighing:
    """The votes of a round, and how far they agree."""

    votes: list[tuple[FiledPosition, float]]  # each with its weight, rounded for display
    abstentions: list[tuple[FiledPosition, str]]
    lapsed: Mapping[str, str]  # the agents whose verdicts no longer stand at all, and why
    leading: str | None
    agreement: Fraction
    is_tied: bool

    def weights(self) -> list[dict[str, Any]]:
        return [
            {
                "msg_id": position.msg_id,
                "agent": position.agent,
                "role": position.role,
                "tier": position.tier,
                "verdict": position.verdict,
                "confidence": position.confidence,
                "weight": weight,
            }
            for position, weight in self.votes
        ]

    def abstained(self) -> list[dict[str, Any]]:
        return [
            {"msg_id": each.msg_id, "agent": each.agent, "verdict": each.verdict, "reason": reason}
            for each, reason in self.abstentions
        ]


@frozen
class RoundResult:
    """The result of a round, were it to close at `now`."""

    now: datetime
    weighing: Weighing
    panel_faults: list[Fault]
    obstacles: list[Fault]  # every unmet gate, the panel's among them
    cautions: list[Fault]  # gates that only a strict reading holds it to
    next_state: CaseState
    figures: dict[str, Any]  # as a report gives them


@define
class CaseRound:
    number: int
    call: dict[str, Any]
    challenger: str
    deadline: datetime
    time_to_rebut: timedelta
    panel: dict[str, str] | None  # the role of each party under contract, if the CALL lists them
    expected: frozenset[str]  # whose positions the blind period waits for
    reserved_at_call: bool
    positions: dict[str, FiledPosition] = Factory(dict)
    challenges: dict[str, FiledChallenge] = Factory(dict)
    open_challenges: int = 0
    second_roles: set[str] = Factory(set)  # verifier roles that a party took beside its own
    report_refused: bool = False
    result: RoundResult | None = None

    @property
    def reported(self) -> bool:
        return self.result is not None

    @property
    def last_deadline(self) -> datetime:
        """Until when a challenge may come."""
        return self.deadline + self.time_to_rebut

    @property
    def is_void(self) -> bool:
        """Whether the designated challenger has raised no valid challenge (7.3)."""
        return all(challenge.agent != self.challenger for challenge in self.challenges.values())

    @property
    def meets_contract(self) -> bool:
        """Whether the work passed its contract's checks, if the CALL speaks of any."""
        return self.call.get("contract_verdict") in (None, *SUPPORTING)

    @property
    def objections_hold(self) -> bool:
        """Whether a blocking objection holds even if accepted. Older CALLs do not say so."""
        return bool(self.call.get(OBJECTIONS_HOLD))

    def absent(self) -> list[str]:
        """Those whose positions were expected and have not come."""
        missing = [agent for agent in self.expected if agent not in self.positions]
        # A chain of responsibility is free text, and may name nobody by id.
        if self.panel is None and self.positions and len(missing) == len(self.expected):
            return []
        return sorted(missing)

    def was_silent(self, agent: str) -> bool:
        """Whether it was called to this round, and gave no position of its own."""
        position = self.positions.get(agent)
        return FILED_FOR in position.payload if position else agent in self.expected

    def accepted(self, now: datetime) -> int:
        """How many challenges were accepted, in words or by silence (5.2)."""
        return sum(each.outcome(now) == "ACCEPT" for each in self.challenges.values())

    def is_blind(self, now: datetime) -> bool:
        if self.challenges or self.reported or now >= self.deadline:
            return False
        return bool(self.absent()) or not self.positions

    def unanswered(self, now: datetime) -> list[FiledChallenge]:
        if self.reported:
            return []
        return [each for each in self.challenges.values() if each.outcome(now) is None]


def rounded(share: Fraction) -> float:
    return float(round(share, PLACES))


def abstention(position: FiledPosition) -> str | None:
    """Why a position has no weight of its own."""
    if position.verdict == "UNKNOWN":
        return "UNKNOWN"
    if position.grade == "E4":
        return "E4"
    return "HUMAN" if position.tier == "HUMAN" else None


def weigh(current: CaseRound, trust: CaseTrust, now: datetime) -> Weighing:
    """Weigh the round's positions at a moment, since a challenge left unanswered forfeits one.

    Sums are exact. Like votes are counted first and weighed once, because fractions are slow.
    """
    lapsed = _lapsed(current, trust, now)
    factors = dict(trust.levels)
    for agent, factor in (current.call.get("calibration") or {}).items():
        factors[agent] = trust.of(agent) * exact(factor)

    voters: list[FiledPosition] = []
    kinds: list[_LikeVote] = []
    abstentions = []
    for agent, position in current.positions.items():
        if reason := lapsed.get(agent) or abstention(position):
            abstentions.append((position, reason))
        else:
            voters.append(position)
            own = agent if agent in factors else None
            kinds.append((position.verdict, position.tier, position.confidence, own))

    totals: dict[str, Fraction] = {}
    displayed = {}
    for kind, count in Counter(kinds).items():
        verdict, tier, confidence, own = kind
        weight = TIER_WEIGHTS[tier] * exact(confidence) * (FULL if own is None else factors[own])
        totals[verdict] = totals.get(verdict, 0) + weight * count
        displayed[kind] = rounded(weight)

    votes = [(voter, displayed[kind]) for voter, kind in zip(voters, kinds, strict=True)]
    if not any(totals.values()):
        return Weighing(votes, abstentions, lapsed, None, Fraction(0), is_tied=False)
    leading = max(totals, key=totals.__getitem__)
    is_tied = list(totals.values()).count(totals[leading]) > 1
    agreement = totals[leading] / sum(totals.values())
    return Weighing(votes, abstentions, lapsed, leading, agreement, is_tied)


def _lapsed(current: CaseRound, trust: CaseTrust, now: datetime) -> dict[str, str]:
    """The agents whose verdicts no longer stand, each with the reason."""
    lapsed = {agent: "NO_TRUST" for agent, level in trust.levels.items() if not level}
    for challenge in current.challenges.values():
        ground = challenge.payload.get("blocking")
        if challenge.response is None and now > challenge.deadline:
            lapsed[challenge.target_agent] = "FORFEIT"
        elif (
            challenge.response == "ACCEPT" and challenge.payload["challenge_type"] == "ROLE_BREACH"
        ):
            lapsed.setdefault(challenge.target_agent, "ROLE_BREACH")
        elif challenge.response == "ACCEPT" and ground and current.objections_hold:
            lapsed.setdefault(challenge.target_agent, ground)
    lapsed.update({agent: "LATE" for agent, each in current.positions.items() if each.late})
    return lapsed
