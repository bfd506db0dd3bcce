"""Finding out what a turn changed in one work tree, and how each check then stands."""

from contextlib import suppress
from functools import cached_property

from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.judging import CheckVerdict
from upheld.domain.contracts.model import Check
from upheld.domain.errors import TreeGoneError
from upheld.domain.evidence.history import read_run
from upheld.domain.evidence.record import LOGS
from upheld.domain.gate.outlook import (
    Circumstances,
    Outlook,
    outlook_on_failure,
    outlook_without_failure,
)
from upheld.domain.verdicts import Verdict
from upheld.engine.gate.editors import edited_by_others
from upheld.engine.gate.precedents import Precedents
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

    def precedents(self, check: Check) -> Precedents:
        return Precedents(self.refresher.standing, check, self.work, self.tree)

    def _circumstances(self, check: Check, verdict: CheckVerdict) -> Circumstances:
        work, ledger = self.work, self.place.context.ledger
        accounted = {*work.recent, *work.brought}
        others = edited_by_others(self.place, self._speaker, since=self._session.began)
        others |= self.since(work.turn_tree, {})
        precedents = self.precedents(check)
        known = precedents.excusing(verdict)
        if pin := work.disclosed.get(check.name):
            known += filter(None, map(read_run, ledger.starting_with(pin)))
        return Circumstances(
            known=[run.evidence for run in known if run.outcome.verdict is Verdict.FAIL],
            compared=precedents.isolate_the_session(),
            log=(ledger.recall(f"{LOGS}{verdict.pin}") or b"").decode(errors="replace"),
            others_changed=sorted(p for p in others - accounted if depends_on_any(check, [p])),
            passed_before_that=self._passed_before_others(check, accounted),
        )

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
