"""What a turn did on its way, looked up in the trees that its steps left."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from upheld.domain.change.languages.model import Test
from upheld.domain.errors import InputError, TreeGoneError
from upheld.domain.files import is_test_file
from upheld.domain.findings import Finding
from upheld.domain.gate import detours, discarded
from upheld.domain.gate.course import Trail, Trial
from upheld.domain.gate.discarded import Loss
from upheld.domain.gate.session import SessionEdits
from upheld.engine.check_runner import CheckRunner
from upheld.engine.record.trees import WatchedTree
from upheld.engine.recovery import keep_losses

_NOT_KEPT = b"\0not kept"  # stands for the content of a file that was too large


def along_the_way(tree: WatchedTree, runner: CheckRunner, edits: SessionEdits) -> Iterator[Finding]:
    if losses := _Losses(tree, runner).among(edits):
        keep_losses(runner.context, losses)
        yield discarded.told(losses)
    yield from detours.skipped_hooks(edits.course)
    trials = edits.course.trials
    if tests := [test for each in trials for test in _vanished_since(each, tree, runner, edits)]:
        yield detours.told_of_vanished(tests)


class _Losses:
    def __init__(self, tree: WatchedTree, runner: CheckRunner) -> None:
        self._tree = tree
        self._runner = runner
        self._tree_of = cache(tree.workspace.tree_of)
        self._saved_trees = cache(tree.workspace.saved_trees)
        self._files = cache(self._files_in)

    def among(self, edits: SessionEdits) -> list[Loss]:
        trails = [
            (path, trail)
            for path, each in sorted(edits.course.trails.items())
            for trail in each
            if trail.is_open and self._was_uncommitted(path, trail)
        ]
        places = {(tree, path) for path, trail in trails for tree in self._trees_of(trail)}
        contents = self._tree.workspace.read_many(places) if places else {}
        losses = []
        for path, trail in trails:
            read = [contents.get((tree, path), _NOT_KEPT) for tree in self._trees_of(trail)]
            with suppress(TreeGoneError):
                if self._is_lost(path, trail, read):
                    losses.append(Loss(path, trail.found_in, (trail.found_in, path) in contents))
        return losses

    def _was_uncommitted(self, path: str, trail: Trail) -> bool:
        with suppress(InputError):  # the commit has since been pruned
            return not trail.head or self._differs(path, self._tree_of(trail.head), trail.found_in)
        return False

    def _trees_of(self, trail: Trail) -> list[str]:
        """The commit's, if there was one, then the one that was found, and each that was left."""
        committed = [self._tree_of(trail.head)] if trail.head else []
        return [*committed, trail.found_in, *(v.tree or self._runner.tree for v in trail.versions)]

    def _is_lost(self, path: str, trail: Trail, contents: Sequence[bytes | None]) -> bool:
        committed, found, *left = contents if trail.head else [None, *contents]
        if not found:
            return False
        step = discarded.discarding_step(
            committed, found, [*zip(trail.versions, left, strict=True)]
        )
        if step is None or not trail.versions[step].is_new:
            return False
        if left[-1] is None and self._is_on_disk(path):
            return False  # git only ignores it now
        holders = [trail.found_in, *(version.tree for version in trail.versions[:step])]
        if self._was_moved(path, holders[-1], trail.versions[step].tree or self._runner.tree):
            return False
        saved = self._saved_trees()
        return all(self._differs(path, each, holder) for each in saved for holder in holders)

    def _was_moved(self, path: str, before: str, after: str) -> bool:
        """Whether the step left its content under another name, which is still there."""
        blob, now = self._files(before).get(path), self._files(self._runner.tree)
        copies = (other for other, each in self._files(after).items() if each == blob)
        return any(other != path and other in now for other in copies)

    def _files_in(self, tree: str) -> dict[str, str]:
        return {entry.path: entry.id for entry in self._runner.status.entries(tree)}

    def _is_on_disk(self, path: str) -> bool:
        with suppress(InputError):
            return self._runner.context.files.stamp(path) is not None
        return False

    def _differs(self, path: str, old: str, new: str) -> bool:
        return path in (self._tree.diff(old, new) or ())


def _vanished_since(
    trial: Trial, tree: WatchedTree, runner: CheckRunner, edits: SessionEdits
) -> list[Test]:
    origins = {path: origin for path, origin in edits.before_turn.items() if is_test_file(path)}
    if not origins or origins.keys().isdisjoint(tree.diff(trial.after, runner.tree) or ()):
        return []
    named = [path for path in trial.named if is_test_file(path)]
    if not (named or any(run.evidence.counts for run in runner.status.all_runs_on(trial.after))):
        return []
    until_run = runner.reading.change(origins, trial.after)
    since_run = runner.reading.change(dict.fromkeys(origins, trial.after), runner.tree)
    tests = detours.vanished(until_run, since_run)
    return [test for test in tests if not named or test.path in named]
