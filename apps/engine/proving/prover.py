"""From a change to its proof, in the same way for every caller."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from upheld.domain.change.proof.experiment import EXPERIMENT
from upheld.domain.change.proof.inquiry import Inquiry
from upheld.domain.change.proof.model import (
    NoAnswerError,
    Proof,
    proof_of,
)
from upheld.domain.change.proof.split import SplitChange
from upheld.domain.change.trace.execution import Execution
from upheld.domain.claims.experiments import judge_by_experiment
from upheld.domain.claims.model import Claim
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.model import Check, Contract
from upheld.domain.evidence.record import Kind
from upheld.domain.findings import Finding
from upheld.domain.verdicts import Verdict
from upheld.engine.check_runner import CheckRunner
from upheld.engine.context import Context
from upheld.engine.pause import is_paused
from upheld.engine.proving.runner import CopyRunner

MAX_CHANGED_FILES = 5000
_SUBMODULE = "160000"


def are_turned_off(context: Context, contract: Contract) -> bool:
    """Whether experiments are, for whoever did not ask for them by name."""
    return contract.prove is False or not context.checkouts or is_paused(context)


class Prover:
    """`origins` gives, for each changed file, the tree that has its earlier content."""

    def __init__(self, runner: CheckRunner, experiments: CopyRunner) -> None:
        self.experiments = experiments
        self._runner = runner

    def ask_all(
        self, origins: Mapping[str, str], *, hunks: bool = False, clean: bool = False
    ) -> Inquiry:
        inquiry = self.inquiry(origins, self._runner.contract.test_checks)
        inquiry.ask_about_failures()
        inquiry.ask_the_usual()
        self.ask_about_settings(inquiry)
        if clean:
            inquiry.ask_about_clean()
        if hunks:
            inquiry.ask_about_hunks()
        return inquiry

    def ask_about_settings(self, inquiry: Inquiry) -> None:
        for check in self._runner.contract.checks if inquiry.change.settings else ():
            if check.kind in (Kind.LINT, Kind.TYPES):
                result = self._runner.verdict(check)
                if result.verdict.holds and result.evidence:
                    inquiry.ask_about_settings(check, result.evidence)

    def recall(self, origins: Mapping[str, str]) -> Inquiry | None:
        """What the record shows, with nothing run. None if it shows nothing."""
        self.experiments.may_run = False
        checks = self._runner.contract.test_checks
        has_experiments = next(self._runner.context.ledger.find(EXPERIMENT), None) is not None
        if not (has_experiments or any(map(self.experiments.own_trace, checks))):
            return None
        inquiry = self.ask_all(origins)
        return inquiry if self.experiments.runs or inquiry.tracing.trace else None

    def recall_the_rest(self, inquiry: Inquiry, *, clean: bool) -> None:
        """Add what the record shows of the questions that are asked only by name."""
        self.experiments.may_run = False
        for ask in (*([inquiry.ask_about_clean] if clean else []), inquiry.ask_about_hunks):
            results, runs = len(inquiry.results), len(self.experiments.runs)
            ask()
            if len(self.experiments.runs) == runs:  # nobody did ask for it
                del inquiry.results[results:]

    def inquiry(self, origins: Mapping[str, str], checks: Sequence[Check]) -> Inquiry:
        try:
            change = self.split(origins)
        except NoAnswerError as error:
            inquiry = Inquiry(self.experiments, self.split({}), (), {})
            inquiry.results.append(error.doubt)
            return inquiry
        verdicts = {check.name: self._runner.verdict(check) for check in checks}
        inquiry = Inquiry(self.experiments, change, checks, verdicts)
        if len(bases := {*origins.values()}) == 1:
            runs = (self._runner.status.result_on(check, *bases) for check in checks)
            inquiry.before = {
                check.name: run.evidence
                for check, run in zip(checks, runs, strict=True)
                if run and run.outcome.verdict is not Verdict.UNKNOWN
            }
        return inquiry

    def split(self, origins: Mapping[str, str]) -> SplitChange:
        """Raises NoAnswerError for a change that is too much to read."""
        runner = self._runner
        if len(origins) > MAX_CHANGED_FILES:
            runner.reading.untried.update(origins)
            reason = f"The change has over {MAX_CHANGED_FILES:,} files, so no experiment was run."
            raise NoAnswerError(reason, "Give a nearer --base.")
        change = runner.reading.change(origins, runner.tree)
        if change.late:
            runner.reading.untried |= change.late
            reason = "The changed files were too slow to read, so no experiment was run."
            raise NoAnswerError(reason, "Mend any syntax error, or give a nearer --base.")
        others = [f"{path}/" for path in origins.keys() - change.files.keys()]
        entries = runner.status.entries(runner.tree) if others else ()
        submodules = [
            entry.path
            for entry in entries
            if entry.mode == _SUBMODULE
            and any(path.startswith(f"{entry.path}/") for path in others)
        ]
        return SplitChange(runner.tree, change, submodules)

    @property
    def is_turned_off(self) -> bool:
        return are_turned_off(self._runner.context, self._runner.contract)

    def judge(self, claim: Claim, inquiry: Inquiry) -> ClaimVerdict:
        return evolve(judge_by_experiment(claim, inquiry), evidence=self._pins)

    def proof_of(self, results: Sequence[Finding], execution: Execution) -> Proof:
        return evolve(proof_of(results, self._pins), execution=execution)

    @property
    def _pins(self) -> tuple[str, ...]:
        return tuple(run.pin.id for run in self.experiments.runs.values())
