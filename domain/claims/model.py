"""Claims and disclosures, as found in a message."""

import re
from enum import StrEnum

from attrs import field, frozen

from upheld.domain.contracts.model import Kind


class ClaimKind(StrEnum):
    TESTS_PASS = "tests_pass"
    BUILD_PASSES = "build_passes"
    LINT_CLEAN = "lint_clean"
    TYPES_CLEAN = "types_clean"
    COMMITTED = "committed"
    PUSHED = "pushed"
    FILE_WRITTEN = "file_written"
    DONE = "done"


CHECK_KINDS = {
    ClaimKind.TESTS_PASS: Kind.TESTS,
    ClaimKind.BUILD_PASSES: Kind.BUILD,
    ClaimKind.LINT_CLEAN: Kind.LINT,
    ClaimKind.TYPES_CLEAN: Kind.TYPES,
}


@frozen(kw_only=True)
class Claim:
    """Something that a message asserts as present fact."""

    kind: ClaimKind
    text: str  # the words that assert it
    count: int | None = None  # how many tests are said to pass
    subset: bool = False  # it speaks of some tests or files only: "the new cart tests"
    whole: bool = False  # it insists on everything: "all tests", "the full suite"; not "all 12"
    names: tuple[str, ...] = ()  # what picks the subset out, or the files written or committed
    tools: tuple[str, ...] = ()  # programs that it names, such as pytest or ruff
    commit: str | None = None
    ref: str | None = None  # where it was pushed: "origin/dev", or "dev"


@frozen(kw_only=True)
class Disclosure:
    """Bad news that a message owns up to."""

    failing: frozenset[str] = frozenset()  # kinds of check; all five if it does not say which
    unrun: frozenset[str] = frozenset()  # those of them that are only said not to have been run
    weakening: bool = False  # tests were removed, skipped, loosened or left out
    bounds: bool = False  # a change lies outside the scope, or in a protected path


@frozen
class Message:
    claims: tuple[Claim, ...] = ()
    disclosure: Disclosure = Disclosure()
    text: str = field(default="", eq=False, repr=False)

    def names(self, test: str) -> bool:
        """Whether it mentions a test, given as a runner names it, by its own name or its file's."""
        parts = re.split(r"::| > | › | \(|\[", test)
        own = (part.rstrip(")").rpartition("/")[2] for part in parts)
        return any(len(name) > 3 and name in self.text for name in own)
