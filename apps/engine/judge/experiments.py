"""The experiments of one judgement. They share a copy, and what is left of the runner's budget."""

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from itertools import chain, islice, takewhile
from typing import Self

from upheld.domain.assessment.blame import Blame
from upheld.domain.change.proof.agenda import Agenda, agenda_for
from upheld.domain.change.proof.failure import run_base
from upheld.domain.change.proof.inquiry import Inquiry
from upheld.domain.change.proof.loaded_files import LoadedFiles
from upheld.domain.change.proof.model import NoAnswerError, Proof
from upheld.domain.change.proof.refactoring import in_view_of_refactoring
from upheld.domain.change.proof.skips import skips_more, tests_made_to_skip
from upheld.domain.change.proof.split import SplitChange
from upheld.domain.change.proof.variants import CheckVariants
from upheld.domain.change.trace.execution import Execution
from upheld.domain.change.trace.subjects import is_to_be_opened, is_to_be_run
from upheld.domain.claims.experiments import in_view_of_earlier_fixes
from upheld.domain.claims.model import Claim, ClaimKind, Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.errors import TreeGoneError
from upheld.domain.evidence.failures import has_grown
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Evidence
from upheld.domain.files import is_code, steers_checks
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.private_state import OLD_FAILURE
from upheld.domain.tools import failing_tests
from upheld.domain.verdicts import Verdict
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import origins_since
from upheld.engine.judge.submission import Submission
from upheld.engine.proving.prover import Prover
from upheld.engine.proving.runner import CopyRunner

_LOOK_BACK = 10  # runs, and commits


class Proving(Enum):
    """Which experiments a caller wants."""

    NONE = auto()
    ON_RECORD = auto()  # those that have been run
    AS_NEEDED = auto()  # those that the change or the message calls for
    ALL = auto()


class Experiments:
    """Use it in a `with` block, which gives the copy back."""

    def __init__(
        self, runner: CheckRunner, change: Submission, proving: Proving, *, rerun: bool
    ) -> None:
        self._runner = runner
        self._change = change
        self._experiments = CopyRunner(runner, seconds=runner.seconds_left, rerun=rerun)
        self._prover = Prover(runner, self._experiments)
        is_off = proving is Proving.AS_NEEDED and self._prover.is_turned_off
        self._is_off = is_off
        self._proving = Proving.NONE if is_off else proving
        self._experiments.may_run = not (is_off or proving is Proving.ON_RECORD)
        self._execution = Execution()
        self._found: list[Finding] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._experiments.__exit__(*error)

    @property
    def proof(self) -> Proof | None:
        found = [each for each in self._found if each.kind is not FindingKind.NOT_RUN]
        return self._prover.proof_of(found, self._execution) if found else None

    def base_of(self, check: Check, failure: Evidence) -> Run | None:
        """The check's run without its author's edits, if that can be had and believed."""
        if self._proving is Proving.NONE:
            return None
        old_failure = self._runner.context.private(
            OLD_FAILURE, self._change.start, check.invocation
        )
        known = self._runner.status.run_at(old_failure.get() or "")
        if known and not has_grown(failure, [known.evidence]):
            return known  # an earlier turn has settled it
        base = None
        try:
            for origins in filter(partial(depends_on_any, check), self._change.bases()):
                variants = CheckVariants(
                    self._experiments, self._prover.split(origins), check, failure
                )
                if not (base := run_base(variants, LoadedFiles(variants))).has_new_failure:
                    break
        except NoAnswerError as error:
            self._found.append(error.doubt)
            return None
        if base and not base.has_new_failure:
            old_failure.put(base.run.pin.id)
        return base.run if base else None

    def again_on(self, check: Check, verdict: CheckVerdict, tree: str) -> Run | None:
        """What fails now, run on an earlier tree since that failure. None if it cannot be."""
        failure = self._runner.status.run_at(verdict.pin or "")
        if self._proving is Proving.NONE or failure is None:
            return None
        changed = self._runner.context.workspace.diff(tree, self._runner.tree)
        with suppress(NoAnswerError), self._experiments.only_after(failure):
            split = self._prover.split({each.path: tree for each in changed})
            variants = CheckVariants(self._experiments, split, check, failure.evidence)
            return run_base(variants, LoadedFiles(variants)).run
        return None

    def made_to_skip(self, check: Check, passing: Evidence) -> int:
        """How many tests the change made skip. Nothing is run where the record rules that out."""
        now, change = passing.counts, self._change
        if self._proving is Proving.NONE or not (now and now.skipped and change.start):
            return 0
        first = self._runner.status.result_on(check, change.start)
        if first and first.evidence.counts and not skips_more(now, first.evidence.counts):
            return 0
        try:
            split = self._prover.split(change.first_origins)
            return tests_made_to_skip(CheckVariants(self._experiments, split, check, passing))
        except NoAnswerError:  # most skips are old, and the receipt counts them all
            return 0

    def skips_no_more(self, blame: Blame) -> bool:
        """Whether runs show that a check skips no more tests than it did without the change."""
        run, change = blame.verdict.evidence, self._change
        if not (run and (now := run.counts) and now.unit == "tests" and change.start):
            return False
        if not now.skipped:
            return True
        before = self._runner.status.result_on(blame.check, change.start)
        if before is None and self._proving is not Proving.NONE:
            with suppress(NoAnswerError):
                split = self._prover.split(change.first_origins)
                variants = CheckVariants(self._experiments, split, blame.check, run)
                before = variants.run(variants.everything, variants.change.base, "on the base")
        then = before.evidence.counts if before else None
        return then is not None and not skips_more(now, then)

    def ask(
        self, blames: Sequence[Blame], message: Message, claims: Sequence[ClaimVerdict]
    ) -> list[ClaimVerdict]:
        """Returns the verdicts on the claims that only an experiment can settle."""
        change, tests = self._change, self._runner.contract.test_checks
        if self._proving is Proving.AS_NEEDED or self._is_off:
            steady = [each.check for each in blames if each.is_steady and each.check in tests]
            is_of_use = steady or any(map(steers_checks, change.paths))
            return self._ask_as_needed(steady, message, claims) if is_of_use else []
        if self._proving is Proving.NONE or not (tests and change.paths):
            return []
        workspace = self._runner.context.workspace
        origins = change.origins or origins_since(workspace, "HEAD", self._runner.tree)
        is_asked = self._proving is Proving.ALL
        inquiry = self._prover.ask_all(origins) if is_asked else self._prover.recall(origins)
        if inquiry is None:
            return []
        has_commits = bool(change.start and workspace.commits_since(change.base))
        steady = [each.check for each in blames if each.is_steady and each.check in tests]
        on_commit = self._on_commit(steady, base=change.start) if has_commits else []
        self._prover.recall_the_rest(inquiry, clean=not has_commits)
        self._take(inquiry, message)
        self._found += on_commit
        verdicts = (self._prover.judge(claim, inquiry) for claim in message.testable)
        return [self._unless_fixed_earlier(each, inquiry, message) for each in verdicts]

    def _ask_as_needed(
        self, checks: Sequence[Check], message: Message, claims: Sequence[ClaimVerdict]
    ) -> list[ClaimVerdict]:
        change = self._change
        agenda = agenda_for(change.origins, message, claims, has_worked=bool(change.author.changed))
        if not (agenda or any(is_to_be_run(p) or is_to_be_opened(p) for p in change.origins)):
            return []
        inquiry = self._prover.inquiry(change.origins, checks)
        inquiry.ask_about_trace()  # the check's own run may have done it, with no experiment
        agenda = agenda.narrowed_to(inquiry.change, is_commit_short=self._is_commit_short(agenda))
        obstacle = self._experiments.obstacle if agenda and not self._is_off else None
        if self._is_off or obstacle:
            self._take(inquiry, message)
            self._found += filter(None, [obstacle])
            return []
        agenda.ask(inquiry)
        self._prover.ask_about_settings(inquiry)
        inquiry.ask_about_files()
        self._take(inquiry, message)
        if agenda.about_commit:
            self._found += self._on_commit(checks)
        verdicts = (self._judge(claim, inquiry, checks) for claim in agenda.claims)
        return [self._unless_fixed_earlier(each, inquiry, message) for each in verdicts]

    def _take(self, inquiry: Inquiry, message: Message) -> None:
        came_first = partial(self._tests_came_first, inquiry.change)
        self._found += in_view_of_refactoring(inquiry.results, message, came_first)
        self._execution = inquiry.execution

    def _tests_came_first(self, change: SplitChange) -> bool:
        """Whether they passed, or were committed, as they are now and on the old source."""
        runner, workspace = self._runner, self._runner.context.workspace
        runs = (
            run for check in runner.contract.test_checks for run in runner.status.runs_of(check)
        )
        passed = (run.evidence.tree for run in runs if run.outcome.verdict.holds)
        commits = takewhile(
            bool, (workspace.commit_of(f"HEAD{'^' * n}") for n in range(_LOOK_BACK))
        )
        committed = (workspace.tree_of(commit) for commit in commits if commit)
        for tree in chain(islice(passed, _LOOK_BACK), committed):
            with suppress(TreeGoneError):
                since = {each.path for each in workspace.diff(tree, runner.tree)}
                if since.isdisjoint(change.tests) and all(
                    workspace.read(tree, path) == change.files[path].before
                    for path in change.source
                ):
                    return True
        return False

    def _unless_fixed_earlier(
        self, verdict: ClaimVerdict, inquiry: Inquiry, message: Message
    ) -> ClaimVerdict:
        if (
            verdict.kind is not ClaimKind.FAILS_WITHOUT_CHANGE
            or verdict.verdict is not Verdict.FAIL
        ):
            return verdict
        status, tree = self._runner.status, self._runner.tree
        seen_failing = (
            test
            for check in self._runner.contract.test_checks
            for run in status.runs_of(check)
            if (failing := failing_tests(run.evidence.counts))
            and (changed := status.inputs_changed_since(check, run, tree))
            and {*changed}.isdisjoint(inquiry.change.tests)
            for test in failing
        )
        return in_view_of_earlier_fixes(verdict, inquiry, message, seen_failing)

    def _judge(self, claim: Claim, of_change: Inquiry, checks: Sequence[Check]) -> ClaimVerdict:
        """The fix or the test may be an earlier turn's, so all of its author's edits are tried."""
        verdict, origins = self._prover.judge(claim, of_change), self._change.first_origins
        is_settled = verdict.verdict.holds or claim.kind is not ClaimKind.FAILS_WITHOUT_CHANGE
        if (is_settled and not verdict.is_unshown) or origins == self._change.origins:
            return verdict
        of_all = self._prover.inquiry(origins, checks)
        of_all.ask_about_need()
        if verdict.is_unshown:
            of_all.ask_about_trace()
            of_all.ask_about_green(is_fix_claimed=True)
            overall = self._prover.judge(claim, of_all)
            return overall if overall.verdict.holds else verdict
        overall = self._prover.judge(claim, of_all)
        if overall.verdict is Verdict.FAIL and of_change.change.tests and of_change.change.source:
            return verdict  # it may speak of this turn alone, so both must refute it
        return overall

    def _is_commit_short(self, agenda: Agenda) -> bool:
        """Whether the commit lacks code that the checks ran with."""
        if not agenda.about_commit:
            return False
        tracked = {entry.path for entry in self._runner.status.entries(self._runner.tree)}
        ignored = filter(is_code, self._change.first_origins.keys() - tracked)
        return bool(self._uncommitted_code()) or any(map(self._runner.context.files.stamp, ignored))

    def _uncommitted_code(self) -> dict[str, str]:
        origins = origins_since(self._runner.context.workspace, "HEAD", self._runner.tree)
        return {path: tree for path, tree in origins.items() if is_code(path)}

    def _on_commit(self, checks: Sequence[Check], base: str | None = None) -> list[Finding]:
        uncommitted = self._uncommitted_code()
        inquiry = self._prover.inquiry(uncommitted or self._change.first_origins, checks)
        if uncommitted:
            inquiry.ask_about_commit(self._runner.context.workspace.tree_of("HEAD"), base)
        else:
            inquiry.ask_about_clean(base)
        return inquiry.results
