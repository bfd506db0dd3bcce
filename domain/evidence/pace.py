"""How long a check should be expected to take, and which to run first."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from upheld.domain.evidence.history import Run
from upheld.domain.verdicts import Verdict

_RUNS_WEIGHED = 3
_TIMEOUTS_COUNT_FOR = timedelta(days=1)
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


def is_surely_slower(newest_first: Sequence[Run], seconds: float, now: datetime) -> bool:
    """Whether it is not worth starting with so little time.

    One slow run may have been a cold one, so it takes at least two, and no quick one among the
    latest. Runs that were cut short count for a day, after which it is tried again.
    """
    telling = [
        run
        for run in newest_first
        if not run.evidence.ending.timed_out or now - run.time < _TIMEOUTS_COUNT_FOR
        if run.outcome.verdict.holds or expected_seconds([run]) >= seconds
    ][:_RUNS_WEIGHED]
    return len(telling) > 1 and all(expected_seconds([run]) >= seconds for run in telling)


def failures_per_second(newest_first: Sequence[Run]) -> float:
    """How soon a check brings bad news. A new one counts as quick, and as likely to fail as not."""
    verdicts = [run.outcome.verdict for run in newest_first]
    settled = len(verdicts) - verdicts.count(Verdict.UNKNOWN)
    chance = (verdicts.count(Verdict.FAIL) + 1) / (settled + 2)  # the mean under a uniform prior
    return chance / max(expected_seconds(newest_first), _LEAST_SECONDS)
