"""The orchestrator's steps in a round: call, broadcast and report."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from upheld.domain.errors import UpheldError
from upheld.domain.maip.classification import scope_of
from upheld.domain.maip.messages.seals import SignedMessage
from upheld.domain.maip.pins import THETA, StepError, commitment
from upheld.domain.maip.vocabulary import (
    DEFAULT_THRESHOLD,
    EXCUSE,
    FEWEST_TO_OPEN,
    POSITION_HOURS,
    REBUTTAL_HOURS,
    VERIFIERS,
)
from upheld.domain.private_state import BLIND_POSITION
from upheld.domain.wording import listed
from upheld.engine.maip.case_writer import CaseWriter
from upheld.engine.maip.standing import Standings
from upheld.engine.stored_case import StoredCase
from upheld.engine.track_record import TrackRecord
from upheld.engine.trust import is_human, resolve

_DEFAULTS = {
    "theta": DEFAULT_THRESHOLD,
    "deadline_position_h": POSITION_HOURS,
    "deadline_rebuttal_h": REBUTTAL_HOURS,
}


def call(writer: CaseWriter, settings: Mapping[str, Any], *, calibrated: bool = False) -> None:
    """Open the next round. `settings` are fields of the CALL; the others stay as in the last."""
    stored, opening = writer.stored, writer.stored.opening
    stored.require_active()
    standings, departed = Standings(writer.context), stored.case.departed
    enlisted = {
        agent: seat
        for agent, seat in stored.enlisted().items()
        if agent not in departed and not standings.of(seat["key"]).is_removed
    }
    if len(enlisted) < FEWEST_TO_OPEN:
        raise StepError(
            "5.2",
            f"{len(enlisted)} are under contract. It takes {FEWEST_TO_OPEN} to call a round, "
            "and four to converge.",
        )
    last = stored.case.round.call if stored.case.round else {}
    # A later entry overrides an earlier one.
    payload = {
        "question": opening.question,
        "scope": [scope_of(opening.classification) if opening.classification else opening.question],
        "out_of_scope": [],
        "required_roles": list(VERIFIERS),
        "attachments": opening.evidence_refs,
        "evidence_refs": opening.evidence_refs,
        "risk": opening.risk,
        **_DEFAULTS,
        **_optional(stored),
        **(_track_record(stored, standings.record, calibrated) if not last else {}),
        **{name: value for name, value in last.items() if name != "penalties"},
        "designated_challenger": stored.case.next_challenger(list(enlisted)),
        **settings,
        "participants": list(enlisted.values()),
        "responsibility_chain": {
            "recorder": opening.recorder,
            "verifiers": list(enlisted),
            "adjudicator": opening.adjudicator,
            "bearer": opening.bearer,
        },
    }
    if waiting := stored.case.passed_over(payload["designated_challenger"], enlisted):
        raise StepError(
            "7.3", f"The challenger's duty goes round, and {listed(waiting)} waited longer."
        )
    if not last and payload["theta"] != DEFAULT_THRESHOLD:
        payload["theta_set_by"] = _threshold_assent(stored, payload["theta"])
    writer.announce("CALL", payload, round=stored.round_number + 1)


def _threshold_assent(stored: StoredCase, theta: float) -> dict[str, str]:
    if assent := stored.assent(THETA, str(float(theta))):
        return assent
    raise StepError(
        "6.2",
        f"Only the adjudicator, {stored.opening.adjudicator}, may move the threshold from "
        f"{DEFAULT_THRESHOLD}. It takes their passphrase, in a terminal or by --passphrase-file.",
    )


def broadcast(writer: CaseWriter) -> None:
    """End the blind period: every position enters the chain, or goes to the orchestrator."""
    stored, now = writer.stored, writer.stored.now()
    stored.require_active()  # or every position would be refused, and lost
    current = stored.case.round
    if current is None or current.reported:
        raise StepError("6.1", "No round is in progress. Call one.")
    if silent := stored.awaited():
        until = f"{current.deadline:%Y-%m-%d %H:%M} UTC"
        raise StepError("6.1", f"The round is blind until {listed(silent)} have filed, or {until}.")
    revealed = _revealed(stored)
    if not stored.is_ours:
        sent = {signed.agent for signed, _ in stored.waiting()}
        for agent in revealed.keys() - sent:
            writer.file(*revealed[agent])
        return
    absent = [agent for agent in stored.unbroadcast() if agent not in revealed]
    if absent and now <= current.deadline + current.time_to_rebut:
        raise StepError("6.1", f"{listed(absent)} filed elsewhere. Broadcast there too, and sync.")
    for agent in stored.unbroadcast():
        position, _salt = revealed.get(agent, (None, ""))
        if position and writer.may_sign(position):
            with suppress(StepError):
                writer.file(position)
                continue
        reason = "Its position was not revealed, or cannot be admitted. It abstains."
        writer.note_refusal(agent, "5.3", reason, voids=current.number)


def report(writer: CaseWriter, *, void: bool, excuse: str | None = None) -> None:
    """Close the round. `void` does not wait for the challenger, for whom `excuse` may speak."""
    stored, now = writer.stored, writer.stored.now()
    stored.require_active()
    current = stored.case.round
    if current is None or current.reported:
        raise StepError("5.2", "No round is in progress. Call one.")
    if stored.is_blind():
        raise StepError("6.1", "The positions have not been broadcast.")
    if waiting := [challenge.target_agent for challenge in stored.case.unanswered(now)]:
        raise StepError("5.2", f"{listed(waiting)} may still answer a challenge.")
    if current.is_void and not void and now <= current.deadline + current.time_to_rebut:
        raise StepError("7.3", f"{current.challenger} has yet to challenge. Wait, or use --void.")
    payload = stored.case.report(now, stored.penalties_due())
    for field in ("corrected_grade", "unchecked_refs"):
        positions = (each for each in current.positions.values() if field in each.payload)
        if noted := {position.agent: position.payload[field] for position in positions}:
            payload[field] = noted
    if excuse and current.is_void:
        payload[EXCUSE] = writer.masked(excuse)
    writer.announce("CONVERGENCE_REPORT", payload)


def _revealed(stored: StoredCase) -> dict[str, tuple[SignedMessage, str]]:
    """The positions that are at hand and fit their commitments, each with its salt."""
    commitments = {agent: stored.commitments()[agent] for agent in stored.unbroadcast()}
    at_hand = list(stored.waiting())
    for digest in commitments.values():
        if held := stored.context.private(BLIND_POSITION, stored.id, digest).get():
            at_hand.append((SignedMessage.read(held), held["salt"]))
    return {
        signed.agent: (signed, salt)
        for signed, salt in at_hand
        if commitments.get(signed.agent) == commitment(signed.text, salt)
    }


def _track_record(stored: StoredCase, record: TrackRecord, calibrated: bool) -> dict[str, Any]:
    """Each participant's trust and calibration from earlier cases, for the CALL to carry."""
    agents = stored.enlisted()
    trust = {agent: record.coefficient(agent, apart_from=stored.id) for agent in agents}
    factors = {agent: round(record.calibration(agent).factor, 4) for agent in agents}
    return {"trust": trust} | ({"calibration": factors} if calibrated else {})


def _optional(stored: StoredCase) -> dict[str, Any]:
    """The fields that only some CALLs have."""
    opening = stored.opening
    fields = {
        "reserved_for_adjudication": opening.reserved,
        "appeal_of": opening.appeal_of,
        "classification": opening.classification,
        "adjudicator_key": adjudicators_key(stored),
    }
    return {name: value for name, value in fields.items() if value}


def adjudicators_key(stored: StoredCase) -> str | None:
    """The key of the human whom the opening names, who may get one only later."""
    with suppress(UpheldError):
        key = resolve(stored.context, stored.opening.adjudicator).key
        return key if is_human(stored.context, key) else None
    return None
