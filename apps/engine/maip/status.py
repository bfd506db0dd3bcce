"""Where a case stands, and its transcript. Neither shows a blind position."""

from typing import Any

from attrs import frozen

from upheld.domain.canonical import timestamp
from upheld.domain.maip.pins import ORCHESTRATOR
from upheld.domain.maip.states import CaseState
from upheld.domain.wording import listed
from upheld.engine.maip.docket import Docket
from upheld.engine.maip.taking_part import visible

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


@frozen(kw_only=True)
class Status:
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


def status_of(docket: Docket) -> Status:
    case, current = docket.case, docket.case.round
    filed = docket.commitments()
    reports = [m["payload"] for m in docket.messages if m["msg_type"] == "CONVERGENCE_REPORT"]
    leading = (
        case.convergence()["leading_verdict"] if docket.state is CaseState.S5_CONVERGED else None
    )
    return Status(
        case=docket.id,
        state=docket.state,
        question=docket.opening.question,
        round=docket.round_number,
        challenger=current.challenger if current else None,
        deadline=timestamp(current.deadline) if current else None,
        participants=tuple(
            Participant(
                agent=agent,
                role=terms["role"],
                tier=terms["tier"],
                trust=round(float(case.trust.get(agent, 1)), 4),
                filed=agent in filed,
                probed=agent in case.probed_cold,
            )
            for agent, terms in docket.enlisted().items()
        ),
        report=reports[-1] if reports else None,
        verdict=case.ruling.get("verdict") if case.ruling else leading,
        refusals=tuple(docket.refusals()),
        next=_next_step(docket),
    )


def transcript_of(docket: Docket) -> dict[str, Any]:
    """In the authors' file format, with our signatures under a key that their referee ignores."""
    messages = visible(docket)
    sealed = docket.sealed[: len(messages)]
    fingerprint = docket.opening.ledger_sha256 or ""
    signatures: dict[str, Any] = {
        "v": 1,
        "keys": {ORCHESTRATOR: docket.orchestrator} | {each.agent: each.key for each in sealed},
        "signatures": {each.message["msg_id"]: each.sig for each in sealed},
    }
    if sealed:
        signatures["head"] = {"agent_id": ORCHESTRATOR, "sig": sealed[-1].head}
    return {
        "case_id": docket.id,
        "ledger_sha256": fingerprint,
        "messages": messages,
        "upheld": signatures,
    }


def _next_step(docket: Docket) -> str:
    case, current, now = docket.case, docket.case.round, docket.now()
    if docket.state is CaseState.S6_ADJUDICATED:
        return " ".join(case.release_blockers()) or "The adjudicator may release it."
    if docket.state in _NEXT or current is None:
        return _NEXT[docket.state]
    if current.reported:
        return "Call the next round."
    silent = [agent for agent in docket.roster() if agent not in docket.commitments()]
    if silent and now <= current.deadline:
        return f"Positions are due from {listed(silent)}."
    if docket.unbroadcast():
        return "Broadcast the positions."
    if unanswered := [challenge.target_agent for challenge in case.unanswered(now)]:
        return f"Rebuttals are due from {listed(unanswered)}."
    if all(challenge.agent != current.challenger for challenge in current.challenges.values()):
        return f"A challenge is due from {current.challenger}."
    return "Report."
