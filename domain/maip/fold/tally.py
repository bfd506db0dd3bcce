"""The result of a round, were it to close at a given moment."""

from datetime import datetime
from typing import Any

from attrs import frozen

from upheld.domain.maip.findings import Fault
from upheld.domain.maip.fold import gates
from upheld.domain.maip.fold.record import Record
from upheld.domain.maip.fold.rounds import Round
from upheld.domain.maip.fold.trust import Trust
from upheld.domain.maip.fold.weighing import Weighing, rounded, weigh
from upheld.domain.maip.states import State
from upheld.domain.maip.vocabulary import QUORUM, SUPPORTING, VERIFIERS


@frozen
class Tally:
    now: datetime
    weighing: Weighing
    panel_faults: list[Fault]
    obstacles: list[Fault]  # every unmet gate, the panel's among them
    cautions: list[Fault]
    next_state: State
    figures: dict[str, Any]  # as a report gives them


def tally(record: Record, now: datetime, trust: Trust | None = None) -> Tally:
    current = record.rounds[-1]
    now = max(now, record.latest)  # a backdated report revives no forfeited position
    weighing = weigh(current, trust or record.trust, now)
    panel_faults = list(gates.panel_faults(current, weighing))
    cautions = list(gates.thin_votes(current, weighing))
    if record.is_exacting:
        panel_faults, cautions = panel_faults + cautions, []
    objections = list(gates.objections(current, weighing, now))
    obstacles = [*panel_faults, *gates.debate_faults(record, current, weighing, now), *objections]
    next_state = _next_state(record, current, obstacles, now)
    figures = {
        "weighted_agreement": rounded(weighing.agreement),
        "threshold": record.threshold,
        **_panel_figures(record, current, weighing),
        **_debate_figures(current, now),
        "blocking_objections": [objection.msg for objection in objections],
        "next_state": next_state.value,
        "reserved_for_adjudication": sorted(record.reserved),
    }
    return Tally(now, weighing, panel_faults, obstacles, cautions, next_state, figures)


def _next_state(record: Record, current: Round, obstacles: list[Fault], now: datetime) -> State:
    if record.suspensions:
        return State.S8_SUSPENDED
    if not obstacles:
        return State.S5_CONVERGED
    is_last = max(current.number, len(record.rounds)) >= record.round_limit
    is_over = is_last and not current.is_blind(now) and not current.unanswered(now)
    return State.S8_SUSPENDED if is_over else State.S2_ROUND


def _panel_figures(record: Record, current: Round, weighing: Weighing) -> dict[str, Any]:
    count = len(current.positions)
    present = gates.roles_present(current)
    cold = {
        position.agent
        for position, _ in weighing.votes
        if position.tier == "COLD" and position.verdict in SUPPORTING
    }
    return {
        "participants": count,
        "cold_count": len(cold - record.disqualified),
        "byzantine_tolerance_f": max(0, (count - 1) // 3),
        "role_coverage": {role: role in present for role in VERIFIERS},
        "degraded_mode": count < QUORUM or bool(current.second_roles),
    }


def _debate_figures(current: Round, now: datetime) -> dict[str, Any]:
    challengers = {challenge.agent for challenge in current.challenges.values()}
    return {
        "challenges_raised": len(current.challenges),
        "challenges_resolved": len(current.challenges) - len(current.unanswered(now)),
        "low_adversariality": challengers == {current.challenger},
    }


def no_figures(record: Record) -> dict[str, Any]:
    """The figures of a case in which no round has been opened."""
    counts = ("participants", "cold_count", "byzantine_tolerance_f")
    return {
        "weighted_agreement": 0.0,
        "threshold": record.threshold,
        **dict.fromkeys((*counts, "challenges_raised", "challenges_resolved"), 0),
        "role_coverage": dict.fromkeys(VERIFIERS, False),
        "degraded_mode": True,
        "low_adversariality": False,
        "blocking_objections": [],
        "next_state": State.S2_ROUND.value,
        "reserved_for_adjudication": [],
    }
