"""A participant's side: its packet, and its reply."""

import json
from collections.abc import Mapping
from typing import Any

from upheld.domain.maip.messages.seals import SignedMessage
from upheld.domain.maip.packet import Packet, Phase
from upheld.domain.maip.pins import COMMITMENT, StepError, commitment
from upheld.domain.maip.reply import NO_CHALLENGE, Reply
from upheld.engine.maip.case_writer import CaseWriter, identity_of
from upheld.engine.maip.rounds import held_name
from upheld.engine.stored_case import StoredCase

_DEBATE = ("CALL", "POSITION", "CHALLENGE", "REBUTTAL", "CONVERGENCE_REPORT")
_NOT_HERE = "The dossier is on the orchestrator's machine. Ask for it, and compare its SHA-256."


def packet(
    stored: StoredCase, agent: str, phase: Phase | None = None, challenge: str | None = None
) -> Packet:
    """For what the agent should do next. It is made from the chain, which holds nothing blind."""
    stored.require_active()
    current, now = stored.case.round, stored.now()
    if current is None or current.reported or agent not in stored.roster():
        raise StepError("5.2", f"No round is in progress to which {agent} was called.")
    is_blind = stored.is_blind()
    owed = [each.msg_id for each in stored.case.unanswered(now) if each.target_agent == agent]
    phase = phase or (Phase.POSITION if is_blind else Phase.REBUTTAL if owed else Phase.CHALLENGE)
    dossier = stored.context.ledger.recall(f"maip/dossier/{stored.opening.ledger_sha256}")
    return Packet(
        case=stored.id,
        agent=agent,
        role=stored.roster()[agent]["role"],
        phase=phase,
        round=current.number,
        question=stored.opening.question,
        ledger_sha256=stored.opening.ledger_sha256 or "",
        dossier=_NOT_HERE if dossier is None else dossier.decode(),
        messages=[message for message in stored.visible() if message["msg_type"] in _DEBATE],
        reserved=_reserved(stored),
        must_challenge=agent == current.challenger,
        challenge=challenge or next(iter(owed), None),
    )


def submit(
    writer: CaseWriter, agent: str, reply: Reply, additions: Mapping[str, Any]
) -> dict[str, Any]:
    """The clerk writes the envelope, so no participant can speak as another. Returns it."""
    stored = writer.stored
    terms = stored.enlisted().get(agent)
    if terms is None:
        raise StepError("3.1", f"{agent} has not accepted a contract in this case.")
    current = stored.case.round
    if reply.msg_type == NO_CHALLENGE:
        due = packet(stored, agent)
        if due.phase is not Phase.CHALLENGE or due.must_challenge:
            clause = "7.3" if due.phase is Phase.CHALLENGE else "4.2"
            raise StepError(clause, f"The reply is empty, and a {due.phase} is due from {agent}.")
        return {}
    if reply.msg_type in ("CHALLENGE", "REBUTTAL") and stored.is_blind():
        raise StepError("6.1", "The positions have not been broadcast.")
    if reply.msg_type == "RECEIPT" and (current is None or stored.is_blind()):
        raise StepError("6.1", "A receipt is not blind, so it must wait for the broadcast.")
    payload, answers = _linked(
        stored, agent, reply.msg_type, writer.masked(reply.payload | dict(additions))
    )
    answered = current.challenges.get(str(answers)) if current else None
    if answered and reply.msg_type == "REBUTTAL" and stored.now() > answered.deadline:
        raise StepError("5.3", "The time to answer has passed, so the position is forfeit.")
    on_duty = reply.msg_type == "CHALLENGE" and current is not None and current.challenger == agent
    role = "CHAL" if on_duty else terms["role"]
    if reply.msg_type == "RECEIPT":  # §3.2 gives receipts to the tiers, not to the verifiers' roles
        role = "COLD" if terms["tier"] == "COLD" else "HOT"
    sender = (agent, role, terms["tier"])
    stated = (
        {} if reply.fingerprint is None else {"ledger_sha256": writer.masked(reply.fingerprint)}
    )
    message = writer.envelope(reply.msg_type, sender, payload, in_reply_to=answers, **stated)
    signed = writer.signed(message, identity_of(agent))
    if not writer.may_sign(signed):
        raise StepError(
            "4.1", f"The key here for {agent} is not the one that accepted its contract."
        )
    return _hold(writer, signed) if reply.msg_type == "POSITION" else writer.file(signed)


def _hold(writer: CaseWriter, signed: SignedMessage) -> dict[str, Any]:
    """Until the broadcast, the ledger has only a salted hash (§6.1)."""
    stored, context = writer.stored, writer.context
    if signed.agent in stored.commitments() and not (
        stored.case.round and stored.case.round.reported
    ):
        raise StepError("6.2", f"{signed.agent} has filed its one position of this round.")
    if stored.case.round and stored.now() > stored.case.round.deadline:
        raise StepError("5.3", f"The deadline has passed, so {signed.agent} abstains.")
    writer.vet(signed)
    salt = context.entropy.token(16)
    digest = commitment(signed.text, salt)
    held = json.dumps(signed.to_payload() | {"salt": salt}).encode()
    context.ledger.revise(held_name(stored, digest), lambda _: held)
    filed = {"case": stored.id, "round": stored.round_number, "agent": signed.agent}
    context.record(COMMITMENT, filed | {"digest": digest})
    writer.reload()
    return signed.message


def _linked(
    stored: StoredCase, agent: str, msg_type: str, payload: dict[str, Any]
) -> tuple[dict[str, Any], Any]:
    """The payload with the link fields that follow from the rest, and the message it answers."""
    current = stored.case.round
    if current and msg_type == "CHALLENGE":
        for position in current.positions.values():
            if payload.get("target_msg_id", payload.get("target_agent")) in (
                position.msg_id,
                position.agent,
            ):
                payload |= {"target_agent": position.agent, "target_msg_id": position.msg_id}
        return payload, payload.get("target_msg_id")
    if current and msg_type == "REBUTTAL":
        unanswered = (each for each in current.challenges.values() if each.response is None)
        owed = next((each.msg_id for each in unanswered if each.target_agent == agent), None)
        blanks = {
            "in_reply_to_challenge": owed,
            "revised_verdict": None,
            "revised_confidence": None,
        }
        return blanks | payload, (blanks | payload)["in_reply_to_challenge"]
    if msg_type == "POSITION":
        reserved = {"reserved_for_adjudication": _reserved(stored)} if _reserved(stored) else {}
        payload = {"assertions": {}, "reservations": [], **reserved} | payload
    return payload, next((call.message["msg_id"] for call in stored.sealed_now("CALL")), None)


def _reserved(stored: StoredCase) -> list[str]:
    declared = (m["payload"].get("reserved_for_adjudication") or () for m in stored.visible())
    return list(dict.fromkeys(matter for matters in declared for matter in matters))
