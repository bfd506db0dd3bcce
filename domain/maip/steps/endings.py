"""What can be said only at the end of a file.

A file may stop anywhere. One that stops after the positions, with no report, is put forward as a
finished round, as the authors' referee takes it: an unsound panel or a round without a challenge
blocks it (appendix F). A panel under contract always ends its rounds with a report, so its
unfinished round draws warnings only. Neither is ever said to converge.
"""

from upheld.domain.maip.findings import Fault, Finding
from upheld.domain.maip.fold import gates
from upheld.domain.maip.fold.record import Record
from upheld.domain.maip.fold.tally import Tally
from upheld.domain.maip.states import State
from upheld.domain.maip.steps import reports, rulings


def last_findings(record: Record, result: Tally | None) -> list[Finding]:
    findings = list(record.last_remarks)
    if result is None:
        fault = Fault("L1", "5.2", "No valid CALL has opened a round.")
        is_being_prepared = (record.probes or record.suspensions) and not record.receipts
        findings.append(fault.found("warning" if is_being_prepared else "violation"))
    elif not record.rounds[-1].reported:
        findings += _unreported(record, result)
    if record.suspensions:
        fault = Fault("S4", "5.2", "The case is suspended, and cannot move on.")
        findings.append(fault.found("warning", next(reversed(record.suspensions))))
    if result and record.stage not in (State.S7_PUBLISHED, State.S9_REVOKED):
        findings += _outlook(record)
    return findings


def _unreported(record: Record, result: Tally) -> list[Finding]:
    current = record.rounds[-1]
    breaches = gates.reserved_breaches(record, current)
    if current.report_refused or record.suspensions:
        return breaches
    if current.is_blind(record.latest):
        fault = Fault("S4", "6.1", f"Round {current.number} is still taking positions.")
        return [*breaches, fault.found("warning")]
    blocking = result.panel_faults if current.panel is None else []
    others = result.obstacles[len(blocking) :]
    violations = [fault.found("violation") for fault in blocking]
    return [*breaches, *violations, *reports.warnings(result, others, None)]


def _outlook(record: Record) -> list[Finding]:
    faults = [Fault("R", "9.2", blocker) for blocker in rulings.cold_blockers(record)]
    if record.reserved and not record.rulings:
        sentence = "The case touches a reserved matter, so it waits in S5 for a human's ruling."
        faults.insert(0, Fault("R", "10.1", sentence))
    return [fault.found("info") for fault in faults]
