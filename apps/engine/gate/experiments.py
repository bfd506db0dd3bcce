"""The experiments of one stop, in one work tree. They share what is left of the gate's budget."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property

from upheld.domain.change.judgement import Proved
from upheld.domain.change.proof.bench import Bench
from upheld.domain.change.proof.canary import can_hold_canary
from upheld.domain.change.proof.failure import BaseResult, run_base
from upheld.domain.change.proof.inquiry import Inquiry
from upheld.domain.change.proof.loading import Loading
from upheld.domain.change.proof.model import Doubt, NoAnswerError, Result
from upheld.domain.claims.model import Claim, ClaimKind
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.failures import has_grown
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Evidence
from upheld.domain.files import is_code
from upheld.domain.gate.session import SessionEdits
from upheld.domain.private_state import OLD_FAILURE
from upheld.domain.verdicts import Verdict
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import origins_since
from upheld.engine.proving.laboratory import CopyLaboratory
from upheld.engine.proving.prover import Prover


class TurnExperiments:
    """`cleanup` is where its copy is given back."""

    def __init__(self, runner: CheckRunner, edits: SessionEdits, cleanup: ExitStack) -> None:
        self._runner = runner
        self._edits = edits
        laboratory = cleanup.enter_context(CopyLaboratory(runner, seconds=runner.seconds_left))
        self._prover = Prover(runner, laboratory)
        self.doubts: list[Doubt] = []  # the questions that got no answer

    def base_of(self, check: Check, failure: Evidence) -> Run | None:
        """The check's run without the session's edits, if that can be had and believed."""
        context, origins = self._runner.context, self._edits.before_session
        old_failure = context.private(OLD_FAILURE, self._edits.baseline, check.invocation)
        known = old_failure.get()
        for run in map(context.read_run, context.ledger.starting_with(known) if known else ()):
            if run and not has_grown(failure, [run.evidence]):
                return run  # an earlier turn has settled it
        # Once a rebase has been through a file, no tree has it without the session's edit.
        if self._edits.from_git & origins.keys():
            return None
        if not (depends_on_any(check, origins) and self._is_allowed):
            return None
        try:
            base = self._run_base(check, failure, origins)
            if base.has_new_failure and (resumed_on := self._edits.resumed_on):
                # Between turns, someone else may have broken one of the session's own files.
                base = self._run_base(check, failure, dict.fromkeys(origins, resumed_on))
        except NoAnswerError as error:
            self.doubts.append(error.doubt)
            return None
        if not base.has_new_failure:
            old_failure.put(base.run.pin.id)
        return base.run

    def prove(
        self,
        origins: Mapping[str, str],
        checks: Sequence[Check],
        claims: Sequence[Claim],
        *,
        says_committed: bool,
    ) -> Proved | None:
        """`origins` are the turn's, and `checks` those whose failures, if any, are not its own."""
        inquiry = self._prover.inquiry(origins, checks)
        uncommitted = self._uncommitted_code() if says_committed else {}
        is_commit_short = bool(uncommitted) or (says_committed and self._wrote_ignored_code())
        # Of a change to prose or settings, no test could show that it works.
        has_source = any(map(can_hold_canary, inquiry.change.source))
        works = [claim for claim in claims if claim.kind is ClaimKind.WORKS and has_source][:1]
        claims = [claim for claim in claims if claim.kind is not ClaimKind.WORKS]
        if not ((inquiry.change.tests or claims or works or is_commit_short) and self._is_allowed):
            return None
        if inquiry.change.tests:
            inquiry.ask_about_tests()
            inquiry.ask_about_unrun()
        verdicts = tuple(self._judge(claim, inquiry, checks) for claim in claims)
        of_commit = self._on_commit(uncommitted, checks) if is_commit_short else []
        if inquiry.change.tests:
            inquiry.ask_about_files()
        proof = self._prover.proof_of([*inquiry.results, *of_commit])
        self.doubts += proof.doubts
        if works and not inquiry.change.tests:
            inquiry.ask_about_files()  # for the claim alone, so what it finds is no finding
        return Proved(proof, (*verdicts, *(self._prover.judge(each, inquiry) for each in works)))

    @cached_property
    def _is_allowed(self) -> bool:
        if self._prover.is_turned_off:
            return False
        if obstacle := self._prover.laboratory.obstacle:
            self.doubts.append(obstacle)
        return obstacle is None

    def _run_base(self, check: Check, failure: Evidence, origins: Mapping[str, str]) -> BaseResult:
        bench = Bench(self._prover.laboratory, self._prover.split(origins), check, failure)
        return run_base(bench, Loading(bench))

    def _judge(self, claim: Claim, of_turn: Inquiry, checks: Sequence[Check]) -> ClaimVerdict:
        """The fix or the test may be an earlier turn's, so the session's edits are tried too."""
        verdict = self._prover.judge(claim, of_turn)
        origins = self._edits.before_session
        is_settled = verdict.verdict.holds or claim.kind is ClaimKind.BEHAVIOUR_UNCHANGED
        if is_settled or origins == {path: f.origin for path, f in of_turn.change.files.items()}:
            return verdict
        of_session = self._prover.inquiry(origins, checks)
        of_session.ask_about_need()
        overall = self._prover.judge(claim, of_session)
        if overall.verdict is Verdict.FAIL and of_turn.change.tests and of_turn.change.source:
            return verdict  # it may speak of this turn alone, so both must refute it
        return overall

    def _uncommitted_code(self) -> dict[str, str]:
        origins = origins_since(self._runner.context.workspace, "HEAD", self._runner.tree)
        return {path: tree for path, tree in origins.items() if is_code(path)}

    def _wrote_ignored_code(self) -> bool:
        tracked = {entry.path for entry in self._runner.status.entries(self._runner.tree)}
        others = filter(is_code, self._edits.files.keys() - tracked)
        return any(map(self._runner.context.files.stamp, others))

    def _on_commit(self, uncommitted: Mapping[str, str], checks: Sequence[Check]) -> list[Result]:
        inquiry = self._prover.inquiry(uncommitted or self._edits.before_session, checks)
        if uncommitted:
            inquiry.ask_about_commit(self._runner.context.workspace.tree_of("HEAD"))
        else:
            inquiry.ask_about_clean()
        return inquiry.results
