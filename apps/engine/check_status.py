"""How checks stand on one tree, by the record as it is."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from attrs import evolve

from upheld.domain.canonical import timestamp
from upheld.domain.contracts.inputs import inputs_among, inputs_digest, subject_of
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.verdict import CheckVerdict, Earlier, as_theirs, judge_check
from upheld.domain.errors import TreeGoneError
from upheld.domain.evidence.history import (
    History,
    Run,
    break_after,
    history_of,
    newest_settled,
    time_reached,
)
from upheld.domain.evidence.record import EVIDENCE, Evidence, Kind
from upheld.domain.ledger.pins import Pin
from upheld.domain.private_state import BUILT_FROM, OVERTAKEN
from upheld.domain.trees import Entry
from upheld.engine.context import Context
from upheld.engine.private_state import PrivateValue
from upheld.engine.stamps import Stamps


class CheckStatus:
    """Answers questions about checks, with the trusted keys and the trees read once."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._trusted = context.evidence_keys()
        self.stamps = Stamps(context)
        self._own_runs: set[str] = set()  # by pin
        self._subjects: dict[tuple[str, str, str], str] = {}
        self._listings: dict[str, Sequence[Entry]] = {}
        self._inputs: dict[tuple[tuple[str, ...], str], list[Entry]] = {}

    def judge(self, check: Check, tree: str) -> CheckVerdict:
        inputs = self.inputs(check, tree)
        history = self._fresh_history(check, self._subject(check, inputs, tree))
        ledger = self._context.ledger
        if history.newest and (
            lost := break_after(history.newest.pin, ledger.heads(), ledger.find())
        ):
            history = History(unreadable=lost)
        if history.newest and self.is_overtaken(history.newest):
            history = evolve(history, overtaken=True)
        now = self._context.clock.now()
        if history.newest and check.max_age is not None:
            now = time_reached(history.newest, now, ledger.find())
        verdict = judge_check(check, inputs, history, now, lambda: self._earlier(check, tree))
        if verdict.pin and history.newest and self.stamps.is_from_elsewhere(history.newest):
            return as_theirs(verdict, history.newest)
        return verdict

    def look_again(self, own_run: Run | None = None) -> None:
        """After something ran. The caller's own run counts, even where a server keeps writing."""
        self.stamps = Stamps(self._context)
        self._own_runs.update([own_run.pin.id] if own_run else [])

    def doubt(self, own_run: Run) -> None:
        self._own_runs.discard(own_run.pin.id)

    def built_from(self, check: Check) -> str:
        """The subject of a needed check's last run in this work tree. Empty unless it passed.

        It is also empty if its output has since been removed, or written by something else.
        The record cannot tell: its pass may be another worktree's, or older than the last build.
        """
        subject = self._built_from(check).get() or ""
        return subject if subject and self.stamps.is_output_intact(check) else ""

    def note_built(self, check: Check, subject: str) -> None:
        self._built_from(check).put(subject or None)

    def is_built(self, check: Check, tree: str) -> bool:
        """Whether its output on disk comes from the inputs that it has in this tree."""
        return self.built_from(check) == self.subject(check, tree)

    def subject(self, check: Check, tree: str) -> str:
        return self._subject(check, self.inputs(check, tree), tree)

    def is_overtaken(self, run: Run) -> bool:
        """Whether this is a pass, and a later run on its inputs has left no pin."""
        return run.outcome.verdict.holds and bool(
            self._context.private(OVERTAKEN, run.pin.id).get()
        )

    def runs_of(self, check: Check, before: float | None = None) -> Sequence[Run]:
        """Its latest runs on any tree, newest first. `before` is in seconds since 1970."""
        pins = self._pins("invocation", check.invocation)
        if before is not None:
            limit = timestamp(datetime.fromtimestamp(before, UTC))
            pins = (pin for pin in pins if pin.time < limit)
        return history_of(pins, self._trusted, self._context.ledger.recall).runs

    def runs_on(self, check: Check, tree: str) -> Sequence[Run]:
        """Its latest runs on the inputs that it has in this tree, newest first."""
        return self._history("subject", self._subject(check, self.inputs(check, tree), tree)).runs

    def all_runs_on(self, tree: str) -> Sequence[Run]:
        """The latest runs of any command on this very tree, newest first."""
        return self._history("tree", tree).runs

    def run_at(self, pin: str) -> Run | None:
        pins = self._context.ledger.starting_with(pin) if pin else ()
        return next(map(self._context.read_run, pins), None)

    def result_on(self, check: Check, tree: str, like: str | None = None) -> Run | None:
        """Its newest pass or failure on an earlier tree, if that is still kept."""
        with suppress(TreeGoneError):
            return newest_settled(self.alike(check, self.runs_on(check, tree), like))
        return None

    def alike(self, check: Check, runs: Iterable[Run], like: str | None) -> Iterator[Run]:
        """Those that had the surroundings of the run with that pin. All, if there is none."""
        model = self.run_at(like or "")
        return (run for run in runs if model is None or self.stamps.are_alike(run, model, check))

    def is_stale(self, run: Run) -> bool:
        """Whether the surroundings of any run, of a check or not, have changed."""
        evidence = run.evidence
        check = Check(
            name="",
            run=evidence.command,
            cwd=evidence.cwd,
            inputs=evidence.patterns,
            junit=evidence.junit,
            kind=next((each for each in Kind if each == evidence.kind), Kind.OTHER),
        )
        return bool(self._changes_since(check, run))

    def inputs_changed_since(self, check: Check, run: Run, tree: str) -> list[str]:
        """Empty if the run's tree is no longer kept."""
        with suppress(TreeGoneError):
            return self.changed_inputs(check, run.evidence.tree, tree)
        return []

    def inputs(self, check: Check, tree: str) -> str:
        """The digest of the check's inputs in the tree."""
        if not check.inputs:
            return tree
        # Matching every path is slow in a large tree, and a run on this one has already done it.
        for run in self.runs_of(check):
            if (run.evidence.tree, run.evidence.patterns) == (tree, check.inputs):
                return run.evidence.inputs
        return inputs_digest(self.input_entries(check, tree))

    def is_fresh(self, evidence: Evidence, tree: str) -> bool:
        """Whether any run, of a check or not, had the inputs that it would have in this tree."""
        check = Check(name="", run=evidence.command, inputs=evidence.patterns)
        return self.inputs(check, tree) == evidence.inputs

    def changed_inputs(self, check: Check, old: str, new: str) -> list[str]:
        if old == new:
            return []
        if not check.inputs:
            return [change.path for change in self._context.workspace.diff(old, new)]
        differing = {*self.input_entries(check, old)} ^ {*self.input_entries(check, new)}
        return sorted({entry.path for entry in differing})

    def _subject(self, check: Check, inputs: str, tree: str) -> str:
        if (check.invocation, check.name, tree) not in self._subjects:
            built = [self.subject(need, tree) for need in check.needs]
            self._subjects[check.invocation, check.name, tree] = subject_of(check, inputs, built)
        return self._subjects[check.invocation, check.name, tree]

    def _built_from(self, check: Check) -> PrivateValue[str]:
        worktree = self._context.workspace.checkout().worktree
        return self._context.private(BUILT_FROM, worktree, check.invocation)

    def entries(self, tree: str) -> Sequence[Entry]:
        if tree not in self._listings:
            self._listings[tree] = self._context.workspace.entries(tree)
        return self._listings[tree]

    def input_entries(self, check: Check, tree: str) -> list[Entry]:
        if not check.inputs:
            return list(self.entries(tree))
        if (check.inputs, tree) not in self._inputs:
            link_text = partial(self._link_text, tree)
            self._inputs[check.inputs, tree] = inputs_among(check, self.entries(tree), link_text)
        return self._inputs[check.inputs, tree]

    def _link_text(self, tree: str, path: str) -> str:
        return (self._context.workspace.read(tree, path) or b"").decode(errors="surrogateescape")

    def _earlier(self, check: Check, tree: str) -> Earlier | None:
        runs = [run for run in self.runs_of(check) if not run.failed_in_confinement]
        return Earlier(runs[0], self.inputs_changed_since(check, runs[0], tree)) if runs else None

    def _changes_since(self, check: Check, run: Run) -> list[str]:
        return [] if run.pin.id in self._own_runs else self.stamps.changes_since(run, check)

    def _fresh_history(self, check: Check, subject: str) -> History:
        """Runs in two shells may both be fresh at the gate. Only those in one can be flaky."""
        stamps = self.stamps
        history = history_of(
            self._pins("subject", subject), self._trusted, self._context.ledger.recall
        )
        history = self._heard(
            history.in_these_surroundings(
                partial(self._changes_since, check), stamps.is_from_elsewhere
            )
        )
        if len(history.runs) < 2 or self._context.agent is None:
            return history
        newest, *others = history.runs
        alike = (
            r for r in others if stamps.is_from_elsewhere(r) or stamps.are_alike(r, newest, check)
        )
        return evolve(history, runs=(newest, *alike))

    def _history(self, field: str, value: str) -> History:
        pins = self._pins(field, value)
        return self._heard(history_of(pins, self._trusted, self._context.ledger.recall))

    def _heard(self, history: History) -> History:
        """A confined failure is heard of only where no better run can be had."""
        others = history.without_confined_failures()
        is_all_there_is = self._context.sandbox and newest_settled(others.runs) is None
        return history if is_all_there_is else others

    def _pins(self, field: str, value: str) -> Iterator[Pin]:
        return self._context.ledger.find(EVIDENCE, (field, value))
