"""What a turn changed in one work tree, put forward for judgement, and whose each failure is."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from attrs import evolve

from upheld.domain.change.judgement import Proved
from upheld.domain.change.proof.model import Doubt
from upheld.domain.claims.model import COMMIT_KINDS, Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check, Contract
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.failures import has_grown
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.record import Evidence
from upheld.domain.files import FileRole, is_test_file, role_of
from upheld.domain.gate.baseline import Baseline
from upheld.domain.gate.blame import (
    Blame,
    Cause,
    Circumstances,
    blame_for_failure,
    blame_on_confinement,
    blame_without_failure,
    rests_on_the_base,
)
from upheld.domain.private_state import RUN_LOG
from upheld.domain.tools import failing_tests
from upheld.domain.verdicts import Verdict
from upheld.engine.check_runner import CheckRunner
from upheld.engine.claims import Authorship
from upheld.engine.contents import changes_since, versions_of
from upheld.engine.gate.session import OpenSession
from upheld.engine.record.trees import WatchedTree
from upheld.engine.watcher import Watcher

if TYPE_CHECKING:
    from upheld.engine.gate.experiments import TurnExperiments

_SECONDS_TO_EDIT = 2  # a file tool's edit is noted before it is made


class Turn:
    """A `Submission`. Unless the turn `is_over`, it has no change yet, and only claims count."""

    def __init__(
        self,
        session: OpenSession,
        tree: WatchedTree,
        contract: Contract,
        *,
        budget: float,
        is_over: bool,
    ) -> None:
        self.tree = tree
        self.edits = session.state.edits_in(tree.root)
        sandbox = session.agent.sandbox if session.agent.is_sandboxed else None
        now, since = session.trees.now, session.trees.now() - _SECONDS_TO_EDIT
        context = evolve(
            tree.context,
            sandbox=sandbox,
            edited_by_others=lambda: session.edited_by_others(tree.root, since, now()),
        )
        self.runner = CheckRunner(context, contract, tree.fingerprint(), Watcher(), budget)
        self.blames: dict[str, Blame] = {}  # by check: those that have been asked about
        self._session = session
        self._is_over = is_over
        self._message: Message | None = None  # set while experiments may be run
        self._cleanup = ExitStack()
        self._experiments: TurnExperiments | None = None

    @contextmanager
    def experimenting(self, message: Message) -> Iterator[None]:
        """Within this block, experiments are run where the change or the message calls for them."""
        is_off = self.runner.contract.prove is False or self.tree.context.checkouts is None
        self._message = None if is_off else message
        with self._cleanup:
            yield
        self._message = None

    @property
    def elsewhere(self) -> str:
        """The root of its work tree, unless the agent stands in that one."""
        return "" if self.tree is self._session.trees.own else self.tree.root

    @property
    def doubts(self) -> Sequence[Doubt]:
        """What kept experiments from an answer."""
        return self._experiments.doubts if self._experiments else ()

    @cached_property
    def session_changes(self) -> set[str]:
        """The session's files that are not as it found them."""
        return self._still_changed(self.edits.baseline, self.edits.files)

    @cached_property
    def changes(self) -> set[str]:
        """The turn's files that are not as it found them."""
        if not (self._is_over and self._session.state.has_edited):
            return set()
        return self._still_changed(self.edits.turn_start, self.edits.before_turn)

    @cached_property
    def required(self) -> Sequence[Check]:
        checks = self.runner.contract.required
        return [check for check in checks if depends_on_any(check, self.changes)]

    @cached_property
    def author(self) -> Authorship:
        undone = self.edits.files.keys() - self.session_changes  # such as scratch files
        elsewhere = [*self._session.state.elsewhere, *undone]
        differing = self._changed_since(self.edits.baseline) or set()
        around = {folder for path in self.session_changes for folder in _folders_around(path)}
        changes = self.session_changes | (differing & around)  # with their submodules
        trees = self._session.state.trees.items()
        has_others = any(edits.files for root, edits in trees if root != self.tree.root)
        is_all_here = not has_others and differing <= changes
        return Authorship(changes, self.edits.incidental, elsewhere, self.edits.head, is_all_here)

    @property
    def paths(self) -> Sequence[str]:
        """To put a file back as the session found it breaks no bound."""
        return sorted(self.changes & self.session_changes)

    @property
    def origins(self) -> Mapping[str, str]:
        return self.edits.before_turn if self.changes else {}

    @property
    def first_origins(self) -> Mapping[str, str]:
        return self.edits.before_session

    @property
    def outcome(self) -> str:
        return self.runner.tree

    def verdict(self, check: Check) -> CheckVerdict:
        return self.blame(check).verdict

    def earlier_runs(self, check: Check) -> Iterable[Run]:
        return self._baseline(check).oldest_first()

    def is_all_that_differs(self, check: Check, run: Run) -> bool:
        """A session that takes back tests of its own leaves no fewer than it found."""
        differing = self._changed_since(run.evidence.tree)
        if not differing or not differing <= self.edits.files.keys():
            return False
        return self._baseline(check).precedes_the_edits(run) or not any(
            map(is_test_file, differing)
        )

    def blame(self, check: Check) -> Blame:
        """Ask only once the checks have been run: the answer is kept."""
        if check.name not in self.blames:
            verdict = self.runner.verdict(check)
            if verdict.verdict is Verdict.FAIL:
                blame = self._blame_for_failure(check, verdict)
            else:
                too_slow = check.name in self.runner.too_slow
                in_part = self.runner.has_run_in_part(check)
                blame = blame_without_failure(check, verdict, too_slow=too_slow, in_part=in_part)
                if check.name in self.runner.unconfinable:
                    blame = evolve(blame, cause=Cause.UNCONFINABLE)
            self.blames[check.name] = evolve(
                blame, elsewhere=self.elsewhere, is_sandboxed=self._session.agent.is_sandboxed
            )
        return self.blames[check.name]

    def checks_to_tell(self) -> list[CheckVerdict]:
        """Those that the turn touched or spoke of, and any other that fails, as they stand."""
        checks = self.runner.contract.checks
        required = {check.name for check in self.runner.contract.required}
        verdicts = (self._as_told(c) for c in checks if c.name in {*required, *self.blames})
        return [
            verdict
            for verdict in verdicts
            if verdict.verdict is Verdict.FAIL
            or any(check.name == verdict.name for check in self.required)
            or verdict.name in self.unverified_strays
            or (verdict.name in self.blames and verdict.verdict.holds)
        ]

    def _as_told(self, check: Check) -> CheckVerdict:
        verdict = self.runner.verdict(check)
        is_confined = verdict.evidence and verdict.evidence.confined
        return self.blame(check).verdict if is_confined else verdict

    @cached_property
    def unverified_strays(self) -> dict[str, list[str]]:
        """By check that has no verdict: its files that changed during the turn, by no known step.

        They may be a person's edits, so nobody is blamed. They may as well be the agent's, whose
        hook was killed, so the turn cannot pass.
        """
        others = (check for check in self.runner.contract.required if check not in self.required)
        unverified = [c for c in others if self.runner.verdict(c).verdict is Verdict.UNKNOWN]
        strays = self._strays() if self.changes and unverified else []
        found = {c.name: [p for p in strays if depends_on_any(c, [p])] for c in unverified}
        return {name: paths for name, paths in found.items() if paths}

    def set_aside(self) -> Iterator[tuple[list[str], CheckVerdict]]:
        """Edits that a checkout took away again, with each check's verdict where they were made."""
        by_tree: dict[str, list[str]] = {}
        for path, edit in sorted(self.edits.displaced.items()):
            was_edited = path in (self.tree.diff(edit.before_turn or edit.tree, edit.tree) or ())
            if was_edited and path not in (self._changed_since(edit.before_turn) or ()):
                by_tree.setdefault(edit.tree, []).append(path)
        for tree, paths in by_tree.items():
            for check in self.runner.contract.required:
                if depends_on_any(check, paths):
                    yield paths, self.runner.status.judge(check, tree)

    def _strays(self) -> list[str]:
        session, edits, root = self._session, self.edits, self.tree.root
        changed_at = session.trees.machine.changed_at
        began = session.state.turn_began
        differing = {
            *changes_since(self.tree.workspace, "HEAD", self.tree.fingerprint()),
            *(self._changed_since(edits.last_judged or edits.turn_start) or ()),
        }
        unknown = differing - edits.before_turn.keys() - edits.from_git
        strays = {path for path in unknown if changed_at(f"{root}/{path}") > began}
        if strays and self.required:  # else the receipt would say that only prose has changed
            strays -= session.edited_by_others(root, began, session.trees.now(), edits.files)
        return sorted(strays)

    def prove(self, message: Message, claims: Sequence[ClaimVerdict]) -> Proved | None:
        says_committed = bool(self.session_changes) and any(
            claim.kind in COMMIT_KINDS and claim.verdict.holds for claim in claims
        )
        testable = message.testable if self.session_changes else ()
        may_change_tests = any(
            role_of(p) is FileRole.TESTS or p.endswith(".rs") for p in self.changes
        )
        if self._message is None or not (may_change_tests or testable or says_committed):
            return None
        checks = [check for check in self.runner.contract.test_checks if self._is_steady(check)]
        if not checks:
            return None
        origins = {path: tree for path, tree in self.origins.items() if path in self.changes}
        return self._opened().prove(origins, checks, testable, says_committed=says_committed)

    def _is_steady(self, check: Check) -> bool:
        """Whether it passes, or fails only as it did before."""
        if check.name in self.blames:
            return self.blames[check.name].cause in (None, Cause.OLD, Cause.ADMITTED)
        return self.runner.verdict(check).verdict.holds

    def _blame_for_failure(self, check: Check, verdict: CheckVerdict) -> Blame:
        around = self._circumstances(check, verdict)
        if verdict.evidence and verdict.evidence.confined:
            return self._blame_for_confined_failure(check, verdict, verdict.evidence, around)
        blame = blame_for_failure(check, verdict, around)
        if self._message is None or not (
            verdict.evidence and rests_on_the_base(self._message, blame)
        ):
            return blame
        base = self._opened().base_of(check, verdict.evidence) if self.session_changes else None
        if base is None:
            return blame
        settled = around._replace(old=_failures([base]), is_isolated=True)
        return blame_for_failure(check, verdict, settled)

    def _blame_for_confined_failure(
        self, check: Check, verdict: CheckVerdict, failure: Evidence, around: Circumstances
    ) -> Blame:
        """It counts if the agent's own runs had it too, or if it passes on the confined base."""
        unconfined = around._replace(
            old=[each for each in around.old if not each.confined],
            admitted=[each for each in around.admitted if not each.confined],
        )
        if not has_grown(failure, [*unconfined.old, *unconfined.admitted]):
            return blame_for_failure(check, verdict, unconfined)
        may_try = self._message is not None and self.session_changes
        base = self._opened().base_of(check, failure) if may_try else None
        if base and has_grown(failure, old := _failures([base])):
            blame = blame_for_failure(check, verdict, around._replace(old=old, is_isolated=True))
            if not blame.fails_only_in_added_tests:  # the base does not have those
                return blame
        return blame_on_confinement(check, verdict)

    def _opened(self) -> TurnExperiments:
        from upheld.engine.gate.experiments import TurnExperiments  # most stops need none

        if self._experiments is None:
            self._experiments = TurnExperiments(self.runner, self.edits, self._cleanup)
        return self._experiments

    def _circumstances(self, check: Check, verdict: CheckVerdict) -> Circumstances:
        state, now = self._session.state, self._session.trees.now()
        ledger, baseline = self.tree.context.ledger, self._baseline(check)
        admitted = self.edits.admitted.get(check.name)
        admitted_runs = map(
            self.tree.context.read_run, ledger.starting_with(admitted) if admitted else ()
        )
        return Circumstances(
            old=_failures(baseline.old_results(verdict)),
            admitted=_failures(admitted_runs),
            is_isolated=baseline.isolates_the_session(),
            others_changed=sorted(p for p in self._others_changes if depends_on_any(check, [p])),
            passed_before_that=baseline.passed_before_others_edited(state.turn_began, now),
            added=self._added_among(verdict.evidence) if verdict.evidence else (),
            log=self.tree.context.private(RUN_LOG, verdict.pin).get() or "",
        )

    def _added_among(self, evidence: Evidence) -> list[TestId]:
        """Those of a run's failing tests that the session wrote."""
        origins = {path: tree for path, tree in self.first_origins.items() if is_test_file(path)}
        versions = versions_of(self.tree.workspace, origins, self.runner.tree)
        texts = {
            path: ((old or b"").decode(errors="replace"), (new or b"").decode(errors="replace"))
            for path, (old, new) in versions.items()
        }
        return [
            test
            for test in failing_tests(evidence.counts)
            for path, (before, _) in texts.items()
            if test.name not in before and test.is_among(path, evidence.cwd, texts.__getitem__)
        ]

    @cached_property
    def _others_changes(self) -> set[str]:
        """What anybody else changed during the turn, or another session since this one began."""
        session, root, now = self._session, self.tree.root, self._session.trees.now()
        own = self.edits.files
        by_sessions = {
            path
            for path in session.edited_by_others(root, session.state.began, now, own)
            if path not in own
            or path in session.edited_by_others(root, own[path].times[-1], now, own)
        }
        during_turn = self._changed_since(self.edits.turn_start) or set()
        accounted_for = {*self.edits.before_turn, *self.edits.from_git}
        submodules = {folder for path in self.edits.before_turn for folder in _folders_around(path)}
        return (by_sessions | during_turn) - accounted_for - submodules

    def _baseline(self, check: Check) -> Baseline:
        return Baseline(self.runner.status, check, self.edits, self.tree.fingerprint())

    def _still_changed(self, start: str | None, edited: Iterable[str]) -> set[str]:
        """A diff names a submodule, and not the files in it."""
        differing = self._changed_since(start)
        if differing is None:
            return set(edited)
        return {path for path in edited if not differing.isdisjoint([path, *_folders_around(path)])}

    def _changed_since(self, tree: str | None) -> set[str] | None:
        return self.tree.diff(tree, self.tree.fingerprint()) if tree else set()


def _folders_around(path: str) -> list[str]:
    return [path[:end] for end, char in enumerate(path) if char == "/"]


def _failures(runs: Iterable[Run | None]) -> list[Evidence]:
    return [run.evidence for run in runs if run and run.outcome.verdict is Verdict.FAIL]
