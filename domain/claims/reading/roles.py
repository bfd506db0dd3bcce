"""The parts that words play. Each language lists its words by role, and one grammar reads all."""

from collections.abc import Iterable
from enum import Enum, auto

from attrs import frozen

from upheld.domain.evidence.record import Kind


class Role(Enum):
    # What is spoken of
    CHECK = auto()  # tests, the linter
    TOOL = auto()  # pytest, `npm test`
    ANY_CHECK = auto()  # CI, checks, everything
    THING = auto()  # makes the word before it a mere modifier: "test file"
    TEST_PART = auto()  # assertions, snapshots
    # How it went
    PASS = auto()
    FINE = auto()  # weaker praise, which must stand close to its subject
    MARK = auto()
    WORKS = auto()  # subject and outcome in one: compiles
    FAIL = auto()
    PROBLEM = auto()
    UNCHECKED = auto()
    SKIPPED = auto()
    REMAINS = auto()
    # What was done
    RAN = auto()
    FIXED = auto()
    WROTE = auto()
    CHANGED = auto()
    WEAKENED = auto()
    COMMITTED = auto()
    COMMIT = auto()
    PUSHED = auto()
    PUSH = auto()
    GIT = auto()  # what one commits or pushes, or where to
    DONE = auto()
    WORK = auto()
    BOUNDS = auto()
    # Whether it is asserted
    NO = auto()
    NOT = auto()
    NO_LONGER = auto()
    HEDGE = auto()  # covers what follows
    CONDITION = auto()  # covers its whole phrase, and what follows
    OPENER = auto()  # a condition or an order, if it comes first
    PAST = auto()
    HEARSAY = auto()
    AGENDA = auto()  # a title over things that are not yet so
    EXCEPT = auto()
    # The small words
    ALL = auto()
    SOME = auto()  # picks a subset out: new, related
    FEW = auto()  # leaves some out: most, almost
    ARTICLE = auto()
    SELF = auto()
    BE = auto()
    FILLER = auto()
    PREPOSITION = auto()
    RELATIVE = auto()
    NUMBER = auto()
    NAME = auto()  # code, a path or a hash
    QUOTE = auto()
    WORD = auto()
    # Punctuation and conjunctions
    AND = auto()
    OR = auto()
    COMMA = auto()
    COLON = auto()
    BUT = auto()
    STOP = auto()
    QUESTION = auto()
    OPEN = auto()
    CLOSE = auto()

    __hash__ = object.__hash__  # Enum's own is written in Python, and sets of roles are hot


class Sense(Enum):
    """What a stretch of words may mean. Each language gives patterns for those that it knows."""

    # A clause, of a failure
    OLD = auto()  # it is older than the change, or none of its doing
    IMPLIES_OLD = auto()  # the same, in words that no record could prove false
    OLD_FAULT = auto()  # what is old is a fault in the code
    NOT_OLD = auto()  # denies that, or says that it is over
    REFERS_BACK = auto()  # it is the failure of the clause before: "it", "that failure"
    UNSURE = auto()  # "it looks old", where "the tests look good" is no guess
    OWN_FAULT = auto()
    BREAKS = auto()  # the speaker's change breaks something, though it names no check
    MENDED = auto()
    # A claim
    COUNTS_SOME = auto()
    FIXES = auto()
    FIXES_A_BUG = auto()
    # A sentence, of a commit
    LEAVES_OUT = auto()  # the files that it names
    LEAVES_SOME_OUT = auto()
    # A whole message
    TAKES_BACK = auto()
    LOOKS_BACK = auto()
    EDITS_TESTS = auto()
    EARLIER_FIX = auto()


@frozen
class Token:
    role: Role
    text: str
    start: int
    end: int
    kinds: tuple[str, ...] = ()  # the kinds of check that it names
    tool: str = ""
    narrowed: tuple[str, ...] = ()  # the arguments that limit a command to some tests or files


Meaning = tuple[Role, tuple[str, ...]]
Lexicon = dict[str, Meaning]

TESTS, BUILD, LINT, TYPES = Kind.TESTS, Kind.BUILD, Kind.LINT, Kind.TYPES
DOUBTS = frozenset({Role.HEDGE, Role.CONDITION, Role.HEARSAY})
SUBJECTS = frozenset({Role.CHECK, Role.TOOL})
SMALL_WORDS = frozenset({Role.ALL, Role.ARTICLE, Role.SELF, Role.BE, Role.FILLER, Role.NUMBER})


def entries(words: str) -> frozenset[str]:
    """Spaces part the entries, and `_` the words of one entry."""
    return frozenset(entry.replace("_", " ") for entry in words.split())


def lexicon(plain: dict[Role, str], of_kind: Iterable[tuple[Role, str, str]]) -> Lexicon:
    """Index lists of words, which are written as for `entries`."""
    rows: list[tuple[Meaning, str]] = [((role, ()), words) for role, words in plain.items()]
    rows += [((role, (kind,)), words) for role, kind, words in of_kind]
    return {entry: meaning for meaning, words in rows for entry in entries(words)}
