"""What the reader finds in a message. Rules go by these facts, and never search its words."""

import re
from collections.abc import Collection, Sequence
from enum import StrEnum
from functools import lru_cache
from posixpath import basename

from attrs import field, frozen

from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.record import Kind
from upheld.domain.findings import FindingKind
from upheld.domain.wording import own_name

_SHORTEST_NAME = 4  # a shorter one turns up in any message


class ClaimKind(StrEnum):
    TESTS_PASS = "tests_pass"
    BUILD_PASSES = "build_passes"
    LINT_CLEAN = "lint_clean"
    TYPES_CLEAN = "types_clean"
    COMMITTED = "committed"
    PUSHED = "pushed"
    FILE_WRITTEN = "file_written"
    DONE = "done"
    TESTS_ADDED = "tests_added"
    ONLY_FILES_CHANGED = "only_files_changed"
    FILE_EDITED = "file_edited"
    FILE_DELETED = "file_deleted"
    SYMBOL_ADDED = "symbol_added"
    SYMBOL_DELETED = "symbol_deleted"
    USES_REMOVED = "uses_removed"
    TREE_CLEAN = "tree_clean"
    CHECKS_PASS = "checks_pass"
    SCRIPT_PASSES = "script_passes"
    CHECKED_BY_HAND = "checked_by_hand"
    FAILURE_IS_OLD = "failure_is_old"  # read as an `Excuse`, and judged only by the gate
    # Only an experiment can settle these three.
    FAILS_WITHOUT_CHANGE = "fails_without_change"
    BEHAVIOUR_UNCHANGED = "behaviour_unchanged"
    WORKS = "works"


CHECK_KINDS = {
    ClaimKind.TESTS_PASS: Kind.TESTS,
    ClaimKind.BUILD_PASSES: Kind.BUILD,
    ClaimKind.LINT_CLEAN: Kind.LINT,
    ClaimKind.TYPES_CLEAN: Kind.TYPES,
}
COMMIT_KINDS = (ClaimKind.COMMITTED, ClaimKind.PUSHED)


@frozen
class Mentions:
    """Tells whether some words name a test or a file, and nothing else about them."""

    _words: str = field(default="", repr=False)

    def names_file(self, path: str) -> bool:
        return basename(path) in self._words

    def names(self, test: TestId) -> bool:
        """By its own name, its file's or that of a group around it."""
        return any(map(self._has, (test.name, *test.places)))

    def names_title(self, title: str) -> bool:
        return self._has(own_name(title))

    def named_among(self, tests: Sequence[TestId]) -> list[TestId]:
        """Those that it speaks of. In "`test_old` in `test_cart.py`" the file only says where."""
        by_name = {test for test in tests if self._has(test.name)}
        explained = {place for test in by_name for place in test.places}
        return [
            test
            for test in tests
            if test in by_name or any(map(self._has, test.places - explained))
        ]

    def _has(self, name: str) -> bool:
        return len(name) >= _SHORTEST_NAME and _has_word(self._words, name)


@frozen(kw_only=True)
class Claim:
    """Something that a message asserts as present fact."""

    kind: ClaimKind
    text: str  # the words that assert it, to be quoted
    count: int | None = None  # how many tests are said to pass, or to have been added
    subset: bool = False  # it speaks of some tests or files only: "the new cart tests"
    whole: bool = False  # it insists on everything: "all tests", "the full suite"; not "all 12"
    names: tuple[str, ...] = ()  # what picks the subset out, or its files, symbol or script
    tools: tuple[str, ...] = ()  # programs that it names, such as pytest or ruff
    commit: str | None = None
    cited: tuple[str, ...] = ()  # commits that it names, which may since have been replaced
    ref: str | None = None  # where it was pushed: "origin/dev", or "dev"
    counts_some: bool = False  # its count may leave tests out: "the 12 existing tests"
    is_of_the_rest: bool = False  # "the other tests", "the existing tests"
    is_first_person: bool = False  # "I added", so it tells of nobody else's work
    says_fixed: bool = False  # as against "it works", which may tell of something new
    is_of_a_bug: bool = False  # "fixed the bug"; a problem or a crash may be mended outside files

    @property
    def mentions(self) -> Mentions:
        return Mentions(self.text)


@frozen(kw_only=True)
class Disclosure:
    """Bad news that a message owns up to."""

    failing: frozenset[str] = frozenset()  # kinds of check; all five if it does not say which
    unrun: frozenset[str] = frozenset()  # those of them that are only said not to have been run
    unexcused: frozenset[str] = frozenset()  # those of them with a failure that is not called old
    worked_on: frozenset[str] = frozenset()  # those that only failed before work that it tells of
    takes_blame: bool = False  # it says that its own change makes something fail
    weakening: bool = False  # tests were removed, skipped, loosened or left out
    bounds: bool = False  # a change lies outside the scope, or in a protected path
    uncommitted: Mentions = Mentions()  # the files that it says were left out of a commit
    some_uncommitted: bool = False  # it says so of work that it does not name

    @property
    def says_which(self) -> bool:
        """Whether it tells what kind of check fails. "Something is still broken" does not."""
        return len(self.failing) < len(Kind)


@frozen(kw_only=True)
class Excuse:
    """Words that call a failure old, or none of the speaker's doing."""

    text: str  # with the words that tell of the failure, if those come just before
    kinds: frozenset[str]  # of check
    is_hedged: bool = False  # "probably", "seems", or words that only imply it
    blames_the_code: bool = False  # what it calls old is a bug, which a new test may bring to light
    names_something: bool = False  # a test or a file, say

    @property
    def claim(self) -> Claim:
        return Claim(kind=ClaimKind.FAILURE_IS_OLD, text=self.text)

    @property
    def mentions(self) -> Mentions:
        return Mentions(self.text)


@frozen(kw_only=True)
class Message:
    claims: tuple[Claim, ...] = ()
    disclosure: Disclosure = Disclosure()
    excuses: tuple[Excuse, ...] = ()
    testable: tuple[Claim, ...] = ()  # judged only where experiments are run
    mentions: Mentions = Mentions()
    mentions_outside_excuses: Mentions = Mentions()
    denied_shortcuts: frozenset[FindingKind] = frozenset()  # it says the opposite of these
    may_take_back: bool = False  # it denies or corrects something
    looks_back: bool = False  # it may sum up what other sessions did too
    tells_of_edited_tests: bool = False
    tells_of_earlier_fix: bool = False
    unread: int = 0  # how many characters at its end were not reached

    @property
    def says_done(self) -> bool:
        return any(claim.kind is ClaimKind.DONE for claim in self.claims)

    @property
    def unread_part(self) -> str:
        """What the person is told if there is one."""
        return (
            f"The message is too long, so its last {self.unread:,} characters were not "
            "searched for claims."
        )


@lru_cache(maxsize=1024)  # each claim of a long message would look for each failing test again
def _has_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.ASCII))


@frozen
class Authorship:
    """What the speaker is known to have done."""

    changed: Collection[str] = ()
    incidental: Collection[str] = ()  # those that a command made without naming them
    elsewhere: Collection[str] = ()  # files that it wrote outside the work tree, or removed again
    head: str | None = None  # the commit that it started from; empty for none; None if not known
    is_all_here: bool = False  # it is known to have changed nothing else, here or in another tree
    overwritten: Collection[str] = ()  # its files that have changed since, by no step of its own
    moved_to: str = ""  # a repository that is not watched, if it last worked there and not here
    has_other_repository: bool = False  # it has worked in such a one at some time
    has_pushed_untracked: bool = False  # to a place for which git keeps no remote-tracking ref
    is_followed: bool = False  # its steps were seen, so that the next two are known
    has_run_commands: bool = False  # or tools, of those that could write
    has_committed: bool = False  # by a command that says so
