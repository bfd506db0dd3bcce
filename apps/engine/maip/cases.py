"""Opening a case or an appeal, taking on its participants, and saying where it stands."""

import json
from collections.abc import Collection, Mapping
from hashlib import sha256
from typing import Any

from attrs import asdict, evolve, frozen

from upheld.domain.canonical import timestamp
from upheld.domain.maip import admission
from upheld.domain.maip.messages.seals import BLOCK_KEY, BLOCK_VERSION
from upheld.domain.maip.pins import (
    ENLISTMENT,
    OPENING,
    ORCHESTRATOR,
    Opening,
    StepError,
    enlistment_bytes,
)
from upheld.domain.maip.reply import redacted
from upheld.domain.maip.states import CaseState
from upheld.domain.wording import listed
from upheld.engine.context import Context
from upheld.engine.maip.case_writer import CaseWriter, identity_of
from upheld.engine.stored_case import StoredCase

_NEXT = {
    CaseState.S0_DRAFT: "Open it again, with its evidence.",
    CaseState.S1_OPEN: "Have at least four verifiers accept a contract, then call a round.",
    CaseState.S5_CONVERGED: "The adjudicator rules.",
    CaseState.S7_PUBLISHED: "Nothing, unless new evidence calls for a revocation.",
    CaseState.S8_SUSPENDED: "A person looks into the cause, and may resume it.",
    CaseState.S9_REVOKED: "Nothing.",
}


def open_case(
    context: Context,
    opening: Opening,
    evidence: Mapping[str, str],
    hashes: Mapping[str, str],
    names: Collection[str],
) -> None:
    """Record the opening. The `evidence`, texts by name, and the `names` to mask stay private."""
    opening = admission.admitted(opening)
    if next(context.ledger.find(OPENING, ("case", opening.case)), None):
        earlier = StoredCase(context, opening.case)
        if earlier.state is not CaseState.S0_DRAFT or not earlier.is_ours:
            raise StepError("5.2", f"Case {opening.case} is already open. Choose another name.")
    if evidence or hashes:
        dossier = admission.dossier_of(evidence, hashes, names).encode()
        refs = [*evidence, *(f"{name} sha256:{digest}" for name, digest in hashes.items())]
        opening = evolve(opening, evidence_refs=refs, ledger_sha256=sha256(dossier).hexdigest())
        context.ledger.revise(f"maip/dossier/{opening.ledger_sha256}", lambda _: dossier)
    context.ledger.revise(f"maip/names/{opening.case}", lambda _: json.dumps([*names]).encode())
    public = {
        name: redacted(getattr(opening, name), names)
        for name in ("question", "evidence_refs", "reserved")
    }
    context.record(OPENING, redacted(asdict(opening), ()) | public | {"case": opening.case})


def appeal_of(stored: StoredCase, case_id: str, grounds: str, has_evidence: bool) -> Opening:
    admission.check_appeal(stored.messages, stored.now(), has_evidence)
    return evolve(
        stored.opening,
        case=case_id,
        question=f"Should the ruling in {stored.id} stand? Grounds of appeal: {grounds}",
        appeal_of={"case_id": stored.id, "participants": sorted(stored.enlisted())},
    )


def enlist(writer: CaseWriter, agent: str, role: str, tier: str) -> None:
    """Have the participant sign its role's behaviour contract (§3), with a key made if need be."""
    stored, context = writer.stored, writer.context
    admission.check_seat(agent, role, tier, stored.state)
    identity = identity_of(agent)
    same_key = stored.is_ours and identity == context.identity
    admission.check_independent(agent, stored.opening, has_orchestrators_key=same_key)
    if earlier := stored.enlisted().get(agent):
        admission.check_same_seat(earlier, role, tier)
        return
    terms = {
        "case": stored.id,
        "agent_id": agent,
        "role": role,
        "tier": tier,
        "key": context.signer.create(identity),
        "contract": admission.contract_of(role),
    }
    signature = context.signer.sign(identity, enlistment_bytes(terms))
    context.record(ENLISTMENT, terms | {"sig": signature})
    writer.reload()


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


def status_of(stored: StoredCase) -> Status:
    case, current = stored.case, stored.case.round
    filed = stored.commitments()
    reports = stored.of_type("CONVERGENCE_REPORT")
    leading = (
        case.convergence()["leading_verdict"] if stored.state is CaseState.S5_CONVERGED else None
    )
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
                filed=agent in filed,
                probed=agent in case.probed_cold,
            )
            for agent, terms in stored.enlisted().items()
        ),
        report=reports[-1]["payload"] if reports else None,
        verdict=case.ruling.get("verdict") if case.ruling else leading,
        refusals=tuple(stored.refusals()),
        next=_next_step(stored),
    )


def transcript_of(stored: StoredCase) -> dict[str, Any]:
    """The case in the authors' file format, with our signatures under a key that they ignore."""
    messages = stored.visible()
    sealed = stored.sealed[: len(messages)]
    signatures: dict[str, Any] = {
        "v": BLOCK_VERSION,
        "keys": {ORCHESTRATOR: stored.orchestrator} | {each.agent: each.key for each in sealed},
        "signatures": {each.message["msg_id"]: each.sig for each in sealed},
    }
    if sealed:
        signatures["head"] = {"agent_id": ORCHESTRATOR, "sig": sealed[-1].head}
    return {
        "case_id": stored.id,
        "ledger_sha256": stored.opening.ledger_sha256 or "",
        "messages": messages,
        BLOCK_KEY: signatures,
    }


def _next_step(stored: StoredCase) -> str:
    case, current, now = stored.case, stored.case.round, stored.now()
    if stored.state is CaseState.S6_ADJUDICATED:
        return " ".join(case.release_blockers()) or "The adjudicator may release it."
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
