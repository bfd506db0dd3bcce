"""CONVERGENCE_REPORT, and the end of a round (4.2.6, 6.2).

A report is held against the true result. One that would mislead about the outcome is refused, and a
wrong count draws a warning. Once it is admitted, the round's result is fixed, trust is adjusted and
the case moves on.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from upheld.domain.maip.findings import CaseFinding, Fault, RefusalError, refusal, shown
from upheld.domain.maip.fold.memory import CaseMemory
from upheld.domain.maip.fold.round import CaseRound, RoundResult, rounded
from upheld.domain.maip.fold.tally import reserved_breaches, tally, unanswered_fault
from upheld.domain.maip.fold.trust import CaseTrust, Streak, extended
from upheld.domain.maip.messages.envelope import Envelope
from upheld.domain.maip.messages.payloads import NEXT_STATES, PENALTIES
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.steps import rulings
from upheld.domain.maip.vocabulary import EXCUSE
from upheld.domain.wording import listed

_NO_STREAK = Streak()
_ROUNDING = 0.000_050_001  # half of the last place that a report shows
_COUNTS = (
    *("participants", "cold_count", "byzantine_tolerance_f", "role_coverage"),
    *("challenges_raised", "challenges_resolved", "low_adversariality", "degraded_mode"),
)


def true_report(memory: CaseMemory, now: datetime, penalties: Any) -> dict[str, Any]:
    """The payload of an honest report on the present round, once `penalties` are applied."""
    current = memory.rounds[-1]
    # Misshapen penalties are left for the fold to refuse.
    listed_penalties = penalties if PENALTIES.fits(penalties) else []
    trust = memory.trust.penalised(listed_penalties, None)
    result = current.result or tally(memory, now, trust)
    if not current.reported and not memory.suspensions:
        _settle_trust(memory, trust, result.now, None)
    adjusted = {event.agent for event in trust.events[memory.trust_events_reported :]}
    return {
        **result.figures,
        "leading_verdict": result.weighing.leading,
        "unmet_gates": [obstacle.msg for obstacle in result.obstacles],
        "challenges_accepted": current.accepted(result.now),
        "timed_out": current.absent(),
        "dropped": memory.missed_twice(),
        "trust_adjustments": {agent: rounded(trust.of(agent)) for agent in sorted(adjusted)},
        **({"penalties": listed_penalties} if listed_penalties else {}),
    }


def admit_report(memory: CaseMemory, message: Envelope) -> None:
    current = memory.open_round(message)
    result = tally(memory, message.time)
    if faults := list(_untruths(message.payload, result, is_suspended=bool(memory.suspensions))):
        current.report_refused = True
        raise RefusalError(*faults)
    if memory.suspensions:
        return  # it only records the suspension, and the round may yet go on
    check_finished(current, message)
    counts = {name: result.figures[name] for name in _COUNTS}
    for name, true in (counts | {"challenges_accepted": current.accepted(result.now)}).items():
        if message.payload.get(name) not in (None, true):
            memory.remark(message, "ORC", "4.2.6", f"The report's `{name}` should be {true}.")
    if memory.reserved != set(message.payload.get("reserved_for_adjudication") or ()):
        sentence = "The report's reserved matters are not those that the parties declared."
        memory.remark(message, "ORC", "10.1", sentence)
    memory.remarks += _round_warnings(result, result.obstacles, message.msg_id)
    close_round(memory, result, message)


def _round_warnings(
    result: RoundResult, obstacles: list[Fault], msg_id: str | None
) -> list[CaseFinding]:
    faults = [*obstacles, *result.cautions]
    if result.figures["low_adversariality"]:
        sentence = "Only the designated challenger objected, so the agreement is little tested."
        faults.append(Fault("7.4", "7.4", sentence))
    return [fault.found("warning", msg_id) for fault in faults]


def _untruths(
    report: dict[str, Any], result: RoundResult, *, is_suspended: bool
) -> Iterator[Fault]:
    """What a report says that would mislead about the round's outcome."""
    true = result.figures
    if report["threshold"] != true["threshold"]:
        sentence = f"The CALL set the threshold at {true['threshold']}, not {report['threshold']}."
        yield Fault("S4", "6.2", sentence)
    if abs(report["weighted_agreement"] - result.weighing.agreement) > _ROUNDING:
        lapsed = result.weighing.lapsed
        if late := [agent for agent in lapsed if lapsed[agent] in ("LATE", "FORFEIT")]:
            yield Fault("S4", "5.3", f"{listed(late)} missed a deadline, and must abstain.")
        stated = report["weighted_agreement"]
        yield Fault("S4", "6.2", f"Agreement is {true['weighted_agreement']}, not {stated}.")
    claimed = NEXT_STATES[report["next_state"]]
    if claimed == CaseState.S5_CONVERGED and result.obstacles and not is_suspended:
        yield from result.obstacles
    elif claimed != result.next_state:
        sentence = f"The round leads to {result.next_state}, not {shown(report['next_state'])}."
        yield Fault("S4", "5.2", sentence)
    elif claimed == CaseState.S5_CONVERGED and report["blocking_objections"]:
        yield Fault(
            "S4", "12.1", "The report lists a blocking objection, yet declares convergence."
        )
    if true["degraded_mode"] and not report["degraded_mode"]:
        yield Fault("S4", "2.2", "So small a panel must be reported with `degraded_mode` true.")


def check_finished(current: CaseRound, message: Envelope) -> None:
    """Refuse to end a round that is still blind, or in which a challenge can still be answered."""
    if current.is_blind(message.time):
        raise refusal(
            "S3",
            "6.1",
            f"Round {current.number} takes positions until {current.deadline.isoformat()}. "
            f"Wait until then, or for {listed(current.absent()) or 'the first'}.",
        )
    if waiting := current.unanswered(message.time):
        raise RefusalError(unanswered_fault([challenge.msg_id for challenge in waiting]))


def close_round(memory: CaseMemory, result: RoundResult, message: Envelope) -> None:
    """Fix the round's result, adjust trust, and move the case on."""
    current = memory.rounds[-1]
    is_excused = bool(message.payload.get(EXCUSE))
    memory.streaks = _settle_trust(memory, memory.trust, result.now, message.msg_id, is_excused)
    memory.trust.offenders.clear()
    memory.trust_events_reported = len(memory.trust.events)
    current.result = result
    if memory.stage == CaseState.S3_CHALLENGED:
        memory.move("settle")
    if result.next_state == CaseState.S5_CONVERGED:
        memory.move("converge")
    else:
        memory.move("repeat" if current.challenges else "void")
    if result.next_state == CaseState.S8_SUSPENDED:
        memory.suspensions[message.msg_id] = False
    _remark_on_the_round(memory, current, message)


def _settle_trust(
    memory: CaseMemory,
    trust: CaseTrust,
    now: datetime,
    msg_id: str | None,
    is_excused: bool = False,
) -> dict[str, Streak]:
    """Apply to `trust` what the round has earned each party, and return the new streaks."""
    current = memory.rounds[-1]
    if current.is_void:
        trust.adjust(current.challenger, "excused" if is_excused else "shirked", msg_id)
    challenges = current.challenges.values()
    challengers = {challenge.agent for challenge in challenges}
    heeded = {challenge.agent for challenge in challenges if challenge.outcome(now) == "ACCEPT"}
    streaks = {}
    for agent in _parties(current, challengers):
        before = memory.streaks.get(agent, _NO_STREAK)
        streaks[agent], earned = extended(
            before, agent in challengers, agent in heeded, agent in trust.offenders
        )
        for cause in earned:
            trust.adjust(agent, cause, msg_id)
    return streaks


def _parties(current: CaseRound, challengers: set[str]) -> Iterator[str]:
    """Everyone who took part in the round or was seated for it, in a fixed order."""
    yield from current.positions
    yield from sorted(challengers.union(current.panel or ()).difference(current.positions))


def _remark_on_the_round(memory: CaseMemory, current: CaseRound, message: Envelope) -> None:
    twice = memory.missed_twice()
    for agent in twice:
        memory.note_flaw(agent, "5.3", "missed two rounds running", message)
    if twice and message.payload.get("dropped") != twice:
        sentence = f"{listed(twice)} missed two rounds running, and should leave the panel."
        memory.remark(message, "ORC", "5.3", sentence)
    memory.last_remarks += reserved_breaches(memory, current)


def last_findings(memory: CaseMemory, result: RoundResult | None) -> list[CaseFinding]:
    """What can be said only at the end of a file, which may stop anywhere.

    One that stops after the positions, with no report, is put forward as a finished round, as the
    authors' referee takes it: an unsound panel or a round without a challenge blocks it
    (appendix F). Where the CALL lists the panel, every round ends with a report, so an unfinished
    one draws warnings only. Neither is ever said to converge.
    """
    findings = list(memory.last_remarks)
    if result is None:
        fault = Fault("L1", "5.2", "No valid CALL has opened a round.")
        is_being_prepared = (memory.probes or memory.suspensions) and not memory.receipts
        findings.append(fault.found("warning" if is_being_prepared else "violation"))
    elif not memory.rounds[-1].reported:
        findings += _unreported(memory, result)
    if memory.suspensions:
        fault = Fault("S4", "5.2", "The case is suspended, and cannot move on.")
        findings.append(fault.found("warning", next(reversed(memory.suspensions))))
    if result and memory.stage not in (CaseState.S7_PUBLISHED, CaseState.S9_REVOKED):
        findings += _before_release(memory)
    return findings


def _unreported(memory: CaseMemory, result: RoundResult) -> list[CaseFinding]:
    current = memory.rounds[-1]
    breaches = reserved_breaches(memory, current)
    if current.report_refused or memory.suspensions:
        return breaches
    if current.is_blind(memory.latest):
        fault = Fault("S4", "6.1", f"Round {current.number} is still taking positions.")
        return [*breaches, fault.found("warning")]
    blocking = result.panel_faults if current.panel is None else []
    others = result.obstacles[len(blocking) :]
    violations = [fault.found("violation") for fault in blocking]
    return [*breaches, *violations, *_round_warnings(result, others, None)]


def _before_release(memory: CaseMemory) -> list[CaseFinding]:
    """What still lies between the case and its release."""
    faults = [Fault("R", "9.2", blocker) for blocker in rulings.cold_blockers(memory)]
    if memory.reserved and not memory.rulings:
        sentence = "The case touches a reserved matter, so it waits in S5 for a human's ruling."
        faults.insert(0, Fault("R", "10.1", sentence))
    return [fault.found("info") for fault in faults]
