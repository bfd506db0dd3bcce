"""Judging a message's claims: which rule settles each kind, and what it needs to look up."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property
from typing import Protocol

from attrs import evolve

from upheld.domain.change.coverage import uncovered
from upheld.domain.change.model import Change
from upheld.domain.claims import checks as of_checks
from upheld.domain.claims import edits, joint_checks, repository, work
from upheld.domain.claims.model import (
    CHECK_KINDS,
    COMMIT_KINDS,
    Authorship,
    Claim,
    ClaimKind,
    Message,
)
from upheld.domain.claims.verdict import NOTHING_ON_RECORD, ClaimVerdict, verdict_on
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.model import Check, Contract
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Kind
from upheld.domain.files import is_code, is_named_as_test
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed

VerdictOf = Callable[[Check], CheckVerdict]

_OF_EDITS = (ClaimKind.FILE_EDITED, ClaimKind.USES_REMOVED)
_OF_RUNS = (*CHECK_KINDS, ClaimKind.CHECKS_PASS, ClaimKind.SCRIPT_PASSES)


class Lookups(Protocol):
    """What is on record of one work tree. Most messages need little of it, so each is a call."""

    def verdict(self, check: Check) -> CheckVerdict: ...

    def runs(self) -> Sequence[Run]:
        """Those of any command on this very tree, newest first."""

    def is_out_of_date(self, run: Run) -> bool: ...

    def paths(self) -> Collection[str]:
        """Every one in the tree."""

    def may_be_on_disk(self, path: str) -> bool: ...

    def uncommitted(self) -> Mapping[str, str]:
        """Each path that differs from HEAD, and whether it was added, modified or deleted."""

    def head(self) -> str:
        """Empty if there is no commit."""

    def branch(self) -> str:
        """Empty if none is checked out."""

    def in_last_commit(self) -> Collection[str]:
        """The paths that it changed. A first commit changed them all."""

    def refs_containing(self, commit: str) -> Sequence[str]: ...

    def is_commit(self, name: str) -> bool:
        """Also if nothing reaches it any longer."""

    def texts_naming(self, word: str) -> Mapping[str, str]:
        """By path, the files that hold it."""

    def changed_last(self) -> Sequence[str]:
        """The files of the speaker's latest change, such as one turn of many."""

    def speakers_change(self) -> Change:
        """All that the speaker was seen to change."""

    def change_since(self, revision: str) -> Change: ...

    def texts_since_start(self, path: str) -> tuple[str, str]:
        """A file in the commit that the speaker started from, and now."""


class ClaimJudge:
    """For every kind of claim but `done`, which rests on all else, and those for `experiments`."""

    def __init__(
        self, message: Message, author: Authorship, contract: Contract, lookups: Lookups
    ) -> None:
        self._message = message
        self._author = author
        self._contract = contract
        self._lookups = lookups

    def lacking(self) -> list[Check]:
        """The checks whose result some claim still needs."""
        claims = (claim for claim in self._message.claims if claim.kind in _OF_RUNS)
        judged = (self._on(claim, self._lookups.verdict) for claim in claims)
        names = {name for verdict in judged for name in verdict.checks}
        return [check for check in self._contract.checks if check.name in names]

    def judge(self, verdict_of: VerdictOf) -> list[ClaimVerdict]:
        """`verdict_of` gives the verdict that may be held against the speaker's word."""
        author = self._author
        claims = [claim for claim in self._message.claims if claim.kind is not ClaimKind.DONE]
        if author.is_all_here and not (author.changed or author.elsewhere):
            # Where something has changed, "I fixed the bug" is left to the experiments.
            claims += (claim for claim in self._message.testable if claim.is_of_a_bug)
        judged = (
            self._on_edit(claim) if claim.kind in _OF_EDITS else self._on(claim, verdict_of)
            for claim in claims
        )
        verdicts = [verdict for verdict in judged if verdict is not None]
        # "Committed and pushed" is one false statement, if both fail for the same reason.
        unmade = {
            v.reason for v in verdicts if v.kind is ClaimKind.COMMITTED and not v.verdict.holds
        }
        return [v for v in verdicts if not (v.kind is ClaimKind.PUSHED and v.reason in unmade)]

    def _on_edit(self, claim: Claim) -> ClaimVerdict | None:
        """None if its words may be meant in another way, or of another repository."""
        author = self._author
        if author.moved_to or author.has_other_repository:
            return None
        if claim.kind is ClaimKind.FILE_EDITED:
            return edits.judge_edited(claim, author, self._work, self._written, self._message)
        texts = self._lookups.texts_naming(claim.names[0])
        return edits.judge_uses_removed(claim, texts, self._work)

    def _on(self, claim: Claim, verdict_of: VerdictOf) -> ClaimVerdict:
        if (there := self._author.moved_to) and claim.kind is not ClaimKind.CHECKED_BY_HAND:
            reason = f"It last worked in {there}, of which nothing is on record here."
            return verdict_on(claim, Verdict.UNKNOWN, reason)
        if claim.kind in CHECK_KINDS:
            return self._on_checks(claim, verdict_of)
        if claim.kind is ClaimKind.CHECKS_PASS:
            return of_checks.judge_by_all(claim, [*map(verdict_of, self._contract.required)])
        if claim.kind is ClaimKind.SCRIPT_PASSES:
            return self._on_script(claim, verdict_of)
        verdict = self._on_deed(claim)
        if claim.kind in COMMIT_KINDS and claim.is_first_person:
            verdict = self._as_own_act(claim, verdict)
        if verdict.verdict is Verdict.FAIL and (doubt := self._doubt_of_refutation(claim)):
            return verdict_on(claim, Verdict.UNKNOWN, f"{verdict.reason} {doubt}")
        return verdict

    def _doubt_of_refutation(self, claim: Claim) -> str:
        """Why a deed may have been done, though this work tree does not show it."""
        author = self._author
        if author.has_other_repository and (claim.commit or claim.cited or claim.ref):
            return "It may speak of another repository."
        if claim.kind is ClaimKind.FILE_WRITTEN:
            is_undone = any(
                repository.is_named(path, name)
                for path in author.overwritten
                for name in claim.names
            )
        elif claim.kind in (ClaimKind.COMMITTED, ClaimKind.TREE_CLEAN) and not claim.commit:
            left = self._commits.uncommitted
            is_undone = self._commits.head_moved and bool(left) and {*left} <= {*author.overwritten}
        else:
            return ""
        return "That has changed since the agent's last edit." if is_undone else ""

    def _on_deed(self, claim: Claim) -> ClaimVerdict:
        refs = self._lookups.refs_containing
        match claim.kind:
            case ClaimKind.COMMITTED:
                return self._as_tested(repository.judge_committed(claim, self._commits, refs))
            case ClaimKind.PUSHED:
                return self._as_tested(
                    repository.judge_pushed(claim, self._commits, refs, self._lookups.branch())
                )
            case ClaimKind.TREE_CLEAN:
                return repository.judge_clean(claim, list(self._uncommitted), self._commits)
            case ClaimKind.FILE_WRITTEN:
                return repository.judge_written(claim, self._written)
            case ClaimKind.FILE_DELETED:
                return work.judge_deleted(claim, self._work, self._paths)
            case ClaimKind.ONLY_FILES_CHANGED:
                return self._on_only_changed(claim)
            case ClaimKind.CHECKED_BY_HAND:
                return verdict_on(claim, Verdict.UNKNOWN, NOTHING_ON_RECORD)
        return work.judge_work(claim, self._work, self._message)

    # Runs

    def _on_checks(self, claim: Claim, verdict_of: VerdictOf) -> ClaimVerdict:
        changed, texts = self._author.changed, cache(self._lookups.texts_since_start)
        checks = of_checks.covered_by(claim, self._contract, changed)
        checks = checks or joint_checks.doing_the_job(claim, self._contract.checks)
        runs = self._other_runs(CHECK_KINDS[claim.kind], checks)
        results = [verdict_of(check) for check in checks]
        if of_a_part := joint_checks.judge_part(claim, checks, results):
            return of_a_part
        verdict = of_checks.judge_check_claim(claim, results, runs, self._message, changed, texts)
        if claim.kind is not ClaimKind.TESTS_PASS:
            return verdict
        if of_checks.is_upheld_by(verdict, results) and (absent := self._absent_files(claim)):
            return verdict_on(claim, Verdict.UNKNOWN, f"There is no file {listed(absent, 3)}.")
        test_checks = [check for check in self._contract.checks if check.kind is Kind.TESTS]
        code = [path for path in uncovered(test_checks, changed) if is_code(path)]
        return of_checks.in_view_of_unchecked(claim, verdict, checks, results, code)

    def _on_script(self, claim: Claim, verdict_of: VerdictOf) -> ClaimVerdict:
        if checks := [c for c in self._contract.checks if of_checks.is_script_of(claim, c.run)]:
            return of_checks.judge_by_all(claim, [verdict_of(check) for check in checks])
        fresh = (run for run in self._lookups.runs() if not self._lookups.is_out_of_date(run))
        return of_checks.judge_script(claim, fresh)

    def _other_runs(self, kind: Kind, checks: Sequence[Check]) -> list[Run]:
        """The newest run on this tree of each other command of the kind."""
        seen = {check.invocation for check in checks}
        runs = []
        for run in self._lookups.runs():
            evidence = run.evidence
            of_kind = evidence.kind == kind or (kind is Kind.TESTS and evidence.counts)
            if of_kind and evidence.invocation not in seen:
                seen.add(evidence.invocation)
                runs.append(run)
        return [run for run in runs if not self._lookups.is_out_of_date(run)]

    def _absent_files(self, claim: Claim) -> list[str]:
        """The whole suite's pass says nothing of a test file that is not in it."""
        named = [name.partition("::")[0] for name in claim.names if "*" not in name]
        return [
            name
            for name in filter(is_named_as_test, named)
            if not any(repository.is_named(path, name) for path in self._lookups.paths())
            and not self._is_beyond_git(name)
        ]

    # The repository

    def _as_own_act(self, claim: Claim, verdict: ClaimVerdict) -> ClaimVerdict:
        """It may all have been committed and pushed before the speaker began."""
        author = self._author
        named = [claim.commit] if claim.commit else claim.cited
        # Of several, one may be another project's.
        if named and not any(map(self._lookups.is_commit, named)):
            return verdict_on(claim, Verdict.FAIL, f"There is no commit {listed(named)}.")
        is_known = author.is_followed and not author.has_other_repository
        if not (verdict.verdict.holds and is_known) or self._message.looks_back:
            return verdict
        if claim.kind is ClaimKind.PUSHED:  # any script or tool may push
            lack = "" if author.has_run_commands else "This session ran no push."
        else:
            is_made = author.has_committed or self._commits.head_moved
            lack = "" if is_made else "This session made no commit."
        return (
            evolve(verdict_on(claim, Verdict.UNKNOWN, lack), lacks_change=True) if lack else verdict
        )

    def _as_tested(self, verdict: ClaimVerdict) -> ClaimVerdict:
        """ "Pushed, and the tests pass" is taken to mean that they pass on what was pushed."""
        said = (claim for claim in self._message.claims if claim.kind in CHECK_KINDS)
        checks = [c for claim in said for c in of_checks.covered_by(claim, self._contract, ())]
        lacking = [
            path
            for path in self._uncommitted
            if is_code(path) and any(depends_on_any(check, [path]) for check in checks)
        ]
        if verdict.verdict is not Verdict.PASS or not lacking:
            return verdict
        reservation = f"The commit is not the tested tree: it lacks {listed(lacking)}."
        return verdict.conditional(reservation)

    @cached_property
    def _uncommitted(self) -> Mapping[str, str]:
        return self._lookups.uncommitted()

    @cached_property
    def _paths(self) -> Collection[str]:
        return self._lookups.paths()

    @cached_property
    def _commits(self) -> repository.Commits:
        author, disclosure = self._author, self._message.disclosure
        own = [
            path
            for path, status in self._uncommitted.items()
            if path in author.changed and not (status == "added" and path in author.incidental)
            if not disclosure.uncommitted.names_file(path)
        ]
        return repository.Commits(
            own=bool(author.changed),
            uncommitted=own if author.changed else list(self._uncommitted),
            head_moved=author.head not in (None, self._lookups.head()),
            partly=disclosure.some_uncommitted,
            pushed_untracked=author.has_pushed_untracked,
        )

    @cached_property
    def _written(self) -> repository.Written:
        # If it was not seen to change anything, it may be speaking of the last commit.
        changed = {*self._uncommitted, *(self._author.changed or self._lookups.in_last_commit())}
        return repository.Written(changed, self._uncommitted, self._paths, self._is_beyond_git)

    def _is_beyond_git(self, name: str) -> bool:
        is_elsewhere = any(f"/{path}".endswith(f"/{name}") for path in self._author.elsewhere)
        is_outside = name.startswith(("/", "~", "../"))
        return is_elsewhere or is_outside or self._lookups.may_be_on_disk(name)

    # The change

    def _on_only_changed(self, claim: Claim) -> ClaimVerdict:
        author, latest = self._author, self._lookups.changed_last()
        edited = {path for path in latest if author.is_all_here and path not in author.incidental}
        changed = latest or list(self._work.change.files)
        return work.judge_only_changed(claim, changed, edited, self._message)

    @cached_property
    def _work(self) -> work.Work:
        author, change = self._author, self._lookups.speakers_change()
        if not (change.files or author.is_all_here):  # it was not watched, and may have committed
            change = self._lookups.change_since("HEAD" if self._uncommitted else "HEAD^")
        change = change.within(lambda path: change.files[path].is_kept)
        is_read = len(change.files) == len(author.changed)
        return work.Work(change, is_whole=author.is_all_here and is_read and not author.elsewhere)
