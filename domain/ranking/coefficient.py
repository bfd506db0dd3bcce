"""An agent's trust coefficient (MAIP §8.4), carried from case to case.

A case's fold knows only its own rounds. Here the streaks and the count of bait hits run on.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from attrs import frozen

from upheld.domain.maip.case import Case
from upheld.domain.maip.fold.round import CaseRound
from upheld.domain.maip.fold.trust import ADJUSTMENTS, FULL, Streak, TrustEvent, extended
from upheld.domain.maip.vocabulary import FILED_FOR

_FLOOR = Fraction(1, 100)  # only a second bait hit removes a party, and not years of quiet rounds
_STREAKS = {ADJUSTMENTS[cause].reason for cause in ("quiet", "clean")}


class Proceedings(NamedTuple):
    """A case, and the messages that it was folded from."""

    name: str
    case: Case
    messages: Sequence[dict[str, Any]]


@frozen(kw_only=True)
class TrustChange:
    """One event in an agent's trust."""

    case: str
    clause: str
    reason: str
    factor: float
    coefficient: float  # afterwards
    msg_id: str | None


def changes_for(agent: str, oldest_first: Iterable[Proceedings]) -> Iterator[TrustChange]:
    """Each change to the agent's coefficient, over all these cases."""
    level, streak, was_hit = FULL, Streak(), False
    for proceedings in oldest_first:
        events, streak = _events_in(proceedings, agent, streak)
        for event in events:
            factor, reason = event.factor, event.reason
            if reason == ADJUSTMENTS["first_hit"].reason:
                factor, _, reason = ADJUSTMENTS["second_hit" if was_hit else "first_hit"]
                was_hit = True
            elif factor == 0 and reason != ADJUSTMENTS["second_hit"].reason:
                factor, reason = Fraction(1), f"{reason} (no trust in that case only)"
            level *= factor
            if level:
                level = min(FULL, max(level, _FLOOR))
            yield TrustChange(
                case=proceedings.name,
                clause=event.clause,
                reason=reason,
                factor=float(factor),
                coefficient=round(float(level), 4),
                msg_id=event.msg_id,
            )


def _events_in(
    proceedings: Proceedings, agent: str, streak: Streak
) -> tuple[list[TrustEvent], Streak]:
    """The agent's offences in one case with what its streak earns there, and the new streak."""
    own_events = (event for event in proceedings.case.trust_events if event.agent == agent)
    offences = [event for event in own_events if event.reason not in _STREAKS]
    rounds = {each.number: each for each in proceedings.case.rounds}
    flawed = {flaw.msg_id for flaw in proceedings.case.flaws if flaw.agent == agent}
    events: list[TrustEvent] = []
    offended = False
    for message in proceedings.messages:
        here = [event for event in offences if event.msg_id == message["msg_id"]]
        events += here
        offended = offended or bool(here) or message["msg_id"] in flawed
        ended = rounds.get(message["round"])
        if message["msg_type"] == "CONVERGENCE_REPORT" and ended and _could_challenge(agent, ended):
            own = [each for each in ended.challenges.values() if each.agent == agent]
            heeded = any(each.response in ("ACCEPT", None) for each in own)
            streak, earned = extended(streak, bool(own), heeded, offended)
            for factor, clause, reason in map(ADJUSTMENTS.__getitem__, earned):
                events.append(TrustEvent(agent, clause, reason, factor, message["msg_id"]))
            offended = False
    if offended:  # since the last report
        streak = streak._replace(clean=0, was_heeded=False)
    return events, streak


def _could_challenge(agent: str, ended: CaseRound) -> bool:
    """Whether it was asked to. A reviewer whose program gave no position was not."""
    position = ended.positions.get(agent)
    if position and FILED_FOR in position.payload:
        return False
    return agent in (ended.panel or ended.positions)
