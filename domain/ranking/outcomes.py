"""What the ranking learns from."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple


class AgentOutcome(NamedTuple):
    """One success or failure. A `task` of None is shared with nobody."""

    agent: str
    task: str | None
    success: bool
    time: datetime | None = None
    weight: float = 1.0

    def is_within(self, since: datetime | None, until: datetime | None) -> bool:
        """Whether it falls from `since` up to, but not at, `until`. An undated one always does."""
        if self.time is None:
            return True
        return (since is None or since <= self.time) and (until is None or self.time < until)


def aged(
    outcomes: Iterable[AgentOutcome], now: datetime, half_life: timedelta
) -> list[AgentOutcome]:
    """Halve each weight for every `half_life` of age. Undated and future outcomes keep theirs."""
    return [
        outcome._replace(weight=outcome.weight * 0.5 ** ((now - outcome.time) / half_life))
        if outcome.time is not None and outcome.time < now
        else outcome
        for outcome in outcomes
    ]
