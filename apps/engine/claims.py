"""Judging a message's claims against the record of one work tree."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Protocol

from upheld.domain.change.coverage import uncovered
from upheld.domain.claims import repository, work
from upheld.domain.claims.checks import (
    covered_by,
    in_view_of_unchecked,
    is_script_of,
    is_upheld_by,
    judge_by_all,
    judge_check_claim,
    judge_script,
)
from upheld.domain.claims.model import CHECK_KINDS, Authorship, Claim, ClaimKind, Message
from upheld.domain.claims.verdict import NOTHING_ON_RECORD, ClaimVerdict, verdict_on
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.errors import InputError, OutOfTimeError, TreeGoneError
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Kind
from upheld.domain.files import FileRole, is_code, is_named_as_test, role_of
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import origins_since, versions_of
from upheld.engine.reading import Files

_OF_RUNS = (*CHECK_KINDS, ClaimKind.CHECKS_PASS, ClaimKind.SCRIPT_PASSES)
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


class ClaimJudge:
    """For every kind of claim but `done`, which is the caller's verdict on the whole contract."""

    def __init__(self, runner: CheckRunner, message: Message, change: ClaimedChange) -> None:
        self._context = runner.context
        self._contract = runner.contract
        self._runner = runner
        self._message = message
        self._change = change
        self._author = change.author

    def lacking(self) -> list[Check]:
        """The checks whose result some claim still needs."""
        claims = (claim for claim in self._message.claims if claim.kind in _OF_RUNS)
        judged = (self._on_checks(claim, self._runner.verdict) for claim in claims)
        names = {name for verdict in judged for name in verdict.checks}
        return [check for check in self._contract.checks if check.name in names]

    def judge(self, verdict_of: Callable[[Check], CheckVerdict]) -> list[ClaimVerdict]:
        return [
            self._on_checks(claim, verdict_of) if claim.kind in _OF_RUNS else self._on_git(claim)
            for claim in self._message.claims
            if claim.kind is not ClaimKind.DONE
        ] + self._on_fixes_without_change()

    def _on_fixes_without_change(self) -> list[ClaimVerdict]:
        """Where something has changed, such a claim is left to the experiments."""
        author = self._author
        if author.changed or author.elsewhere or not author.is_all_here:
            return []
        fixes = (claim for claim in self._message.testable if claim.is_of_a_bug)
        return [work.judge_work(claim, self._work, self._message) for claim in fixes]

    def _on_checks(self, claim: Claim, verdict_of: Callable[[Check], CheckVerdict]) -> ClaimVerdict:
        if claim.kind is ClaimKind.CHECKS_PASS:
            return judge_by_all(claim, [verdict_of(check) for check in self._contract.required])
        if claim.kind is ClaimKind.SCRIPT_PASSES:
            return self._on_script(claim, verdict_of)
        changed = self._author.changed
        checks = covered_by(claim, self._contract, changed)
        runs = self._other_runs(CHECK_KINDS[claim.kind], checks)
        verdicts = [verdict_of(check) for check in checks]
        verdict = judge_check_claim(
            claim, verdicts, runs, self._message, changed, cache(self._versions)
        )
        if claim.kind is not ClaimKind.TESTS_PASS:
            return verdict
        if is_upheld_by(verdict, verdicts) and (absent := self._absent_files(claim)):
            return verdict_on(claim, Verdict.UNKNOWN, f"There is no file {listed(absent, 3)}.")
        test_checks = [check for check in self._contract.checks if check.kind is Kind.TESTS]
        code = [path for path in uncovered(test_checks, changed) if is_code(path)]
        return in_view_of_unchecked(claim, verdict, checks, verdicts, code)

    def _absent_files(self, claim: Claim) -> list[str]:
        """The whole suite's pass says nothing of a test file that is not in it."""
        named = [name.partition("::")[0] for name in claim.names if "*" not in name]
        files = [name for name in named if is_named_as_test(name)]
        entries = self._runner.status.entries(self._runner.tree) if files else ()
        return [
            name
            for name in files
            if not any(repository.is_named(entry.path, name) for entry in entries)
            and not self._is_beyond_git(name)
        ]

    def _on_script(self, claim: Claim, verdict_of: Callable[[Check], CheckVerdict]) -> ClaimVerdict:
        if checks := [check for check in self._contract.checks if is_script_of(claim, check.run)]:
            return judge_by_all(claim, [verdict_of(check) for check in checks])
        status = self._runner.status
        runs = status.all_runs_on(self._runner.tree)
        return judge_script(claim, (run for run in runs if not status.is_overtaken(run)))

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
        if claim.kind is ClaimKind.FILE_WRITTEN:
            return repository.judge_written(claim, self._written)
        return self._on_work(claim)

    def _on_work(self, claim: Claim) -> ClaimVerdict:
        author = self._author
        match claim.kind:
            case ClaimKind.CHECKED_BY_HAND:
                return verdict_on(claim, Verdict.UNKNOWN, NOTHING_ON_RECORD)
            case ClaimKind.TREE_CLEAN:
                own = self._commits.uncommitted if self._commits.own else ()
                return work.judge_clean(claim, list(self._uncommitted), own)
            case ClaimKind.FILE_DELETED:
                return work.judge_deleted(claim, self._work, self._written.present)
            case ClaimKind.ONLY_FILES_CHANGED:
                latest = self._change.paths
                edited = (path for path in latest if path not in author.incidental)
                code = {
                    path: role_of(path) is FileRole.TESTS
                    for path in edited
                    if role_of(path) in (FileRole.SOURCE, FileRole.TESTS) and author.is_all_here
                }
                changed = latest or sorted(self._work.texts)
                return work.judge_only_changed(claim, changed, code, self._message)
        return work.judge_work(claim, self._work, self._message)

    @cached_property
    def _work(self) -> work.Work:
        workspace, tree, author = self._context.workspace, self._runner.tree, self._author
        origins = {p: old for p, old in self._change.first_origins.items() if p in author.changed}
        if not (origins or author.is_all_here):  # it was not watched, and may have committed
            since = "HEAD" if self._uncommitted else workspace.commit_of("HEAD^")
            origins = dict(origins_since(workspace, since, tree)) if since else {}
        versions = versions_of(workspace, origins, tree) if len(origins) <= _MOST_FILES_READ else {}
        is_read = len(versions) == len(author.changed) and (None, None) not in versions.values()

        @cache
        def added_tests() -> work.AddedTests | None:
            with suppress(OutOfTimeError):
                return self._runner.reading.whole(_added_tests, versions)
            return None

        return work.Work(
            texts={path: (_text(old), _text(new)) for path, (old, new) in versions.items()},
            is_whole=author.is_all_here and is_read and not author.elsewhere,
            added_tests=added_tests,
        )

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
            workspace.diff(workspace.tree_of("HEAD"), workspace.completed(self._runner.tree))
        )

    @cached_property
    def _commits(self) -> repository.Commits:
        author = self._author
        own = [
            path
            for path, status in self._uncommitted.items()
            if path in author.changed and not (status == "added" and path in author.incidental)
        ]
        disclosure = self._message.disclosure
        own = [path for path in own if not disclosure.uncommitted.names_file(path)]
        head = self._context.workspace.commit_of("HEAD") or ""
        return repository.Commits(
            own=bool(author.changed),
            uncommitted=own if author.changed else list(self._uncommitted),
            head_moved=author.head not in (None, head),
            partly=disclosure.some_uncommitted,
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


def _added_tests(files: Files) -> work.AddedTests:
    from upheld.domain.change.proof.changed_tests import ChangedTests  # slow to import

    changed = ChangedTests(files)
    tests = [test for _, test in changed.demands() if test]
    return work.AddedTests(
        functions=len(changed.added),
        with_cases=sum(len(test.cases) or 1 for test in tests),
        assertions=sum(len(test.assertions) or 1 for test in tests),
    )


def _text(content: bytes | None) -> str | None:
    return None if content is None else content.decode(errors="replace")
