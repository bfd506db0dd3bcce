"""What the orchestrator of a case in the ledger may do, and what is due next.

The fold judges a message once it is written. These rules come before that, and also know what is
not yet in the chain: who is under contract, and who has filed a position that is still blind.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any

from attrs import frozen

from upheld.domain.maip.case import Case
from upheld.domain.maip.fold.round import CaseRound
from upheld.domain.maip.pins import Opening, StepError
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.vocabulary import (
    DEFAULT_THRESHOLD,
    EXCUSE,
    FEWEST_TO_OPEN,
    OBJECTIONS_HOLD,
    POSITION_HOURS,
    REBUTTAL_HOURS,
    VERIFIERS,
    scope_of,
)
from upheld.domain.wording import listed

Seats = Mapping[str, Mapping[str, Any]]  # by agent


@frozen(kw_only=True)
class CaseFacts:
    """A case in the ledger at one moment: its fold, and what stands around its chain."""

    opening: Opening
    case: Case
    state: CaseState  # the fold's, unless the case is a draft
    now: datetime
    enlisted: Seats
    filed: Collection[str]  # who has committed to a position in this round
    awaited: Sequence[str]  # who has not, and still has time to
    unbroadcast: Sequence[str]  # whose filed position is not yet in the chain


class Due(StrEnum):
    """What a case waits for."""

    EVIDENCE = "evidence"
    SEATS = "seats"
    CALL = "call"
    POSITIONS = "positions"
    BROADCAST = "broadcast"
    CHALLENGE = "challenge"
    REBUTTALS = "rebuttals"
    REPORT = "report"
    RULING = "ruling"
    RELEASE = "release"
    NEW_EVIDENCE = "new evidence"
    RESUMPTION = "resumption"
    NOTHING = "nothing"


_DUE_OUTSIDE_A_ROUND = {
    CaseState.S0_DRAFT: Due.EVIDENCE,
    CaseState.S1_OPEN: Due.SEATS,
    CaseState.S5_CONVERGED: Due.RULING,
    CaseState.S6_ADJUDICATED: Due.RELEASE,
    CaseState.S7_PUBLISHED: Due.NEW_EVIDENCE,
    CaseState.S8_SUSPENDED: Due.RESUMPTION,
    CaseState.S9_REVOKED: Due.NOTHING,
}


def step_due(facts: CaseFacts) -> tuple[Due, Sequence[str]]:
    """The next step, and the participants from whom it is due, if it is theirs to take."""
    current = facts.case.round
    if facts.state in _DUE_OUTSIDE_A_ROUND or current is None:
        return _DUE_OUTSIDE_A_ROUND[facts.state], ()
    if current.reported:
        return Due.CALL, ()
    if facts.awaited:
        return Due.POSITIONS, facts.awaited
    if facts.unbroadcast:
        return Due.BROADCAST, ()
    if owing := _owing_rebuttals(facts):
        return Due.REBUTTALS, owing
    return (Due.CHALLENGE, [current.challenger]) if current.is_void else (Due.REPORT, ())


def require_open(state: CaseState) -> None:
    if state is CaseState.S0_DRAFT:
        raise StepError("5.2", "The case is a draft. Open it again with its evidence.")


def require_active(state: CaseState) -> None:
    require_open(state)
    if state is CaseState.S8_SUSPENDED:
        raise StepError("5.2", "The case is suspended. Resume it first.")


def next_call(
    facts: CaseFacts,
    settings: Mapping[str, Any],
    *,
    removed: Collection[str],
    known: Mapping[str, Any],
    past_challengers: Sequence[str],
    assent_to: Callable[[float], Mapping[str, str] | None],
) -> dict[str, Any]:
    """The payload of the next round's CALL.

    `settings` are the caller's fields; the others stay as in the last CALL. `known` are those that
    the ledger supplies, and `removed` the agents that other cases have barred. `assent_to` finds
    the adjudicator's signature on a threshold. `past_challengers` are the ledger's, oldest first.
    """
    require_active(facts.state)
    case, opening = facts.case, facts.opening
    gone = {*case.departed, *removed}
    seats = {agent: seat for agent, seat in facts.enlisted.items() if agent not in gone}
    if len(seats) < FEWEST_TO_OPEN:
        raise StepError(
            "5.2",
            f"{len(seats)} are under contract. It takes {FEWEST_TO_OPEN} to call a round, "
            "and four to converge.",
        )
    last = case.round.call if case.round else {}
    last_turn = {agent: turn for turn, agent in enumerate(past_challengers)}
    in_turn = sorted(seats, key=lambda agent: last_turn.get(agent, -1))
    # A later entry overrides an earlier one.
    payload = {
        **_call_of(opening),
        **known,
        **{name: value for name, value in last.items() if name != "penalties"},
        "designated_challenger": case.next_challenger(in_turn),
        **settings,
        "participants": list(seats.values()),
        "responsibility_chain": {
            "recorder": opening.recorder,
            "verifiers": list(seats),
            "adjudicator": opening.adjudicator,
            "bearer": opening.bearer,
        },
    }
    if waiting := case.passed_over(payload["designated_challenger"], seats):
        raise StepError(
            "7.3", f"The challenger's duty goes round, and {listed(waiting)} waited longer."
        )
    if not last and payload["theta"] != DEFAULT_THRESHOLD:
        if not (assent := assent_to(float(payload["theta"]))):
            raise StepError(
                "6.2",
                f"Only the adjudicator, {opening.adjudicator}, may move the threshold from "
                f"{DEFAULT_THRESHOLD}. It takes their passphrase, in a terminal or by "
                "--passphrase-file.",
            )
        payload["theta_set_by"] = assent
    return payload


def round_to_broadcast(facts: CaseFacts) -> CaseRound:
    """The present round, if its blind period may end."""
    current = _round_in_progress(facts, "6.1")
    if facts.awaited:
        until = f"{current.deadline:%Y-%m-%d %H:%M} UTC"
        raise StepError(
            "6.1", f"The round is blind until {listed(facts.awaited)} have filed, or {until}."
        )
    return current


def require_revealed(facts: CaseFacts, current: CaseRound, revealed: Collection[str]) -> None:
    """A position that was filed on another machine is waited for, as long as a rebuttal is."""
    absent = [agent for agent in facts.unbroadcast if agent not in revealed]
    if absent and _is_in_time(facts, current):
        raise StepError("6.1", f"{listed(absent)} filed elsewhere. Broadcast there too, and sync.")


def closing_report(
    facts: CaseFacts, penalties: Sequence[Mapping[str, Any]], *, void: bool, excuse: str | None
) -> dict[str, Any]:
    """The payload that closes the round. `void` does not wait for the challenger."""
    current = _round_in_progress(facts, "5.2")
    if facts.unbroadcast or current.is_blind(facts.now):
        raise StepError("6.1", "The positions have not been broadcast.")
    if owing := _owing_rebuttals(facts):
        raise StepError("5.2", f"{listed(owing)} may still answer a challenge.")
    if current.is_void and not void and _is_in_time(facts, current):
        raise StepError("7.3", f"{current.challenger} has yet to challenge. Wait, or use --void.")
    payload = facts.case.report(facts.now, penalties)
    for field in ("corrected_grade", "unchecked_refs"):
        positions = (each for each in current.positions.values() if field in each.payload)
        if noted := {position.agent: position.payload[field] for position in positions}:
            payload[field] = noted
    if excuse and current.is_void:
        payload[EXCUSE] = excuse
    return payload


def _call_of(opening: Opening) -> dict[str, Any]:
    optional = {
        "reserved_for_adjudication": opening.reserved,
        "appeal_of": opening.appeal_of,
        "classification": opening.classification,
        "unmasked_sha256": opening.unmasked_sha256,
        "kept_numbers": opening.kept_numbers,
    }
    return {
        "question": opening.question,
        "scope": [scope_of(opening.classification) if opening.classification else opening.question],
        "out_of_scope": [],
        "required_roles": list(VERIFIERS),
        "attachments": opening.evidence_refs,
        "evidence_refs": opening.evidence_refs,
        "risk": opening.risk,
        OBJECTIONS_HOLD: True,
        "theta": DEFAULT_THRESHOLD,
        "deadline_position_h": POSITION_HOURS,
        "deadline_rebuttal_h": REBUTTAL_HOURS,
        **{name: value for name, value in optional.items() if value},
    }


def _round_in_progress(facts: CaseFacts, clause: str) -> CaseRound:
    require_active(facts.state)
    current = facts.case.round
    if current is None or current.reported:
        raise StepError(clause, "No round is in progress. Call one.")
    return current


def _owing_rebuttals(facts: CaseFacts) -> list[str]:
    return [challenge.target_agent for challenge in facts.case.unanswered(facts.now)]


def _is_in_time(facts: CaseFacts, current: CaseRound) -> bool:
    return facts.now <= current.last_deadline
