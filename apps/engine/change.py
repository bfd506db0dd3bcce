"""The one judge of a change: for `verify` and the gate, and through `verify` for `review` and the
report. A new kind of finding is added here, once.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from posixpath import basename, dirname
from typing import TYPE_CHECKING, Protocol

from attrs import evolve

from upheld.domain.canonical import escaped
from upheld.domain.change.bounds import judge_bounds
from upheld.domain.change.coverage import uncovered
from upheld.domain.change.findings import ChangeFinding
from upheld.domain.change.judgement import Judgement, Proved, TestChanges, fewer_tests, in_view_of
from upheld.domain.change.shortcuts.search import (
    MAX_FINDINGS,
    find_shortcuts,
    may_hold_shortcut,
    not_searched,
    tests_near,
)
from upheld.domain.change.weakening.paths import bears_on_tests, is_too_large, may_matter
from upheld.domain.claims.model import Message
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.inputs import depends_on_any, idle_inputs
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.run_line import hidden_failures
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.errors import TreeGoneError
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Kind
from upheld.domain.tools.installed import MANIFESTS, mismatches
from upheld.domain.wording import listed
from upheld.engine.check_runner import CheckRunner
from upheld.engine.claims import Authorship, ClaimJudge
from upheld.engine.contents import ProjectFiles, contents_of, versions_of
from upheld.engine.reading import Files

if TYPE_CHECKING:
    from upheld.domain.change.weakening.model import Weakening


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
    tests = _test_changes(runner, change)
    verdicts = in_view_of(tests, claims.judge(change.verdict))
    shortcuts, unsearched = _shortcuts(runner, change)
    proof, tried = change.prove(message, verdicts) or (None, ())
    if unread := sorted({*unsearched, *runner.reading.untried} - {*tests.unread}):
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


def _shortcuts(
    runner: CheckRunner, change: Submission
) -> tuple[tuple[ChangeFinding, ...], list[str]]:
    """The shortcuts, and the unread files."""
    found, unread = _search_for_shortcuts(runner, change, change.origins)
    if found and change.first_origins != change.origins:
        # To revise what the same author wrote a turn ago takes nothing from the project.
        overall, unknown = _search_for_shortcuts(runner, change, change.first_origins)
        places = {(each.kind, each.file) for each in overall}
        unread += {each.file for each in found if each.file} & {*unknown}
        found = tuple(each for each in found if (each.kind, each.file) in places)
    return found, unread


def _search_for_shortcuts(
    runner: CheckRunner, change: Submission, origins: Mapping[str, str]
) -> tuple[tuple[ChangeFinding, ...], list[str]]:
    workspace = runner.context.workspace
    relevant = {path: tree for path, tree in origins.items() if may_hold_shortcut(path)}
    versions = versions_of(workspace, relevant, change.outcome) if relevant else {}
    # A search seldom asks for the tests near a file, and cannot fetch them. It is then repeated.
    tests: dict[str, list[bytes]] = {}

    def search(files: Files) -> tuple[tuple[ChangeFinding, ...], list[str]]:
        asked = defaultdict(list, tests)
        return find_shortcuts(files, asked.__getitem__), list(asked)

    (found, asked_about), unread = runner.reading.most(search, versions)
    if asked_about:
        for path in asked_about[:MAX_FINDINGS]:
            tests[path] = _tests_near(runner, path, origins[path])
        (found, _), unread = runner.reading.most(search, versions)
        unread += asked_about[MAX_FINDINGS:]
    return found, [*unread, *(relevant.keys() - versions.keys())]


def _tests_near(runner: CheckRunner, path: str, tree: str) -> list[bytes]:
    with suppress(TreeGoneError):
        near = tests_near(path, (entry.path for entry in runner.status.entries(tree)))
        return list(filter(None, contents_of(runner.context.workspace, tree, near).values()))
    return []


def _test_changes(runner: CheckRunner, change: Submission) -> TestChanges:
    found, changed, unread = _compare_tests(runner, change, change.origins)
    if found and change.first_origins != change.origins:
        # To take back a test that the same author added weakens nothing.
        overall, _, unknown = _compare_tests(runner, change, change.first_origins)
        unread = sorted({*unread} | ({each.path for each in found} & {*unknown}))
        places = {(each.kind, each.path) for each in overall}
        found = [each for each in found if (each.kind, each.path) in places]
    found = [evolve(each, path=escaped(each.path), detail=escaped(each.detail)) for each in found]
    weakened = list(dict.fromkeys(f"{each.path}: {each.detail.rstrip('.')}" for each in found))
    for check in change.required:
        if fewer := fewer_tests(change.verdict(check), change.earlier_runs(check)):
            earlier, phrase = fewer
            if change.is_all_that_differs(check, earlier):
                weakened.append(phrase)
    return TestChanges(tuple(weakened), tuple(changed), tuple(map(escaped, unread)), tuple(found))


def _compare_tests(
    runner: CheckRunner, change: Submission, origins: Mapping[str, str]
) -> tuple[list["Weakening"], Sequence[str], list[str]]:
    """The weakenings, the changed test files and the unread files."""
    checks = runner.contract.checks
    relevant = {path: tree for path, tree in origins.items() if bears_on_tests(path, checks)}
    versions = versions_of(runner.context.workspace, relevant, change.outcome) if relevant else {}
    unread = [path for path in relevant if path not in versions]
    changed = {}
    for path, (old, new) in versions.items():
        if old == new:
            continue
        if not any(is_too_large(path, content or b"") for content in (old, new)):
            changed[path] = versions[path]
        elif any(may_matter(path, content or b"") for content in (old, new)):
            unread.append(path)
    if not changed:
        return [], (), unread
    from upheld.domain.change.weakening.finding import SuiteChange, compare_suites  # slow to import

    def compare(files: Files) -> SuiteChange:
        before = {path: old for path, (old, _) in files.items() if old is not None}
        after = {path: new for path, (_, new) in files.items() if new is not None}
        return compare_suites(before, after, checks)

    suites, unreached = runner.reading.most(compare, changed)
    return list(suites.weakenings), suites.changed, [*unread, *unreached, *suites.unparsed]
