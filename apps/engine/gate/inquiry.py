"""Finding out what a turn changed in one work tree, and how each check then stands."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from upheld.domain.contracts.inputs import depends_on_any, subject_of
from upheld.domain.contracts.judging import CheckVerdict
from upheld.domain.contracts.model import Check
from upheld.domain.errors import TreeGoneError
from upheld.domain.evidence.history import Run, read_run
from upheld.domain.evidence.record import Evidence
from upheld.domain.gate.failures import recurs
from upheld.domain.gate.outlook import (
    Circumstances,
    Outlook,
    outlook_on_failure,
    outlook_without_failure,
)
from upheld.domain.verdicts import Verdict
from upheld.engine.gate.editors import edited_by_others
from upheld.engine.gate.session import Place, Session, Speaker
from upheld.engine.refreshing import Refresher
from upheld.engine.watcher import Watcher


class Inquiry:
    def __init__(self, place: Place, speaker: Speaker, session: Session, budget: float) -> None:
        self.place = place
        self.work = session.work(place.root)
        self.tree = place.context.workspace.fingerprint(place.contract.reports)  # as it was found
        self.refresher = Refresher(place.context, place.contract, self.tree, Watcher(), budget)
        self.outlooks: dict[str, Outlook] = {}
        self._speaker = speaker
        self._session = session
        self._diffs: dict[str, set[str]] = {}

    @cached_property
    def session_changes(self) -> set[str]:
        return self.since(self.work.baseline, self.work.edits) & {*self.work.edits}

    @cached_property
    def turn_changes(self) -> set[str]:
        if not self._session.changed:
            return set()
        return self.since(self.work.turn_tree, self.work.recent) & {*self.work.recent}

    def since(self, tree: str | None, if_gone: dict[str, str]) -> set[str]:
        """The paths that differ from an earlier tree, whoever changed them."""
        if tree is None or tree == self.tree:
            return set()
        if tree not in self._diffs:
            try:
                changes = self.place.context.workspace.diff(tree, self.tree)
            except TreeGoneError:
                return {*if_gone}
            self._diffs[tree] = {change.path for change in changes}
        return self._diffs[tree]

    def outlook(self, check: Check) -> Outlook:
        """Ask only once the checks have been run: the answer is kept."""
        if check.name not in self.outlooks:
            verdict = self.refresher.verdict(check)
            if verdict.verdict is Verdict.FAIL:
                outlook = outlook_on_failure(check, verdict, self._circumstances(check, verdict))
            else:
                too_slow = check.name in self.refresher.too_slow
                outlook = outlook_without_failure(check, verdict, too_slow=too_slow)
            self.outlooks[check.name] = outlook
        return self.outlooks[check.name]

    def earlier_runs(self, check: Check) -> Iterator[Run]:
        """Its result at the baseline, then its runs since the session's first edit."""
        if baseline := self._run_on(check, self.work.baseline):
            yield baseline
        runs = self.refresher.standing.history("invocation", check.invocation).runs
        yield from (run for run in reversed(runs) if run.pin.order > self.work.mark)

    def _run_on(self, check: Check, tree: str | None) -> Run | None:
        """The check's result on its inputs as they were in an earlier tree."""
        standing = self.refresher.standing
        if tree:
            with suppress(TreeGoneError):
                subject = subject_of(check, standing.inputs(check, tree))
                return _first_settled(standing.history("subject", subject).runs)
        return None

    def _circumstances(self, check: Check, verdict: CheckVerdict) -> Circumstances:
        work = self.work
        accounted = {*work.recent, *work.brought}
        others = edited_by_others(self.place, self._speaker, since=self._session.began)
        others |= self.since(work.turn_tree, {})
        starts = [
            run for tree in (work.baseline, work.resumed) if (run := self._run_on(check, tree))
        ]
        runs = self.refresher.standing.history("invocation", check.invocation).runs
        passes = [run for run in runs if run.outcome.verdict.holds][:1]
        mended = [run for run in passes if self._only_it_has_edited_since(check, run)]
        earlier = starts or self._before_the_session(check, verdict)
        # A failure that the session put right, and has now brought back, is a new one.
        lasting = [
            run
            for run in earlier
            if run.pin.id == verdict.pin or all(run.pin.order > each.pin.order for each in mended)
        ]
        log = self.place.context.ledger.recall(f"log/{verdict.pin}") or b""
        return Circumstances(
            known=_failures([*lasting, *self._disclosed(check)]),
            compared=bool(mended)
            or any(self._only_it_has_edited_since(check, run) for run in starts),
            log=log.decode(errors="replace"),
            others_changed=sorted(p for p in others - accounted if depends_on_any(check, [p])),
            passed_before_that=self._passed_before_others(check, accounted),
        )

    def _before_the_session(self, check: Check, verdict: CheckVerdict) -> list[Run]:
        """Its last result on any tree. That may since have been mended, so it must be this one."""
        history = self.refresher.standing.history("invocation", check.invocation, self.work.mark)
        run = _first_settled(history.runs)
        return [run] if run and verdict.evidence and recurs(verdict.evidence, run.evidence) else []

    def _disclosed(self, check: Check) -> list[Run]:
        pin = self.work.disclosed.get(check.name)
        pins = self.place.context.ledger.starting_with(pin) if pin else ()
        return [run for run in map(read_run, pins) if run]

    def _only_it_has_edited_since(self, check: Check, run: Run) -> bool:
        with suppress(TreeGoneError):
            changed = self.refresher.standing.changed_inputs(check, run.evidence.tree, self.tree)
            return bool(changed) and {*changed} <= {*self.work.edits} - {*self.work.brought}
        return False

    def _passed_before_others(self, check: Check, accounted: set[str]) -> bool:
        standing = self.refresher.standing
        began, now = self._session.turn_began, self.place.context.clock.now().timestamp()
        for run in standing.history("invocation", check.invocation).runs:
            if run.outcome.verdict.holds and began <= run.time.timestamp() <= now:
                with suppress(TreeGoneError):
                    changed = standing.changed_inputs(check, run.evidence.tree, self.tree)
                    if changed and accounted.isdisjoint(changed):
                        return True
        return False


def _failures(runs: list[Run]) -> list[Evidence]:
    return [run.evidence for run in runs if run.outcome.verdict is Verdict.FAIL]


def _first_settled(runs: tuple[Run, ...]) -> Run | None:
    return next((run for run in runs if run.outcome.verdict is not Verdict.UNKNOWN), None)
