"""A session's journal, folded, with git and the other sessions' journals at hand."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from upheld.domain.findings import Finding
from upheld.domain.gate import attribution
from upheld.domain.gate.decision import key_as_news, news_among
from upheld.domain.gate.session import Edit, Session, readable_entries
from upheld.domain.journal import entries
from upheld.domain.journal.entries import JournalEntry
from upheld.domain.journal.events import Agent
from upheld.engine.record.trees import WatchedTrees


class OpenSession:
    def __init__(self, trees: WatchedTrees, agent: Agent) -> None:
        self.trees = trees
        self.agent = agent
        self._journal = trees.own.journal

    @cached_property
    def state(self) -> Session:
        return self._fold(self._journal.read(self.agent.session))

    def append(self, entry: JournalEntry) -> None:
        state = self.state  # folded before the entry is written, so that it is applied once
        self._journal.append(self.agent.session, entries.encoded(entry))
        attribution.fold(state, [entry], self._diff, self.edited_by_others)

    def reach_stop(self) -> None:
        """Note how the trees stand, which settles the calls that have not reported their end."""
        unsettled = [root for root, edits in self.state.trees.items() if edits.open_calls]
        for tree in filter(
            None, map(self.trees.at, dict.fromkeys([self.trees.own.root, *unsettled]))
        ):
            calls = self.state.edits_in(tree.root).open_calls.values()
            needs_head = any(call.brings_history for call in calls)
            committed = tree.workspace.tree_of("HEAD") if needs_head else None
            self.append(
                entries.StopReached(self.trees.now(), tree.root, tree.fingerprint(), committed)
            )

    def unsaid(self, notes: Sequence[Finding]) -> tuple[str, ...]:
        """The texts of those that this session has not yet heard. They now count as heard."""
        news = news_among(notes, self.state.said) if notes else []
        if news:
            self.append(entries.Told(self.trees.now(), [*map(key_as_news, news)]))
        return tuple(each.reason for each in news)

    def condense(self) -> None:
        """Replace the entries by their fold, unless the hook that ends a call will need one."""
        lines = self._journal.read(self.agent.session)
        state = self._fold(lines)
        if not state.has_open_calls:
            checkpoint = entries.Checkpoint(self.trees.now(), state.to_json())
            self._journal.condense(self.agent.session, lines, entries.encoded(checkpoint))

    def edited_by_others(
        self, root: str, since: float, until: float, own: Mapping[str, Edit] | None = None
    ) -> set[str]:
        return {
            path
            for logged in self._others_active_since(since)
            for path in attribution.edits_between(logged, root, since, until, self._diff, own or {})
        }

    def _others_active_since(self, time: float) -> Iterator[list[JournalEntry]]:
        for lines in self._journal.others(self.agent.session):
            last = next(readable_entries(reversed(lines)), None)
            if last and last.time < time:
                return
            yield list(readable_entries(lines))

    def _fold(self, lines: Sequence[bytes]) -> Session:
        logged = list(readable_entries(lines))
        began = logged[0].time if logged else self.trees.now()
        start = Session(began=began, turn_began=began)
        return attribution.fold(start, logged, self._diff, self.edited_by_others)

    def _diff(self, root: str, old: str, new: str) -> set[str] | None:
        tree = self.trees.at(root)
        return tree.diff(old, new) if tree else None
