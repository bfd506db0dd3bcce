"""The events that only add to the journal, unless the guard refuses them or they end a check."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from upheld.domain.journal import entries, events
from upheld.domain.journal.entries import JournalEntry
from upheld.domain.journal.events import Agent, Answer
from upheld.domain.journal.guard import is_guarded
from upheld.domain.shell.git_acts import COMMITS
from upheld.engine.record.trees import WatchedTree, WatchedTrees

if TYPE_CHECKING:
    from upheld.domain.shell.line import Line

GO_AHEAD = Answer()


class Recorder:
    def __init__(self, trees: WatchedTrees, agent: Agent) -> None:
        self._trees = trees
        self._work_trees = trees.work_trees
        self._agent = agent

    def turn_begins(self, event: events.TurnBegins) -> Answer:
        model = "" if self._agent.subagent else self._agent.model
        self._append(self._trees.own, entries.Prompted(self._trees.now(), model, event.by_person))
        return GO_AHEAD

    def file_will_change(self, event: events.FileWillChange) -> Answer:
        real_path, guarded = self._work_trees.real_path(event.path), self._work_trees.guarded()
        if any(is_guarded(path, guarded) for path in (event.path, real_path)):
            refusal = (
                f"{event.path} holds Upheld's record, keys or hooks. Ask a person to change it."
            )
            return self._refuse(refusal)
        tree = self._trees.around(real_path)
        path = tree.relative(real_path) if tree else None
        if tree is not self._trees.own:
            self._append(self._trees.own, entries.Visited(self._trees.now(), [real_path]))
        if tree is None or path is None:
            self._append(self._trees.own, entries.NamedElsewhere(self._trees.now(), [event.path]))
            return GO_AHEAD
        self._note_head(tree)
        before = self._tree_before_earlier_edit(tree, path) or tree.fingerprint()
        edit = entries.FileEdited(self._trees.now(), tree.root, self._agent.subagent, path, before)
        self._append(tree, edit)
        return self._warning_on_bounds(tree, path)

    def command_starts(self, event: events.CommandStarts) -> Answer:
        own, folder = self._trees.own, self._work_trees.real_path(event.folder)
        if event.command is None:
            if own.watchlist:
                self._begin_call(own, event.call_id, None, [])
            return GO_AHEAD
        home = self._work_trees.home()
        with own.looking_ahead():
            from upheld.domain.journal.shell_guard import refusal
            from upheld.domain.shell.line import read_line

            line = read_line(event.command, folder, home)
        if reason := refusal(line, self._work_trees.guarded()):
            return self._refuse(reason)
        if line.could_write:
            folders = (step.folder for step in line.steps if not step.program_only_reads)
            places = dict.fromkeys([line.folder, *folders, *line.file_names])
            reached = {path: self._trees.around(path) for path in places}
            unwatched = [path for path, tree in reached.items() if tree is None]
            for tree in dict.fromkeys(filter(None, [self._trees.at(own.root), *reached.values()])):
                self._begin_call(tree, event.call_id, line, unwatched)
            if visited := [path for path, tree in reached.items() if tree is not own]:
                self._append(own, entries.Visited(self._trees.now(), visited))
            if outside := [path for path in line.file_names if own.relative(path) is None]:
                self._append(own, entries.NamedElsewhere(self._trees.now(), outside))
        return GO_AHEAD

    def command_ended(self, event: events.CommandEnded) -> Answer:
        tapped = sign_tapped_runs(self._trees)
        calls = self._open_calls(event.call_id)
        for call in (*calls, *self._follow_into_new_worktrees(calls, event.command or "")):
            if tree := self._trees.at(call.root):
                self._end_call(tree, call, event, tapped)
        return GO_AHEAD

    def _follow_into_new_worktrees(
        self, calls: list[entries.CallBegan], command: str
    ) -> Iterator[entries.CallBegan]:
        """A call may make a worktree and edit it. It is taken to have begun on that checkout."""
        own, known = self._trees.own, {call.root for call in calls}
        for call in (call for call in calls if call.root == own.root):
            paths = [*call.outside, *(f"{own.root}/{path}" for path in call.named)]
            for tree in dict.fromkeys(filter(None, map(self._trees.around, paths))):
                if tree.root in known:
                    continue
                start = tree.workspace.commit_of("HEAD") or ""
                if "commit" in command.split() and (head := own.workspace.commit_of("HEAD")):
                    start = tree.workspace.fork_point(head) or start
                named = (tree.relative(self._work_trees.real_path(path)) for path in paths)
                began = call._replace(
                    root=tree.root,
                    tree=tree.workspace.tree_of(start or "HEAD"),
                    named=[path for path in named if path],
                    brings_history=True,
                    outside=[],
                )
                self._append(tree, entries.HeadSeen(call.time, tree.root, start))
                self._append(tree, began)
                yield began

    def _begin_call(
        self, tree: WatchedTree, call_id: str, line: "Line | None", outside: list[str]
    ) -> None:
        self._note_head(tree)
        now, subagent = self._trees.now(), self._agent.subagent
        call = entries.CallBegan(now, tree.root, subagent, call_id, tree.fingerprint())
        if line and tree.watchlist:
            named = (tree.relative(self._work_trees.real_path(path)) for path in line.file_names)
            call = call._replace(
                folder=line.cwd,
                named=[path for path in named if path],
                brings_history=line.brings_history,
                detached=line.detached,
                may_be_check=line.may_start(tree.watchlist.programs),
                outside=outside,
                pushes_untracked=line.pushes_untracked,
                acts=line.acts,
            )
        self._append(tree, call._replace(head=_head_if_committing(tree, call)))

    def _end_call(
        self,
        tree: WatchedTree,
        call: entries.CallBegan,
        event: events.CommandEnded,
        tapped: set[str],
    ) -> None:
        after = tree.fingerprint()
        committed = tree.workspace.tree_of("HEAD") if call.brings_history else None
        goes_on = event.in_background or call.detached
        now, head = self._trees.now(), _head_if_committing(tree, call)
        self._append(
            tree, entries.CallEnded(now, tree.root, call.call_id, after, committed, goes_on, head)
        )
        # A call that changed the tree proves nothing about it.
        if (
            call.may_be_check
            and after == call.tree
            and not goes_on
            and event.command
            and event.result
        ):
            from upheld.engine.gate.observed_runs import record_observed_runs

            record_observed_runs(tree, self._work_trees, event.command, call, event.result, tapped)

    def _open_calls(self, call_id: str) -> list[entries.CallBegan]:
        """The call's start in each work tree that it was followed in. Hosts may reuse an id."""
        calls: dict[str, entries.CallBegan] = {}
        for entry in self._newest_first(self._trees.own):
            if isinstance(entry, entries.Prompted) and entry.by_person:
                break
            if isinstance(entry, entries.CallEnded) and entry.call_id == call_id:
                break
            if isinstance(entry, entries.CallBegan) and entry.call_id == call_id:
                calls.setdefault(entry.root, entry)
        return list(calls.values())

    def _note_head(self, tree: WatchedTree) -> None:
        """The fold keeps the first, so there is no need to ask git while the journal has one."""
        writes = (entries.HeadSeen, entries.FileEdited, entries.CallBegan)
        earlier = self._newest_first(tree)
        if not any(isinstance(entry, writes) and entry.root == tree.root for entry in earlier):
            commit = tree.workspace.commit_of("HEAD") or ""
            self._append(tree, entries.HeadSeen(self._trees.now(), tree.root, commit))

    def _tree_before_earlier_edit(self, tree: WatchedTree, path: str) -> str | None:
        """Only a file's first edit in a turn tells what it held before, so the rest ask no git."""
        for entry in self._newest_first(tree):
            if isinstance(entry, entries.StopAnswered) and entry.closes_turn:
                break
            if isinstance(entry, entries.FileEdited) and (entry.root, entry.path) == (
                tree.root,
                path,
            ):
                return entry.tree
        return None

    def _warning_on_bounds(self, tree: WatchedTree, path: str) -> Answer:
        """An early word for the agent, while the change is still easy to leave unmade."""
        from upheld.domain.patterns import covers

        scope, protect = (
            (tree.watchlist.scope, tree.watchlist.protect) if tree.watchlist else ([], [])
        )
        if (scope and not covers(scope, path)) or covers(protect, path):
            from upheld.engine.gate.notices import warn_of_bounds

            return warn_of_bounds(self._trees, self._agent, tree, path)
        return GO_AHEAD

    def _refuse(self, reason: str) -> Answer:
        """A repository that has no contract and never had one is not watched."""
        from upheld.engine.contracts import contract_text

        own = self._trees.own
        is_watched = own.watchlist is not None or contract_text(own.context) is not None
        return Answer(refusal=reason) if is_watched else GO_AHEAD

    def _newest_first(self, tree: WatchedTree) -> Iterator[JournalEntry]:
        return entries.decoded(reversed(tree.journal.read(self._agent.session)))

    def _append(self, tree: WatchedTree, entry: JournalEntry) -> None:
        tree.journal.append(self._agent.session, entries.encoded(entry))


def _head_if_committing(tree: WatchedTree, call: entries.CallBegan) -> str:
    return (tree.workspace.commit_of("HEAD") or "") if COMMITS in call.acts else ""


def sign_tapped_runs(trees: WatchedTrees) -> set[str]:
    """Empty the spool into the ledger. The answer has the invocation of each run in it."""
    if trees.taps is None:
        return set()
    with trees.taps.collect() as spooled:
        if not spooled:
            return set()
        from upheld.engine.gate.observed_runs import record_tapped_runs

        return record_tapped_runs(trees, spooled)
