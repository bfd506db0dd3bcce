"""Whose edit it is: the fold of a journal into a session.

A work tree is shared. Beside the agent, a person may be typing in it, another session may be at
work, and git may bring other people's commits. The agent answers only for its own edits.

- A file that one of its file tools writes is its own.
- What differs between the start and the end of one of its calls is its own, with two exceptions,
  neither of which applies to a file that the call named. A file that another session edited
  meanwhile is that session's. After a call that brings history, such as a pull, a file that is as
  HEAD has it came from git.
- What changes between its calls is not known to be its own, even in a file that it has edited.
- A call stays open until its end is reported, the turn ends or a person speaks, and each stop is
  taken for its end. Once it is in the background, only the files that it named are put down to it.
- If the host reports nothing but stops, all that changed since the last stop is its own.

For each of its files the session keeps two trees, which hold the file as it was before the session
and before the turn. Git may later replace such a file. A rebase or a merge carries the edit along,
so the file stays the session's, but it is compared with what git brought from then on. A checkout
of another branch only takes the edit away, so the two trees are set aside, and are restored if the
file comes back as the session had it.

A turn stays open until a stop is judged and allowed. So the edits of a turn that was interrupted
are judged with the next ones.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial

from attrs import frozen

from upheld.domain.gate.session import Displaced, Edit, Session, SessionEdits
from upheld.domain.journal import entries
from upheld.domain.journal.entries import CallBegan, JournalEntry

_ELSEWHERE_KEPT = 200
_TIMES_KEPT = 50  # for each file; another session asks of them when it folds its own calls

# The paths that differ between two trees in a root, or None if one of them is no longer kept.
Diff = Callable[[str, str, str], set[str] | None]
# The paths in a root that other sessions edited between two times.
OthersEdits = Callable[[str, float, float], set[str]]


def fold(
    session: Session, logged: Iterable[JournalEntry], diff: Diff, others: OthersEdits
) -> Session:
    """Apply the entries to `session`, in place, and return what results."""
    for entry in logged:
        if isinstance(entry, entries.Checkpoint):
            session = Session.from_json(entry.session)
        else:
            _Fold(session, diff, others).apply(entry)
    return session


def edits_between(
    logged: Sequence[JournalEntry],
    root: str,
    since: float,
    until: float,
    diff: Diff,
    own: Mapping[str, Edit],
) -> Iterator[str]:
    """What another session's journal says that it edited between two times.

    One of our `own` edits that only fell within a call of theirs is not theirs.
    """
    calls: dict[str, CallBegan] = {}
    for entry in logged:
        is_in_time = since <= entry.time <= until
        match entry:
            case entries.Checkpoint() if entry.time >= since:
                files = Session.from_json(entry.session).edits_in(root).files
                yield from _edited_between(files, since, until)
            case entries.FileEdited() if entry.root == root and is_in_time:
                yield entry.path
            case CallBegan() if entry.root == root:
                calls[entry.call_id] = entry
            case entries.CallEnded() if entry.root == root and is_in_time:
                if call := calls.get(entry.call_id):
                    ours = _edited_between(own, call.time, entry.time) - set(call.named)
                    yield from (diff(root, call.tree, entry.tree) or set()) - ours


def _edited_between(files: Mapping[str, Edit], since: float, until: float) -> set[str]:
    return {path for path, edit in files.items() if any(since <= t <= until for t in edit.times)}


@frozen
class _Fold:
    session: Session
    diff: Diff
    others: OthersEdits

    def apply(self, entry: JournalEntry) -> None:  # noqa: C901  # a case for each kind
        session = self.session
        if isinstance(entry, (CallBegan, entries.FileEdited, entries.NamedElsewhere)):
            session.last_wrote = entry.time
        match entry:
            case entries.Started():
                session.is_followed = True
                session.model = entry.model or session.model
            case entries.Prompted():
                self._prompted(entry)
            case entries.HeadSeen():
                session.is_followed = True
                session.edits_in(entry.root).course.head = entry.commit
                if session.edits_in(entry.root).head is None:
                    session.edits_in(entry.root).head = entry.commit
            case entries.TreeSeen():
                edits = session.edits_in(entry.root)
                edits.between_turns = edits.between_turns or entry.tree
            case entries.FileEdited():
                self._begin(entry.root, entry.tree, entry.time)
                self._credit(entry, {entry.path}, deliberate={entry.path}, time=entry.time)
                course = session.edits_in(entry.root).course
                course.note_step(entry, [entry.path], partial(self._is_same, entry.root))
            case entries.Visited():
                session.away = list(dict.fromkeys([*session.away, *entry.paths]))[-_ELSEWHERE_KEPT:]
            case entries.NamedElsewhere():
                paths = dict.fromkeys([*session.elsewhere, *entry.paths])
                session.elsewhere = list(paths)[-_ELSEWHERE_KEPT:]
            case CallBegan():
                self._call_began(entry)
            case entries.CallEnded():
                self._call_ended(entry)
            case entries.StopReached():
                self._stop_reached(entry)
            case entries.Told():
                session.said += entry.keys
            case entries.TreeJudged():
                self._tree_judged(entry)
            case entries.StopAnswered():
                self._stop_answered(entry)

    def _prompted(self, entry: entries.Prompted) -> None:
        session = self.session
        session.is_followed = True
        session.model = entry.model or session.model
        if not entry.by_person:
            session.has_edited = any(edits.before_turn for edits in session.trees.values())
            return
        session.refusals = {}
        self._next_turn(entry.time)

    def _call_began(self, call: CallBegan) -> None:
        session, edits = self.session, self.session.edits_in(call.root)
        session.has_run_commands = edits.course.has_called = True
        if call.may_be_check:
            session.away = []
        edits.open_calls[call.call_id] = call
        edits.has_pushed_untracked |= call.pushes_untracked
        edits.in_background = [each for each in edits.in_background if each != call.call_id]
        _note_how_left(edits, call.tree)

    def _call_ended(self, entry: entries.CallEnded) -> None:
        edits = self.session.edits_in(entry.root)
        if call := edits.open_calls.get(entry.call_id):
            self._settle(call, entry)
            edits.course.note_call(call, entry)
            if entry.goes_on:
                edits.in_background.append(call.call_id)
            else:
                del edits.open_calls[call.call_id]
            _note_how_left(edits, entry.tree)

    def _stop_reached(self, entry: entries.StopReached) -> None:
        edits = self.session.edits_in(entry.root)
        for call in edits.open_calls.values():
            self._settle(call, entry, only_named=call.call_id in edits.in_background)
        if edits.last_stop and not self.session.is_followed:
            since_last_stop = CallBegan(
                self.session.turn_began, entry.root, "", "", edits.last_stop
            )
            self._settle(since_last_stop, entry)
        edits.last_stop = entry.tree
        _note_how_left(edits, entry.tree)

    def _tree_judged(self, entry: entries.TreeJudged) -> None:
        edits = self.session.edits_in(entry.root)
        edits.admitted, edits.last_stop = entry.admitted, entry.tree
        if edits.before_turn:
            edits.last_judged = entry.tree

    def _stop_answered(self, entry: entries.StopAnswered) -> None:
        session = self.session
        if not entry.subagent:
            session.model = entry.model or session.model
        refusals = session.refusals.pop(entry.subagent, 0)
        if entry.refused:
            session.refusals[entry.subagent] = refusals + 1
        if entry.closes_turn:
            for edits in session.trees.values():
                was_judged = session.has_edited
                if was_judged or not edits.before_turn:
                    edits.close_turn()
                edits.between_turns = edits.last_stop or edits.between_turns
            self._next_turn(entry.time)

    def _next_turn(self, time: float) -> None:
        session = self.session
        session.turn, session.turn_began = session.turn + 1, time
        session.has_edited = session.has_run_commands = False
        for edits in session.trees.values():
            # From here on, a change could as well be the person's.
            edits.open_calls, edits.in_background = {}, []

    def _settle(
        self,
        call: CallBegan,
        end: entries.CallEnded | entries.StopReached,
        *,
        only_named: bool = False,
    ) -> None:
        """Share out what changed during a call."""
        if end.tree == call.tree:
            return
        changed = self.diff(call.root, call.tree, end.tree)
        if changed is None:
            changed = set(call.named)
        if only_named:
            changed = {path for path in changed if _is_at_or_under(path, call.named)}
        unnamed = changed - set(call.named)
        theirs = unnamed & self.others(call.root, call.time, end.time) if unnamed else set()
        from_git: set[str] = set()
        if call.brings_history and end.committed:
            uncommitted = self.diff(call.root, end.committed, end.tree) or set()
            from_git = unnamed - uncommitted
        self._begin(call.root, call.tree, call.time)
        if own := changed - theirs - from_git:
            self._credit(call, own, deliberate=call.named, time=end.time)
        self._take_from_git(call, from_git, end.tree)
        course, is_same = self.session.edits_in(call.root).course, partial(self._is_same, call.root)
        course.note_step(call, changed - theirs, is_same, (end.tree, end.time))

    def _begin(self, root: str, tree: str, time: float) -> None:
        """The tree is about to change, perhaps for the first time in the session or the turn."""
        edits = self.session.edits_in(root)
        if edits.baseline is None:
            edits.baseline, edits.baseline_time = tree, time
        edits.turn_start = edits.turn_start or tree

    def _credit(
        self,
        step: CallBegan | entries.FileEdited,
        paths: Collection[str],
        *,
        deliberate: Collection[str],
        time: float,
    ) -> None:
        """Put these paths down to the agent that took the step."""
        session, edits = self.session, self.session.edits_in(step.root)
        if step.tree != edits.last_judged and not _has_turn_edits(edits):
            edits.resumed_on, edits.resumed_time = step.tree, step.time
        for path in sorted(paths):
            edit = edits.files.setdefault(path, Edit(step.tree, None, [], deliberate=False))
            edit.before_turn = edit.before_turn or step.tree
            edit.deliberate = edit.deliberate or path in deliberate
            edit.times = [*edit.times, time][-_TIMES_KEPT:]
            edit.left_in = None
        edits.editors.add(step.subagent)
        session.has_edited, session.away = True, []
        session.last_root[step.subagent] = step.root

    def _take_from_git(self, call: CallBegan, paths: set[str], tree: str) -> None:
        edits = self.session.edits_in(call.root)
        edits.from_git |= paths
        for path in paths & edits.files.keys():
            edit, displaced = edits.files[path], edits.displaced.get(path)
            edit.left_in = tree
            if displaced and self._is_same(call.root, path, displaced.tree, tree):
                edit.before_session = displaced.before_session
                edit.before_turn = displaced.before_turn
                del edits.displaced[path]
                continue
            if edit.before_turn:
                aside = Displaced(call.tree, edit.before_session, edit.before_turn)
                edits.displaced.setdefault(path, aside)
                edit.before_turn = tree
            edit.before_session = tree

    def _is_same(self, root: str, path: str, old: str, new: str) -> bool:
        differing = self.diff(root, old, new)
        return differing is not None and path not in differing


def _note_how_left(edits: SessionEdits, tree: str) -> None:
    edits.course.note_tree(tree)
    for edit in edits.files.values():
        edit.left_in = edit.left_in or tree


def _is_at_or_under(path: str, places: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{place}/") for place in places)


def _has_turn_edits(edits: SessionEdits) -> bool:
    return any(edit.before_turn for edit in edits.files.values())
