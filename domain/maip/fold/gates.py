"""What keeps a round from converging (5.2, 6.2, 7.1, 7.3, 9.1, 10.1, 12.1)."""

from collections.abc import Iterator
from datetime import datetime

from upheld.domain.maip.findings import Fault, Finding, shown
from upheld.domain.maip.fold.record import Record
from upheld.domain.maip.fold.rounds import Position, Round
from upheld.domain.maip.fold.trust import exact
from upheld.domain.maip.fold.weighing import Weighing, rounded
from upheld.domain.maip.vocabulary import FINAL, QUORUM, STRONG_GRADES, SUPPORTING, VERIFIERS
from upheld.domain.wording import counted, listed


def panel_faults(current: Round, weighing: Weighing) -> Iterator[Fault]:
    """The gates on which the authors' referee blocks a file, too."""
    if not current.challenges:
        sentence = "Nobody raised a valid challenge, so the round is void. Call another."
        yield Fault("S3", "5.2", sentence)
    if (count := len(current.positions)) < QUORUM:
        sentence = f"Convergence takes {QUORUM} participants, and the round has {count}."
        yield Fault("S4", "9.1", sentence)
    present = roles_present(current)
    standing = _standing(current, weighing)
    for role in VERIFIERS:
        if role not in present:
            yield Fault("S4", "7.1", f"No {role} took part. The panel needs all three classes.")
        elif _verdicts(role, standing) == {"FAIL"}:
            yield Fault("S4", "7.1", f"Every {role} says FAIL, which no majority outweighs.")


def thin_votes(current: Round, weighing: Weighing) -> Iterator[Fault]:
    """Where the panel is whole only if its abstainers are counted."""
    weighted = [position for position, weight in weighing.votes if weight]
    if len(weighted) < QUORUM <= len(current.positions):
        sentence = f"The round has {counted(len(weighted), 'vote')} with weight, short of {QUORUM}."
        yield Fault("S4", "9.1", sentence)
    for role in sorted(roles_present(current).intersection(VERIFIERS)):
        voted = _verdicts(role, weighted)
        if not voted:
            yield Fault("S4", "7.1", f"Every {role} abstains, so that class has checked nothing.")
        elif voted == {"FAIL"} != _verdicts(role, _standing(current, weighing)):
            yield Fault("S4", "7.1", f"Every {role} says FAIL or abstains.")


def debate_faults(
    record: Record, current: Round, weighing: Weighing, now: datetime
) -> Iterator[Fault]:
    if current.is_void:
        sentence = f"The challenger, {shown(current.challenger)}, has raised no valid challenge."
        yield Fault("S3", "7.3", sentence)
    if waiting := current.unanswered(now):
        yield unanswered([challenge.msg_id for challenge in waiting])
    if current.second_roles:
        yield Fault("S4", "2.2", "One party holds two verifier roles, so the round is degraded.")
    if record.reserved and (final := _final_verdicts(current)):
        names = listed([position.agent for position in final])
        yield Fault("R", "10.1", f"A human decides this matter, yet {names} said PASS or FAIL.")
    if weighing.agreement < exact(record.threshold):
        share = rounded(weighing.agreement)
        yield Fault("S4", "6.2", f"Agreement is {share}, under the threshold {record.threshold}.")
    elif weighing.is_tied:
        yield Fault("S4", "6.2", "Two verdicts weigh the same, and a tie does not converge.")
    if weighing.leading in SUPPORTING and not current.meets_contract:
        contract = f"The contract's verdict is {current.call['contract_verdict']}"
        yield Fault("S4", "5.2", f"{contract}, so the panel cannot settle on {weighing.leading}.")


def objections(current: Round, weighing: Weighing, now: datetime) -> Iterator[Fault]:
    if weighing.leading in SUPPORTING:
        for each in _standing(current, weighing):
            if each.verdict == "FAIL" and each.grade in STRONG_GRADES:
                sentence = f"{shown(each.agent)} says FAIL on {each.grade} evidence. Answer it."
                yield Fault("S4", "12.1", sentence)
    for challenge in current.challenges.values():
        if (ground := challenge.payload.get("blocking")) and challenge.outcome(now) != "ACCEPT":
            sentence = f"The objection {shown(ground)} by {shown(challenge.agent)} still stands."
            yield Fault("S4", "12.1", sentence)


def reserved_breaches(record: Record, current: Round) -> list[Finding]:
    """Final verdicts on a matter that another party, in the same blind round, declared reserved.

    A panel under contract is told of reserved matters in the CALL, and could not have known of
    this one: the round fails to converge, and nobody is at fault.
    """
    if not record.reserved or current.panel is not None:
        return []
    fault = Fault("R", "10.1", "A human decides this matter. Advise CONDITIONAL or UNKNOWN.")
    return [fault.found("violation", each.msg_id, each.agent) for each in _final_verdicts(current)]


def unanswered(msg_ids: list[str]) -> Fault:
    sentence = f"There is still time to answer {listed(msg_ids)}. Wait for that, or the deadline."
    return Fault("S4", "5.2", sentence)


def _final_verdicts(current: Round) -> list[Position]:
    return [position for position in current.positions.values() if position.verdict in FINAL]


def _verdicts(role: str, positions: list[Position]) -> set[str]:
    return {position.verdict for position in positions if position.role == role}


def roles_present(current: Round) -> set[str]:
    return {position.role for position in current.positions.values()} | current.second_roles


def _standing(current: Round, weighing: Weighing) -> list[Position]:
    return [each for agent, each in current.positions.items() if agent not in weighing.lapsed]
