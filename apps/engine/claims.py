"""Looking up what a message's claims are judged by, in the record of one work tree."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from upheld.domain.change.model import Change, FileChange
from upheld.domain.claims.judge import ClaimJudge
from upheld.domain.claims.model import Authorship, Message
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.errors import InputError, TreeGoneError
from upheld.domain.evidence.history import Run
from upheld.domain.files import text_of
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import origins_since
from upheld.engine.leftovers import texts_naming

_MOST_FILES_READ = 500


class ClaimedChange(Protocol):
    """The change that a message speaks of."""

    @property
    def author(self) -> Authorship: ...

    @property
    def paths(self) -> Sequence[str]:
        """The files that its author changed last."""

    @property
    def first_origins(self) -> Mapping[str, str]:
        """For each file that its author ever changed, the tree that has the earlier content."""


def claim_judge(runner: CheckRunner, message: Message, change: ClaimedChange) -> ClaimJudge:
    return ClaimJudge(message, change.author, runner.contract, _TreeLookups(runner, change))


class _TreeLookups:
    """The runner's tree is asked for each time, since a check may rewrite files."""

    def __init__(self, runner: CheckRunner, change: ClaimedChange) -> None:
        self._runner = runner
        self._workspace = runner.context.workspace
        self._change = change
        self._author = change.author

    def verdict(self, check: Check) -> CheckVerdict:
        return self._runner.verdict(check)

    def runs(self) -> Sequence[Run]:
        return self._runner.status.all_runs_on(self._runner.tree)

    def is_out_of_date(self, run: Run) -> bool:
        return self._runner.status.is_overtaken(run) or self._runner.status.is_stale(run)

    def paths(self) -> Collection[str]:
        return [entry.path for entry in self._runner.status.entries(self._runner.tree)]

    def may_be_on_disk(self, path: str) -> bool:
        with suppress(InputError):
            return bool(self._runner.context.files.stamp(path))
        return True

    def uncommitted(self) -> Mapping[str, str]:
        tree = self._workspace.completed(self._runner.tree)
        return dict(self._workspace.diff(self._workspace.tree_of("HEAD"), tree))

    def head(self) -> str:
        return self._workspace.commit_of("HEAD") or ""

    def branch(self) -> str:
        return self._workspace.names()[1]

    def in_last_commit(self) -> Collection[str]:
        workspace = self._workspace
        if (parent := workspace.commit_of("HEAD^")) is None:
            return self.paths()
        return dict(workspace.diff(workspace.tree_of(parent), workspace.tree_of("HEAD")))

    def refs_containing(self, commit: str) -> Sequence[str]:
        return self._workspace.refs_containing(commit)

    def is_commit(self, name: str) -> bool:
        return self._workspace.commit_of(name) is not None

    def texts_naming(self, word: str) -> Mapping[str, str]:
        return texts_naming(self._runner, word)

    def changed_last(self) -> Sequence[str]:
        return self._change.paths

    def speakers_change(self) -> Change:
        origins = self._change.first_origins
        return self._read({path: origins[path] for path in origins.keys() & self._author.changed})

    def change_since(self, revision: str) -> Change:
        base = revision if revision == "HEAD" else self._workspace.commit_of(revision)
        return self._read(origins_since(self._workspace, base, self._runner.tree) if base else {})

    def texts_since_start(self, path: str) -> tuple[str, str]:
        with suppress(InputError, TreeGoneError):
            trees = (self._workspace.tree_of(self._author.head or "HEAD"), self._runner.tree)
            before, after = (text_of(self._workspace.read(tree, path) or b"") for tree in trees)
            return before, after
        return "", ""

    def _read(self, origins: Mapping[str, str]) -> Change:
        if len(origins) > _MOST_FILES_READ:
            return Change({path: FileChange.not_kept(path, origins[path]) for path in origins})
        return self._runner.reading.change(origins, self._runner.tree)
