"""Opening a case or an appeal, and taking on its participants."""

import json
import re
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta
from hashlib import sha256

from attrs import asdict, evolve

from upheld.domain.errors import InputError
from upheld.domain.maip import records
from upheld.domain.maip.participants.replies import redacted
from upheld.domain.maip.records import APPEAL_DAYS, Opening, StepError, enlistment_bytes
from upheld.domain.maip.states import State
from upheld.domain.maip.vocabulary import CONTRACTS, TIERS, VERIFIERS
from upheld.engine.context import Context
from upheld.engine.maip.clerk import Clerk, identity_of
from upheld.engine.maip.docket import ORCHESTRATOR, Docket

_NAME = r"[\w][\w.@+-]{0,63}"


def open_case(
    context: Context,
    opening: Opening,
    evidence: Mapping[str, str],
    hashes: Mapping[str, str],
    names: Collection[str],
) -> None:
    """`evidence` gives texts by name, which stay private. `hashes` are of what is not shown."""
    if not re.fullmatch(_NAME, opening.case):
        raise InputError("Name a case with up to 64 letters, digits and `._@+-`.")
    chain = (opening.recorder, opening.adjudicator, opening.bearer)
    if not all(part.strip() for part in chain):
        raise StepError("10.4", "Say who records, who rules and who bears the consequences.")
    if not opening.question.strip():
        raise StepError("4.2.1", "State the question.")
    if next(context.ledger.find(records.OPENING, ("case", opening.case)), None):
        earlier = Docket(context, opening.case)
        if earlier.state is not State.S0_DRAFT or not earlier.is_ours:
            raise StepError("5.2", f"Case {opening.case} is already open. Choose another name.")
    if opening.reserved:
        opening = evolve(opening, risk="high")  # §10.2
    if evidence or hashes:
        dossier = dossier_of(evidence, hashes, names).encode()
        refs = [*evidence, *(f"{name} sha256:{digest}" for name, digest in hashes.items())]
        opening = evolve(opening, evidence_refs=refs, ledger_sha256=sha256(dossier).hexdigest())
        context.ledger.revise(f"maip/dossier/{opening.ledger_sha256}", lambda _: dossier)
    context.ledger.revise(f"maip/names/{opening.case}", lambda _: json.dumps([*names]).encode())
    public = {
        name: redacted(getattr(opening, name), names)
        for name in ("question", "evidence_refs", "reserved")
    }
    context.record(records.OPENING, redacted(asdict(opening), ()) | public | {"case": opening.case})


def dossier_of(
    evidence: Mapping[str, str], hashes: Mapping[str, str], names: Collection[str]
) -> str:
    """Masked before it is hashed (§11.2). One text alone is its own dossier."""
    parts = [f"=== {name} ===\n{text}" for name, text in evidence.items()]
    parts += (
        f"=== {name} ===\nNot shown. Its SHA-256 is {digest}." for name, digest in hashes.items()
    )
    whole = (
        next(iter(evidence.values())) if len(evidence) == len(parts) == 1 else "\n\n".join(parts)
    )
    return str(redacted(whole, names))


def appeal_of(docket: Docket, case_id: str, grounds: str, has_evidence: bool) -> Opening:
    rulings = [message for message in docket.messages if message["msg_type"] == "ADJUDICATION"]
    if not rulings:
        raise StepError("12.2", "Only a ruling can be appealed, and this case has none.")
    ruled = datetime.fromisoformat(rulings[-1]["issued_at"])
    if docket.context.clock.now() > ruled + timedelta(days=APPEAL_DAYS):
        raise StepError("12.2", f"The {APPEAL_DAYS} days for an appeal ran from {ruled:%Y-%m-%d}.")
    if not has_evidence:
        raise StepError("12.2", "An appeal needs new evidence.")
    return evolve(
        docket.opening,
        case=case_id,
        question=f"Should the ruling in {docket.id} stand? Grounds of appeal: {grounds}",
        appeal_of={"case_id": docket.id, "participants": sorted(docket.enlisted())},
    )


def enlist(clerk: Clerk, agent: str, role: str, tier: str) -> None:
    """The participant signs its role's behaviour contract (§3), with a key made if need be."""
    docket, context = clerk.docket, clerk.context
    if role not in VERIFIERS or tier not in TIERS or not re.fullmatch(_NAME, agent):
        raise InputError(
            f"Give a name of letters, digits and `._@+-`, a role from {', '.join(VERIFIERS)}, "
            f"and a tier from {', '.join(TIERS)}."
        )
    if docket.state not in (State.S1_OPEN, State.S2_ROUND, State.S4_REBUTTED):
        raise StepError("5.2", f"Nobody can join a case that is at {docket.state}.")
    identity = identity_of(agent)
    if agent in (ORCHESTRATOR, docket.opening.adjudicator) or (
        docket.is_ours and identity == context.identity
    ):
        raise StepError("2.2", "Neither the orchestrator nor the adjudicator may be a verifier.")
    if agent in (docket.opening.appeal_of or {}).get("participants", ()):
        raise StepError("12.2", f"{agent} took part in the case under appeal.")
    if earlier := docket.enlisted().get(agent):
        if (earlier["role"], earlier["tier"]) != (role, tier):
            raise StepError(
                "2.2", f"{agent} is already a {earlier['tier']} {earlier['role']} here."
            )
        return
    terms = {
        "case": docket.id,
        "agent_id": agent,
        "role": role,
        "tier": tier,
        "key": context.signer.create(identity),
        "contract": contract_of(role),
    }
    signature = context.signer.sign(identity, enlistment_bytes(terms))
    context.record(records.ENLISTMENT, terms | {"sig": signature})
    clerk.reload()


def contract_of(role: str) -> dict[str, object]:
    contract = CONTRACTS[role]
    return {"role": role, **asdict(contract), "must_include": contract.must_include}
