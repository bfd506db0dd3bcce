"""The assessment that a report shows: of a branch, of the last turn, or of uncommitted work."""

from collections.abc import Collection
from contextlib import suppress
from enum import StrEnum

from attrs import evolve

from upheld.domain.canonical import escaped
from upheld.domain.errors import TreeGoneError, UpheldError
from upheld.domain.findings import Finding, worst_first
from upheld.domain.gate.receipt import Receipt
from upheld.domain.verdicts import Verdict
from upheld.engine.branch.answer import answer
from upheld.engine.branch.reviews import standing_reviews
from upheld.engine.context import Context
from upheld.engine.judge.experiments import Proving
from upheld.engine.status import status
from upheld.engine.verify import Report


class Scope(StrEnum):
    BRANCH = "branch"
    TURN = "turn"
    UNCOMMITTED = "uncommitted"


def judgement(context: Context, base: str | None, claim: str | None) -> tuple[Report, Scope]:
    def on_record(since: str | None) -> Report:
        proving, is_own = Proving.ON_RECORD, base is None
        return answer(context, base=since, claim=claim, proving=proving, by_own_contract=is_own)

    report = on_record(base)
    if base is not None or claim is not None:
        return report, Scope.UNCOMMITTED if base is None else Scope.BRANCH
    receipt = Receipt()
    with suppress(UpheldError):
        receipt = status(context)
    if receipt.tree == report.tree:
        turn = _as_the_gate_saw_it(report, receipt)
        reviews = standing_reviews(context, turn.tree, turn.changed)
        return evolve(turn, found=worst_first([*turn.found, *reviews])), Scope.TURN
    report = on_record("HEAD") if report.changed else report
    return _with_what_is_left(context, report, receipt), Scope.UNCOMMITTED


def _as_the_gate_saw_it(report: Report, receipt: Receipt) -> Report:
    told = {(check.name, check.pin) for check in receipt.checks}
    names = {name for name, _ in told}
    wanted = (each for each in report.checks if each.name in names or each.verdict is Verdict.FAIL)
    if all((check.name, check.pin) in told for check in wanted):
        return Report.of(receipt, accepted=report.accepted)
    # A check has run since, so only what the turn's files showed still stands.
    return evolve(
        report,
        found=worst_first([*report.found, *_of_files(receipt, names)]),
        changed=receipt.changed,
        origins=receipt.origins,
        proof=receipt.proof,
    )


def _with_what_is_left(context: Context, report: Report, receipt: Receipt) -> Report:
    """The files have changed since the last turn. What it found in the others is still so."""
    if not receipt.tree:
        return report
    try:
        edited = {escaped(each.path) for each in context.workspace.diff(receipt.tree, report.tree)}
    except TreeGoneError:
        return report
    told = {(each.kind, each.file) for each in report.found}
    left = [
        each
        for each in _of_files(receipt, {check.name for check in receipt.checks})
        if each.verdict is not Verdict.PASS and (each.kind, each.file) not in told
        if each.file and each.file not in edited
    ]
    files = {each.file for each in left}
    origins = {path: tree for path, tree in receipt.origins.items() if escaped(path) in files}
    found = worst_first([*report.found, *left])
    return evolve(report, found=found, origins={**origins, **report.origins})


def _of_files(receipt: Receipt, checks: Collection[str]) -> list[Finding]:
    return [f for f in receipt.found if f.subject not in checks and not f.kind.is_of_a_claim]
