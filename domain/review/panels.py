"""What can be said of a panel before any call is paid for."""

from collections.abc import Sequence

from upheld.domain.contracts.reviewer import Reviewer
from upheld.domain.maip.vocabulary import QUORUM, VERIFIERS
from upheld.domain.wording import counted, listed

ATTEMPTS = 2  # a bad answer is explained once
_CALLS_A_ROUND = 3  # a position, at most one challenge, and the rebuttal that it draws


def why_hopeless(panel: Sequence[Reviewer]) -> str | None:
    """Why it could never converge, if it could not."""
    if absent := [role for role in VERIFIERS if all(each.role != role for each in panel)]:
        return f"It has no {listed(absent)} reviewer, and needs all three classes (§7.1)."
    if len(panel) < QUORUM:
        return f"It has {counted(len(panel), 'reviewer')}, and needs {QUORUM} (§9.1)."
    return None


def most_calls(panel: Sequence[Reviewer], rounds: int) -> int:
    probes = sum(each.tier == "COLD" for each in panel)
    return ATTEMPTS * (probes + rounds * _CALLS_A_ROUND * len(panel))
