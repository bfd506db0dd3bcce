"""Where a case stands, and what comes next."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from attrs import field, frozen

from upheld.domain.canonical import timestamp
from upheld.domain.errors import UpheldError
from upheld.domain.ledger.pins import MALFORMED, text_in
from upheld.domain.maip.findings import Flaw
from upheld.domain.maip.oversight import Oversight, oversight_of
from upheld.domain.maip.pins import OPENING, SEEN
from upheld.domain.maip.states import CaseState
from upheld.domain.wording import listed
from upheld.engine.maip.standing import Standings
from upheld.engine.stored_case import StoredCase

_NEXT = {
    CaseState.S0_DRAFT: "Open it again, with its evidence.",
    CaseState.S1_OPEN: "Have at least four verifiers accept a contract, then call a round.",
    CaseState.S5_CONVERGED: "The adjudicator rules.",
    CaseState.S7_PUBLISHED: "Nothing, unless new evidence calls for a revocation.",
    CaseState.S8_SUSPENDED: "A person looks into the cause, and may resume it.",
    CaseState.S9_REVOKED: "Nothing.",
}


@frozen(kw_only=True)
class Participant:
    agent: str
    role: str
    tier: str
    trust: float
    filed: bool  # in the present round
    probed: bool  # it has passed a probe, and counts as cold at the release gate
    departed: bool = False  # it took two baits, or missed two rounds running


@frozen(kw_only=True)
class Status:
    """Where a case stands. It shows no blind position."""

    case: str
    state: CaseState
    question: str
    round: int
    challenger: str | None
    deadline: str | None  # for positions
    participants: tuple[Participant, ...]
    report: dict[str, Any] | None  # the last convergence report
    verdict: str | None  # the ruling's or, once converged, the panel's
    refusals: tuple[dict[str, Any], ...]
    next: str
    usable: bool = False  # whether it has had the oversight that its risk calls for
    oversight: Oversight = Oversight.NO_RESULT
    classification: str | None = None  # the value that the case proposes
    offices: dict[str, str] = field(factory=dict)  # who has accepted each one's contract
    flaws: tuple[Flaw, ...] = ()
    appeals: dict[str, str] = field(factory=dict)  # the state of each case that appeals this one


def status_of(stored: StoredCase) -> Status:
    case, current = stored.case, stored.case.round
    filed = stored.commitments()
    reports = stored.of_type("CONVERGENCE_REPORT")
    leading = (
        case.convergence()["leading_verdict"] if stored.state is CaseState.S5_CONVERGED else None
    )
    is_seen = bool(reports and stored.assent(SEEN, reports[-1]["hash"]))
    oversight = oversight_of(case, stored.opening.risk, stored.now(), is_seen=is_seen)
    return Status(
        case=stored.id,
        state=stored.state,
        question=stored.opening.question,
        round=stored.round_number,
        challenger=current.challenger if current else None,
        deadline=timestamp(current.deadline) if current else None,
        participants=tuple(
            Participant(
                agent=agent,
                role=terms["role"],
                tier=terms["tier"],
                trust=round(float(case.trust.get(agent, 1)), 4),
                filed=agent in filed or agent in case.receipts,
                probed=agent in case.probed_cold,
                departed=agent in case.departed,
            )
            for agent, terms in stored.enlisted().items()
        ),
        report=reports[-1]["payload"] if reports else None,
        verdict=case.ruling.get("verdict") if case.ruling else leading,
        refusals=tuple(stored.refusals()),
        next=_next_step(stored),
        usable=oversight.is_usable,
        oversight=oversight,
        classification=stored.opening.classification,
        offices={role: holder["agent_id"] for role, holder in stored.offices().items()},
        flaws=tuple(case.flaws),
        appeals=dict(_appeals(stored)) if case.ruling else {},
    )


def broken_status(case: str, why: str) -> Status:
    """A case whose chain is broken is suspended (§11.3), and nothing in it is believed."""
    return Status(
        case=case,
        state=CaseState.S8_SUSPENDED,
        question="",
        round=0,
        challenger=None,
        deadline=None,
        participants=(),
        report=None,
        verdict=None,
        refusals=(),
        next=why,
    )


def _appeals(stored: StoredCase) -> Iterator[tuple[str, str]]:
    believed = stored.context.trust().believed() | {stored.orchestrator}
    for pin in list(stored.context.ledger.find(OPENING)):
        with suppress(*MALFORMED):
            if pin.key in believed and text_in(pin.payload["appeal_of"], "case_id") == stored.id:
                name = text_in(pin.payload, "case")
                try:
                    yield name, StoredCase(stored.context, name).state
                except UpheldError:
                    yield name, CaseState.S8_SUSPENDED


def _next_step(stored: StoredCase) -> str:
    case, current, now = stored.case, stored.case.round, stored.now()
    if stored.state is CaseState.S6_ADJUDICATED:
        return _next_step_after_ruling(stored)
    if stored.state in _NEXT or current is None:
        return _NEXT[stored.state]
    if current.reported:
        return "Call the next round."
    if silent := stored.awaited():
        return f"Positions are due from {listed(silent)}."
    if stored.unbroadcast():
        return "Broadcast the positions."
    if unanswered := [challenge.target_agent for challenge in case.unanswered(now)]:
        return f"Rebuttals are due from {listed(unanswered)}."
    if current.is_void:
        return f"A challenge is due from {current.challenger}."
    return "Report."


def _next_step_after_ruling(stored: StoredCase) -> str:
    blockers = [*stored.case.release_blockers()]
    if not blockers and (obstacle := Standings(stored.context).obstacle_to_release(stored)):
        blockers = [str(obstacle)]
    if not blockers:
        return "The adjudicator may release it."
    return " ".join([*blockers, "A cold party may still join, to be probed and give a receipt."])
