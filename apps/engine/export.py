"""`export`: evidence in a form that supply-chain tools read."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from attrs import evolve, frozen

from upheld.domain.attestation import envelope_of, statement_of, unless_disputed
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.errors import InputError
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.masking.nested import masked_throughout
from upheld.domain.trust.keys import Purpose
from upheld.domain.wording import listed
from upheld.engine.check_status import CheckStatus
from upheld.engine.context import Context
from upheld.engine.contracts import contract_on_disk
from upheld.engine.log import pin_named
from upheld.engine.masking import masker_of


@frozen
class Export:
    envelopes: tuple[dict[str, Any], ...]  # DSSE, ready for `json.dumps`
    missing: tuple[CheckVerdict, ...]  # the required checks that no run decides


def export(context: Context, pins: Sequence[str]) -> Export:
    """Sign these runs or, with no `pins`, those that decide the contract's checks."""
    missing: list[CheckVerdict] = []
    if not pins:
        pins, missing = _deciding(context)
    runs = {run.pin.id: run for run in (_believed_run(context, prefix) for prefix in pins)}
    is_git_tree = cache(context.workspace.is_git_tree)
    statements = [
        statement_of(run, on_git_tree=is_git_tree(run.evidence.tree)) for run in runs.values()
    ]
    statements = masked_throughout(statements, masker_of(context).mask_values)
    key, sign = context.user().key, partial(context.signer.sign, context.identity)
    envelopes = (envelope_of(statement, key=key, sign=sign) for statement in statements)
    return Export(tuple(envelopes), tuple(missing))


def _deciding(context: Context) -> tuple[list[str], list[CheckVerdict]]:
    """The pins that decide the contract's checks now, and the required checks that have none."""
    contract = contract_on_disk(context)
    if not contract.checks:
        raise InputError("The contract has no check. Add one, or name a run from `upheld log`.")
    tree = context.workspace.fingerprint(contract.reports)
    context = evolve(context, signers=contract.signers)
    own, team = CheckStatus(context), CheckStatus(evolve(context, team=contract.keys))
    user = context.user().key
    pins, missing = [], []
    for check in contract.checks:
        verdict = own.judge(check, tree)
        if not verdict.is_settled and contract.signers and user not in contract.signers:
            verdict = evolve(verdict, advice=f"Have {listed(contract.signed_by)} run it.")
        if contract.keys:
            verdict = unless_disputed(verdict, team.judge(check, tree))
        if verdict.is_settled and verdict.pin:
            pins.append(verdict.pin)
        elif check in contract.required:
            missing.append(verdict)
    return pins, missing


def _believed_run(context: Context, prefix: str) -> Run:
    """The run that a pin records. Signing vouches for it, so its key must be trusted here."""
    pin = pin_named(context, prefix)
    name = f"Record {pin.id[:12]}"
    if not pin.is_intact():
        raise InputError(f"{name} was altered, so it is not exported. See `upheld audit`.")
    run = context.read_run(pin) if pin.path == EVIDENCE else None
    if run is None:
        raise InputError(f"{name} is no run. See `upheld log --kind evidence`.")
    if pin.key not in context.trust().believed(Purpose.EVIDENCE):
        raise InputError(
            f"{name} is by {pin.creator}, whose evidence you do not trust. See `upheld trust list`."
        )
    return run
