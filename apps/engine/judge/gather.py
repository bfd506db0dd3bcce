"""Getting the evidence that a change lacks, and then all that is known of it."""

from collections.abc import Iterator, Sequence
from functools import partial
from posixpath import basename, dirname

from attrs import evolve

from upheld.domain.assessment.blame import Blame, blame_for, blame_without_failure
from upheld.domain.assessment.facts import CheckFacts, Facts
from upheld.domain.assessment.other_passes import OtherPass, other_pass
from upheld.domain.change.shortcuts import not_searched
from upheld.domain.change.weakening.suites import ON_A_CONDITION
from upheld.domain.claims.model import Message
from upheld.domain.contracts.inputs import depends_on_any, idle_inputs
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.record import Evidence, Kind
from upheld.domain.files import is_test_file
from upheld.domain.patterns import covering_nothing
from upheld.domain.private_state import RUN_LOG
from upheld.domain.tools import failing_tests
from upheld.domain.tools.installed import MANIFESTS, mismatches
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed
from upheld.engine.check_runner import CheckRunner
from upheld.engine.claims import claim_judge
from upheld.engine.contents import ProjectFiles, versions_of
from upheld.engine.diff import Sides, read_diff
from upheld.engine.judge.experiments import Experiments, Proving
from upheld.engine.judge.submission import Submission
from upheld.engine.leftovers import leftovers


def gather(
    runner: CheckRunner,
    change: Submission,
    message: Message,
    *,
    run: bool,
    proving: Proving,
    rerun: bool = False,
    also: Sequence[Check] = (),
) -> Facts:
    """With `run`, the checks that the change or a claim lacks a result of are run first.

    Those in `also` are run too, though the change does not answer for them.
    """
    contract, judge = runner.contract, claim_judge(runner, message, change)
    required = [check for check in contract.required if change.requires(check)]
    if run:
        runner.traced = [*change.paths, *change.first_origins]
        lacking, changed = judge.lacking(), change.author.changed
        wanted = {check.name: check for check in (*required, *lacking, *also)}
        runner.refresh([*wanted.values()], rerun=rerun, changed=changed, claimed=lacking)
    outcome = runner.context.workspace.completed(runner.tree)
    diff = read_diff(runner, Sides(change.origins, change.first_origins, outcome))
    with Experiments(runner, change, proving, rerun=rerun) as experiments:
        checks = _Checks(runner, change, message, experiments)
        claims = judge.judge(lambda check: checks.blame(check).verdict)
        claimed = set(checks.blames)
        told = [
            checks.facts_of(check, is_required=check in required, is_claimed=check.name in claimed)
            for check in contract.checks
            if check in contract.required or check.name in claimed
        ]
        if any(each.subject == ON_A_CONDITION for each in diff.findings):
            told = [evolve(c, skips_no_more=experiments.skips_no_more(c.blame)) for c in told]
        claims += experiments.ask([each.blame for each in told], message, claims)
        proof = experiments.proof
    untried = sorted(runner.reading.untried - {path for f in diff.findings for path in f.names})
    return Facts(
        tree=runner.tree,
        contract=contract,
        changed=change.paths,
        origins=change.origins,
        checks=told,
        message=message,
        claims=claims,
        in_diff=[
            *diff.findings,
            *leftovers(runner, change.origins, outcome, change.base),
            *([not_searched(untried)] if untried else []),
        ],
        changed_tests=diff.changed_tests,
        proof=proof,
        rewrites=runner.rewrites,
        idle_bounds=_idle_bounds(runner, change.paths),
    )


def _idle_bounds(runner: CheckRunner, changed: Sequence[str]) -> list[str]:
    if not (patterns := (*runner.contract.scope, *runner.contract.protect)):
        return []
    paths = [*changed, *(entry.path for entry in runner.status.entries(runner.tree))]
    return covering_nothing(patterns, paths)


class _Checks:
    """How each check stands, once all that is to be run has been."""

    def __init__(
        self, runner: CheckRunner, change: Submission, message: Message, experiments: Experiments
    ) -> None:
        self.blames: dict[str, Blame] = {}
        self._runner = runner
        self._change = change
        self._message = message
        self._experiments = experiments

    def blame(self, check: Check) -> Blame:
        if check.name not in self.blames:
            self.blames[check.name] = self._blame(check)
        return self.blames[check.name]

    def facts_of(self, check: Check, *, is_required: bool, is_claimed: bool) -> CheckFacts:
        result = self._runner.verdict(check)
        facts = CheckFacts(
            result=result, blame=self.blame(check), is_required=is_required, is_claimed=is_claimed
        )
        if not (is_required and result.verdict.holds):
            return facts
        manifests = [path for path in self._change.paths if basename(path) in MANIFESTS]
        folders = {dirname(path) or "." for path in manifests if depends_on_any(check, [path])}
        fuller_run = self._change.fuller_run(check, result)
        passing = None if fuller_run else result.evidence
        return evolve(
            facts,
            fuller_run=fuller_run,
            made_to_skip=self._experiments.made_to_skip(check, passing) if passing else 0,
            unmet_dependencies=[*self._unmet_dependencies(check, sorted(folders))],
            # Listing a large tree is too slow for every call.
            remarks=[*self._remarks(check, folders)] if result.ran else (),
        )

    def _blame(self, check: Check) -> Blame:
        runner, verdict = self._runner, self._runner.verdict(check)
        if verdict.verdict is not Verdict.FAIL or (failure := verdict.evidence) is None:
            return blame_without_failure(
                check,
                verdict,
                too_slow=check.name in runner.too_slow,
                in_part=runner.has_run_in_part(check),
                unconfinable=check.name in runner.unconfinable,
            )
        around = evolve(
            self._change.circumstances(check, verdict),
            is_flaky=verdict.flaky,
            other_pass=self._other_pass(check, failure),
            added=self._added_among(failure),
            has_mended=self._has_mended(check, failure),
            log=runner.context.private(RUN_LOG, verdict.pin).get() or "",
        )
        return blame_for(
            check,
            verdict,
            around,
            self._message,
            partial(self._experiments.base_of, check, failure),
            partial(self._experiments.again_on, check, verdict),
        )

    def _has_mended(self, check: Check, failure: Evidence) -> bool:
        agent, failing = self._runner.context.agent, set(failing_tests(failure.counts))
        runs = (r for r in self._runner.status.runs_of(check) if agent and agent.was_there(r.time))
        return any(not failing.issuperset(failing_tests(run.evidence.counts)) for run in runs)

    def _other_pass(self, check: Check, failure: Evidence) -> OtherPass | None:
        status, tree, agent = self._runner.status, self._runner.tree, self._runner.context.agent
        passes = (
            run
            for run in (*status.runs_on(check, tree), *status.all_runs_on(tree))
            if run.outcome.verdict.holds and not status.stamps.was_disturbed(run)
            if not status.stamps.is_from_elsewhere(run)
        )
        return other_pass(
            failure,
            passes,
            partial(status.stamps.differences, check=check),
            lambda run: bool(agent and agent.was_there(run.time)),
        )

    def _added_among(self, failure: Evidence) -> list[TestId]:
        """Those of a run's failing tests that the change's author wrote."""
        origins = {p: tree for p, tree in self._change.first_origins.items() if is_test_file(p)}
        versions = versions_of(self._runner.context.workspace, origins, self._runner.tree)
        texts = {
            path: ((old or b"").decode(errors="replace"), (new or b"").decode(errors="replace"))
            for path, (old, new) in versions.items()
        }
        return [
            test
            for test in failing_tests(failure.counts)
            for path, (before, _) in texts.items()
            if test.name not in before and test.is_among(path, failure.cwd, texts.__getitem__)
        ]

    def _remarks(self, check: Check, searched: set[str]) -> Iterator[str]:
        yield from self._unmet_dependencies(check, [*{check.cwd} - searched])
        if check.inputs:
            entries = self._runner.status.entries(self._runner.tree)
            yield from idle_inputs(check, [entry.path for entry in entries])

    def _unmet_dependencies(self, check: Check, folders: Sequence[str]) -> Iterator[str]:
        project = ProjectFiles(self._runner.context.files)
        found = [phrase for folder in folders for phrase in mismatches(project, folder)]
        if found and check.kind is not Kind.LINT:
            yield f"{listed(found, 5)}. Install them, then run `upheld verify`."
