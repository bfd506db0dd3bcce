"""Opening a case or an appeal, taking on its participants, and exporting it."""

from collections.abc import Collection, Iterator, Mapping
from functools import partial
from hashlib import sha256
from typing import Any

from attrs import asdict, evolve

from upheld.domain.maip import admission
from upheld.domain.maip.kept_numbers import masked_in, sparing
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
from upheld.domain.maip.vocabulary import DELEGATED_OFFICES, is_amendment
from upheld.domain.masking.shapes import redact
from upheld.domain.private_state import DOSSIER, NAMES_TO_MASK
from upheld.engine.context import Context
from upheld.engine.maip.case_writer import CaseWriter, identity_of, writing_to
from upheld.engine.maip.standing import Standings
from upheld.engine.masking import masker_of
from upheld.engine.stored_case import StoredCase


def open_case(
    context: Context,
    opening: Opening,
    evidence: Mapping[str, str],
    hashes: Mapping[str, str],
    names: Collection[str],
    conclusions: Mapping[str, str] | None = None,
) -> tuple[str, ...]:
    """Record the opening, and say what was masked.

    The `evidence`, texts by name, and the `names` to mask stay private.
    """
    opening = admission.admitted(opening)
    if next(context.ledger.find(OPENING, ("case", opening.case)), None):
        earlier = StoredCase(context, opening.case)
        keeps_more = set(opening.kept_numbers) > set(earlier.opening.kept_numbers)
        is_untouched = not earlier.sealed and not earlier.enlisted()
        may_reopen = earlier.state is CaseState.S0_DRAFT or (keeps_more and is_untouched)
        if not may_reopen or not earlier.is_ours:
            raise StepError("5.2", f"Case {opening.case} is already open. Choose another name.")
    mask = sparing(opening.kept_numbers, partial(masker_of(context).mask, names=names))
    if evidence or hashes or conclusions:
        dossier = admission.dossier_of(evidence, hashes, conclusions or {}, mask)
        refs = [*evidence, *(f"{name} sha256:{digest}" for name, digest in hashes.items())]
        sealed_as = sha256(dossier.encode()).hexdigest()
        opening = evolve(opening, evidence_refs=refs, ledger_sha256=sealed_as)
        if len(refs) == len(evidence) == 1 and any(map(is_amendment, opening.reserved)):
            [text] = evidence.values()
            unmasked = sha256(text.encode(errors="replace")).hexdigest()
            opening = evolve(opening, unmasked_sha256=unmasked)
        context.private(DOSSIER, sealed_as).put(dossier)
    context.private(NAMES_TO_MASK, opening.case).put([*names])
    public = {
        name: redacted(getattr(opening, name), mask)
        for name in ("question", "evidence_refs", "reserved", "kept_numbers")
    }
    context.record(OPENING, redacted(asdict(opening), redact) | public | {"case": opening.case})
    with writing_to(context, opening.case) as writer:
        if writer.stored.is_ours:  # another user may have had the name first
            writer.take_office(ORCHESTRATOR, writer.orchestrators_role, context.identity)
            writer.take_office(ORCHESTRATOR, "REC", context.identity)
    return masked_in("\n".join([opening.question, *evidence.values()]), mask)


def open_appeal(
    stored: StoredCase, case_id: str, grounds: str, evidence: Mapping[str, str]
) -> tuple[str, ...]:
    """Open a case on the ruling, whose dossier starts with all that was heard before (§12.2)."""
    context, names, chain = stored.context, stored.names_to_mask(), list(_chain_of(stored))
    mask = sparing(stored.opening.kept_numbers, partial(masker_of(context).mask, names=names))
    is_new = any(
        all(admission.is_new_evidence(text, c.opening, c.dossier() or "", mask) for c in chain)
        for text in evidence.values()
    )
    admission.check_appeal(stored.messages, stored.now(), is_new)
    barred = {agent for heard in chain for agent in heard.enlisted()}
    opening = evolve(
        stored.opening,
        case=case_id,
        question=f"Should the ruling in {stored.id} stand? Grounds of appeal: {grounds}",
        appeal_of={"case_id": stored.id, "participants": sorted(barred)},
    )
    record = {f"case {stored.id}, under appeal": _record_of(stored)}
    return open_case(context, opening, record | dict(evidence), {}, names)


def _chain_of(stored: StoredCase) -> Iterator[StoredCase]:
    """The case, the one that it appeals, and so on back to the first."""
    yield stored
    if appealed := stored.opening.appeal_of:
        yield from _chain_of(StoredCase(stored.context, appealed["case_id"]))


def _record_of(stored: StoredCase) -> str:
    ruling = stored.case.ruling or {}
    dossier = stored.dossier() or f"Not here. Its SHA-256 is {stored.opening.ledger_sha256}."
    return (
        f"Question: {stored.opening.question}\n"
        f"Ruling: {ruling.get('verdict')}. {ruling.get('decision')}\n"
        f"Basis: {ruling.get('basis')}\n"
        f"Dossier:\n{dossier}"
    )


def enlist(
    writer: CaseWriter,
    agent: str,
    role: str,
    tier: str,
    standings: Standings | None = None,
    filler: Mapping[str, str] | None = None,
) -> None:
    """Have the participant sign its role's behaviour contract (§3), with a key made if need be."""
    stored, context = writer.stored, writer.context
    admission.check_seat(agent, role, tier, stored.state)
    identity = identity_of(agent)
    same_key = stored.is_ours and context.identity in (identity, agent)
    admission.check_independent(agent, stored.opening, has_orchestrators_key=same_key)
    if earlier := stored.enlisted().get(agent):
        admission.check_same_seat(earlier, role, tier)
        return
    held = [office for office, holder in stored.offices().items() if holder["agent_id"] == agent]
    if held and held != [role]:
        raise StepError("2.2", f"{agent} is already the {held[0]} here.")
    if role in DELEGATED_OFFICES:
        _delegate(writer, agent, role)
        return
    (standings or Standings(context)).of_agent(agent).require(agent, tier)
    terms = {
        "case": stored.id,
        "agent_id": agent,
        "role": role,
        "tier": tier,
        "key": context.signer.create(identity),
        "contract": admission.contract_of(role),
    }
    signature = context.signer.sign(identity, enlistment_bytes(terms))
    context.record(ENLISTMENT, terms | {"sig": signature} | ({"filler": filler} if filler else {}))
    writer.reload()


def _delegate(writer: CaseWriter, agent: str, role: str) -> None:
    """Give an office to a party with a key of its own (§2.3)."""
    holder = writer.stored.offices().get(role)
    if holder and holder["agent_id"] not in (ORCHESTRATOR, agent):
        raise StepError("2.3", f"{holder['agent_id']} is already the {role} here.")
    writer.context.signer.create(identity_of(agent))
    writer.take_office(agent, role, identity_of(agent))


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
