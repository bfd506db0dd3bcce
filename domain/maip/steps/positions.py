"""POSITION and RECEIPT: one blind vote for each party (4.2.2, 4.3, 5.3, 6.1, 10.1, 10.3)."""

from typing import Any

from upheld.domain.maip.findings import Fault, RefusalError, refusal, shown
from upheld.domain.maip.fold.memory import CaseMemory
from upheld.domain.maip.fold.round import CaseRound, FiledPosition
from upheld.domain.maip.messages.envelope import Envelope, other_dossier
from upheld.domain.maip.messages.receipts import receipt_faults
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.vocabulary import (
    FINAL,
    MOST_E4_CONFIDENCE,
    RECEIPT_CONFIDENCE,
    STRONG_GRADES,
    VERIFIERS,
)

_RECEIPT_GRADE = "E3"  # a receipt cites nothing, so it is its sender's own word


def admit_position(memory: CaseMemory, message: Envelope) -> None:
    current = memory.open_round(message)
    payload = message.payload
    grade = payload["evidence_grade"]
    if correction := payload.get("corrected_grade"):
        grade = max(grade, correction["grade"])  # the weaker of the two: E1 is the strongest
    position = _position(message, payload["confidence"], grade)
    check_stand(payload, position.verdict, position.confidence, current.reserved_at_call)
    _check_proxy(memory, message, grade)
    _file(memory, current, message, position)


def admit_receipt(memory: CaseMemory, message: Envelope) -> None:
    """A receipt votes while positions are being taken. Later, it counts at the release gate."""
    payload = message.payload
    # What a recorder takes down for somebody offline is a statement, with no receipt's fields.
    if not (message.role == "REC" and payload.get("proxy_recorded") and payload.get("note")):
        _check_receipt(memory, message)
    confidence = payload.get("confidence")
    position = _position(
        message,
        RECEIPT_CONFIDENCE if confidence is None else confidence,
        payload.get("evidence_grade") or _RECEIPT_GRADE,
    )
    _check_proxy(memory, message, position.grade)
    if message.role == "REC":
        memory.remark(message, "L1", "4.3", "A recorder's receipt is kept, not counted.", "info")
        return
    current = memory.rounds[-1] if memory.rounds else None
    is_vote = current is not None and _takes_votes(memory, current, message.agent)
    reserved = current.reserved_at_call if current and is_vote else bool(memory.reserved)
    check_stand(payload, position.verdict, position.confidence, reserved)
    if current and is_vote:
        _file(memory, memory.open_round(message), message, position)
    elif message.agent in memory.receipts or (current and message.agent in current.positions):
        raise _second_vote(message)
    else:
        memory.receipts[message.agent] = position
        sentence = "This receipt is outside the blind vote, so it counts at the release gate only."
        memory.remark(message, "L1", "4.3", sentence, "info")
    if confidence is None or not payload.get("evidence_grade"):
        reason = "left a confidence or a grade out of its receipt"
        memory.note_flaw(message.agent, "4.3", reason, message)
        memory.remark(message, "L1", "4.3", f"A flaw: the sender {reason}.", "info")


def check_stand(payload: dict[str, Any], verdict: str, confidence: float, reserved: bool) -> None:
    """The rules that bind a position when it is filed, and again when it is revised."""
    if verdict != "UNKNOWN" and payload.get("evidence_refs") == []:
        sentence = f"{verdict} needs evidence. Cite some in `evidence_refs`, or say UNKNOWN."
        raise refusal("L1", "4.2.2", sentence)
    if confidence > MOST_E4_CONFIDENCE and payload.get("evidence_grade") == "E4":
        sentence = f"Inference (E4) allows a confidence of {MOST_E4_CONFIDENCE}, not {confidence}."
        raise refusal("L1", "4.2.2", sentence)
    if verdict in FINAL and (reserved or payload.get("reserved_for_adjudication")):
        sentence = f"A human decides this matter. Advise CONDITIONAL or UNKNOWN, not {verdict}."
        raise refusal("R", "10.1", sentence)


def _position(message: Envelope, confidence: float, grade: str) -> FiledPosition:
    payload = message.payload
    sender = message.agent, message.role, message.tier
    return FiledPosition(message.msg_id, *sender, payload["verdict"], confidence, grade, payload)


def _takes_votes(memory: CaseMemory, current: CaseRound, agent: str) -> bool:
    is_seated = current.panel is None or agent in current.panel
    return is_seated and memory.stage == CaseState.S2_ROUND and not current.reported


def _file(
    memory: CaseMemory, current: CaseRound, message: Envelope, position: FiledPosition
) -> None:
    """Enter a vote in the round. A party has one, even if it holds a second role."""
    if current.challenges:
        sentence = "Positions are blind, and this one follows a challenge. File it next round."
        raise refusal("S3", "6.1", sentence)
    agent, role = message.agent, message.role
    earlier = current.positions.get(agent)
    is_second_role = role in VERIFIERS and memory.verifier_roles.get(agent, role) != role
    if earlier and (not is_second_role or role in (earlier.role, *current.second_roles)):
        raise _second_vote(message)
    if is_second_role:
        current.second_roles.add(role)
        sentence = "A second role adds no vote. The case is degraded, and cannot be published."
        memory.remark(message, "S4", "2.2", sentence)
    memory.note_backdating(message, current.deadline)
    if message.time > current.deadline:
        position.late = True
        sentence = f"The position was due by {current.deadline.isoformat()}, so it abstains."
        memory.remark(message, "S4", "5.3", sentence)
    if declared := message.payload.get("reserved_for_adjudication"):
        memory.reserved.update(declared)
    current.positions.setdefault(agent, position)


def _second_vote(message: Envelope) -> RefusalError:
    sentence = f"{shown(message.agent)} has already voted. Only a rebuttal can revise a position."
    return refusal("L1", "6.2", sentence)


def _check_proxy(memory: CaseMemory, message: Envelope, grade: str) -> None:
    if not message.payload.get("proxy_recorded"):
        return
    if grade in STRONG_GRADES:
        raise refusal("L1", "10.3", f"What a proxy records is E3 at best, not {grade}.")
    if not message.payload.get("proxy"):
        memory.remark(message, "L1", "10.3", "Name whoever recorded this, in `proxy`.")


def _check_receipt(memory: CaseMemory, message: Envelope) -> None:
    # 4.3 lets these two fields move to the envelope.
    receipt = {"agent_id": message.agent, "ledger_sha256": memory.ledger_sha256, **message.payload}
    if faults := receipt_faults(receipt):
        raise RefusalError(*(Fault("L1", "4.3", fault) for fault in faults))
    if receipt["ledger_sha256"] != memory.ledger_sha256:
        raise other_dossier()
    if receipt["agent_id"] != message.agent and message.role != "REC":
        sentence = f"The receipt is by {shown(receipt['agent_id'])}, who must send it."
        raise refusal("L1", "4.3", sentence)
