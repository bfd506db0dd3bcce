"""`status`: the last receipt of this work tree. It is kept in the private store."""

from attrs import evolve

from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.gate.receipt import Receipt, read_receipt, stored_form
from upheld.domain.private_state import RECEIPT
from upheld.domain.verdicts import Verdict
from upheld.engine.context import Context
from upheld.engine.contracts import accepted_contract
from upheld.engine.private_state import PrivateValue

_NONE_YET = Receipt(
    summary=("no agent's turn has been judged here yet",),
    found=(
        Finding(
            kind=FindingKind.SET_UP,
            verdict=Verdict.UNKNOWN,
            reason="`upheld doctor` checks the hooks, and `upheld verify` judges the files now.",
        ),
    ),
)


def keep_receipt(context: Context, receipt: Receipt) -> None:
    _last_receipt(context).put(stored_form(receipt))


def kept_receipt(context: Context) -> Receipt | None:
    stored = _last_receipt(context).get()
    return None if stored is None else read_receipt(stored)


def status(context: Context) -> Receipt:
    if (receipt := kept_receipt(context)) is None:
        return _NONE_YET
    contract = accepted_contract(context)
    tree = context.workspace.fingerprint(contract.reports if contract else ())
    checks = tuple(_with_evidence(context, check) for check in receipt.checks)
    return evolve(receipt, checks=checks, is_current=tree == receipt.tree)


def _with_evidence(context: Context, check: CheckVerdict) -> CheckVerdict:
    pins = context.ledger.starting_with(check.pin) if check.pin else ()
    run = next(map(context.read_run, pins), None)
    return evolve(check, evidence=run.evidence if run else None)


def _last_receipt(context: Context) -> PrivateValue[bytes]:
    return context.private(RECEIPT, context.workspace.checkout().worktree)
