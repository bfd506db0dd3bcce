"""When a test that passes with the change and without it is just what was wanted."""

from collections.abc import Callable, Sequence

from upheld.domain.change.proof.model import note
from upheld.domain.claims.model import ClaimKind, Message
from upheld.domain.findings import Finding, FindingKind

REWORDED = (
    "reworded"  # the subject of a finding on an old test that has no more to check than before
)


def in_view_of_refactoring(
    found: Sequence[Finding], message: Message, tests_came_first: Callable[[], bool]
) -> list[Finding]:
    """Unless a fix is claimed, such a test is no finding if:

    1. it is an old one, reworded;
    2. the message says that behaviour is unchanged;
    3. it ran, or was committed, before the source changed.
    """
    if any(claim.says_fixed for claim in message.testable):
        return list(found)
    indifferent = [each for each in found if each.kind is FindingKind.TEST_PASSES_WITHOUT_CHANGE]
    rest = [each for each in found if each not in indifferent]
    new = [each for each in indifferent if each.subject != REWORDED]  # 1
    says_so = any(claim.kind is ClaimKind.BEHAVIOUR_UNCHANGED for claim in message.testable)
    if new and (says_so or tests_came_first()):  # 2, 3
        return [*rest, note("The new tests pass before and after the change, as in a refactor.")]
    return [*rest, *new]
