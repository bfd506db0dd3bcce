"""The end of a round: its result is fixed, trust is adjusted, and the case moves on."""

from collections.abc import Iterator
from datetime import datetime

from upheld.domain.maip.findings import RefusalError, refusal
from upheld.domain.maip.fold import gates
from upheld.domain.maip.fold.record import Record
from upheld.domain.maip.fold.rounds import Round
from upheld.domain.maip.fold.tally import Tally
from upheld.domain.maip.fold.trust import Streak, Trust, extended
from upheld.domain.maip.messages.envelope import Message
from upheld.domain.maip.states import State
from upheld.domain.maip.vocabulary import EXCUSE
from upheld.domain.wording import listed

_NO_STREAK = Streak()


def check_finished(current: Round, message: Message) -> None:
    if current.is_blind(message.time):
        raise refusal(
            "S3",
            "6.1",
            f"Round {current.number} takes positions until {current.deadline.isoformat()}. "
            f"Wait until then, or for {listed(current.absent()) or 'the first'}.",
        )
    if waiting := current.unanswered(message.time):
        raise RefusalError(gates.unanswered([challenge.msg_id for challenge in waiting]))


def close(record: Record, result: Tally, message: Message) -> None:
    current = record.rounds[-1]
    is_excused = bool(message.payload.get(EXCUSE))
    record.streaks = settle_trust(record, record.trust, result.now, message.msg_id, is_excused)
    record.trust.offenders.clear()
    record.trust_events_reported = len(record.trust.events)
    current.result = result
    if record.stage == State.S3_CHALLENGED:
        record.move("settle")
    if result.next_state == State.S5_CONVERGED:
        record.move("converge")
    else:
        record.move("repeat" if current.challenges else "void")
    if result.next_state == State.S8_SUSPENDED:
        record.suspensions[message.msg_id] = False
    _remark_on_the_round(record, current, message)


def settle_trust(
    record: Record, trust: Trust, now: datetime, msg_id: str | None, is_excused: bool = False
) -> dict[str, Streak]:
    """Apply to `trust` what the round has earned each party, and return the new streaks."""
    current = record.rounds[-1]
    if current.is_void:
        trust.adjust(current.challenger, "excused" if is_excused else "shirked", msg_id)
    challenges = current.challenges.values()
    challengers = {challenge.agent for challenge in challenges}
    heeded = {challenge.agent for challenge in challenges if challenge.outcome(now) == "ACCEPT"}
    streaks = {}
    for agent in _parties(current, challengers):
        before = record.streaks.get(agent, _NO_STREAK)
        streaks[agent], earned = extended(
            before, agent in challengers, agent in heeded, agent in trust.offenders
        )
        for cause in earned:
            trust.adjust(agent, cause, msg_id)
    return streaks


def _parties(current: Round, challengers: set[str]) -> Iterator[str]:
    yield from current.positions
    yield from sorted(challengers.union(current.panel or ()).difference(current.positions))


def _remark_on_the_round(record: Record, current: Round, message: Message) -> None:
    before = record.rounds[-2].absent() if len(record.rounds) > 1 else []
    if twice := sorted(set(before).intersection(current.absent())):
        sentence = f"{listed(twice)} missed two rounds running, and should leave the panel."
        record.remark(message, "ORC", "5.3", sentence)
    record.last_remarks += gates.reserved_breaches(record, current)
