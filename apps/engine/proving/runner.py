"""The `ExperimentRunner` on real ports: a copy is opened only when the record has no answer."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from math import inf
from queue import SimpleQueue
from typing import Self

from upheld.domain.change.proof.experiment import Experiment
from upheld.domain.change.proof.model import (
    NoAnswerError,
    doubt,
)
from upheld.domain.change.trace.model import Trace, merged
from upheld.domain.confinement import Confinement
from upheld.domain.contracts.model import CONTRACT_FILE, Check
from upheld.domain.errors import CheckoutError, WorkspaceError
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.outcome import is_inconclusive
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.verdicts import Verdict
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import contents_of
from upheld.engine.proving.in_copy import RunInCopy, observe
from upheld.engine.proving.records import ExperimentRecords
from upheld.engine.traces import trace_of
from upheld.ports.checkouts import Checkouts, Copy

_OUT_OF_TIME = (
    "The time for experiments ran out.",
    "Run `upheld prove` with a larger --budget. It goes on from there.",
)


class CopyRunner:
    """Use it in a `with` block."""

    def __init__(
        self,
        runner: CheckRunner,
        *,
        seconds: float | None = None,
        jobs: int = 1,
        rerun: bool = False,
    ) -> None:
        self.runs: dict[str, Run] = {}  # by subject: those that this caller has used
        self._runner = runner
        self._context = runner.context
        self._records = ExperimentRecords(runner.context, runner.status, runner.contract.reach)
        self._deadline = inf if seconds is None else self._now() + seconds
        self._jobs = jobs
        self._rerun = rerun
        self._after = 0  # the order of the last pin that is too old to stand for an experiment
        self.may_run = True  # or else it only looks experiments up
        self._copies: dict[int, Copy] = {}
        self._open_copies = ExitStack()
        self._trouble: CheckoutError | None = None
        self._contents: dict[str, bytes | None] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(CheckoutError):  # the next caller only has more to copy
            self._open_copies.close()

    def run(self, experiment: Experiment) -> Run:
        subject = self._records.subject_of(experiment)
        if known := self._known(subject, experiment):
            return known
        with self._trouble_told():
            copy = self._copy(0)
            if known := self._known(subject, experiment):  # another caller had the copy first
                return known
            seen = self._observe(copy, experiment)
        return self._keep(subject, experiment, seen)

    def run_ahead(self, experiments: Sequence[Experiment]) -> None:
        if self._jobs == 1 or not self.may_run:
            return
        by_subject = {self._records.subject_of(each): each for each in experiments}
        free: SimpleQueue[Copy] = SimpleQueue()

        def work(experiment: Experiment) -> RunInCopy:
            copy = free.get()
            try:
                return self._observe(copy, experiment)
            finally:
                free.put(copy)

        pool = ThreadPoolExecutor(self._jobs)
        try:
            with suppress(NoAnswerError), self._trouble_told():  # `run` meets the same, and tells
                waiting = {s: each for s, each in by_subject.items() if not self._known(s, each)}
                for number in range(min(self._jobs, len(waiting))):
                    free.put(self._copy(number))
                started = {subject: pool.submit(work, each) for subject, each in waiting.items()}
                for subject, future in started.items():
                    with suppress(NoAnswerError):
                        self._keep(subject, waiting[subject], future.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # closing a copy ends its run

    @contextmanager
    def only_after(self, run: Run) -> Iterator[None]:
        """Meanwhile, an experiment that was recorded before this run is run again."""
        self._after = run.pin.order
        try:
            yield
        finally:
            self._after = 0

    def trace_of(self, run: Run) -> Trace | None:
        return trace_of(self._context, run)

    def own_trace(self, check: Check) -> Trace:
        status = self._runner.status
        runs = status.alike(
            check, status.runs_on(check, self._runner.tree), self._runner.verdict(check).pin
        )
        settled = (run for run in runs if run.outcome.verdict is not Verdict.UNKNOWN)
        return merged(filter(None, map(self.trace_of, settled)))

    @property
    def can_trace(self) -> bool:
        return self._context.tracer is not None

    def limit_to(self, seconds: float) -> None:
        if self._deadline == inf:
            self._deadline = self._now() + seconds

    def paths(self) -> Collection[str]:
        return self._paths

    def contents(self, paths: Collection[str]) -> Mapping[str, bytes | None]:
        if unread := [path for path in paths if path not in self._contents]:
            self._contents |= contents_of(self._context.workspace, self._runner.tree, unread)
        return {path: self._contents.get(path) for path in paths}

    def ignored(self) -> Sequence[str]:
        return self._ignored

    @cached_property
    def obstacle(self) -> Finding | None:
        """Why nothing may be run here: old code runs unconfined only where a person says so."""
        checkouts, is_sandboxed = self._context.checkouts, self._context.sandbox is not None
        if checkouts is None or (confiner := checkouts.confiner()).name:
            return None
        if (confiner.is_disposable or self._runner.contract.prove) and not is_sandboxed:
            return None
        otherwise = f" Or set `prove = true` in {CONTRACT_FILE}, to run old code with your rights."
        advice = confiner.advice + ("" if is_sandboxed else otherwise)
        return doubt(
            "No experiment is run, since nothing here can confine it.", advice, FindingKind.CONFINED
        )

    @cached_property
    def _confinement(self) -> Confinement | None:
        """Old code gets what the contract allows, and not what the agent's sandbox adds to that."""
        if not self._checkouts.confiner().name:
            return None
        sandbox = self._context.sandbox or Confinement()
        return Confinement(self._runner.contract.reach, hidden=sandbox.hidden)

    @cached_property
    def _paths(self) -> set[str]:
        return {entry.path for entry in self._runner.status.entries(self._runner.tree)}

    @cached_property
    def _ignored(self) -> Sequence[str]:
        with self._trouble_told():
            return self._checkouts.ignored()

    @property
    def _checkouts(self) -> Checkouts:
        if self._context.checkouts is None:
            raise CheckoutError("This engine cannot make copies. Give it a `checkouts` port.")
        return self._context.checkouts

    def _known(self, subject: str, experiment: Experiment) -> Run | None:
        """None if it is to be run. Raises NoAnswerError if it cannot be."""
        if subject in self.runs:
            return self.runs[subject]
        run = None if self._rerun else self._records.newest(subject, experiment)
        if run and run.pin.order <= self._after:
            run = None
        if run and (not is_inconclusive(run.evidence) or _hung(run, experiment)):
            self.runs[subject] = run
            return run
        if not self.may_run:
            raise NoAnswerError(
                "An experiment has not been run.", "Run `upheld prove`.", FindingKind.NOT_RUN
            )
        if obstacle := self.obstacle:
            raise NoAnswerError(obstacle.reason, obstacle.advice, obstacle.kind)
        was_cut_after = (run.evidence.timeout or 0) if run and run.evidence.ending.timed_out else 0
        if max(experiment.expected_seconds, was_cut_after) >= self._deadline - self._now():
            raise NoAnswerError(*_OUT_OF_TIME)
        return None

    def _observe(self, copy: Copy, experiment: Experiment) -> RunInCopy:
        timeout = min(_own_limit(experiment), self._deadline - self._now())
        if timeout <= 0:
            raise NoAnswerError(*_OUT_OF_TIME)
        self._runner.watcher.experimenting(experiment.check.name, experiment.purpose)
        limit = None if timeout == inf else timeout
        return observe(self._context, copy, experiment, limit, self._confinement)

    def _keep(self, subject: str, experiment: Experiment, seen: RunInCopy) -> Run:
        run = self._records.add(subject, experiment, seen)
        if seen.ending.timed_out and not _hung(run, experiment):
            raise NoAnswerError(*_OUT_OF_TIME)
        self.runs[subject] = run
        return run

    def _copy(self, number: int) -> Copy:
        if number not in self._copies:
            seconds = None if self._deadline == inf else self._deadline - self._now()
            watcher = self._runner.watcher
            opening = self._checkouts.open(
                number,
                seconds=seconds,
                on_progress=watcher.copying,
                on_waiting=lambda: watcher.waiting("prove"),
            )
            self._copies[number] = self._open_copies.enter_context(opening)
        return self._copies[number]

    @contextmanager
    def _trouble_told(self) -> Iterator[None]:
        """What stopped one experiment would stop the next, and is not tried again."""
        try:
            if self._trouble:
                raise self._trouble
            yield
        except CheckoutError as error:
            self._trouble = error
            raise NoAnswerError(str(error)) from error
        except WorkspaceError as error:  # as when a partial clone cannot fetch an old file
            raise NoAnswerError(str(error)) from error

    def _now(self) -> float:
        return self._context.clock.now().timestamp()


def _own_limit(experiment: Experiment) -> float:
    return min(experiment.check.timeout or inf, experiment.patience or inf)


def _hung(run: Run, experiment: Experiment) -> bool:
    """Whether it used all the time that it is ever given, as against what was left of a budget."""
    evidence = run.evidence
    return evidence.ending.timed_out and (evidence.timeout or 0) >= _own_limit(experiment)
