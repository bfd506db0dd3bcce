"""How long a check should be expected to take."""

from collections.abc import Sequence

from upheld.domain.evidence.history import Run


def expected_seconds(newest_first: Sequence[Run]) -> float:
    """By the last run that tells. A failure may have ended early, and none at all gives 0."""
    for run in newest_first:
        seconds = run.evidence.ending.duration_ms / 1000
        if run.evidence.ending.timed_out:
            return 2 * seconds  # all that is known is "longer"
        if run.outcome.verdict.holds:
            return seconds
    return max((run.evidence.ending.duration_ms / 1000 for run in newest_first), default=0)
