"""A participant's side: its packet, and its reply."""

import json
from collections.abc import Mapping
from typing import Any

from upheld.domain.maip.messages.seals import SignedMessage
from upheld.domain.maip.packet import Packet, Phase
from upheld.domain.maip.pins import COMMITMENT, StepError, commitment
from upheld.domain.maip.reply import NO_CHALLENGE, Reply
from upheld.engine.maip.clerk import Clerk, identity_of
from upheld.engine.maip.docket import Docket
from upheld.engine.maip.rounds import held_name

_DEBATE = ("CALL", "POSITION", "CHALLENGE", "REBUTTAL", "CONVERGENCE_REPORT")
_NOT_HERE = "The dossier is on the orchestrator's machine. Ask for it, and compare its SHA-256."


def packet(
    docket: Docket, agent: str, phase: Phase | None = None, challenge: str | None = None
) -> Packet:
    """For what the agent should do next. It is made from the chain, which holds nothing blind."""
    docket.require_active()
    current, now = docket.case.round, docket.now()
    if current is None or current.reported or agent not in docket.roster():
        raise StepError("5.2", f"No round is in progress to which {agent} was called.")
    is_blind = docket.is_blind()
    owed = [each.msg_id for each in docket.case.unanswered(now) if each.target_agent == agent]
    phase = phase or (Phase.POSITION if is_blind else Phase.REBUTTAL if owed else Phase.CHALLENGE)
    dossier = docket.context.ledger.recall(f"maip/dossier/{docket.opening.ledger_sha256}")
    return Packet(
        case=docket.id,
        agent=agent,
        role=docket.roster()[agent]["role"],
        phase=phase,
        round=current.number,
        question=docket.opening.question,
        ledger_sha256=docket.opening.ledger_sha256 or "",
        dossier=_NOT_HERE if dossier is None else dossier.decode(),
        messages=[message for message in visible(docket) if message["msg_type"] in _DEBATE],
        reserved=_reserved(docket),
        must_challenge=agent == current.challenger,
        challenge=challenge or next(iter(owed), None),
    )


def visible(docket: Docket) -> list[dict[str, Any]]:
    """The chain, short of the positions of a broadcast that was interrupted."""
    positions = docket.sealed_now("POSITION") if docket.unbroadcast() else []
    return docket.messages[: docket.sealed.index(positions[0])] if positions else docket.messages


def submit(clerk: Clerk, agent: str, reply: Reply, additions: Mapping[str, Any]) -> dict[str, Any]:
    """The clerk writes the envelope, so no participant can speak as another. Returns it."""
    docket = clerk.docket
    terms = docket.enlisted().get(agent)
    if terms is None:
        raise StepError("3.1", f"{agent} has not accepted a contract in this case.")
    current = docket.case.round
    if reply.msg_type == NO_CHALLENGE:
        due = packet(docket, agent)
        if due.phase is not Phase.CHALLENGE or due.must_challenge:
            clause = "7.3" if due.phase is Phase.CHALLENGE else "4.2"
            raise StepError(clause, f"The reply is empty, and a {due.phase} is due from {agent}.")
        return {}
    if reply.msg_type in ("CHALLENGE", "REBUTTAL") and docket.is_blind():
        raise StepError("6.1", "The positions have not been broadcast.")
    if reply.msg_type == "RECEIPT" and (current is None or docket.is_blind()):
        raise StepError("6.1", "A receipt is not blind, so it must wait for the broadcast.")
    payload, answers = _linked(
        docket, agent, reply.msg_type, clerk.masked(reply.payload | dict(additions))
    )
    answered = current.challenges.get(str(answers)) if current else None
    if answered and reply.msg_type == "REBUTTAL" and docket.now() > answered.deadline:
        raise StepError("5.3", "The time to answer has passed, so the position is forfeit.")
    on_duty = reply.msg_type == "CHALLENGE" and current is not None and current.challenger == agent
    role = "CHAL" if on_duty else terms["role"]
    if reply.msg_type == "RECEIPT":  # §3.2 gives receipts to the tiers, not to the verifiers' roles
        role = "COLD" if terms["tier"] == "COLD" else "HOT"
    sender = (agent, role, terms["tier"])
    stated = {} if reply.fingerprint is None else {"ledger_sha256": clerk.masked(reply.fingerprint)}
    message = clerk.envelope(reply.msg_type, sender, payload, in_reply_to=answers, **stated)
    signed = clerk.signed(message, identity_of(agent))
    if not clerk.may_sign(signed):
        raise StepError(
            "4.1", f"The key here for {agent} is not the one that accepted its contract."
        )
    return _hold(clerk, signed) if reply.msg_type == "POSITION" else clerk.file(signed)


def _hold(clerk: Clerk, signed: SignedMessage) -> dict[str, Any]:
    """Until the broadcast, the ledger has only a salted hash (§6.1)."""
    docket, context = clerk.docket, clerk.context
    if signed.agent in docket.commitments() and not (
        docket.case.round and docket.case.round.reported
    ):
        raise StepError("6.2", f"{signed.agent} has filed its one position of this round.")
    if docket.case.round and docket.now() > docket.case.round.deadline:
        raise StepError("5.3", f"The deadline has passed, so {signed.agent} abstains.")
    clerk.vet(signed)
    salt = context.entropy.token(16)
    digest = commitment(signed.text, salt)
    held = json.dumps(signed.to_payload() | {"salt": salt}).encode()
    context.ledger.revise(held_name(docket, digest), lambda _: held)
    filed = {"case": docket.id, "round": docket.round_number, "agent": signed.agent}
    context.record(COMMITMENT, filed | {"digest": digest})
    clerk.reload()
    return signed.message


def _linked(
    docket: Docket, agent: str, msg_type: str, payload: dict[str, Any]
) -> tuple[dict[str, Any], Any]:
    """The payload with the link fields that follow from the rest, and the message it answers."""
    current = docket.case.round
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
        reserved = {"reserved_for_adjudication": _reserved(docket)} if _reserved(docket) else {}
        payload = {"assertions": {}, "reservations": [], **reserved} | payload
    return payload, next((call.message["msg_id"] for call in docket.sealed_now("CALL")), None)


def _reserved(docket: Docket) -> list[str]:
    declared = (m["payload"].get("reserved_for_adjudication") or () for m in visible(docket))
    return list(dict.fromkeys(matter for matters in declared for matter in matters))
