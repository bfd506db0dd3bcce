"""Compare the tests and snapshots before an edit with those after it.

A test is weaker than the one that it was (see `pairing`) if it gained a mark, or lost assertions or
cases. But honest work moves things about, so nothing is reported as lost until it has been looked
for among the *arrivals*: all that the edit added, in any file.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set

from attrs import evolve, frozen

from upheld.domain.change.languages.model import COMPUTED, Test, TestFile, TestMark, Words, literals
from upheld.domain.change.model import Change
from upheld.domain.change.pairing import SimilarTests
from upheld.domain.files import is_snapshot, text_of
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import counted

ON_A_CONDITION = "on a condition"  # the subject of a finding on such a skip

_CHECKING_NAMES = ("assert", "check", "verify", "expect", "validate", "ensure")
_ERROR_MATCHERS = {"match", "assertRaisesRegex", "assertWarnsRegex", "Is", "ErrorIs", "EqualError"}
_ABOUT_AN_ERROR = r"(?i)err|^exc|warn|^(value|message|raises|assertRaises|exit_code)$"
_KEPT = 0.5  # the share of its names that a test keeps when it is merged into another

# Jest, Vitest and node:test, then syrupy, keep many named snapshots in one file.
_SNAPSHOT_HEADING = r"(?m)^(?:exports\[[`'\"]|# name: )(.+?)(?:[`'\"]\] =|$)"
_INSTA_HEADER = r"(?s)\A---\n.*?\n---\n"  # says where the assertion is, not what it expects


@frozen
class _Arrivals:
    """What the edit added anywhere, and so where a missing piece may have gone."""

    assertions: Set[Words]
    cases: Set[Words]
    helpers: Set[str]  # the functions that assert
    values: Set[str]
    hosts: SimilarTests  # the tests that are new or changed


def weakened_tests(change: Change) -> Iterator[Finding]:
    collected = change.within(lambda path: change.files[path].is_collected)
    arrivals = _arrivals(change, collected)
    added = collected.tests_now(lambda pair: pair.before is None)
    added_under = defaultdict(list)
    for test in added:
        for depth in range(1, len(test.groups) + 1):
            added_under[test.path, *test.groups[:depth]].append(test)
    for was, now in ((pair.before, pair.after) for pair in collected.tests if pair.before):
        if now:
            new_subtests = added_under[now.path, *now.groups, now.name]
            yield from _changes(was, _with_subtests(now, new_subtests), arrivals)
        elif TestMark.SKIPPED not in was.marks and not _lives_on(was, arrivals):
            yield Finding(
                kind=FindingKind.TEST_REMOVED,
                file=was.path,
                test=was.title,
                reason=f"{was.title} was removed",
            )
    for test in added:
        if TestMark.FOCUSED in test.marks:
            yield _at(test, FindingKind.TEST_SKIPPED, f"{test.title} {TestMark.FOCUSED}")
    for earlier, later in _test_files(collected):
        yield from _gutted_helpers(earlier, later, arrivals)


def _with_subtests(test: Test, subtests: Iterable[Test]) -> Test:
    """A test that was divided into subtests still checks what they do."""
    live = [test, *(each for each in subtests if each.marks <= test.marks)]
    return evolve(
        test,
        assertions=tuple(assertion for each in live for assertion in each.assertions),
        cases=tuple(case for each in live for case in each.cases),
    )


def _test_files(change: Change) -> list[tuple[TestFile, TestFile]]:
    return [versions for file in change.files.values() if (versions := file.test_files)]


def _arrivals(change: Change, collected: Change) -> _Arrivals:
    """Helpers and tables may be in any file, but only a test that is `collected` runs them."""
    files = _test_files(change)
    assertions: set[Words] = set()
    cases: set[Words] = set()
    hosts = []
    called = {word for test in collected.tests_now() for word in test.body}
    for earlier, later in files:
        # A test that is no longer collected looks like a new helper, but nothing calls it.
        for name in later.helpers.keys() & called:
            assertions |= set(later.helpers[name]) - set(earlier.helpers.get(name, ()))
        for name in later.tables.keys() & called:
            cases |= set(later.tables[name]) - set(earlier.tables.get(name, ()))
    for pair in collected.tests:
        was, now = pair.before or Test(path="", name=""), pair.after
        is_changed = now and (was.body, was.cases) != (now.body, now.cases)
        if now and is_changed and TestMark.SKIPPED not in now.marks:
            assertions |= set(now.assertions) - set(was.assertions)
            cases |= set(now.cases) - set(was.cases)
            hosts.append(now)
    helpers = {name for _, new in files for name, held in new.helpers.items() if held}
    values = {value for host in hosts for value in literals(_everything(host))}
    return _Arrivals(assertions, cases, helpers, values, SimilarTests(hosts))


def _changes(was: Test, now: Test, arrivals: _Arrivals) -> Iterator[Finding]:
    added = now.marks - was.marks
    if TestMark.SKIPPED in was.marks:
        added &= {TestMark.FOCUSED}
    if mark := next((mark for mark in TestMark if mark in added), None):
        skip = _at(now, FindingKind.TEST_SKIPPED, f"{now.title} {mark}")
        yield (
            evolve(skip, subject=ON_A_CONDITION) if added == {TestMark.SKIPPED_SOMETIMES} else skip
        )
    if added - {TestMark.SKIPPED_SOMETIMES}:  # or else it may still run, and what it lost counts
        return
    if lost := _lost_assertions(was, now, arrivals):
        detail = f"{now.title} lost {counted(lost, 'assertion')}"
        yield _at(now, FindingKind.ASSERTION_REMOVED, detail)
    if dropped := _dropped_cases(was, now, arrivals):
        detail = f"{now.title} lost {counted(dropped, 'case')}"
        yield _at(now, FindingKind.CASES_DROPPED, detail)
    if set(was.snapshots) - set(now.snapshots) and set(now.snapshots) - set(was.snapshots):
        detail = f"the inline snapshot of {now.title} was rewritten"
        yield _at(now, FindingKind.SNAPSHOT_REWRITTEN, detail)


def _shortfall(
    old: Sequence[Words], new: Sequence[Words], moved: Set[Words]
) -> tuple[int, list[Words], list[Words]]:
    """By how many the pieces fell, which are nowhere now, and which are new here."""
    lost = [each for each in (Counter(old) - Counter(new)).elements() if each not in moved]
    gained = list((Counter(new) - Counter(old)).elements())
    return max(0, len(lost) - len(gained)), lost, gained


def _lost_assertions(was: Test, now: Test, arrivals: _Arrivals) -> int:
    count, lost, gained = _shortfall(was.assertions, now.assertions, arrivals.assertions)
    if not count or _are_folded_into_one_check_of_the_error(lost, was, now):
        return 0
    counted_already = set(_joined(now.assertions))
    for name in Counter(now.body) - Counter(was.body):
        is_checker = name.lstrip("_").lower().startswith(_CHECKING_NAMES)
        if name in arrivals.helpers or (
            is_checker and name not in counted_already and _is_custom(name)
        ):
            return 0
    # Several assertions folded into one, or into a loop, still mention the same values.
    values = literals(_joined(lost))
    if (gained or len(now.cases) > len(was.cases)) and values <= literals(_everything(now)):
        return 0 if values or now.assertions else count
    return count


def _are_folded_into_one_check_of_the_error(lost: Sequence[Words], was: Test, now: Test) -> bool:
    """As `raises(match=)` and `errors.Is` do, which need not repeat the values they replace."""
    new_words = Counter(now.body) - Counter(was.body)
    if not now.assertions or _ERROR_MATCHERS.isdisjoint(new_words):
        return False
    kept = set(_joined(now.assertions))
    return all(
        set(words) <= kept or any(re.search(_ABOUT_AN_ERROR, word) for word in words)
        for words in lost
    )


def _is_custom(name: str) -> bool:
    """A project's own checking function, not a framework's or a variable."""
    builtin = {"assert", "expect", "assertTrue", "assertFalse", "assertEqual", "assert_eq"}
    return name not in builtin and not name.startswith("expected")


def _dropped_cases(was: Test, now: Test, arrivals: _Arrivals) -> int:
    if any(case[:1] == (COMPUTED,) for case in set(now.cases) - set(was.cases)):
        return 0  # computed rows cannot be counted
    count, lost, _ = _shortfall(list(set(was.cases)), list(set(now.cases)), arrivals.cases)
    values = literals(_joined(lost))
    if count and values and not now.cases and values <= literals(now.body):
        return 0
    return count


def _lives_on(test: Test, arrivals: _Arrivals) -> bool:
    """Whether a test with no successor was split up, or merged into another."""
    has_moved = test.assertions and arrivals.assertions >= set(test.assertions)
    if has_moved and literals(test.body) <= arrivals.values:
        return True
    values = literals(_everything(test))
    names = {word for word in test.body if word.isidentifier()}
    for host in arrivals.hosts.nearest(test):
        words = set(_everything(host))
        is_live = host.marks <= test.marks and (host.assertions or not test.assertions)
        is_alike = len(names & words) >= _KEPT * len(names)
        if is_live and is_alike and (values or host.cases) and values <= words:
            return True
    return False


def _gutted_helpers(old: TestFile, new: TestFile, arrivals: _Arrivals) -> Iterator[Finding]:
    users = defaultdict(list)
    emptied = {name for name, held in new.helpers.items() if not held and old.helpers.get(name)}
    for test in new.tests if emptied else ():
        for name in emptied.intersection(test.body):
            users[name].append(test)
    for name, (test, *_) in sorted(users.items(), key=lambda entry: entry[0]):
        if not test.path.endswith(".rs") and not arrivals.assertions:
            detail = f"{name}, which {test.title} uses, no longer asserts anything"
            yield _at(test, FindingKind.ASSERTION_REMOVED, detail)


def _at(test: Test, kind: FindingKind, detail: str) -> Finding:
    return Finding(kind=kind, file=test.path, line=test.line, test=test.title, reason=detail)


def _everything(test: Test) -> Words:
    return _joined((test.body, *test.cases))


def _joined(pieces: Iterable[Words]) -> Words:
    return tuple(word for piece in pieces for word in piece)


def rewritten_snapshots(change: Change) -> Iterator[Finding]:
    """One that is only added or removed is silent: a removed test is reported by itself."""
    for path, file in change.files.items():
        if not is_snapshot(path) or file.before is None or file.after is None:
            continue
        old, new = map(_snapshots_in, file.contents)
        known = set(old.values())
        kept = set(new.values())
        for name, value in old.items():
            # Inserting a snapshot renumbers the later ones, whose values all remain.
            if new.get(name, value) != value and (value not in kept or kept <= known):
                detail = f"the snapshot {name}" if name else "the snapshot"
                yield Finding(
                    kind=FindingKind.SNAPSHOT_REWRITTEN, file=path, reason=f"{detail} was rewritten"
                )


def _snapshots_in(content: bytes) -> dict[str, str]:
    whole, *parts = re.split(_SNAPSHOT_HEADING, re.sub(_INSTA_HEADER, "", text_of(content)))
    if not parts:
        return {"": whole.strip()}
    return {name: value.strip() for name, value in zip(parts[::2], parts[1::2], strict=True)}
