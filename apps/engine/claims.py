"""Judging a message's claims against the record of one work tree."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from upheld.domain.change.coverage import is_code, uncovered
from upheld.domain.claims import repository
from upheld.domain.claims.checks import covered_by, in_view_of_unchecked, judge_check_claim
from upheld.domain.claims.model import CHECK_KINDS, Claim, ClaimKind, Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.errors import InputError, TreeGoneError
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Kind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import as_committed


class Authorship(NamedTuple):
    """What the speaker is known to have done."""

    changed: Collection[str] = ()
    incidental: Collection[str] = ()  # those that a command made without naming them
    elsewhere: Collection[str] = ()  # files that it wrote outside the work tree, or removed again
    head: str | None = None  # the commit that it started from; empty for none; None if not known


class ClaimJudge:
    """For every kind of claim but `done`, which is the caller's verdict on the whole contract."""

    def __init__(self, runner: CheckRunner, message: Message, author: Authorship) -> None:
        self._context = runner.context
        self._contract = runner.contract
        self._runner = runner
        self._message = message
        self._author = author

    def lacking(self) -> list[Check]:
        """The checks whose result some claim still needs."""
        claims = (claim for claim in self._message.claims if claim.kind in CHECK_KINDS)
        judged = (self._on_checks(claim, self._runner.verdict) for claim in claims)
        names = {name for verdict in judged for name in verdict.checks}
        return [check for check in self._contract.checks if check.name in names]

    def judge(self, verdict_of: Callable[[Check], CheckVerdict]) -> list[ClaimVerdict]:
        return [
            self._on_checks(claim, verdict_of) if claim.kind in CHECK_KINDS else self._on_git(claim)
            for claim in self._message.claims
            if claim.kind is not ClaimKind.DONE
        ]

    def _on_checks(self, claim: Claim, verdict_of: Callable[[Check], CheckVerdict]) -> ClaimVerdict:
        changed = self._author.changed
        checks = covered_by(claim, self._contract, changed)
        runs = self._other_runs(CHECK_KINDS[claim.kind], checks)
        verdicts = [verdict_of(check) for check in checks]
        verdict = judge_check_claim(
            claim, verdicts, runs, self._message, changed, cache(self._versions)
        )
        if claim.kind is not ClaimKind.TESTS_PASS:
            return verdict
        test_checks = [check for check in self._contract.checks if check.kind is Kind.TESTS]
        code = [path for path in uncovered(test_checks, changed) if is_code(path)]
        return in_view_of_unchecked(claim, verdict, checks, verdicts, code)

    def _versions(self, path: str) -> tuple[str, str]:
        """A file's text in the commit that the speaker started from, and now."""
        workspace = self._context.workspace
        with suppress(InputError, TreeGoneError):
            trees = (workspace.tree_of(self._author.head or "HEAD"), self._runner.tree)
            before, after = (workspace.read(tree, path) or b"" for tree in trees)
            return before.decode(errors="replace"), after.decode(errors="replace")
        return "", ""

    def _other_runs(self, kind: Kind, checks: Sequence[Check]) -> list[Run]:
        """The newest run on this tree of each other command of the kind."""
        seen = {check.invocation for check in checks}
        runs = []
        for run in self._runner.status.all_runs_on(self._runner.tree):
            evidence = run.evidence
            of_kind = evidence.kind == kind or (kind is Kind.TESTS and evidence.counts)
            if of_kind and evidence.invocation not in seen:
                seen.add(evidence.invocation)
                runs.append(run)
        return [run for run in runs if not self._runner.status.is_overtaken(run)]

    def _on_git(self, claim: Claim) -> ClaimVerdict:
        refs = self._context.workspace.refs_containing
        if claim.kind is ClaimKind.COMMITTED:
            return self._in_view_of_untested_commit(
                repository.judge_committed(claim, self._commits, refs)
            )
        if claim.kind is ClaimKind.PUSHED:
            return self._in_view_of_untested_commit(
                repository.judge_pushed(claim, self._commits, refs)
            )
        return repository.judge_written(claim, self._written)

    def _in_view_of_untested_commit(self, verdict: ClaimVerdict) -> ClaimVerdict:
        """ "Pushed, and the tests pass" is taken to mean that they pass on what was pushed."""
        said = (c for c in self._message.claims if c.kind in CHECK_KINDS)
        checks = [check for claim in said for check in covered_by(claim, self._contract, ())]
        lacking = [
            path
            for path in self._uncommitted
            if is_code(path) and any(depends_on_any(check, [path]) for check in checks)
        ]
        if verdict.verdict is not Verdict.PASS or not lacking:
            return verdict
        return verdict.conditional(
            f"The commit is not the tested tree: it lacks {listed(lacking)}."
        )

    @cached_property
    def _uncommitted(self) -> dict[str, str]:
        workspace = self._context.workspace
        return dict(
            workspace.diff(workspace.tree_of("HEAD"), as_committed(workspace, self._runner.tree))
        )

    @cached_property
    def _commits(self) -> repository.Commits:
        author = self._author
        own = [
            path
            for path, status in self._uncommitted.items()
            if path in author.changed and not (status == "added" and path in author.incidental)
        ]
        own = [path for path in own if not repository.is_left_out(path, self._message.text)]
        head = self._context.workspace.commit_of("HEAD") or ""
        return repository.Commits(
            own=bool(author.changed),
            uncommitted=own if author.changed else list(self._uncommitted),
            head_moved=author.head not in (None, head),
            partly=repository.leaves_some_out(self._message.text),
        )

    @cached_property
    def _written(self) -> repository.Written:
        workspace = self._context.workspace
        changed = {*self._author.changed, *self._uncommitted}
        present = [entry.path for entry in workspace.entries(self._runner.tree)]
        if not self._author.changed:  # it may be speaking of work that it was not seen to do
            parent = workspace.commit_of("HEAD^")
            last = parent and workspace.diff(workspace.tree_of(parent), workspace.tree_of("HEAD"))
            changed.update(present if last is None else dict(last or ()))
        return repository.Written(changed, present, self._is_beyond_git)

    def _is_beyond_git(self, name: str) -> bool:
        if any(f"/{path}".endswith(f"/{name}") for path in self._author.elsewhere):
            return True
        with suppress(InputError):
            return name.startswith(("/", "~", "../")) or bool(self._context.files.stamp(name))
        return True
