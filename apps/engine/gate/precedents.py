"""How a check stood before a session's edits, as far as the record shows."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from upheld.domain.contracts.inputs import subject_of
from upheld.domain.contracts.judging import CheckVerdict
from upheld.domain.contracts.model import Check
from upheld.domain.errors import TreeGoneError
from upheld.domain.evidence.history import Run
from upheld.domain.gate.failures import recurs
from upheld.domain.verdicts import Verdict
from upheld.engine.check_status import Standing
from upheld.engine.gate.session import Work


class Precedents:
    def __init__(self, standing: Standing, check: Check, work: Work, tree: str) -> None:
        self._standing = standing
        self._check = check
        self._work = work
        self._tree = tree

    def oldest_first(self) -> Iterator[Run]:
        """Its result at the baseline, then its runs since the session's first edit."""
        if baseline := self._run_on(self._work.baseline):
            yield baseline
        yield from (run for run in reversed(self._latest) if run.pin.order > self._work.mark)

    def excusing(self, now: CheckVerdict) -> list[Run]:
        """The runs whose failures are old. One that the session mended and brought back is new."""
        mended = self._own_pass.pin.order if self._own_pass else 0
        runs = self._starts or self._on_another_tree(now)
        return [run for run in runs if run.pin.order > mended or run.pin.id == now.pin]

    def isolate_the_session(self) -> bool:
        """Whether some run had the inputs as they are now, but for the session's edits."""
        return self._own_pass is not None or any(map(self._lacks_only_its_edits, self._starts))

    @cached_property
    def _latest(self) -> tuple[Run, ...]:
        return self._standing.history("invocation", self._check.invocation).runs

    @cached_property
    def _starts(self) -> list[Run]:
        """Its results on the files as the session found them."""
        return [*filter(None, map(self._run_on, (self._work.baseline, self._work.resumed)))]

    @cached_property
    def _own_pass(self) -> Run | None:
        """Its last pass, if nobody else has touched its inputs since."""
        run = next((run for run in self._latest if run.outcome.verdict.holds), None)
        return run if run and self._lacks_only_its_edits(run) else None

    def _on_another_tree(self, now: CheckVerdict) -> list[Run]:
        """Its last result before the session. That may be long mended, so it must look the same."""
        history = self._standing.history("invocation", self._check.invocation, self._work.mark)
        run = _first_settled(history.runs)
        return [run] if run and now.evidence and recurs(now.evidence, run.evidence) else []

    def _run_on(self, tree: str | None) -> Run | None:
        if tree:
            with suppress(TreeGoneError):
                subject = subject_of(self._check, self._standing.inputs(self._check, tree))
                return _first_settled(self._standing.history("subject", subject).runs)
        return None

    def _lacks_only_its_edits(self, run: Run) -> bool:
        with suppress(TreeGoneError):
            changed = self._standing.changed_inputs(self._check, run.evidence.tree, self._tree)
            return bool(changed) and {*changed} <= {*self._work.edits} - {*self._work.brought}
        return False


def _first_settled(runs: tuple[Run, ...]) -> Run | None:
    return next((run for run in runs if run.outcome.verdict is not Verdict.UNKNOWN), None)
