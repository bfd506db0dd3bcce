"""Tell which test became which, through renames, moves and light edits."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import pairwise

from upheld.domain.change.languages.model import Test
from upheld.domain.change.model import FileChange, TestPair

_ALIKE = 0.6  # the share of words and word pairs that a lightly edited test keeps
_RELATED = 0.3  # the same, for one that was rewritten
_FILLERS = {"test", "should", "the", "with", "when", "and", "for", "not"}
_MOST_CANDIDATES = 8
_COMMON = 50  # a feature of more tests than this tells none apart

_IDENTITIES: tuple[Callable[[Test], Hashable], ...] = (
    lambda test: (test.path, test.title, test.body),
    lambda test: (test.path, test.title),
    lambda test: (test.name, test.body),
    lambda test: test.body or test,
    lambda test: test.title,
    lambda test: (test.path, test.name),
)


class SimilarTests:
    """Finds the few tests most like a given one, without comparing every pair."""

    def __init__(self, tests: Iterable[Test]) -> None:
        self._holders: dict[Hashable, list[Test]] = defaultdict(list)
        for test in tests:
            for feature in _features(test):
                self._holders[feature].append(test)

    def nearest(self, test: Test) -> list[Test]:
        shared: Counter[Test] = Counter()
        for feature in _features(test):
            if len(holders := self._holders.get(feature, [])) <= _COMMON:
                shared.update(holders)
        return [other for other, _ in shared.most_common(_MOST_CANDIDATES)]


def paired_tests(files: Collection[FileChange]) -> tuple[TestPair, ...]:
    """A test that moves to a file which no runner collects is gone, and one there is new."""
    pairs: list[TestPair] = []
    for is_collected in (True, False):
        read = [file.test_files for file in files if file.is_collected is is_collected]
        old = [test for before, _ in filter(None, read) for test in before.tests]
        new = [test for _, after in filter(None, read) for test in after.tests]
        successors = _successors(old, new)
        pairs += (TestPair(test, successors.get(test)) for test in old)
        pairs += (TestPair(None, test) for test in _without(new, successors.values()))
    return tuple(pairs)


def _successors(old: Sequence[Test], new: Sequence[Test]) -> dict[Test, Test]:
    """What each old test is now. No two have the same successor."""
    paired: dict[Test, Test] = {}
    for identity in _IDENTITIES:
        waiting = defaultdict(list)
        for test in reversed(_without(new, paired.values())):
            waiting[identity(test)].append(test)
        for test in _without(old, paired):
            if same := waiting.get(identity(test)):
                paired[test] = same.pop()
    index = SimilarTests(_without(new, paired.values()))
    scored = [
        (_likeness(test, other), test, other)
        for test in _without(old, paired)
        for other in index.nearest(test)
    ]
    taken = set()
    for likeness, test, other in sorted(scored, key=lambda entry: -entry[0]):
        if likeness >= _ALIKE and test not in paired and other not in taken:
            paired[test] = other
            taken.add(other)
    return paired | _rewritten_in_place(old, new, paired)


def _rewritten_in_place(
    old: Sequence[Test], new: Sequence[Test], paired: Mapping[Test, Test]
) -> dict[Test, Test]:
    """A test that was renamed and rewritten stands where it stood, and keeps some of its name."""
    newcomers = _by_place(new, {test: test for test in paired.values()})
    return {
        was: now
        for place, gone in _by_place(old, paired).items()
        for was, now in zip(gone, newcomers.get(place, ()), strict=False)
        if _is_rewrite(was, now)
    }


def _by_place(tests: Sequence[Test], known: Mapping[Test, Test]) -> dict[Hashable, list[Test]]:
    """The tests that are not `known`, by their file and the known test before them."""
    places: dict[Hashable, list[Test]] = defaultdict(list)
    previous: dict[str, Test] = {}
    for test in tests:
        if test in known:
            previous[test.path] = known[test]
        else:
            places[test.path, previous.get(test.path)].append(test)
    return places


def _is_rewrite(was: Test, now: Test) -> bool:
    old_name, new_name = (
        {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", test.name)} - _FILLERS
        for test in (was, now)
    )
    shared = len(old_name & new_name)
    keeps_its_name = shared > 0 and 2 * shared >= min(len(old_name), len(new_name))
    is_related = keeps_its_name or (shared > 0 and _likeness(was, now) >= _RELATED)
    return is_related and len(now.assertions) >= max(1, len(was.assertions))


def _features(test: Test) -> dict[Hashable, None]:
    """Its words and pairs of words, as a set that keeps its order."""
    words = (*test.body, *(word for case in test.cases for word in case))
    return dict.fromkeys((*words, *pairwise(words)))


def _likeness(one: Test, other: Test) -> float:
    first, second = _features(one).keys(), _features(other).keys()
    # A test that only grew is still there, so the old one's size counts for more.
    return 4 * len(first & second) / (3 * len(first) + len(second))


def _without(tests: Sequence[Test], gone: Iterable[Test]) -> list[Test]:
    excluded = set(gone)
    return [test for test in tests if test not in excluded]
