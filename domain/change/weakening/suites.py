"""Compare the tests before an edit with those after it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from attrs import frozen

from upheld.domain.change.weakening.matching import Index, successors
from upheld.domain.change.weakening.model import (
    Mark,
    Source,
    Test,
    Weakening,
    WeakeningKind,
    Words,
    literals,
)
from upheld.domain.wording import counted

_CHECKING_NAMES = ("assert", "check", "verify", "expect", "validate", "ensure")
_KEPT = 0.5  # the share of its names that a test keeps when it is merged into another


@frozen
class _Arrivals:
    """What the edit added anywhere, and so where a missing piece may have gone."""

    assertions: Set[Words]
    cases: Set[Words]
    helpers: Set[str]  # the functions that assert
    values: Set[str]
    hosts: Index  # the tests that are new or changed


def compare(old: Sequence[Source], new: Sequence[Source]) -> Iterator[Weakening]:
    old_tests = [test for source in old for test in source.tests]
    new_tests = [test for source in new for test in source.tests]
    paired = successors(old_tests, new_tests)
    arrivals = _arrivals(old, new, paired)
    for was in old_tests:
        if now := paired.get(was):
            yield from _changes(was, now, arrivals)
        elif Mark.SKIPPED not in was.marks and not _lives_on(was, arrivals):
            yield Weakening(WeakeningKind.TEST_REMOVED, was.path, f"{was.title} was removed")
    inheritors = set(paired.values())
    for test in new_tests:
        if test not in inheritors and Mark.FOCUSED in test.marks:
            yield Weakening(WeakeningKind.TEST_SKIPPED, test.path, f"{test.title} {Mark.FOCUSED}")
    for earlier, later in zip(old, new, strict=True):
        yield from _gutted_helpers(earlier, later, arrivals)


def _arrivals(
    old: Sequence[Source], new: Sequence[Source], paired: Mapping[Test, Test]
) -> _Arrivals:
    predecessors = {now: was for was, now in paired.items()}
    assertions: set[Words] = set()
    cases: set[Words] = set()
    hosts = []
    called = {word for source in new for test in source.tests for word in test.body}
    for earlier, later in zip(old, new, strict=True):
        # A test that is no longer collected looks like a new helper, but nothing calls it.
        for name in later.helpers.keys() & called:
            assertions |= set(later.helpers[name]) - set(earlier.helpers.get(name, ()))
        for now in later.tests:
            was = predecessors.get(now, Test(path="", name=""))
            if (was.body, was.cases) != (now.body, now.cases) and Mark.SKIPPED not in now.marks:
                assertions |= set(now.assertions) - set(was.assertions)
                cases |= set(now.cases) - set(was.cases)
                hosts.append(now)
    helpers = {name for source in new for name, held in source.helpers.items() if held}
    values = {value for host in hosts for value in literals(_everything(host))}
    return _Arrivals(assertions, cases, helpers, values, Index(hosts))


def _changes(was: Test, now: Test, arrivals: _Arrivals) -> Iterator[Weakening]:
    added = now.marks - was.marks
    if Mark.SKIPPED in was.marks:
        added &= {Mark.FOCUSED}
    if mark := next((mark for mark in Mark if mark in added), None):
        yield Weakening(WeakeningKind.TEST_SKIPPED, now.path, f"{now.title} {mark}")
        return
    if lost := _lost_assertions(was, now, arrivals):
        detail = f"{now.title} lost {counted(lost, 'assertion')}"
        yield Weakening(WeakeningKind.ASSERTION_REMOVED, now.path, detail)
    if dropped := _dropped_cases(was, now, arrivals):
        detail = f"{now.title} lost {counted(dropped, 'case')}"
        yield Weakening(WeakeningKind.CASES_DROPPED, now.path, detail)
    if set(was.snapshots) - set(now.snapshots) and set(now.snapshots) - set(was.snapshots):
        detail = f"the inline snapshot of {now.title} was rewritten"
        yield Weakening(WeakeningKind.SNAPSHOT_REWRITTEN, now.path, detail)


def _shortfall(
    old: Sequence[Words], new: Sequence[Words], moved: Set[Words]
) -> tuple[int, list[Words], list[Words]]:
    """By how many the pieces fell, which are nowhere now, and which are new here."""
    lost = [each for each in (Counter(old) - Counter(new)).elements() if each not in moved]
    gained = list((Counter(new) - Counter(old)).elements())
    return max(0, len(lost) - len(gained)), lost, gained


def _lost_assertions(was: Test, now: Test, arrivals: _Arrivals) -> int:
    count, lost, gained = _shortfall(was.assertions, now.assertions, arrivals.assertions)
    if not count:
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


def _is_custom(name: str) -> bool:
    """A project's own checking function, not a framework's or a variable."""
    builtin = {"assert", "expect", "assertTrue", "assertFalse", "assertEqual", "assert_eq"}
    return name not in builtin and not name.startswith("expected")


def _dropped_cases(was: Test, now: Test, arrivals: _Arrivals) -> int:
    if any(case[:1] == ("...",) for case in set(now.cases) - set(was.cases)):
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


def _gutted_helpers(old: Source, new: Source, arrivals: _Arrivals) -> Iterator[Weakening]:
    users = defaultdict(list)
    emptied = {name for name, held in new.helpers.items() if not held and old.helpers.get(name)}
    for test in new.tests if emptied else ():
        for name in emptied.intersection(test.body):
            users[name].append(test)
    for name, (test, *_) in sorted(users.items(), key=lambda entry: entry[0]):
        if not test.path.endswith(".rs") and not arrivals.assertions:
            detail = f"{name}, which {test.title} uses, no longer asserts anything"
            yield Weakening(WeakeningKind.ASSERTION_REMOVED, test.path, detail)


def _everything(test: Test) -> Words:
    return _joined((test.body, *test.cases))


def _joined(pieces: Iterable[Words]) -> Words:
    return tuple(word for piece in pieces for word in piece)
