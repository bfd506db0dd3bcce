"""Running a reviewer's test in a copy, on the change and on the base."""

from upheld.domain.change.proof.model import NoAnswerError
from upheld.domain.change.proof.variants import (
    CheckVariants,
    PartOfCheck,
    failing_beyond,
    fails_beyond,
    lacked_names,
)
from upheld.domain.contracts.model import Contract
from upheld.domain.evidence.failures import explained
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Evidence
from upheld.domain.files import can_be_run_alone
from upheld.domain.review.attached_tests import AttachedTest, TestOutcome, TestResult
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import origins_since
from upheld.engine.context import Context
from upheld.engine.proving.prover import Prover
from upheld.engine.proving.runner import CopyRunner
from upheld.engine.review.plan import Plan
from upheld.engine.watcher import Watcher

_ON_CHANGE, _ON_BASE = "with a reviewer's test", "on the base, with a reviewer's test"
_FAILS = (TestOutcome.REGRESSION, TestOutcome.FAILS_ON_BOTH, TestOutcome.FAILS_IN_NEW_CODE)


def try_test(
    context: Context, contract: Contract, plan: Plan, test: AttachedTest, watcher: Watcher
) -> TestResult:
    if not can_be_run_alone(test.path, holds_tests=False):
        return TestResult(TestOutcome.CANNOT_RUN, "It is not named as a test file is.")
    runner = CheckRunner(context, contract, plan.tree, watcher)
    result = TestResult(TestOutcome.NOT_RUN, "No check of the contract runs such a file.")
    with CopyRunner(runner) as experiments:
        origins = origins_since(context.workspace, plan.base, plan.tree)
        try:
            change = Prover(runner, experiments).split(origins)
        except NoAnswerError as error:
            return TestResult(TestOutcome.NOT_RUN, error.doubt.reason)
        for check in contract.test_checks:
            verdict = runner.verdict(check)
            if verdict.evidence is None or not verdict.is_settled:
                continue
            variants = CheckVariants(experiments, change, check, verdict.evidence)
            if selection := variants.select([test.path]):
                try:
                    result = _try_on(variants, selection, test)
                except NoAnswerError as error:
                    result = TestResult(TestOutcome.NOT_RUN, error.doubt.reason)
                if result.outcome in _FAILS:
                    break
        return result._replace(pins=tuple(run.pin.id for run in experiments.runs.values()))


def _try_on(variants: CheckVariants, selection: PartOfCheck, test: AttachedTest) -> TestResult:
    added = {test.path: test.content.encode()}
    changed = variants.change.whole._replace(rewritten=added)
    base = variants.change.base._replace(rewritten=added)
    on_change = variants.run(selection, changed, _ON_CHANGE)
    if not fails_beyond(on_change.evidence, variants.actual):
        if selection.is_whole and _executed(on_change.evidence) <= _executed(variants.actual):
            return TestResult(TestOutcome.NOT_RUN, "The check counted no more tests with it.")
        if on_change.outcome.verdict.holds or selection.is_whole:
            return TestResult(TestOutcome.PASSES)
        return TestResult(TestOutcome.CANNOT_RUN, on_change.outcome.reason)
    detail = next(iter(explained(on_change.evidence.counts, 1)), on_change.outcome.reason)
    on_base = variants.run(selection, base, _ON_BASE)
    if not _passes(variants, selection, on_base):
        failing = failing_beyond(on_change.evidence, variants.actual)
        does_not_load = bool(failing) and not any(each.name for each in failing)
        if does_not_load:
            return TestResult(TestOutcome.CANNOT_RUN, detail)
        if lacked_names(on_base, failing, variants.change.adds_name):
            return TestResult(TestOutcome.FAILS_IN_NEW_CODE, detail)
        return TestResult(TestOutcome.FAILS_ON_BOTH, detail)
    variants.repeat(on_change, selection, changed, _ON_CHANGE)
    variants.repeat(on_base, selection, base, _ON_BASE)
    return TestResult(TestOutcome.REGRESSION, detail)


def _passes(variants: CheckVariants, selection: PartOfCheck, on_base: Run) -> bool:
    """Where only the whole check can be run, the base may have failures of its own."""
    if not selection.is_whole:
        return on_base.outcome.verdict.holds
    variants.agreeing(selection)
    without_it = variants.run(selection, variants.change.base, "on the base")
    return not fails_beyond(on_base.evidence, without_it.evidence)


def _executed(evidence: Evidence) -> int:
    return evidence.counts.executed if evidence.counts else 0
