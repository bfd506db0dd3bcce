"""`rank` and `trust show`, as a host sees them: `engine.ranking`."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Any, TypedDict, Unpack

from attrs import frozen

from upheld.domain.errors import InputError
from upheld.domain.ranking.calibration import Calibration
from upheld.domain.ranking.coefficient import TrustChange
from upheld.domain.ranking.observations import Observation
from upheld.domain.ranking.outcomes import AgentOutcome, aged
from upheld.domain.ranking.posterior import Posterior, beats, is_too_close, pick, rank
from upheld.domain.wording import suggestion
from upheld.engine.context import Context
from upheld.engine.track_record import TRUTHFULNESS, TrackRecord

Rows = Sequence[tuple[Any, ...]]  # (agent, task, success), and perhaps a time
_GROUPINGS = ("agent", "model", "both")


class Filters(TypedDict, total=False):
    """The keywords that say which outcomes count, and how much."""

    kind: str
    by: str
    since: datetime | None
    until: datetime | None
    half_life: timedelta | None


@frozen(kw_only=True)
class _Selection:
    kind: str = TRUTHFULNESS
    by: str = "both"
    since: datetime | None = None
    until: datetime | None = None
    half_life: timedelta | None = None

    def __attrs_post_init__(self) -> None:
        if self.by not in _GROUPINGS:
            raise InputError(f"`by` cannot be {self.by!r}. {suggestion(self.by, _GROUPINGS)}")
        if not _is_zoned(self.since) or not _is_zoned(self.until):
            raise InputError("`since` and `until` must be datetimes with a time zone.")
        if self.half_life is not None and self.half_life <= timedelta(0):
            raise InputError("`half_life` must be more than zero.")


@frozen(kw_only=True)
class Ranked:
    agent: str
    mean: float
    low: float  # of the 90% interval
    high: float
    n: int
    beats_next: float | None
    too_close: bool  # to the next, to call


@frozen(kw_only=True)
class Explained:
    success: bool
    time: str
    summary: str
    pins: tuple[str, ...]


@frozen(kw_only=True)
class Reputation:
    agent: str
    coefficient: float
    events: tuple[TrustChange, ...]
    calibration: Calibration


class Rankings:
    """Agents by their outcomes. Given `outcomes` replace the ledger's, and need no repository."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def rank(self, outcomes: Rows | None = None, **filters: Unpack[Filters]) -> Sequence[Ranked]:
        """Every agent's estimated rate of success, best first."""
        posteriors = self._posteriors(_Selection(**filters), outcomes)
        return [
            _ranked(one, following) for one, following in zip_longest(posteriors, posteriors[1:])
        ]

    def pick(
        self, seed: int, outcomes: Rows | None = None, **filters: Unpack[Filters]
    ) -> str | None:
        """Who should have the next task, by Thompson sampling. None if there is no outcome."""
        posteriors = self._posteriors(_Selection(**filters), outcomes)
        return pick(posteriors, seed).agent if posteriors else None

    def explain(self, agent: str, **filters: Unpack[Filters]) -> Sequence[Explained]:
        observed = self._observed(_Selection(**filters))
        name = _meant(agent, {each.outcome.agent for each in observed})
        return [
            Explained(
                success=outcome.success,
                time=f"{outcome.time:%Y-%m-%d %H:%M}",
                summary=summary,
                pins=pins,
            )
            for outcome, summary, pins, _ in observed
            if outcome.agent == name
        ]

    def reputation(self, agent: str) -> Reputation:
        """Its trust coefficient and its calibration. One with no record has full trust."""
        record = TrackRecord(self._context)
        return Reputation(
            agent=agent,
            coefficient=record.coefficient(agent),
            events=tuple(record.trust_changes(agent)),
            calibration=record.calibration(agent),
        )

    def _observed(self, selection: _Selection) -> list[Observation]:
        observed = TrackRecord(self._context).observed(selection.kind, selection.by)
        return [
            each for each in observed if each.outcome.is_within(selection.since, selection.until)
        ]

    def _posteriors(self, selection: _Selection, rows: Rows | None) -> list[Posterior]:
        outcomes = [row if isinstance(row, AgentOutcome) else _outcome(row) for row in rows or ()]
        if rows is None:
            outcomes = [each.outcome for each in self._observed(selection)]
        elif selection.since or selection.until or selection.half_life:
            if any(outcome.time is None for outcome in outcomes):
                raise InputError(
                    "A period or a half-life needs a `time` column, filled in every row."
                )
            outcomes = [
                outcome
                for outcome in outcomes
                if outcome.is_within(selection.since, selection.until)
            ]
        if selection.half_life:
            outcomes = aged(outcomes, self._context.clock.now(), selection.half_life)
        return rank(outcomes)


def _outcome(row: Sequence[Any]) -> AgentOutcome:
    if isinstance(row, tuple | list) and len(row) in (3, 4):
        agent, task, success, time = (*row, None)[:4]
        if isinstance(agent, str) and success in (True, False) and _is_zoned(time):
            return AgentOutcome(agent, None if task is None else str(task), bool(success), time)
    raise InputError(
        f"{row!r:.80} is no outcome. Give a tuple of the agent's name, the task or None, "
        "True or False, and perhaps a datetime with a time zone."
    )


def _is_zoned(time: object) -> bool:
    return time is None or (isinstance(time, datetime) and time.tzinfo is not None)


def _meant(agent: str, names: set[str]) -> str:
    """The agent that a name means. A model's name will do, if only one agent has used it."""
    matches = [agent] if agent in names else [name for name in names if agent in name.split(":", 1)]
    if len(matches) != 1:
        raise InputError(f"No one agent is called {agent!r}. {suggestion(agent, sorted(names))}")
    return matches[0]


def _ranked(posterior: Posterior, following: Posterior | None) -> Ranked:
    chance = None if following is None else beats(posterior, following)
    return Ranked(
        agent=posterior.agent,
        mean=posterior.mean,
        low=posterior.low,
        high=posterior.high,
        n=posterior.n,
        beats_next=chance,
        too_close=chance is not None and is_too_close(chance),
    )
