"""The weight of each position, and the agreement between them (6.2).

Sums are exact. Like votes are counted first and weighed once, since fractions are slow.
"""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from fractions import Fraction
from typing import Any

from attrs import frozen

from upheld.domain.maip.fold.rounds import Position, Round
from upheld.domain.maip.fold.trust import FULL, Trust, exact
from upheld.domain.maip.vocabulary import TIER_WEIGHTS

PLACES = 4

# Verdict, tier, confidence, and the agent if it has a factor of its own.
_Kind = tuple[str, str, float, str | None]


@frozen
class Weighing:
    votes: list[tuple[Position, float]]  # each with its weight, rounded for display
    abstentions: list[tuple[Position, str]]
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


def rounded(share: Fraction) -> float:
    return float(round(share, PLACES))


def abstention(position: Position) -> str | None:
    """Why a position has no weight of its own."""
    if position.verdict == "UNKNOWN":
        return "UNKNOWN"
    if position.grade == "E4":
        return "E4"
    return "HUMAN" if position.tier == "HUMAN" else None


def weigh(current: Round, trust: Trust, now: datetime) -> Weighing:
    lapsed = _lapsed(current, trust, now)
    factors = dict(trust.levels)
    for agent, factor in (current.call.get("calibration") or {}).items():
        factors[agent] = trust.of(agent) * exact(factor)

    voters: list[Position] = []
    kinds: list[_Kind] = []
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


def _lapsed(current: Round, trust: Trust, now: datetime) -> dict[str, str]:
    lapsed = {agent: "NO_TRUST" for agent, level in trust.levels.items() if not level}
    for challenge in current.challenges.values():
        if challenge.response is None:
            if now > challenge.deadline:
                lapsed[challenge.target_agent] = "FORFEIT"
        elif (challenge.response, challenge.payload["challenge_type"]) == ("ACCEPT", "ROLE_BREACH"):
            lapsed.setdefault(challenge.target_agent, "ROLE_BREACH")
    lapsed.update({agent: "LATE" for agent, each in current.positions.items() if each.late})
    return lapsed
