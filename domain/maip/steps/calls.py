"""CALL: the terms of a case, and the opening of each round (4.2.1, 5.2, 7.3, 10.4)."""

from datetime import timedelta
from typing import Any

from upheld.domain.maip.findings import refusal, shown
from upheld.domain.maip.fold import closing
from upheld.domain.maip.fold.record import Record
from upheld.domain.maip.fold.rounds import Round
from upheld.domain.maip.fold.tally import Tally, tally
from upheld.domain.maip.messages.envelope import Message
from upheld.domain.maip.messages.shapes import SOME_TEXTS, TEXT
from upheld.domain.maip.states import State
from upheld.domain.maip.steps import seating
from upheld.domain.maip.vocabulary import FEWEST_TO_OPEN, VOTERS

_CHAIN = {"recorder": TEXT, "verifiers": SOME_TEXTS, "adjudicator": TEXT, "bearer": TEXT}


def admit_call(record: Record, message: Message) -> None:
    call = message.payload
    chain = _chain(record, call)
    unreported = _check_turn(record, message)
    _check_terms(record, message)
    panel = _panel(record, message, chain)
    _check_challenger(record, message, panel)

    if unreported:
        closing.close(record, unreported, message)
        record.remark(message, "ORC", "4.2.6", "The round before this one has no report.")
    if not record.rounds:
        record.move("call")
        record.threshold = call.get("theta") or record.threshold
        record.round_limit = call.get("round_limit") or record.round_limit
    record.chain = chain
    record.barred.update(_barred(call))
    record.reserved.update(call.get("reserved_for_adjudication") or ())
    record.trust.start(call.get("trust") or {})
    record.tiers.update((seat["agent_id"], seat["tier"]) for seat in call.get("participants") or ())
    voters = [agent for agent in panel if panel[agent] in VOTERS] if panel else chain["verifiers"]
    record.rounds.append(
        Round(
            number=message.round,
            call=call,
            challenger=call["designated_challenger"],
            deadline=message.time + timedelta(hours=call["deadline_position_h"]),
            time_to_rebut=timedelta(hours=call["deadline_rebuttal_h"]),
            panel=panel,
            expected=frozenset(voters) - record.removed,
            reserved_at_call=bool(record.reserved),
        )
    )


def _chain(record: Record, call: dict[str, Any]) -> dict[str, Any]:
    chain = call.get("responsibility_chain") or record.chain
    if not isinstance(chain, dict):
        chain = {}
    if gaps := [name for name, shape in _CHAIN.items() if not shape.fits(chain.get(name))]:
        raise refusal(
            "10.4",
            "10.4",
            f"The CALL's `responsibility_chain` lacks {', '.join(gaps)}. It must say who records, "
            "who verifies (a list), who rules and who bears the consequences.",
        )
    return chain


def _check_turn(record: Record, message: Message) -> Tally | None:
    """Returns the result of the round before, if no report has closed it."""
    if not record.rounds:
        return None
    previous = record.rounds[-1]
    if previous.result is None:
        closing.check_finished(previous, message)
    result = previous.result or tally(record, message.time)
    if result.next_state != State.S2_ROUND:
        raise refusal(
            "S4",
            "5.2",
            f"Round {previous.number} leads to {result.next_state}, so no round follows it.",
        )
    is_rerun = previous.is_void and message.round == previous.number
    if message.round != previous.number + 1 and not is_rerun:
        sentence = f"The next round is {previous.number + 1}, not {shown(message.round)}."
        raise refusal("L1", "5.2", sentence)
    return None if previous.reported else result


def _check_terms(record: Record, message: Message) -> None:
    call = message.payload
    limit = call.get("round_limit") or record.round_limit
    if not 1 <= message.round <= limit:
        sentence = f"Rounds run from 1 to {shown(limit)}, and this is {shown(message.round)}."
        raise refusal("L1", "5.2", sentence)
    if not record.rounds:
        return
    if limit != record.round_limit:
        sentence = f"The first CALL set a limit of {shown(record.round_limit)} rounds. Keep it."
        raise refusal("L1", "5.2", sentence)
    if call.get("theta") not in (None, record.threshold):
        sentence = f"The first CALL set the threshold at {record.threshold}. It cannot change."
        raise refusal("S4", "6.2", sentence)


def _panel(record: Record, message: Message, chain: dict[str, Any]) -> dict[str, str] | None:
    seats = message.payload.get("participants")
    if seats is None and record.rounds and record.rounds[-1].panel is not None:
        raise refusal("L1", "5.2", "The last CALL listed its `participants`. List them again.")
    if seats is None:
        return None
    panel = {seat["agent_id"]: seat["role"] for seat in seats}
    if len(panel) < len(seats):
        raise refusal("L1", "2.2", "The CALL lists one participant twice. Give each one role.")
    if len(panel) < FEWEST_TO_OPEN:
        sentence = f"A round needs {FEWEST_TO_OPEN} parties under contract, and has {len(panel)}."
        raise refusal("L1", "5.2", sentence)
    for seat in seats:
        seating.check_tier(record, seat["agent_id"], seat["role"], seat["tier"])
    voters = {agent for agent, role in panel.items() if role in VOTERS}
    if officers := voters & {message.agent, chain["adjudicator"]}:
        sentence = f"{shown(min(officers))} runs or rules on this case, and cannot vote in it."
        raise refusal("L2", "2.2", sentence)
    if returning := voters & (record.barred | _barred(message.payload)):
        sentence = f"{shown(min(returning))} took part in the case under appeal. Seat another."
        raise refusal("L2", "12.2", sentence)
    return panel


def _barred(call: dict[str, Any]) -> set[str]:
    appeal = call.get("appeal_of")
    return set(appeal["participants"]) if appeal else set()


def _check_challenger(record: Record, message: Message, panel: dict[str, str] | None) -> None:
    challenger = message.payload["designated_challenger"]
    if record.rounds and challenger == record.rounds[-1].challenger:
        sentence = f"{shown(challenger)} was the challenger last round. Name another party."
        raise refusal("S3", "7.3", sentence)
    is_outsider = panel is not None and challenger not in panel
    if is_outsider or challenger == message.agent or challenger in record.removed:
        sentence = f"The challenger must be a participant, and {shown(challenger)} is none."
        raise refusal("S3", "7.3", sentence)
