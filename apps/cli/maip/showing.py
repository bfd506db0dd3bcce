"""How a case's status is shown."""

from upheld.cli.call import CliCall
from upheld.cli.output import plain, print_rows, say
from upheld.engine.maip.status import Participant, Status

MAX_TEXT_BYTES = 16 << 20


def answer(call: CliCall, status: Status) -> int:
    return call.answer(status, lambda: render(status))


def render(status: Status) -> None:
    where = f", round {status.round}" if status.round else ""
    say(plain(status.state, "bold"), f"  {status.case}{where}  {status.verdict or ''}".rstrip())
    print_rows((_row(status, each) for each in status.participants), indent=2)
    if report := status.report:
        say(f"Agreement {report['weighted_agreement']}, of {report['threshold']} needed.")
        for objection in report["blocking_objections"]:
            say(f"  {objection}")
    for refusal in status.refusals:
        if refusal.get("level") in ("L2", "L3"):
            say(f"Penalty {refusal['level']} on {refusal['agent']}, by §{refusal['clause']}.")
    say(plain("Next: ", "dim"), status.next)


def _row(status: Status, participant: Participant) -> tuple[str, ...]:
    facts = {
        "filed": participant.filed,
        "challenger": participant.agent == status.challenger,
        "probed": participant.probed,
        f"trust {participant.trust:g}": participant.trust != 1,
    }
    remarks = ", ".join(fact for fact, holds in facts.items() if holds)
    return participant.agent, participant.role, participant.tier, remarks
