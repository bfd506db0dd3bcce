"""The result of a round, and the gates that keep it from converging.

A round converges if no gate finds a fault. The gates ask whether the panel is whole (7.1, 9.1), the
debate took place (5.2, 7.3), the parties agree (6.2), no agent decided a human's matter (10.1), and
no blocking objection stands (12.1).
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from upheld.domain.maip.findings import CaseFinding, Fault, shown
from upheld.domain.maip.fold.memory import CaseMemory
from upheld.domain.maip.fold.round import (
    CaseRound,
    FiledPosition,
    RoundResult,
    Weighing,
    rounded,
    weigh,
)
from upheld.domain.maip.fold.trust import CaseTrust, exact
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.vocabulary import FINAL, QUORUM, STRONG_GRADES, SUPPORTING, VERIFIERS
from upheld.domain.wording import counted, listed


def tally(memory: CaseMemory, now: datetime, trust: CaseTrust | None = None) -> RoundResult:
    """The result of the present round, were it to close at `now`."""
    current = memory.rounds[-1]
    now = max(now, memory.latest)  # a backdated report revives no forfeited position
    weighing = weigh(current, trust or memory.trust, now)
    unsound = list(_panel_faults(current, weighing))
    cautions = list(_thin_votes(current, weighing))
    if memory.is_exacting:
        unsound, cautions = unsound + cautions, []
    blocking = list(_objections(current, weighing, now))
    obstacles = [*unsound, *_debate_faults(memory, current, weighing, now), *blocking]
    next_state = _next_state(memory, current, obstacles, now)
    figures = {
        "weighted_agreement": rounded(weighing.agreement),
        "threshold": memory.threshold,
        **_panel_figures(memory, current, weighing),
        **_debate_figures(current, now),
        "blocking_objections": [objection.msg for objection in blocking],
        "next_state": next_state.value,
        "reserved_for_adjudication": sorted(memory.reserved),
    }
    return RoundResult(now, weighing, unsound, obstacles, cautions, next_state, figures)


def _next_state(
    memory: CaseMemory, current: CaseRound, obstacles: list[Fault], now: datetime
) -> CaseState:
    if memory.suspensions:
        return CaseState.S8_SUSPENDED
    if not obstacles:
        return CaseState.S5_CONVERGED
    is_last = max(current.number, len(memory.rounds)) >= memory.round_limit
    is_over = is_last and not current.is_blind(now) and not current.unanswered(now)
    return CaseState.S8_SUSPENDED if is_over else CaseState.S2_ROUND


def _panel_figures(memory: CaseMemory, current: CaseRound, weighing: Weighing) -> dict[str, Any]:
    count = len(current.positions)
    present = _roles_present(current)
    cold = {
        position.agent
        for position, _ in weighing.votes
        if position.tier == "COLD" and position.verdict in SUPPORTING
    }
    return {
        "participants": count,
        "cold_count": len(cold - memory.disqualified),
        "byzantine_tolerance_f": max(0, (count - 1) // 3),
        "role_coverage": {role: role in present for role in VERIFIERS},
        "degraded_mode": count < QUORUM or bool(current.second_roles),
    }


def _debate_figures(current: CaseRound, now: datetime) -> dict[str, Any]:
    challengers = {challenge.agent for challenge in current.challenges.values()}
    return {
        "challenges_raised": len(current.challenges),
        "challenges_resolved": len(current.challenges) - len(current.unanswered(now)),
        "low_adversariality": challengers == {current.challenger},
    }


def no_figures(memory: CaseMemory) -> dict[str, Any]:
    """The figures of a case in which no round has been opened."""
    counts = ("participants", "cold_count", "byzantine_tolerance_f")
    return {
        "weighted_agreement": 0.0,
        "threshold": memory.threshold,
        **dict.fromkeys((*counts, "challenges_raised", "challenges_resolved"), 0),
        "role_coverage": dict.fromkeys(VERIFIERS, False),
        "degraded_mode": True,
        "low_adversariality": False,
        "blocking_objections": [],
        "next_state": CaseState.S2_ROUND.value,
        "reserved_for_adjudication": [],
    }


def _panel_faults(current: CaseRound, weighing: Weighing) -> Iterator[Fault]:
    """The gates on which the authors' referee blocks a file, too."""
    if not current.challenges:
        sentence = "Nobody raised a valid challenge, so the round is void. Call another."
        yield Fault("S3", "5.2", sentence)
    if (count := len(current.positions)) < QUORUM:
        sentence = f"Convergence takes {QUORUM} participants, and the round has {count}."
        yield Fault("S4", "9.1", sentence)
    present = _roles_present(current)
    standing = _unlapsed(current, weighing)
    for role in VERIFIERS:
        if role not in present:
            yield Fault("S4", "7.1", f"No {role} took part. The panel needs all three classes.")
        elif _verdicts(role, standing) == {"FAIL"}:
            yield Fault("S4", "7.1", f"Every {role} says FAIL, which no majority outweighs.")


def _thin_votes(current: CaseRound, weighing: Weighing) -> Iterator[Fault]:
    """Where the panel is whole only if its abstainers are counted."""
    weighted = [position for position, weight in weighing.votes if weight]
    if len(current.positions) >= QUORUM and len(weighted) < QUORUM:
        sentence = f"The round has {counted(len(weighted), 'vote')} with weight, short of {QUORUM}."
        yield Fault("S4", "9.1", sentence)
    for role in sorted(_roles_present(current).intersection(VERIFIERS)):
        voted = _verdicts(role, weighted)
        if not voted:
            yield Fault("S4", "7.1", f"Every {role} abstains, so that class has checked nothing.")
        elif voted == {"FAIL"} and _verdicts(role, _unlapsed(current, weighing)) != {"FAIL"}:
            yield Fault("S4", "7.1", f"Every {role} says FAIL or abstains.")


def _debate_faults(
    memory: CaseMemory, current: CaseRound, weighing: Weighing, now: datetime
) -> Iterator[Fault]:
    if current.is_void:
        sentence = f"The challenger, {shown(current.challenger)}, has raised no valid challenge."
        yield Fault("S3", "7.3", sentence)
    if waiting := current.unanswered(now):
        yield unanswered_fault([challenge.msg_id for challenge in waiting])
    if current.second_roles:
        yield Fault("S4", "2.2", "One party holds two verifier roles, so the round is degraded.")
    if memory.reserved and (final := _final_verdicts(current)):
        names = listed([position.agent for position in final])
        yield Fault("R", "10.1", f"A human decides this matter, yet {names} said PASS or FAIL.")
    if weighing.agreement < exact(memory.threshold):
        share = rounded(weighing.agreement)
        yield Fault("S4", "6.2", f"Agreement is {share}, under the threshold {memory.threshold}.")
    elif weighing.is_tied:
        yield Fault("S4", "6.2", "Two verdicts weigh the same, and a tie does not converge.")
    if weighing.leading in SUPPORTING and not current.meets_contract:
        contract = f"The contract's verdict is {current.call['contract_verdict']}"
        yield Fault("S4", "5.2", f"{contract}, so the panel cannot settle on {weighing.leading}.")


def _objections(current: CaseRound, weighing: Weighing, now: datetime) -> Iterator[Fault]:
    """The blocking objections that stand: a well-founded FAIL, or a challenge marked as one."""
    if weighing.leading in SUPPORTING:
        for each in _unlapsed(current, weighing):
            if each.verdict == "FAIL" and each.grade in STRONG_GRADES:
                sentence = f"{shown(each.agent)} says FAIL on {each.grade} evidence. Answer it."
                yield Fault("S4", "12.1", sentence)
        for challenge in current.challenges.values():
            if challenge.shows_regression:  # no answer can take a run back
                sentence = f"The test by {shown(challenge.agent)} fails only on the change."
                yield Fault("S4", "12.1", sentence)
    for challenge in current.challenges.values():
        holds = current.objections_hold or challenge.outcome(now) != "ACCEPT"
        if (ground := challenge.payload.get("blocking")) and holds:
            sentence = f"The objection {shown(ground)} by {shown(challenge.agent)} still stands."
            yield Fault("S4", "12.1", sentence)


def reserved_breaches(memory: CaseMemory, current: CaseRound) -> list[CaseFinding]:
    """Final verdicts on a matter that another party, in the same blind round, declared reserved.

    A panel under contract is told of reserved matters in the CALL, and could not have known of
    this one: the round fails to converge, and nobody is at fault.
    """
    if not memory.reserved or current.panel is not None:
        return []
    fault = Fault("R", "10.1", "A human decides this matter. Advise CONDITIONAL or UNKNOWN.")
    return [fault.found("violation", each.msg_id, each.agent) for each in _final_verdicts(current)]


def unanswered_fault(msg_ids: list[str]) -> Fault:
    sentence = f"There is still time to answer {listed(msg_ids)}. Wait for that, or the deadline."
    return Fault("S4", "5.2", sentence)


def _final_verdicts(current: CaseRound) -> list[FiledPosition]:
    return [position for position in current.positions.values() if position.verdict in FINAL]


def _verdicts(role: str, positions: list[FiledPosition]) -> set[str]:
    return {position.verdict for position in positions if position.role == role}


def _roles_present(current: CaseRound) -> set[str]:
    return {position.role for position in current.positions.values()} | current.second_roles


def _unlapsed(current: CaseRound, weighing: Weighing) -> list[FiledPosition]:
    """The positions that have not lapsed, abstentions among them."""
    return [each for agent, each in current.positions.items() if agent not in weighing.lapsed]
