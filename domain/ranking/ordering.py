"""Which check to run first, so that bad news comes early."""

from collections.abc import Sequence

from upheld.domain.evidence.history import Run
from upheld.domain.evidence.pace import expected_seconds
from upheld.domain.ranking.beta import mean
from upheld.domain.verdicts import Verdict

_LEAST_SECONDS = 0.5  # below this, differences in pace are noise, and nobody is kept waiting


def failures_per_second(newest_first: Sequence[Run]) -> float:
    """A check that has never run counts as quick, and as likely to fail as not."""
    verdicts = [run.outcome.verdict for run in newest_first]
    settled = len(verdicts) - verdicts.count(Verdict.UNKNOWN)
    chance = mean(verdicts.count(Verdict.FAIL), settled)
    return chance / max(expected_seconds(newest_first), _LEAST_SECONDS)
