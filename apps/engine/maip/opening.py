"""Opening a case or an appeal, and taking on its participants."""

import json
from collections.abc import Collection, Mapping
from hashlib import sha256

from attrs import asdict, evolve

from upheld.domain.maip import admission
from upheld.domain.maip.pins import (
    ENLISTMENT,
    OPENING,
    Opening,
    StepError,
    enlistment_bytes,
)
from upheld.domain.maip.reply import redacted
from upheld.domain.maip.states import CaseState
from upheld.engine.context import Context
from upheld.engine.maip.clerk import Clerk, identity_of
from upheld.engine.maip.docket import Docket


def open_case(
    context: Context,
    opening: Opening,
    evidence: Mapping[str, str],
    hashes: Mapping[str, str],
    names: Collection[str],
) -> None:
    """`evidence` gives texts by name, which stay private. `hashes` are of what is not shown."""
    opening = admission.admitted(opening)
    if next(context.ledger.find(OPENING, ("case", opening.case)), None):
        earlier = Docket(context, opening.case)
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


def appeal_of(docket: Docket, case_id: str, grounds: str, has_evidence: bool) -> Opening:
    admission.check_appeal(docket.messages, docket.now(), has_evidence)
    return evolve(
        docket.opening,
        case=case_id,
        question=f"Should the ruling in {docket.id} stand? Grounds of appeal: {grounds}",
        appeal_of={"case_id": docket.id, "participants": sorted(docket.enlisted())},
    )


def enlist(clerk: Clerk, agent: str, role: str, tier: str) -> None:
    """The participant signs its role's behaviour contract (§3), with a key made if need be."""
    docket, context = clerk.docket, clerk.context
    admission.check_seat(agent, role, tier, docket.state)
    identity = identity_of(agent)
    same_key = docket.is_ours and identity == context.identity
    admission.check_independent(agent, docket.opening, has_orchestrators_key=same_key)
    if earlier := docket.enlisted().get(agent):
        admission.check_same_seat(earlier, role, tier)
        return
    terms = {
        "case": docket.id,
        "agent_id": agent,
        "role": role,
        "tier": tier,
        "key": context.signer.create(identity),
        "contract": admission.contract_of(role),
    }
    signature = context.signer.sign(identity, enlistment_bytes(terms))
    context.record(ENLISTMENT, terms | {"sig": signature})
    clerk.reload()
