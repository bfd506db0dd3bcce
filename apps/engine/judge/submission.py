"""A change that is put forward for judgement: an agent's turn, or a branch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Protocol

from upheld.domain.assessment.blame import Circumstances, failures_among
from upheld.domain.claims.model import Authorship
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.history import Run, first_with_more_tests
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import changes_since

Origins = Mapping[str, str]  # for each changed file, the tree that has its earlier content


class Submission(Protocol):
    @property
    def author(self) -> Authorship: ...

    @property
    def paths(self) -> Sequence[str]:
        """The files that it changes."""

    @property
    def origins(self) -> Origins:
        """Empty if there is nothing to compare it with."""

    @property
    def first_origins(self) -> Origins:
        """The same, from before its author's earlier changes too."""

    @property
    def start(self) -> str | None:
        """The tree that its author started from."""

    @property
    def base(self) -> str:
        """The commit that its author started from."""

    def requires(self, check: Check) -> bool:
        """Whether it has to pass this one of the contract's required checks."""

    def bases(self) -> Iterable[Origins]:
        """The ways to undo its author's work. A failure on any of them is old."""

    def circumstances(self, check: Check, verdict: CheckVerdict) -> Circumstances:
        """What the record shows around a failure."""

    def fuller_run(self, check: Check, verdict: CheckVerdict) -> Run | None:
        """An earlier run of more tests, on a tree that differs by this change alone."""


class Branch:
    """What differs from `base`, or else from HEAD. Files are compared only with a `base`."""

    def __init__(self, runner: CheckRunner, base: str | None, *, has_claims: bool) -> None:
        self._runner = runner
        self._workspace = runner.context.workspace
        self._base = base
        self._changed: dict[str, list[str]] = {}  # by tree, since a check may rewrite files
        self.author = Authorship(self.paths if has_claims else [], is_all_here=base is not None)

    @property
    def paths(self) -> Sequence[str]:
        tree = self._runner.tree
        if tree not in self._changed:
            self._changed[tree] = changes_since(self._workspace, self._base or "HEAD", tree)
        return self._changed[tree]

    @property
    def origins(self) -> Origins:
        return dict.fromkeys(self.paths, self.start) if self.start else {}

    @property
    def first_origins(self) -> Origins:
        return self.origins

    @cached_property
    def start(self) -> str | None:
        return None if self._base is None else self._workspace.tree_of(self.base)

    @cached_property
    def base(self) -> str:
        return (self._workspace.fork_point(self._base) or self._base) if self._base else "HEAD"

    def requires(self, check: Check) -> bool:
        return True

    def bases(self) -> Iterator[Origins]:
        if self.origins:
            yield self.origins

    def circumstances(self, check: Check, verdict: CheckVerdict) -> Circumstances:
        before = self._result_at_start(check, verdict)
        return Circumstances(old=failures_among([before]), is_isolated=before is not None)

    def fuller_run(self, check: Check, verdict: CheckVerdict) -> Run | None:
        before = self._result_at_start(check, verdict) if self.paths else None
        return first_with_more_tests(verdict.evidence, [before] if before else [])

    def _result_at_start(self, check: Check, verdict: CheckVerdict) -> Run | None:
        return self._runner.status.result_on(check, self.start, verdict.pin) if self.start else None
