"""The orchestrator's steps in a round: call, broadcast and report."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from upheld.domain.errors import UpheldError
from upheld.domain.maip import orchestration
from upheld.domain.maip.messages.seals import SignedMessage
from upheld.domain.maip.pins import THETA, StepError, commitment
from upheld.domain.private_state import BLIND_POSITION
from upheld.engine.maip.case_writer import CaseWriter
from upheld.engine.maip.standing import Standings
from upheld.engine.stored_case import StoredCase
from upheld.engine.track_record import TrackRecord
from upheld.engine.trust import is_human, resolve


def call(writer: CaseWriter, settings: Mapping[str, Any], *, calibrated: bool = False) -> None:
    """Open the next round. `settings` are fields of the CALL; the others stay as in the last."""
    stored, standings = writer.stored, Standings(writer.context)
    facts, known = stored.facts(), dict[str, Any]()
    if key := adjudicators_key(stored):
        known["adjudicator_key"] = key
    if stored.case.round is None:
        known |= _track_record(stored, standings.record, calibrated)
    payload = orchestration.next_call(
        facts,
        settings,
        removed=[a for a, seat in facts.enlisted.items() if standings.of(seat["key"]).is_removed],
        known=known,
        past_challengers=[
            r.challenger for each in standings.record.cases for r in each.case.rounds
        ],
        assent_to=lambda theta: stored.assent(THETA, str(theta)),
    )
    writer.announce("CALL", payload, round=stored.round_number + 1)


def broadcast(writer: CaseWriter) -> None:
    """End the blind period: every position enters the chain, or goes to the orchestrator."""
    stored, facts = writer.stored, writer.stored.facts()
    current, revealed = orchestration.round_to_broadcast(facts), _revealed(stored)
    if not stored.is_ours:
        sent = {signed.agent for signed, _ in stored.waiting()}
        for agent in revealed.keys() - sent:
            writer.file(*revealed[agent])
        return
    orchestration.require_revealed(facts, current, revealed)
    for agent in facts.unbroadcast:
        position, _salt = revealed.get(agent, (None, ""))
        if position and writer.may_sign(position):
            with suppress(StepError):
                writer.file(position)
                continue
        reason = "Its position was not revealed, or cannot be admitted. It abstains."
        writer.note_refusal(agent, "5.3", reason, voids=current.number)


def withdraw(writer: CaseWriter, agent: str) -> None:
    """Take back a position that nobody has been shown, so that another can be filed."""
    stored, digest = writer.stored, writer.stored.commitments().get(agent)
    if digest is None or not writer.context.private(BLIND_POSITION, stored.id, digest).get():
        raise StepError("6.1", f"No position of {agent} was filed here in this round.")
    if not stored.holds_all_positions():
        raise StepError("6.1", "The broadcast has begun. Only a rebuttal can revise a position.")
    writer.note_refusal(agent, "6.1", "Its position was withdrawn while blind.", withdraws=digest)


def report(writer: CaseWriter, *, void: bool, excuse: str | None = None) -> None:
    """Close the round. `void` does not wait for the challenger, for whom `excuse` may speak."""
    stored, excuse = writer.stored, excuse and writer.masked(excuse)
    payload = orchestration.closing_report(
        stored.facts(), stored.penalties_due(), void=void, excuse=excuse
    )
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


def adjudicators_key(stored: StoredCase) -> str | None:
    """The key of the human whom the opening names, who may get one only later."""
    with suppress(UpheldError):
        key = resolve(stored.context, stored.opening.adjudicator).key
        return key if is_human(stored.context, key) else None
    return None
