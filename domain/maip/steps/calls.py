"""CALL: the terms of a case, and the opening of each round (4.2.1, 5.2, 7.3, 10.4)."""

from datetime import timedelta
from typing import Any

from upheld.domain.ledger.pins import text_in
from upheld.domain.ledger.signatures import signature_holds
from upheld.domain.maip.findings import refusal, shown
from upheld.domain.maip.fold.memory import CaseMemory
from upheld.domain.maip.fold.round import CaseRound, RoundResult
from upheld.domain.maip.fold.tally import tally
from upheld.domain.maip.messages.envelope import Envelope
from upheld.domain.maip.messages.shapes import SOME_TEXTS, TEXT
from upheld.domain.maip.pins import THETA, assent_bytes
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.steps import seating
from upheld.domain.maip.steps.reports import check_finished, close_round
from upheld.domain.maip.vocabulary import DEFAULT_THRESHOLD, FEWEST_TO_OPEN, VOTERS
from upheld.domain.wording import listed

_CHAIN = {"recorder": TEXT, "verifiers": SOME_TEXTS, "adjudicator": TEXT, "bearer": TEXT}


def admit_call(memory: CaseMemory, message: Envelope) -> None:
    call = message.payload
    chain = _chain(memory, call)
    unreported = _check_turn(memory, message)
    _check_terms(memory, message)
    panel = _panel(memory, message, chain)
    _check_challenger(memory, message, panel)
    _check_threshold(memory, message)

    if waiting := memory.passed_over(call["designated_challenger"], panel or ()):
        sentence = f"The challenger's duty goes round, and {listed(waiting)} waited longer."
        memory.remark(message, "S3", "7.3", sentence)
    if unreported:
        close_round(memory, unreported, message)
        memory.remark(message, "ORC", "4.2.6", "The round before this one has no report.")
    if not memory.rounds:
        memory.move("call")
        memory.threshold = call.get("theta") or memory.threshold
        memory.round_limit = call.get("round_limit") or memory.round_limit
    memory.chain = chain
    memory.barred.update(_barred(call))
    memory.reserved.update(call.get("reserved_for_adjudication") or ())
    memory.trust.start(call.get("trust") or {})
    memory.tiers.update((seat["agent_id"], seat["tier"]) for seat in call.get("participants") or ())
    voters = [agent for agent in panel if panel[agent] in VOTERS] if panel else chain["verifiers"]
    memory.rounds.append(
        CaseRound(
            number=message.round,
            call=call,
            challenger=call["designated_challenger"],
            deadline=message.time + timedelta(hours=call["deadline_position_h"]),
            time_to_rebut=timedelta(hours=call["deadline_rebuttal_h"]),
            panel=panel,
            expected=frozenset(voters) - memory.removed,
            reserved_at_call=bool(memory.reserved),
        )
    )


def _chain(memory: CaseMemory, call: dict[str, Any]) -> dict[str, Any]:
    """The chain of responsibility: this CALL's, or else the last one's."""
    chain = call.get("responsibility_chain") or memory.chain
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


def _check_turn(memory: CaseMemory, message: Envelope) -> RoundResult | None:
    """Refuse a CALL out of turn. Returns the last round's result, if no report has closed it."""
    if not memory.rounds:
        return None
    previous = memory.rounds[-1]
    if previous.result is None:
        check_finished(previous, message)
    result = previous.result or tally(memory, message.time)
    if result.next_state != CaseState.S2_ROUND:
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


def _check_terms(memory: CaseMemory, message: Envelope) -> None:
    call = message.payload
    limit = call.get("round_limit") or memory.round_limit
    if not 1 <= message.round <= limit:
        sentence = f"Rounds run from 1 to {shown(limit)}, and this is {shown(message.round)}."
        raise refusal("L1", "5.2", sentence)
    if not memory.rounds:
        return
    if limit != memory.round_limit:
        sentence = f"The first CALL set a limit of {shown(memory.round_limit)} rounds. Keep it."
        raise refusal("L1", "5.2", sentence)
    if call.get("theta") not in (None, memory.threshold):
        sentence = f"The first CALL set the threshold at {memory.threshold}. It cannot change."
        raise refusal("S4", "6.2", sentence)


def _check_threshold(memory: CaseMemory, message: Envelope) -> None:
    """Only the adjudicator moves θ. The authors' format cannot show that, so it only warns."""
    call = message.payload
    if memory.rounds or call.get("theta") in (None, DEFAULT_THRESHOLD):
        return
    assent = call.get("theta_set_by")
    if assent is None:
        sentence = f"Nothing shows that the adjudicator set the threshold at {call['theta']}."
        memory.remark(message, "S4", "6.2", sentence)
        return
    key, signed = (
        text_in(assent, "key"),
        assent_bytes(memory.case_id, THETA, str(float(call["theta"]))),
    )
    is_theirs = call.get("adjudicator_key", key) == key
    if not is_theirs or not signature_holds(key, signed, text_in(assent, "sig")):
        raise refusal("S4", "6.2", "The adjudicator's signature does not fit this threshold.")


def _panel(memory: CaseMemory, message: Envelope, chain: dict[str, Any]) -> dict[str, str] | None:
    """The role of each party that the CALL lists, or None if it lists nobody."""
    seats = message.payload.get("participants")
    if seats is None and memory.rounds and memory.rounds[-1].panel is not None:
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
        seating.check_tier(memory, seat["agent_id"], seat["role"], seat["tier"])
    voters = {agent for agent, role in panel.items() if role in VOTERS}
    if officers := voters & {message.agent, chain["adjudicator"]}:
        sentence = f"{shown(min(officers))} runs or rules on this case, and cannot vote in it."
        raise refusal("L2", "2.2", sentence)
    if returning := voters & (memory.barred | _barred(message.payload)):
        sentence = f"{shown(min(returning))} took part in the case under appeal. Seat another."
        raise refusal("L2", "12.2", sentence)
    return panel


def _barred(call: dict[str, Any]) -> set[str]:
    appeal = call.get("appeal_of")
    return set(appeal["participants"]) if appeal else set()


def _check_challenger(memory: CaseMemory, message: Envelope, panel: dict[str, str] | None) -> None:
    challenger = message.payload["designated_challenger"]
    if memory.rounds and challenger == memory.rounds[-1].challenger:
        sentence = f"{shown(challenger)} was the challenger last round. Name another party."
        raise refusal("S3", "7.3", sentence)
    is_outsider = panel is not None and challenger not in panel
    if is_outsider or challenger == message.agent or challenger in memory.removed:
        sentence = f"The challenger must be a participant, and {shown(challenger)} is none."
        raise refusal("S3", "7.3", sentence)
