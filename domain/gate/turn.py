"""What a turn changed in one work tree, told apart from what others did meanwhile."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol

from upheld.domain.assessment.blame import Circumstances, failures_among
from upheld.domain.claims.model import Authorship
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.history import Run, first_with_more_tests
from upheld.domain.files import is_test_file
from upheld.domain.gate.baseline import Baseline, Record
from upheld.domain.gate.session import Edit, Session


class WorkTree(Protocol):
    """What git, the disk and the other sessions' journals can tell of one work tree."""

    def diff(self, old: str, new: str) -> set[str] | None:
        """The paths that differ, or None if one of the trees is no longer kept."""

    def uncommitted(self) -> Collection[str]: ...

    def changed_at(self, path: str) -> float: ...

    def edited_by_others(self, since: float, own: Mapping[str, Edit]) -> set[str]: ...

    def repository_around(self, path: str) -> str | None: ...


class Turn:
    """Unless the turn `is_over`, it has no change yet, and only its claims count."""

    def __init__(
        self,
        session: Session,
        root: str,
        tree: str,
        work_tree: WorkTree,
        record: Record,
        *,
        now: float,
        is_over: bool,
    ) -> None:
        self.edits = session.edits_in(root)
        self._session = session
        self._root = root
        self._tree = tree
        self._work_tree = work_tree
        self._record = record
        self._now = now
        self._is_over = is_over

    @cached_property
    def session_changes(self) -> set[str]:
        """The session's files that are not as it found them."""
        return self._still_changed(self.edits.baseline, self.edits.files)

    @cached_property
    def changes(self) -> set[str]:
        """The turn's files that are not as it found them."""
        if not (self._is_over and self._session.has_edited):
            return set()
        return self._still_changed(self.edits.turn_start, self.edits.before_turn)

    @cached_property
    def author(self) -> Authorship:
        undone = self.edits.files.keys() - self.session_changes  # such as scratch files
        elsewhere = [*self._session.elsewhere, *undone]
        differing = self._changed_since(self.edits.baseline) or set()
        around = {folder for path in self.session_changes for folder in _folders_around(path)}
        changes = self.session_changes | (differing & around)  # with their submodules
        trees = self._session.trees.items()
        has_others = any(edits.files for root, edits in trees if root != self._root)
        is_alone = differing <= changes and not (self.strays or self.overwritten)
        away = [] if self.edits.before_turn else self._unwatched_repositories(self._session.away)
        visited = [*self._session.away, *self._session.elsewhere]
        courses = [edits.course for _, edits in trees]
        return Authorship(
            changes,
            self.edits.incidental,
            elsewhere,
            self.edits.head,
            is_all_here=is_alone and not has_others,
            overwritten=self.overwritten,
            has_pushed_untracked=self.edits.has_pushed_untracked,
            moved_to=away[-1] if away else "",
            is_followed=self._session.is_followed,
            has_run_commands=any(course.has_called for course in courses),
            has_committed=any(course.has_committed for course in courses),
            has_other_repository=bool(self._unwatched_repositories(visited)),
        )

    @cached_property
    def overwritten(self) -> set[str]:
        """The session's files that have changed since it left them, by no step of its own."""
        return {
            path
            for path, edit in self.edits.files.items()
            if edit.before_turn and path in (self._changed_since(edit.left_in) or ())
        }

    @cached_property
    def strays(self) -> set[str]:
        """Files that changed during the turn, by no known step of any session."""
        if not self._changed_by_no_own_step:
            return set()
        theirs = self._work_tree.edited_by_others(self._session.turn_began, self.edits.files)
        return self._changed_by_no_own_step - theirs

    @cached_property
    def unowned(self) -> set[str]:
        """What has changed beside the agent's edits. It is judged and told, but not blamed."""
        if not self._is_over:
            return set()
        return self.strays | self._still_changed(self.edits.turn_start, self.edits.from_git)

    @property
    def paths(self) -> Sequence[str]:
        """To put a file back as the session found it breaks no bound."""
        return sorted(self.changes & self.session_changes)

    @property
    def origins(self) -> Mapping[str, str]:
        return {path: tree for path, tree in self.edits.before_turn.items() if path in self.changes}

    @property
    def first_origins(self) -> Mapping[str, str]:
        return self.edits.before_session

    @property
    def start(self) -> str | None:
        return self.edits.baseline

    @property
    def base(self) -> str:
        return "HEAD" if self.edits.head is None else self.edits.head

    def requires(self, check: Check) -> bool:
        return depends_on_any(check, self.changes)

    def bases(self) -> Iterator[Mapping[str, str]]:
        origins = self.edits.before_session
        # Once a rebase has been through a file, no tree has it without the session's edit.
        if self.session_changes and not self.edits.from_git & origins.keys():
            yield origins
            # Between turns, someone else may have broken one of the session's own files.
            if resumed_on := self.edits.resumed_on:
                yield dict.fromkeys(origins, resumed_on)

    def circumstances(self, check: Check, verdict: CheckVerdict) -> Circumstances:
        baseline, admitted = self._baseline(check, verdict), self.edits.admitted.get(check.name)
        others = sorted(path for path in self._others_changes if depends_on_any(check, [path]))
        old = failures_among(baseline.old_results(verdict))
        is_untouched = self._session.is_followed and not (
            others or depends_on_any(check, [*self.edits.files, *self.unowned])
        )
        if is_untouched and verdict.evidence:  # so this very run is one without the change
            old = [*old, verdict.evidence]
        isolating = baseline.isolating_run()
        return Circumstances(
            old=old,
            admitted=failures_among([self._record.run_at(admitted)] if admitted else ()),
            is_isolated=isolating is not None,
            isolated_on=isolating.evidence.tree if isolating else "",
            others_changed=others,
            passed_before_that=baseline.passed_before_others_edited(
                self._session.turn_began, self._now, self.overwritten
            ),
        )

    def fuller_run(self, check: Check, verdict: CheckVerdict) -> Run | None:
        """A session that takes back tests of its own leaves no fewer than it found."""
        baseline = self._baseline(check, verdict)
        if (run := first_with_more_tests(verdict.evidence, baseline.oldest_first())) is None:
            return None
        differing = self._changed_since(run.evidence.tree)
        if not differing or not differing <= self.edits.files.keys() - self.overwritten:
            return None
        is_of_the_change = baseline.precedes_the_edits(run) or not any(map(is_test_file, differing))
        return run if is_of_the_change else None

    def changed_meanwhile(self, *, has_checks: bool) -> list[str]:
        """Other sessions' edits count too where the receipt would say that only prose changed."""
        has_only_prose = self.changes and not has_checks
        return sorted(self.unowned | (self._changed_by_no_own_step if has_only_prose else set()))

    def set_aside(self) -> dict[str, list[str]]:
        """Edits that a checkout took away again, by the tree in which they were made."""
        by_tree: dict[str, list[str]] = {}
        for path, edit in sorted(self.edits.displaced.items()):
            edited = self._work_tree.diff(edit.before_turn or edit.tree, edit.tree) or ()
            if path in edited and path not in (self._changed_since(edit.before_turn) or ()):
                by_tree.setdefault(edit.tree, []).append(path)
        return by_tree

    @cached_property
    def _changed_by_no_own_step(self) -> set[str]:
        """No tree is taken at a prompt, which must be quick. The files' dates stand in for it."""
        edits = self.edits
        differing = self._changed_since(edits.between_turns) if edits.between_turns else None
        if differing is None:
            earlier = self._changed_since(edits.last_judged or edits.turn_start) or ()
            differing = {*self._work_tree.uncommitted(), *earlier}
        submodules = {folder for path in edits.before_turn for folder in _folders_around(path)}
        unknown = differing - edits.before_turn.keys() - edits.from_git - submodules
        began = self._session.turn_began
        return {path for path in unknown if self._work_tree.changed_at(path) > began}

    def _unwatched_repositories(self, paths: Iterable[str]) -> list[str]:
        roots = filter(None, map(self._work_tree.repository_around, paths))
        return [root for root in roots if root not in self._session.trees]

    @cached_property
    def _others_changes(self) -> set[str]:
        """What anybody else changed during the turn, or another session since this one began."""
        own, edited_by_others = self.edits.files, self._work_tree.edited_by_others
        by_sessions = {
            path
            for path in edited_by_others(self._session.began, own)
            if path not in own or path in edited_by_others(own[path].times[-1], own)
        }
        during_turn = self._changed_since(self.edits.turn_start) or set()
        accounted_for = {*self.edits.before_turn, *self.edits.from_git}
        submodules = {folder for path in self.edits.before_turn for folder in _folders_around(path)}
        by_others = (by_sessions | during_turn | self.strays) - accounted_for - submodules
        return by_others | self.overwritten

    def _baseline(self, check: Check, verdict: CheckVerdict) -> Baseline:
        return Baseline(self._record, check, self.edits, self._tree, verdict.pin)

    def _still_changed(self, start: str | None, edited: Iterable[str]) -> set[str]:
        """A diff names a submodule, and not the files in it."""
        differing = self._changed_since(start)
        if differing is None:
            return set(edited)
        return {path for path in edited if not differing.isdisjoint([path, *_folders_around(path)])}

    def _changed_since(self, tree: str | None) -> set[str] | None:
        return self._work_tree.diff(tree, self._tree) if tree else set()


def _folders_around(path: str) -> list[str]:
    return [path[:end] for end, char in enumerate(path) if char == "/"]
