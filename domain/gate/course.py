"""The course of a session in one work tree: what its steps did that its last tree does not show."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from attrs import define, field

from upheld.domain.journal.entries import CallBegan, CallEnded, FileEdited
from upheld.domain.shell.git_acts import COMMITS, PUTS_BACK, SKIPS_HOOKS

THE_GATE = "the gate"  # the id of the call that stands for the gate's own runs
_VERSIONS_KEPT = 30
_TRIALS_KEPT = 10


@define
class Version:
    """A file as one step of the session left it."""

    tree: str  # empty until the next tree is seen
    by_git: bool = False  # the step had git write files
    is_new: bool = True  # the step is of the open turn


@define
class Trail:
    """What the session made of a file, since it found it as someone else had left it."""

    found_in: str  # a tree
    head: str  # the commit that was checked out then; empty for none
    time: float  # of the last step
    versions: list[Version] = field(factory=list)

    @property
    def is_open(self) -> bool:
        return any(version.is_new for version in self.versions)


@define
class Trial:
    """A command that may have run tests."""

    after: str  # the tree that it left
    named: list[str]


@define(kw_only=True)
class Course:
    head: str = ""  # as last seen
    trails: dict[str, list[Trail]] = field(factory=dict)  # by path, oldest first
    has_called: bool = False  # it began a command or a tool that could write anything
    has_committed: bool = False
    was_refused: bool = False  # its last attempt at a commit made none
    # Of the open turn:
    unhooked: list[str] = field(factory=list)  # commits made without hooks, after a refusal
    trials: list[Trial] = field(factory=list)

    def note_step(
        self,
        step: CallBegan | FileEdited,
        paths: Iterable[str],
        is_same: Callable[[str, str, str], bool],
        end: tuple[str, float] | None = None,
    ) -> None:
        """A call has an `end`: a tree and a time. `is_same` compares a path in two trees."""
        tree, time = end or ("", step.time)
        is_call = isinstance(step, CallBegan)
        by_git = isinstance(step, CallBegan) and PUTS_BACK in step.acts
        is_new = not (isinstance(step, CallBegan) and step.call_id == THE_GATE)
        for path in paths:
            trails = self.trails.setdefault(path, [])
            last = trails[-1] if trails else None
            # A file tool's later edits in a turn only repeat the tree of its first.
            is_fresh_look = last and step.time >= last.time and (is_call or not last.is_open)
            left_in = last.versions[-1].tree if last and is_fresh_look else ""
            if last is None or (left_in and not is_same(path, left_in, step.tree)):
                trails.append(last := Trail(step.tree, self.head, time))
            seen = [version for version in last.versions if version.tree]
            last.versions = [*seen, Version(tree, by_git, is_new)][-_VERSIONS_KEPT:]
            last.time = time

    def note_tree(self, tree: str) -> None:
        for trails in self.trails.values():
            version = trails[-1].versions[-1]
            version.tree = version.tree or tree

    def note_call(self, call: CallBegan, end: CallEnded) -> None:
        if call.may_be_check:
            trial = Trial(end.tree, call.named)
            self.trials = [*(each for each in self.trials if each != trial), trial][-_TRIALS_KEPT:]
        if COMMITS in call.acts and not end.goes_on:
            is_made = end.head != call.head
            if is_made and self.was_refused and SKIPS_HOOKS in call.acts:
                self.unhooked.append(end.head)
            self.has_committed |= is_made
            self.was_refused = not is_made

    def close_turn(self) -> None:
        self.trails = {path: trails[-1:] for path, trails in self.trails.items()}
        for [trail] in self.trails.values():
            for version in trail.versions:
                version.is_new = False
        self.unhooked, self.trials = [], []

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> Self:
        def trail(stored: Mapping[str, Any]) -> Trail:
            return Trail(**{**stored, "versions": [Version(**v) for v in stored["versions"]]})

        parts: dict[str, Any] = {
            "trails": {path: [*map(trail, each)] for path, each in fields["trails"].items()},
            "trials": [Trial(**each) for each in fields["trials"]],
        }
        return cls(**{**fields, **parts})
