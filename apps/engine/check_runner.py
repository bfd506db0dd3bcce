"""Getting fresh evidence, with as few runs as will do."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from attrs import evolve

from upheld.domain.contracts.inputs import NO_INPUTS, run_lock
from upheld.domain.contracts.model import Check, Contract
from upheld.domain.contracts.rewrites import Rewrite
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.pace import expected_seconds, failures_per_second, is_surely_slower
from upheld.domain.evidence.record import Kind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed
from upheld.engine.check_status import CheckStatus
from upheld.engine.context import Context
from upheld.engine.first_files import FirstFiles
from upheld.engine.reading import SECONDS_AT_A_STOP, SECONDS_WHEN_ASKED, Reading
from upheld.engine.rewrites import note_run_in_part, reason_not_to_start, rewrite_by
from upheld.engine.run import execute
from upheld.engine.watcher import Watcher


class CheckRunner:
    """Follows the work tree while checks run, since some of them rewrite it.

    With a `budget` in seconds, it starts no check that is expected to outlast what is left. For the
    gate, which has one, or for an agent, it starts none that is known to rewrite undeclared files.
    """

    def __init__(
        self,
        context: Context,
        contract: Contract,
        tree: str,
        watcher: Watcher,
        budget: float | None = None,
    ) -> None:
        self.tree = tree
        self.traced: Collection[str] = ()  # files for its runs to watch, beside the uncommitted
        self.too_slow: set[str] = set()
        self.unconfinable: set[str] = set()
        self.rewrites: list[Rewrite] = []  # by its own runs
        self.status = CheckStatus(context)
        self.context = context
        self.contract = contract
        self.watcher = watcher
        self.reading = Reading(context, SECONDS_WHEN_ASKED if budget is None else SECONDS_AT_A_STOP)
        self._barred: dict[str, str] = {}  # by check, why it was not started
        self._broken: set[str] = set()  # needed checks that could not be made to build
        self._first_files: dict[str, FirstFiles] = {}  # by check, for those that are slow
        self._runs: dict[str, Run] = {}
        self._settled: dict[tuple[str, str], CheckVerdict] = {}
        self._deadline = None if budget is None else context.clock.now().timestamp() + budget

    def verdict(self, check: Check) -> CheckVerdict:
        verdict = self._settled.get((check.name, self.tree)) or self._judge(check)
        if not verdict.is_settled and (first := self._first_files.get(check.name)) and first.part:
            verdict = first.bearing_on(verdict, self._judge(first.part))
        if not verdict.is_settled and check.name in self.unconfinable:
            reason = "It was not run, since nothing here can confine it as the agent is confined."
            verdict = evolve(verdict, reason=reason, advice=self.context.commands.confiner().advice)
        if not verdict.is_settled and check.name in self._barred:
            verdict = evolve(verdict, reason=self._barred[check.name], advice="")
        broken = [need.name for need in check.needs if need.name in self._broken]
        if broken and not verdict.is_settled:
            reason = f"It was not run, since it needs {listed(broken)} to pass first."
            if (
                self.verdict(self.contract.check(broken[0])).is_settled
                and broken[0] in self._barred
            ):
                reason += f" {self._barred[broken[0]]}"
            verdict = evolve(verdict, reason=reason, advice="")
        return evolve(verdict, ran=check.name in self._runs)

    @property
    def seconds_left(self) -> float | None:
        """Of the budget, if there is one."""
        if self._deadline is None:
            return None
        return max(self._deadline - self.context.clock.now().timestamp(), 0)

    def refresh(
        self,
        checks: Sequence[Check],
        *,
        rerun: bool = False,
        changed: Collection[str] = (),
        claimed: Collection[Check] = (),
    ) -> None:
        """Run what lacks fresh evidence, and once more what a later check's writing made stale.

        Where a test check may not fit the budget, its `changed` test files are run first.
        """
        runnable = [c for c in checks if self.status.inputs(c, self.tree) != NO_INPUTS]
        urgency = partial(self._urgency, claimed=claimed)
        writers_first = sorted(runnable, key=urgency) if len(runnable) > 1 else runnable
        known = {check.name: self.verdict(check).pin for check in runnable if rerun}
        for check in writers_first:
            self._run_first_files(check, changed)
            self._obtain(check, other_than=known.get(check.name))
        for check in writers_first if self._runs else ():
            run = self._runs.get(check.name)
            if run is None or run.outcome.verdict is not Verdict.UNKNOWN:
                self._obtain_again(check, run)

    def _obtain_again(self, check: Check, run: Run | None) -> None:
        if run:
            self.status.doubt(run)
            self._settled.pop((check.name, self.tree), None)
        self._obtain(check)

    def _urgency(self, check: Check, claimed: Collection[Check]) -> tuple[float, ...]:
        """First what rewrites files, then what builds, what is claimed, and the likely bad news."""
        if check.writes:
            return 0, 0
        if check.is_needed:
            return 1, len(check.needs)
        if self.verdict(check).is_settled:
            return 2, 0
        bad_news = failures_per_second(self.status.runs_of(check))
        return 2 if check in claimed else 3, -bad_news, check.kind is not Kind.TESTS

    def _run_first_files(self, check: Check, changed: Collection[str]) -> None:
        left = self.seconds_left
        if left is None or check.kind is not Kind.TESTS or self.verdict(check).is_settled:
            return
        if expected_seconds(self.status.runs_of(check)) >= left and self._may_start(check):
            first = FirstFiles(self.context, self.status, check, self.tree, changed)
            if first.part:
                self._obtain(first.part)
                self._first_files[check.name] = first
                if run := self._runs.get(first.part.name):
                    note_run_in_part(self.context, check, run)

    def has_run_in_part(self, check: Check) -> bool:
        first = self._first_files.get(check.name)
        return bool(first and first.part and self._judge(first.part).verdict.holds)

    def _obtain(self, check: Check, other_than: str | None = None) -> None:
        """Run the check, unless it is settled or another caller settles it while we wait."""

        def is_settled() -> bool:
            verdict = self._judge(check) if other_than else self.verdict(check)
            return verdict.is_settled and verdict.pin != other_than

        if is_settled():
            return
        if self.context.sandbox and not self.context.commands.confiner().name:
            self.unconfinable.add(check.name)
        elif self._may_start(check) and self._within_budget(check) and self._build_for(check):
            self._run_unless(is_settled, check)

    def _build_for(self, check: Check) -> bool:
        """Whether all that it loads is built from the current files, by the end of this call."""
        for need in check.needs:
            is_built = partial(self._is_built, need)
            has_failed = self.verdict(need).verdict is Verdict.FAIL or need.name in self._broken
            if (
                not (is_built() or has_failed)
                and self._may_start(need)
                and self._within_budget(need)
            ):
                self._run_unless(is_built, need)
            if not is_built():
                if need.name in self.too_slow:
                    self.too_slow.add(check.name)
                self._broken.add(need.name)
                return False
        return True

    def _is_built(self, check: Check) -> bool:
        return self.status.is_built(check, self.tree)

    def _run_unless(self, is_settled: Callable[[], bool], check: Check) -> None:
        ledger, name = self.context.ledger, run_lock(check, self.tree)
        with ledger.lock(name, timeout=0) as alone:
            if alone:
                if not is_settled():
                    self._execute(check)
                return
        self.watcher.waiting(check.name)
        with ledger.lock(name, timeout=self._allowed(check).timeout or 0):
            self.tree = self.context.workspace.fingerprint(self.contract.reports)
            self.status.look_again()
            if not is_settled() and self._may_start(check) and self._within_budget(check):
                self._execute(check)

    def _judge(self, check: Check) -> CheckVerdict:
        verdict = self.status.judge(check, self.tree)
        if verdict.is_settled:
            self._settled[check.name, self.tree] = verdict
        return verdict

    def _may_start(self, check: Check) -> bool:
        is_unasked = self._deadline is not None or self.context.is_for_an_agent
        if is_unasked and (reason := reason_not_to_start(self.context, check)):
            self._barred[check.name] = reason
        return check.name not in self._barred

    def _within_budget(self, check: Check) -> bool:
        if (left := self.seconds_left) is None:
            return True
        if not left or is_surely_slower(self.status.runs_of(check), left, self.context.clock.now()):
            self.too_slow.add(check.name)
        return check.name not in self.too_slow

    def _allowed(self, check: Check) -> Check:
        """The check, with its timeout cut to what is left of the budget."""
        if (left := self.seconds_left) is None:
            return check
        return evolve(check, timeout=min(left, check.timeout or left))

    def _execute(self, check: Check) -> None:
        run = execute(
            self.context, self.contract, self._allowed(check), self.tree, self.watcher, self.traced
        )
        self._settled.clear()
        self.status.look_again(run)
        self._runs[check.name] = run
        self.rewrites += filter(None, [rewrite_by(self.context, check, run)])
        if check.is_needed and not run.outcome.verdict.holds:
            self._broken.add(check.name)
        self.tree = run.evidence.tree
