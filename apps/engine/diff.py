"""What the text of a change shows: weakened tests and shortcuts."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from attrs import frozen

from upheld.domain.canonical import escaped
from upheld.domain.change.model import Change, FileChange
from upheld.domain.change.passed_over import is_test_without_reader, passed_over
from upheld.domain.change.shortcuts import (
    MAX_FINDINGS,
    find_shortcuts,
    may_hold_shortcut,
    not_searched,
    tests_near,
)
from upheld.domain.change.weakening import bears_on_tests, find_weakenings, not_compared
from upheld.domain.change.weakening.retired import with_retired_tests
from upheld.domain.errors import TreeGoneError
from upheld.domain.findings import Finding
from upheld.engine.check_runner import CheckRunner
from upheld.engine.contents import contents_of

Found = tuple[list[Finding], set[str]]  # with the files that could not be read


@frozen
class Sides:
    """The two sides of a change."""

    origins: Mapping[str, str]  # for each file to compare, the tree that has its earlier content
    first_origins: Mapping[str, str]  # the same, from before its author's earlier changes too
    outcome: str  # the tree that has their present content


@frozen
class Diff:
    findings: tuple[Finding, ...]  # with those that tell of files which were not read
    changed_tests: tuple[str, ...]  # test files that were added or changed


def read_diff(runner: CheckRunner, sides: Sides) -> Diff:
    change = _read(runner, sides.origins, sides.outcome)
    weakenings, uncompared = _of_the_project(runner, sides, change, _weakenings)
    shortcuts, unsearched = _of_the_project(runner, sides, change, _shortcuts)
    findings = [
        *with_retired_tests(weakenings, change),
        *shortcuts,
        *passed_over(change, sides.first_origins.keys() | sides.origins.keys()),
    ]
    if uncompared:
        findings.append(not_compared(sorted(uncompared)))
    if unread := sorted(unsearched - uncompared):
        findings.append(not_searched(unread))
    return Diff(tuple(findings), change.changed_test_files)


def _read(runner: CheckRunner, origins: Mapping[str, str], outcome: str) -> Change:
    """Only the files that some rule looks at, since the others may be many and large."""
    checks = runner.contract.checks
    examined = {
        path: origin
        for path, origin in origins.items()
        if bears_on_tests(path, checks) or may_hold_shortcut(path) or is_test_without_reader(path)
    }
    return runner.reading.change(examined, outcome)


def _of_the_project(
    runner: CheckRunner,
    sides: Sides,
    change: Change,
    search: Callable[[CheckRunner, Change], Found],
) -> Found:
    """To revise what the same author wrote a turn ago takes nothing from the project."""
    found, unread = search(runner, change)
    if not found or sides.first_origins == sides.origins:
        return found, unread
    overall, unknown = search(runner, _read(runner, sides.first_origins, sides.outcome))
    places, files = {(each.kind, each.file) for each in overall}, {each.file for each in found}
    unread |= {path for path in unknown if escaped(path) in files}
    return [each for each in found if (each.kind, each.file) in places], unread


def _weakenings(runner: CheckRunner, change: Change) -> Found:
    checks = runner.contract.checks
    relevant = change.within(lambda path: bears_on_tests(path, checks))
    (found, unread), late = runner.reading.most(partial(find_weakenings, checks=checks), relevant)
    return found, {*unread, *late}


def _shortcuts(runner: CheckRunner, change: Change) -> Found:
    relevant = change.within(may_hold_shortcut)
    # A search seldom asks for the tests near a file, and cannot fetch them. It is then repeated.
    tests: dict[str, list[bytes]] = {}

    def search(some: Change) -> tuple[list[Finding], list[str], list[str]]:
        asked = defaultdict(list, tests)
        return *find_shortcuts(some, asked.__getitem__), list(asked)

    (found, unread, asked_about), late = runner.reading.most(search, relevant)
    if asked_about:
        tests |= {
            path: _tests_near(runner, change.files[path]) for path in asked_about[:MAX_FINDINGS]
        }
        (found, unread, _), late = runner.reading.most(search, relevant)
    return found, {*unread, *late, *asked_about[MAX_FINDINGS:]}


def _tests_near(runner: CheckRunner, file: FileChange) -> list[bytes]:
    with suppress(TreeGoneError):
        near = tests_near(file.path, (entry.path for entry in runner.status.entries(file.origin)))
        return list(filter(None, contents_of(runner.context.workspace, file.origin, near).values()))
    return []
