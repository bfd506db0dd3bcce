"""CONVERGENCE_REPORT: writing the true one, and holding a given one against it (4.2.6, 6.2)."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from upheld.domain.maip.findings import Fault, Finding, RefusalError, shown
from upheld.domain.maip.fold import closing
from upheld.domain.maip.fold.record import Record
from upheld.domain.maip.fold.tally import Tally, tally
from upheld.domain.maip.fold.weighing import rounded
from upheld.domain.maip.messages.envelope import Message
from upheld.domain.maip.messages.payloads import NEXT_STATES, PENALTIES
from upheld.domain.maip.states import State
from upheld.domain.wording import listed

_ROUNDING = 0.000_050_001  # half of the last place that a report shows
_COUNTS = (
    *("participants", "cold_count", "byzantine_tolerance_f", "role_coverage"),
    *("challenges_raised", "challenges_resolved", "low_adversariality", "degraded_mode"),
)


def true_report(record: Record, now: datetime, penalties: Any) -> dict[str, Any]:
    current = record.rounds[-1]
    # Misshapen penalties are left for the fold to refuse.
    listed_penalties = penalties if PENALTIES.fits(penalties) else []
    trust = record.trust.penalised(listed_penalties, None)
    result = current.result or tally(record, now, trust)
    if not current.reported and not record.suspensions:
        closing.settle_trust(record, trust, result.now, None)
    adjusted = {event.agent for event in trust.events[record.trust_events_reported :]}
    return {
        **result.figures,
        "leading_verdict": result.weighing.leading,
        "unmet_gates": [obstacle.msg for obstacle in result.obstacles],
        "timed_out": current.absent(),
        "trust_adjustments": {agent: rounded(trust.of(agent)) for agent in sorted(adjusted)},
        **({"penalties": listed_penalties} if listed_penalties else {}),
    }


def admit_report(record: Record, message: Message) -> None:
    current = record.open_round(message)
    result = tally(record, message.time)
    if faults := list(_untruths(message.payload, result, is_suspended=bool(record.suspensions))):
        current.report_refused = True
        raise RefusalError(*faults)
    if record.suspensions:
        return  # it only records the suspension, and the round may yet go on
    closing.check_finished(current, message)
    for name in _COUNTS:
        if message.payload.get(name) not in (None, true := result.figures[name]):
            record.remark(message, "ORC", "4.2.6", f"The report's `{name}` should be {true}.")
    if record.reserved != set(message.payload.get("reserved_for_adjudication") or ()):
        sentence = "The report's reserved matters are not those that the parties declared."
        record.remark(message, "ORC", "10.1", sentence)
    record.remarks += warnings(result, result.obstacles, message.msg_id)
    closing.close(record, result, message)


def warnings(result: Tally, obstacles: list[Fault], msg_id: str | None) -> list[Finding]:
    faults = [*obstacles, *result.cautions]
    if result.figures["low_adversariality"]:
        sentence = "Only the designated challenger objected, so the agreement is little tested."
        faults.append(Fault("7.4", "7.4", sentence))
    return [fault.found("warning", msg_id) for fault in faults]


def _untruths(report: dict[str, Any], result: Tally, *, is_suspended: bool) -> Iterator[Fault]:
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
    if claimed == State.S5_CONVERGED and result.obstacles and not is_suspended:
        yield from result.obstacles
    elif claimed != result.next_state:
        sentence = f"The round leads to {result.next_state}, not {shown(report['next_state'])}."
        yield Fault("S4", "5.2", sentence)
    elif claimed == State.S5_CONVERGED and report["blocking_objections"]:
        yield Fault(
            "S4", "12.1", "The report lists a blocking objection, yet declares convergence."
        )
    if true["degraded_mode"] and not report["degraded_mode"]:
        yield Fault("S4", "2.2", "So small a panel must be reported with `degraded_mode` true.")
