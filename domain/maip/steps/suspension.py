"""SUSPEND: stopping a case, and letting it go on (5.2). Each cause is lifted by itself."""

from upheld.domain.maip.findings import Fault, RefusalError, refusal, shown
from upheld.domain.maip.fold.memory import CaseMemory
from upheld.domain.maip.messages.envelope import Envelope
from upheld.domain.maip.messages.payloads import PENALTIES

# What the orchestrator needs in order to review the case, and to say that it is suspended.
_STILL_POSSIBLE = ("SUSPEND", "BAIT_PROBE", "BAIT_RESULT", "CONVERGENCE_REPORT")


def admit_suspension(memory: CaseMemory, message: Envelope) -> None:
    lifted = message.payload.get("lifts")
    if lifted is None:
        memory.allow("suspend", message)
        memory.suspensions[message.msg_id] = True
    elif lifted not in memory.suspensions:
        raise refusal("L1", "5.2", f"There is no suspension {shown(lifted)} to lift.")
    elif not memory.suspensions[lifted]:
        raise refusal("S4", "5.2", "The case has used all its rounds, and stays suspended.")
    else:
        del memory.suspensions[lifted]
    if not message.payload.get("reason"):
        memory.remark(message, "ORC", "5.2", "Say why, in `reason`.")


def check_penalties(memory: CaseMemory, message: Envelope) -> None:
    """Refuse malformed penalties, and an L3 outside a suspension: it takes a party's vote away."""
    penalties = message.payload["penalties"]
    if not PENALTIES.fits(penalties):
        raise refusal("L1", "3.3", f"`penalties` must be {PENALTIES.wanted}.")
    is_stopped = memory.suspensions or (
        message.kind == "SUSPEND" and message.payload.get("lifts") is None
    )
    if not is_stopped and any(each["level"] == "L3" for each in penalties):
        sentence = "A wrong fingerprint suspends the case. Announce its penalty in a SUSPEND."
        raise refusal("S4", "5.2", sentence)


def check_while_suspended(memory: CaseMemory, message: Envelope) -> None:
    """Refuse all but what it takes to look into a suspension, or to report it."""
    is_report = message.kind == "CONVERGENCE_REPORT"
    only_says_so = not is_report or message.payload["next_state"].endswith("SUSPENDED")
    if message.kind in _STILL_POSSIBLE and only_says_so:
        return
    cause = shown(next(reversed(memory.suspensions)))
    faults = [Fault("S4", "5.2", f"The case is suspended by {cause}, so no {message.kind} counts.")]
    if memory.disqualified:
        faults.append(Fault("S4", "8.2", "A bait was taken. Review that, and lift the suspension."))
    raise RefusalError(*faults)
