"""How a check stood before a session's edits, as far as the record shows."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Protocol

from upheld.domain.contracts.model import Check
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.failures import recurs
from upheld.domain.evidence.history import Run, newest_settled
from upheld.domain.gate.session import SessionEdits


class Record(Protocol):
    """The trusted runs in the ledger."""

    def runs_of(self, check: Check, before: float | None = None) -> Sequence[Run]:
        """Its latest runs on any tree, newest first, from before some time."""

    def run_at(self, pin: str) -> Run | None: ...

    def result_on(self, check: Check, tree: str, like: str | None = None) -> Run | None:
        """Its newest pass or failure on the inputs that it has in that tree."""

    def alike(self, check: Check, runs: Iterable[Run], like: str | None) -> Iterator[Run]:
        """Those that had the surroundings of the run with that pin."""

    def inputs_changed_since(self, check: Check, run: Run, tree: str) -> Collection[str]:
        """Empty if the run's tree is no longer kept."""


class Baseline:
    """It goes only by runs in the same surroundings as the one whose pin is `like`."""

    def __init__(
        self, record: Record, check: Check, edits: SessionEdits, tree: str, like: str | None
    ) -> None:
        self._like = like
        self._record = record
        self._check = check
        self._edits = edits
        self._tree = tree

    def old_results(self, now: CheckVerdict) -> list[Run]:
        """The runs whose failures are old. One that the session mended and brought back is new."""
        mended = self._own_pass.pin.order if self._own_pass else 0
        runs = self._results_at_start or self._stand_in(now)
        return [
            run
            for run in runs
            if run.pin.id == now.pin or (run.pin.order > mended and _can_be_compared(run, now))
        ]

    def isolating_run(self) -> Run | None:
        """The latest that had the inputs as they are now, but for the session's edits."""
        at_start = filter(self._lacks_only_its_edits, self._results_at_start)
        runs = filter(None, [self._own_pass, *at_start])
        return max(runs, key=lambda run: run.pin.order, default=None)

    def passed_before_others_edited(
        self, since: float, until: float, overwritten: set[str]
    ) -> bool:
        """Whether it passed between these times, with all of the turn's edits in place."""
        accounted_for = {*self._edits.before_turn, *self._edits.from_git} - overwritten
        for run in self._latest:
            if run.outcome.verdict.holds and since <= run.time.timestamp() <= until:
                changed = self._record.inputs_changed_since(self._check, run, self._tree)
                if changed and accounted_for.isdisjoint(changed):
                    return True
        return False

    def oldest_first(self) -> Iterator[Run]:
        """Its result before the session's first edit, then its runs since."""
        if first := self._result_on(self._edits.baseline):
            yield first
        yield from (run for run in reversed(self._latest) if not self.precedes_the_edits(run))

    def precedes_the_edits(self, run: Run) -> bool:
        first_edit = self._edits.baseline_time
        return first_edit is not None and (
            run.time.timestamp() < first_edit or run.evidence.tree == self._edits.baseline
        )

    @cached_property
    def _latest(self) -> Sequence[Run]:
        return [*self._record.alike(self._check, self._record.runs_of(self._check), self._like)]

    @cached_property
    def _results_at_start(self) -> list[Run]:
        """Its results on the files as the session found them, at first and after others' work."""
        results = map(self._result_on, (self._edits.baseline, self._edits.resumed_on))
        return [run for run in results if run]

    @cached_property
    def _own_pass(self) -> Run | None:
        """Its last pass, if nobody else has touched its inputs since."""
        run = next((run for run in self._latest if run.outcome.verdict.holds), None)
        return run if run and self._lacks_only_its_edits(run) else None

    def _stand_in(self, now: CheckVerdict) -> list[Run]:
        """Its last result before the session. That may be long mended, so it must look the same."""
        if self._edits.baseline_time is None or now.evidence is None:
            return []
        earlier = self._record.runs_of(self._check, self._edits.baseline_time)
        run = newest_settled(self._record.alike(self._check, earlier, self._like))
        # If the clock was set back, the failure that is being judged can seem to come first.
        return [run] if run and run.pin.id != now.pin and recurs(now.evidence, run.evidence) else []

    def _result_on(self, tree: str | None) -> Run | None:
        return self._record.result_on(self._check, tree, self._like) if tree else None

    def _lacks_only_its_edits(self, run: Run) -> bool:
        changed = set(self._record.inputs_changed_since(self._check, run, self._tree))
        in_its_files = bool(changed) and changed <= self._edits.files.keys() - self._edits.from_git
        return in_its_files and not self._misses_others_edits(run)

    def _misses_others_edits(self, run: Run) -> bool:
        """Before the session went to work, others may have edited the very files that it did."""
        found = self._edits.resumed_on
        if found is None or run.time.timestamp() > self._edits.resumed_time:
            return False
        return bool(self._record.inputs_changed_since(self._check, run, found))


def _can_be_compared(old: Run, now: CheckVerdict) -> bool:
    return not (old.evidence.is_opaque or (now.evidence and now.evidence.is_opaque))
