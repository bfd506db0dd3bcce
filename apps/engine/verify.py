"""`verify`: does the work tree meet the contract?"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from attrs import evolve, frozen

from upheld.domain.assessment import set_up
from upheld.domain.assessment.assess import Assessment, assess
from upheld.domain.assessment.facts import CheckFacts, Facts
from upheld.domain.claims.model import Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.model import CONTRACT_FILE, Contract
from upheld.domain.errors import InputError
from upheld.domain.findings import Finding
from upheld.domain.masking.masker import Masker
from upheld.domain.masking.nested import masked_throughout
from upheld.domain.trust.identities import DEFAULT_IDENTITY
from upheld.domain.wording import listed
from upheld.engine.check_runner import CheckRunner
from upheld.engine.claim_records import record_claim
from upheld.engine.context import Context
from upheld.engine.contracts import (
    accepted,
    committed_text,
    contract_at,
    contract_to_run,
    differs_on_disk,
)
from upheld.engine.judge.experiments import Proving
from upheld.engine.judge.gather import gather
from upheld.engine.judge.submission import Branch
from upheld.engine.masking import masker_of
from upheld.engine.proving.prover import are_turned_off
from upheld.engine.reading import read_in_time
from upheld.engine.watcher import Watcher


@frozen(kw_only=True)
class Report(Assessment):
    """The assessment that `verify` gives."""

    accepted: bool = False  # whether the user has accepted the contract that was applied
    base: str | None = None  # the ref that the change was measured from


def verify(
    context: Context,
    *,
    run: bool,
    rerun: bool,
    base: str | None,
    claim: str | None,
    watcher: Watcher,
    agent: str | None = None,
    proving: Proving | None = None,
    by_own_contract: bool = False,
    recall: Callable[[Context, str, Facts], Iterable[Finding]] | None = None,
) -> Report:
    """With a `base`, the contract comes from that commit too, unless `by_own_contract`.

    `recall` gives what the rest of the record has found of the change since a base.
    """
    is_proof_asked_for = proving is Proving.ALL
    _require_consistent(run=run, rerun=rerun, prove=is_proof_asked_for)
    if agent is not None:
        _require_name_and_claim(agent, claim)
    source = None if by_own_contract else base
    contract = contract_to_run(context) if source is None else contract_at(context, source)
    context = evolve(context, team=contract.keys if source else {}, signers=contract.signers)
    if base is not None:
        context.workspace.fork_point(base)  # a shallow clone is refused before any run
        if context.identity == DEFAULT_IDENTITY:
            context.signer.create(context.identity)  # a CI machine starts with no key
    may_sign = not contract.signers or context.user().key in contract.signers
    acceptance = accepted(context)
    proving = proving or (Proving.NONE if base is None else _usual(context, contract, run=run))

    message = Message() if claim is None else read_in_time(context, claim)
    tree = context.workspace.fingerprint(contract.reports)
    runner = CheckRunner(context, contract, tree, watcher)
    facts = gather(
        runner,
        Branch(runner, base, has_claims=bool(message.claims)),
        message,
        run=run and may_sign,
        rerun=rerun,
        proving=proving if may_sign or proving is Proving.NONE else Proving.ON_RECORD,
    )
    notes = [*_on_signers(facts), *_on_what_was_asked(facts, claim, prove=is_proof_asked_for)]
    if source is None and acceptance != contract.digest:
        notes.append(set_up.not_accepted(was_before=bool(acceptance)))
    elif source is not None and committed_text(context, source) is None:
        notes.append(set_up.first_contract(source))
    facts = evolve(
        facts,
        checks=[each if may_sign else _left_to_signers(each, contract) for each in facts.checks],
        is_compared=base is not None,
        alters_contract=source is not None and _alters_contract(context, source, facts, acceptance),
        notes=notes,
        recalled=[*recall(context, base, facts)] if recall and base is not None else (),
    )
    assessment, masker = assess(facts), masker_of(context, contract.checks, base=base or "HEAD")
    if agent is not None:
        _put_on_record(context, agent, assessment.claims, assessment.tree, masker)
    report = Report.of(assessment, accepted=acceptance == contract.digest, base=base)
    return masked_throughout(report, masker.mask_values)


def _usual(context: Context, contract: Contract, *, run: bool) -> Proving:
    return Proving.ALL if run and not are_turned_off(context, contract) else Proving.ON_RECORD


def _require_consistent(*, run: bool, rerun: bool, prove: bool) -> None:
    if rerun and not run:
        raise InputError("--rerun runs every check, and --no-run runs none. Choose one.")
    if prove and not run:
        raise InputError("--prove runs experiments, and --no-run runs nothing. Choose one.")


def _require_name_and_claim(agent: str, claim: str | None) -> None:
    if claim is None:
        raise InputError("--agent says whose message --claim is. Give both.")
    if not re.fullmatch(r"\w[\w.:/@+ -]{0,99}", agent):
        raise InputError(
            f"{agent[:100]!a} cannot name an agent. Use up to 100 letters, digits and `_.:/@+-`."
        )


def _put_on_record(
    context: Context, agent: str, claims: Sequence[ClaimVerdict], tree: str, masker: Masker
) -> None:
    """One tree counts as one turn, so that asking again does not lift an agent's rank."""
    occasion = {"agent": agent, "model": "", "session": f"verify/{tree}", "subagent": ""}
    for claim in claims:
        record_claim(
            context, claim, {**occasion, "turn": 0, "tree": tree, "gate": "allowed"}, masker
        )


def _alters_contract(context: Context, base: str, facts: Facts, acceptance: str | None) -> bool:
    """A first contract needs no look from the person who has accepted it."""
    if CONTRACT_FILE not in facts.changed:
        return False
    if committed_text(context, base) is None:
        return acceptance != facts.contract.digest
    return differs_on_disk(context, facts.contract)


def _left_to_signers(check: CheckFacts, contract: Contract) -> CheckFacts:
    if check.result.is_settled:
        return check
    advice = f"Have {listed(contract.signed_by)} run it: a run by your key does not count."
    result = evolve(check.result, advice=advice)
    return evolve(check, result=result, blame=evolve(check.blame, verdict=result))


def _on_signers(facts: Facts) -> Iterator[Finding]:
    if facts.contract.signers and not all(each.result.is_settled for each in facts.checks):
        yield set_up.only_signers_count(facts.contract)


def _on_what_was_asked(facts: Facts, claim: str | None, *, prove: bool) -> Iterator[Finding]:
    message = facts.message
    if claim is not None and not (message.claims or facts.claims or message.unread):
        yield set_up.no_claim()
    if prove and facts.proof is None:
        yield set_up.nothing_to_prove()
