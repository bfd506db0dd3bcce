"""The one judge of a change: for `verify` and the gate, and through `verify` for `review` and the
report. A new kind of finding is added here, once.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from posixpath import basename, dirname
from typing import Protocol

from upheld.domain.canonical import escaped
from upheld.domain.change.bounds import judge_bounds
from upheld.domain.change.coverage import uncovered
from upheld.domain.change.judgement import Judgement, Proved, TestChanges, fewer_tests, in_view_of
from upheld.domain.change.shortcuts.search import (
    not_searched,
)
from upheld.domain.claims.model import Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.inputs import depends_on_any, idle_inputs
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.run_line import hidden_failures
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Kind
from upheld.domain.findings import FindingKind
from upheld.domain.tools.installed import MANIFESTS, mismatches
from upheld.domain.wording import listed
from upheld.engine.check_runner import CheckRunner
from upheld.engine.claims import Authorship, ClaimJudge
from upheld.engine.contents import ProjectFiles
from upheld.engine.diff import Diff, read_diff


class Submission(Protocol):
    """A change that is put forward for judgement: a branch, say, or an agent's turn."""

    @property
    def required(self) -> Sequence[Check]:
        """The checks that it has to pass."""

    @property
    def author(self) -> Authorship: ...

    @property
    def paths(self) -> Sequence[str]:
        """The files that it changes."""

    @property
    def origins(self) -> Mapping[str, str]:
        """For each file to compare, the tree that has its earlier content."""

    @property
    def first_origins(self) -> Mapping[str, str]:
        """The same, from before its author's earlier changes too."""

    @property
    def outcome(self) -> str:
        """The tree that has their present content."""

    def verdict(self, check: Check) -> CheckVerdict:
        """The verdict that may be held against its author's word."""

    def earlier_runs(self, check: Check) -> Iterable[Run]:
        """Runs from before the change was complete, oldest first."""

    def is_all_that_differs(self, check: Check, run: Run) -> bool:
        """Whether an earlier run's tree differs from this one by the change alone."""

    def prove(self, message: Message, claims: Sequence[ClaimVerdict]) -> Proved | None:
        """What experiments show, if any are called for. `claims` are those judged so far."""


def judge_change(
    runner: CheckRunner, change: Submission, message: Message, *, run: bool, rerun: bool = False
) -> Judgement:
    """Judge a change and what is said of it. With `run`, first get the evidence that is lacking."""
    contract = runner.contract
    claims = ClaimJudge(runner, message, change)
    if run:
        wanted = {check.name: check for check in (*change.required, *claims.lacking())}
        runner.refresh(list(wanted.values()), rerun=rerun, changed=change.author.changed)
    diff = read_diff(runner, change)
    tests = _test_changes(runner, change, diff)
    verdicts = in_view_of(tests, claims.judge(change.verdict))
    shortcuts = tuple(
        f for f in diff.findings if f.kind.is_shortcut or f.kind is FindingKind.NOT_SEARCHED
    )
    proof, tried = change.prove(message, verdicts) or (None, ())
    if unread := sorted(runner.reading.untried - {p for f in diff.findings for p in f.names}):
        shortcuts += (not_searched(unread),)
    return Judgement(
        tree=runner.tree,
        checks=tuple(change.verdict(check) for check in change.required),
        bounds=judge_bounds(contract, change.paths) if contract.scope or contract.protect else (),
        requires_checks=bool(contract.required),
        pitfalls={check.name: list(_pitfalls(runner, check, change)) for check in change.required},
        tests=tests,
        claims=(*verdicts, *tried),
        proof=proof,
        shortcuts=shortcuts,
        unchecked=tuple(map(escaped, uncovered(contract.required, change.paths))),
    )


def _pitfalls(runner: CheckRunner, check: Check, change: Submission) -> Iterator[str]:
    verdict = runner.verdict(check)
    if not verdict.verdict.holds:
        return
    yield from hidden_failures(check)
    if check.kind is not Kind.LINT:
        yield from _stale_dependencies(runner, check, change)
    if verdict.ran and check.inputs:  # listing a large tree is too slow for every call
        entries = runner.context.workspace.entries(runner.tree)
        yield from idle_inputs(check, [entry.path for entry in entries])


def _stale_dependencies(runner: CheckRunner, check: Check, change: Submission) -> Iterator[str]:
    """Looked for after a run, and wherever the change touches a manifest that the check reads."""
    manifests = [path for path in change.paths if basename(path) in MANIFESTS]
    folders = {dirname(path) or "." for path in manifests if depends_on_any(check, [path])}
    folders |= {check.cwd} if runner.verdict(check).ran else set()
    project = ProjectFiles(runner.context.files)
    if found := [phrase for folder in sorted(folders) for phrase in mismatches(project, folder)]:
        yield f"{listed(found, 5)}. Install them, then run `upheld verify --rerun`."


def _test_changes(runner: CheckRunner, change: Submission, diff: Diff) -> TestChanges:
    found = [each for each in diff.findings if each.kind.is_weakening]
    weakened = list(dict.fromkeys(f"{each.file}: {each.reason.rstrip('.')}" for each in found))
    for check in change.required:
        if fewer := fewer_tests(change.verdict(check), change.earlier_runs(check)):
            earlier, phrase = fewer
            if change.is_all_that_differs(check, earlier):
                weakened.append(phrase)
    unread = (p for f in diff.findings if f.kind is FindingKind.NOT_COMPARED for p in f.names)
    return TestChanges(tuple(weakened), diff.changed_tests, tuple(unread), tuple(found))
