"""An agent's turn in one work tree, with git and the other sessions' journals at hand."""

from collections.abc import Collection, Mapping

from attrs import evolve

from upheld.domain.assessment.facts import Facts, TurnFacts
from upheld.domain.assessment.on_change import bounds_of
from upheld.domain.claims.model import COMMIT_KINDS, Message
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Contract
from upheld.domain.files import is_code
from upheld.domain.findings import Finding
from upheld.domain.gate.session import Edit
from upheld.domain.gate.turn import Turn
from upheld.domain.shell.words import is_within
from upheld.domain.surroundings.agent import AgentAtWork
from upheld.domain.surroundings.relevance import module_of, steers_a_runner
from upheld.domain.surroundings.stamp import PartKind
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import changes_since
from upheld.engine.diff import Sides, read_diff
from upheld.engine.gate.course import along_the_way
from upheld.engine.gate.session import OpenSession
from upheld.engine.judge.experiments import Proving
from upheld.engine.judge.gather import gather
from upheld.engine.record.trees import WatchedTree
from upheld.engine.watcher import Watcher

_SECONDS_TO_EDIT = 2  # a file tool's edit is noted before it is made


class WatchedTurn:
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
        self._session = session
        agent, now, found = session.agent, session.trees.now(), tree.fingerprint()
        context = evolve(
            tree.context,
            agent=AgentAtWork(session.state.began, session.state.last_wrote),
            sandbox=agent.sandbox if agent.is_sandboxed else None,
            edited_by_others=lambda: self.edited_by_others(now - _SECONDS_TO_EDIT, {}),
        )
        self.runner = CheckRunner(context, contract, found, Watcher(), budget)
        self.change = Turn(
            session.state, tree.root, found, self, self.runner.status, now=now, is_over=is_over
        )

    def facts(self, message: Message, *, run: bool) -> Facts:
        proving = Proving.AS_NEEDED if run else Proving.NONE
        change, required = self.change, self.runner.contract.required
        disturbed = [check for check in required if depends_on_any(check, change.unowned)]
        facts = gather(self.runner, change, message, run=run, proving=proving, also=disturbed)
        others = (each for each in facts.checks if not each.is_required)
        strays: list[str] = []
        if not all(each.result.verdict.holds for each in others):
            strays = change.changed_meanwhile(has_checks=any(c.is_required for c in facts.checks))
        says_committed = run and any(claim.kind in COMMIT_KINDS for claim in message.claims)
        set_aside = [
            (paths, self.runner.status.judge(check, tree))
            for tree, paths in (self.change.set_aside() if says_committed else {}).items()
            for check in facts.contract.required
            if depends_on_any(check, paths)
        ]
        restored = sorted(self.change.changes - {*facts.changed})
        # Where only stops are reported, what the person discards would be put down to the agent.
        is_seen = run and self._session.state.is_followed
        turn = TurnFacts(
            on_the_way=[*along_the_way(self.tree, self.runner, change.edits)] if is_seen else (),
            restored=restored,
            strays=strays,
            in_strays=self._read_strays() if run else (),
            overwritten=sorted(change.overwritten),
            ignored_edits=self._ignored_edits() if facts.changed else (),
            set_aside=set_aside,
        )
        return evolve(facts, turn=turn)

    def _ignored_edits(self) -> list[str]:
        """Code that a test may load: what the agent wrote by name, and what steers a runner."""
        stamps, began = self.runner.status.stamps, self._session.state.turn_began
        code = (part for part in stamps.ignored if part.kind is PartKind.IGNORED_CODE)
        new = [part.name for part in code if part.changed_at > began]
        written = self.change.edits.before_turn.keys() - self.change.changes
        return sorted(
            path
            for path in {*(name for name in new if not name.endswith("/")), *written}
            if is_code(path) and any(is_within(path, name.rstrip("/")) for name in new)
            if steers_a_runner(path)
            or (path in written and any(map(is_code, stamps.files_naming(module_of(path)))))
        )

    def _read_strays(self) -> list[Finding]:
        """What git brings is other people's finished work, and is not read."""
        if not (paths := sorted(self.change.strays & self.change.unowned)):
            return []
        workspace = self.tree.workspace
        origins = dict.fromkeys(paths, self.change.edits.between_turns or workspace.tree_of("HEAD"))
        diff = read_diff(
            self.runner, Sides(origins, origins, workspace.completed(self.runner.tree))
        )
        return [*bounds_of(self.runner.contract, paths), *diff.findings]

    def diff(self, old: str, new: str) -> set[str] | None:
        return self.tree.diff(old, new)

    def uncommitted(self) -> Collection[str]:
        return changes_since(self.tree.workspace, "HEAD", self.tree.fingerprint())

    def changed_at(self, path: str) -> float:
        return self._session.trees.work_trees.changed_at(f"{self.tree.root}/{path}")

    def repository_around(self, path: str) -> str | None:
        return self._session.trees.work_trees.repository_around(path)

    def edited_by_others(self, since: float, own: Mapping[str, Edit]) -> set[str]:
        session = self._session
        return session.edited_by_others(self.tree.root, since, session.trees.now(), own)
