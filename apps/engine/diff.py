"""What the text of a change shows: weakened tests and shortcuts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from attrs import evolve, frozen

from upheld.domain.canonical import escaped
from upheld.domain.change.shortcuts.search import (
    MAX_FINDINGS,
    find_shortcuts,
    may_hold_shortcut,
    not_searched,
    tests_near,
)
from upheld.domain.change.weakening.paths import bears_on_tests, is_too_large, may_matter
from upheld.domain.errors import TreeGoneError
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import listed
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import contents_of, versions_of
from upheld.engine.reading import Files


class Compared(Protocol):
    """The two sides of a change."""

    @property
    def origins(self) -> Mapping[str, str]:
        """For each file to compare, the tree that has its earlier content."""

    @property
    def first_origins(self) -> Mapping[str, str]:
        """The same, from before its author's earlier changes too."""

    @property
    def outcome(self) -> str:
        """The tree that has their present content."""


@frozen
class Diff:
    findings: tuple[Finding, ...]  # with those that tell of files which were not read
    changed_tests: tuple[str, ...]  # test files that were added or changed


def read_diff(runner: CheckRunner, change: Compared) -> Diff:
    weakenings, changed_tests, uncompared = _weakenings(runner, change)
    shortcuts, unsearched = _shortcuts(runner, change)
    findings = [*weakenings, *shortcuts]
    if uncompared:
        findings.append(_not_compared(uncompared))
    if unread := sorted({*unsearched} - {*uncompared}):
        findings.append(not_searched(unread))
    return Diff(tuple(findings), tuple(changed_tests))


def _not_compared(paths: Sequence[str]) -> Finding:
    return Finding(
        kind=FindingKind.NOT_COMPARED,
        reason=f"Cannot tell whether tests were weakened in {listed(paths)}: too large or too "
        "slow to compare, not parsed, or not here.",
        advice="Split a file of over 1 MiB, mend a syntax error, and clone without --filter.",
        names=tuple(map(escaped, paths)),
    )


def _shortcuts(runner: CheckRunner, change: Compared) -> tuple[tuple[Finding, ...], list[str]]:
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
    runner: CheckRunner, change: Compared, origins: Mapping[str, str]
) -> tuple[tuple[Finding, ...], list[str]]:
    workspace = runner.context.workspace
    relevant = {path: tree for path, tree in origins.items() if may_hold_shortcut(path)}
    versions = versions_of(workspace, relevant, change.outcome) if relevant else {}
    # A search seldom asks for the tests near a file, and cannot fetch them. It is then repeated.
    tests: dict[str, list[bytes]] = {}

    def search(files: Files) -> tuple[tuple[Finding, ...], list[str]]:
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


def _weakenings(
    runner: CheckRunner, change: Compared
) -> tuple[list[Finding], Sequence[str], list[str]]:
    found, changed, unread = _compare_tests(runner, change, change.origins)
    if found and change.first_origins != change.origins:
        # To take back a test that the same author added weakens nothing.
        overall, _, unknown = _compare_tests(runner, change, change.first_origins)
        places = {(each.kind, each.file) for each in overall}
        unread = sorted({*unread} | ({each.file or "" for each in found} & {*unknown}))
        found = [each for each in found if (each.kind, each.file) in places]
    found = [
        evolve(
            each,
            file=each.file and escaped(each.file),
            test=each.test and escaped(each.test),
            reason=f"{escaped(each.reason).rstrip('.')}.",
        )
        for each in found
    ]
    return found, changed, unread


def _compare_tests(
    runner: CheckRunner, change: Compared, origins: Mapping[str, str]
) -> tuple[list[Finding], Sequence[str], list[str]]:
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
