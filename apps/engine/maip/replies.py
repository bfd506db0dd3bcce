"""A participant's side: its packet, and its reply."""

from collections.abc import Mapping
from typing import Any

from upheld.domain.errors import InputError
from upheld.domain.maip.admission import AFTER_THE_VOTE
from upheld.domain.maip.messages.receipts import receipt_signature
from upheld.domain.maip.messages.seals import SignedMessage
from upheld.domain.maip.orchestration import require_active
from upheld.domain.maip.packet import Packet, Phase, is_denial
from upheld.domain.maip.pins import COMMITMENT, StepError, commitment
from upheld.domain.maip.reply import NO_CHALLENGE, ParticipantReply, read_reply
from upheld.domain.private_state import BLIND_POSITION
from upheld.domain.wording import listed
from upheld.engine.maip.baits import watching, without_baits
from upheld.engine.maip.case_writer import CaseWriter, identity_of
from upheld.engine.stored_case import StoredCase

_DEBATE = ("CALL", "POSITION", "CHALLENGE", "REBUTTAL", "CONVERGENCE_REPORT")
_MAX_STATEMENT_CHARS = 100_000
_NOT_HERE = "The dossier is on the orchestrator's machine. Ask for it, and compare its SHA-256."


def packet(
    stored: StoredCase, agent: str, phase: Phase | None = None, challenge: str | None = None
) -> Packet:
    """The packet for what the agent should do next. It is made from nothing that is blind."""
    require_active(stored.state)
    current, now = stored.case.round, stored.now()
    if current and owes_receipt(stored, agent):
        phase = Phase.RECEIPT
    elif current is None or current.reported or agent not in stored.roster():
        raise StepError("5.2", f"No round is in progress to which {agent} was called.")
    owed = [each.msg_id for each in stored.case.unanswered(now) if each.target_agent == agent]
    due = Phase.REBUTTAL if owed else Phase.CHALLENGE
    phase = phase or (Phase.POSITION if stored.is_blind() else due)
    return Packet(
        case=stored.id,
        agent=agent,
        role=(stored.enlisted() | stored.roster())[agent]["role"],
        phase=phase,
        round=current.number,
        question=stored.opening.question,
        ledger_sha256=stored.opening.ledger_sha256 or "",
        dossier=stored.dossier() or _NOT_HERE,
        messages=[message for message in stored.visible() if _is_shown(message, phase)],
        reserved=_reserved(stored),
        must_challenge=agent == current.challenger,
        challenge=challenge or next(iter(owed), None),
    )


def owes_receipt(stored: StoredCase, agent: str) -> bool:
    """Whether it is a cold party with no vote in a case whose vote is over."""
    current = stored.case.round
    if current is None or stored.state not in AFTER_THE_VOTE:
        return False
    has_spoken = agent in current.positions or agent in stored.case.receipts
    return not has_spoken and stored.enlisted().get(agent, {}).get("tier") == "COLD"


def _is_shown(message: dict[str, Any], phase: Phase) -> bool:
    """A late cold party sees no verdict, so that its own is independent."""
    kinds = ("CALL",) if phase is Phase.RECEIPT else _DEBATE
    return message["msg_type"] in kinds or message["from"]["role"] == "REC" or is_denial(message)


def record_statement(writer: CaseWriter, person: str, statement: str, proxy: str) -> None:
    """As REC, take down the words of somebody who is offline and is no verifier (§10.3)."""
    try:
        read_reply(statement)
    except InputError:
        pass
    else:  # a slip in a verifier's name must not publish its blind position
        raise StepError("3.1", f"{person} has not accepted a contract, so can give prose only.")
    if not statement.strip() or len(statement) > _MAX_STATEMENT_CHARS:
        raise StepError("10.3", f"A statement has from 1 to {_MAX_STATEMENT_CHARS:,} characters.")
    words = {"on_behalf_of": person, "proxy": proxy, "note": statement.strip()}
    marks = {"verdict": "UNKNOWN", "evidence_grade": "E3", "proxy_recorded": True}
    writer.announce(
        "RECEIPT", marks | writer.masked(without_baits(writer.context, words)), role="REC"
    )


def submit(
    writer: CaseWriter, agent: str, reply: ParticipantReply, additions: Mapping[str, Any]
) -> None:
    """File a reply. Its envelope is written here, so that no participant can speak as another."""
    stored = writer.stored
    if agent not in stored.enlisted():
        raise StepError("3.1", f"{agent} has not accepted a contract in this case.")
    _check_turn(stored, agent, reply.msg_type)
    if reply.msg_type == NO_CHALLENGE:
        return
    with watching(writer, agent, reply.payload):
        _file(writer, agent, reply, additions)


def _file(
    writer: CaseWriter, agent: str, reply: ParticipantReply, additions: Mapping[str, Any]
) -> None:
    stored, current = writer.stored, writer.stored.case.round
    seat = stored.enlisted()[agent]
    masked = writer.masked(without_baits(writer.context, reply.payload | dict(additions)))
    payload, in_reply_to = _linked(stored, agent, reply.msg_type, masked)
    challenge = current.challenges.get(str(in_reply_to)) if current else None
    if reply.msg_type == "REBUTTAL" and challenge and stored.now() > challenge.deadline:
        raise StepError("5.3", "The time to answer has passed, so the position is forfeit.")

    role = seat["role"]
    if reply.msg_type == "CHALLENGE" and current and current.challenger == agent:
        role = "CHAL"
    elif reply.msg_type == "RECEIPT":  # §3.2 gives receipts to the tiers, not to the verifiers
        role = "COLD" if seat["tier"] == "COLD" else "HOT"
    fields = {"in_reply_to": in_reply_to}
    if reply.dossier_hash is not None:
        fields["ledger_sha256"] = writer.masked(reply.dossier_hash)
    message = writer.envelope(reply.msg_type, (agent, role, seat["tier"]), payload, **fields)
    signed = writer.signed(message, identity_of(agent))
    if not writer.may_sign(signed):
        raise StepError(
            "4.1", f"The key here for {agent} is not the one that accepted its contract."
        )
    if reply.msg_type == "POSITION":
        _hold(writer, signed)
    else:
        writer.file(signed)


def _check_turn(stored: StoredCase, agent: str, msg_type: str) -> None:
    """Refuse an empty reply where one is due, and an open one while the round is blind."""
    if msg_type == "POSITION" and owes_receipt(stored, agent):
        raise StepError("5.2", f"The vote is over. {agent} gives a receipt, as its packet shows.")
    if msg_type == NO_CHALLENGE:
        due = packet(stored, agent)
        if due.phase is not Phase.CHALLENGE or due.must_challenge:
            clause = "7.3" if due.phase is Phase.CHALLENGE else "4.2"
            raise StepError(clause, f"The reply is empty, and a {due.phase} is due from {agent}.")
    if msg_type in ("CHALLENGE", "REBUTTAL") and stored.is_blind():
        raise StepError("6.1", "The positions have not been broadcast.")
    if (
        msg_type == "CHALLENGE"
        and stored.case.round
        and stored.now() > stored.case.round.last_deadline
    ):
        raise StepError("5.2", "The round's deadlines have passed, so it takes no challenge.")
    if msg_type == "RECEIPT" and (stored.case.round is None or stored.is_blind()):
        raise StepError("6.1", "A receipt is not blind, so it must wait for the broadcast.")


def _hold(writer: CaseWriter, signed: SignedMessage) -> None:
    """Keep a position privately. Until the broadcast, the ledger has only its hash (§6.1)."""
    stored, context, current = writer.stored, writer.context, writer.stored.case.round
    if signed.agent in stored.commitments() and not (current and current.reported):
        raise StepError("6.2", f"{signed.agent} has filed its one position of this round.")
    if current and stored.now() > current.deadline:
        raise StepError("5.3", f"The deadline has passed, so {signed.agent} abstains.")
    writer.vet(signed)
    salt = context.entropy.token(16)
    digest = commitment(signed.text, salt)
    context.private(BLIND_POSITION, stored.id, digest).put(signed.to_payload() | {"salt": salt})
    filed = {"case": stored.id, "round": stored.round_number, "agent": signed.agent}
    context.record(COMMITMENT, filed | {"digest": digest})
    writer.reload()


def _linked(
    stored: StoredCase, agent: str, msg_type: str, payload: dict[str, Any]
) -> tuple[dict[str, Any], Any]:
    """The payload with the link fields that follow from the rest, and the message it answers."""
    current = stored.case.round
    if current and msg_type == "CHALLENGE":
        named = payload.get("target_msg_id", payload.get("target_agent"))
        # A position of an earlier round stands for its author's present one.
        authors = {m["msg_id"]: m["from"]["agent_id"] for m in stored.of_type("POSITION")}
        for position in current.positions.values():
            if position.agent in (named, authors.get(str(named))):
                payload |= {"target_agent": position.agent, "target_msg_id": position.msg_id}
                break
        else:
            others = [each.msg_id for each in current.positions.values() if each.agent != agent]
            if "target_agent" not in payload:
                raise StepError("7.2", f"Give a `target_msg_id` of this round: {listed(others)}.")
        return payload, payload.get("target_msg_id")
    if current and msg_type == "REBUTTAL":
        unanswered = (each for each in current.challenges.values() if each.response is None)
        owed = next((each.msg_id for each in unanswered if each.target_agent == agent), None)
        blanks = {
            "in_reply_to_challenge": owed,
            "revised_verdict": None,
            "revised_confidence": None,
        }
        payload = blanks | payload
        return payload, payload["in_reply_to_challenge"]
    if msg_type == "RECEIPT" and "signature" not in payload:  # a chat assistant cannot hash
        signed = {"agent_id": agent, "ledger_sha256": stored.opening.ledger_sha256}
        payload |= {
            "signature": receipt_signature(signed | {"verdict": str(payload.get("verdict"))})
        }
    if msg_type == "POSITION":
        reserved = {"reserved_for_adjudication": _reserved(stored)} if _reserved(stored) else {}
        payload = {"assertions": {}, "reservations": [], **reserved} | payload
    return payload, next((call.message["msg_id"] for call in stored.sealed_now("CALL")), None)


def _reserved(stored: StoredCase) -> list[str]:
    declared = (m["payload"].get("reserved_for_adjudication") or () for m in stored.visible())
    return list(dict.fromkeys(matter for matters in declared for matter in matters))
