"""How long a check should be expected to take, and which to run first."""

from collections.abc import Sequence

from upheld.domain.evidence.history import Run
from upheld.domain.verdicts import Verdict

_LEAST_SECONDS = 0.5  # below this, differences in pace are noise, and nobody is kept waiting


def expected_seconds(newest_first: Sequence[Run]) -> float:
    """By the last run that tells. A failure may have ended early, and none at all gives 0."""
    for run in newest_first:
        seconds = run.evidence.ending.duration_ms / 1000
        if run.evidence.ending.timed_out:
            return 2 * seconds  # all that is known is "longer"
        if run.outcome.verdict.holds:
            return seconds
    return max((run.evidence.ending.duration_ms / 1000 for run in newest_first), default=0)


def failures_per_second(newest_first: Sequence[Run]) -> float:
    """How soon a check brings bad news. A new one counts as quick, and as likely to fail as not."""
    verdicts = [run.outcome.verdict for run in newest_first]
    settled = len(verdicts) - verdicts.count(Verdict.UNKNOWN)
    chance = (verdicts.count(Verdict.FAIL) + 1) / (settled + 2)  # the mean under a uniform prior
    return chance / max(expected_seconds(newest_first), _LEAST_SECONDS)
