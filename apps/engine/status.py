"""`status`: the last receipt of this work tree. It is kept in the private store."""

import json

from attrs import evolve

from upheld.domain.gate.receipt import Receipt, read_receipt
from upheld.domain.private_state import RECEIPT
from upheld.domain.verdicts import Verdict
from upheld.engine.context import Context
from upheld.engine.contracts import accepted_contract
from upheld.engine.private_state import PrivateValue

_NONE_YET = Receipt(
    verdict=Verdict.UNKNOWN,
    headline=f"{Verdict.UNKNOWN} · no agent's turn has been judged here yet",
    lines=("`upheld doctor` checks the hooks, and `upheld verify` judges the files now.",),
)


def keep_receipt(context: Context, receipt: Receipt) -> None:
    _last_receipt(context).put(json.dumps(receipt.to_json()).encode())


def status(context: Context) -> Receipt:
    stored = _last_receipt(context).get()
    if stored is None:
        return _NONE_YET
    receipt, contract = read_receipt(stored), accepted_contract(context)
    tree = context.workspace.fingerprint(contract.reports if contract else ())
    return evolve(receipt, is_current=tree == receipt.tree)


def _last_receipt(context: Context) -> PrivateValue[bytes]:
    return context.private(RECEIPT, context.workspace.checkout().worktree)
