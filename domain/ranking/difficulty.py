"""How hard each shared task is: a Rasch model, fitted at its posterior mode.

An agent succeeds with probability logistic(ability - difficulty). Both are in logits, and have
the same Gaussian prior. Its variance is the logistic distribution's, which makes every success
rate about as likely as any other, as Beta(1, 1) does.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import exp, pi, sqrt
from typing import NamedTuple

PRIOR_VARIANCE = pi**2 / 3
MAX_SWEEPS = 50
MAX_STEP = 1.0  # Newton's method overshoots on the flat parts of a logistic curve
SETTLED = 0.01
# Curves are rounded, so that a pool holds few distinct ones however many tasks it has.
DIFFICULTY_STEPS, SLOPE_STEPS = 10, 20

SuccessCount = tuple[float, float]
"""Successes and trials, by weight."""

Table = Mapping[str, Mapping[str, SuccessCount]]
"""Counts by agent and then task, or by task and then agent."""

Curve = tuple[float, float]
"""A task's difficulty, and a slope that falls from 1 as the difficulty grows uncertain."""


class Belief(NamedTuple):
    """A log posterior around a point: its gradient and curvature there."""

    point: float
    gradient: float
    precision: float


class Difficulties:
    """The fit of one group of agents that tasks connect."""

    def __init__(self, by_agent: Table) -> None:
        by_task = transposed(by_agent)
        self._by_agent = by_agent
        self._abilities, difficulties = _fit(by_agent, by_task)
        self._beliefs = {
            task: _belief(difficulties[task], counts, self._abilities, is_task=True)
            for task, counts in by_task.items()
        }
        self.curves = {task: _curve(*belief) for task, belief in self._beliefs.items()}

    def without(self, agent: str) -> Iterator[Curve]:
        """The curve of each of the agent's tasks, going by the other agents alone.

        Otherwise an agent's own failures would make its tasks look hard, and excuse themselves.
        """
        ability = self._abilities[agent]
        for task, (successes, trials) in self._by_agent[agent].items():
            difficulty, gradient, precision = self._beliefs[task]
            chance = 1 / (1 + exp(difficulty - ability))
            gradient -= trials * chance - successes
            precision -= trials * chance * (1 - chance)
            yield _curve(difficulty, gradient, precision)


def transposed(table: Table) -> Table:
    columns: defaultdict[str, dict[str, SuccessCount]] = defaultdict(dict)
    for row, counts in table.items():
        for column, count in counts.items():
            columns[column][row] = count
    return columns


def _curve(point: float, gradient: float, precision: float) -> Curve:
    difficulty = point + gradient / precision
    slope = 1 / sqrt(1 + pi / 8 / precision)  # MacKay's mean of a logistic over a Gaussian
    return (
        round(difficulty * DIFFICULTY_STEPS) / DIFFICULTY_STEPS,
        round(slope * SLOPE_STEPS) / SLOPE_STEPS,
    )


def _fit(by_agent: Table, by_task: Table) -> tuple[dict[str, float], dict[str, float]]:
    abilities, difficulties = dict.fromkeys(by_agent, 0.0), dict.fromkeys(by_task, 0.0)
    for _ in range(MAX_SWEEPS):
        agents_moved = _improve(abilities, by_agent, difficulties, is_task=False)
        tasks_moved = _improve(difficulties, by_task, abilities, is_task=True)
        _centre(abilities, difficulties)
        if max(agents_moved, tasks_moved) < SETTLED:
            break
    return abilities, difficulties


def _improve(
    points: dict[str, float], table: Table, opponents: Mapping[str, float], *, is_task: bool
) -> float:
    """Move each point by one Newton step, and return the longest."""
    longest = 0.0
    for name, counts in table.items():
        belief = _belief(points[name], counts, opponents, is_task=is_task)
        step = max(-MAX_STEP, min(MAX_STEP, belief.gradient / belief.precision))
        points[name] += step
        longest = max(longest, abs(step))
    return longest


def _belief(
    point: float,
    counts: Mapping[str, SuccessCount],
    opponents: Mapping[str, float],
    *,
    is_task: bool,
) -> Belief:
    sign = -1.0 if is_task else 1.0
    surprise = information = 0.0
    for opponent, (successes, trials) in counts.items():
        chance = 1.0 / (1.0 + exp(sign * (opponents[opponent] - point)))
        expected = trials * chance
        surprise += successes - expected
        information += expected * (1.0 - chance)
    return Belief(point, sign * surprise - point / PRIOR_VARIANCE, information + 1 / PRIOR_VARIANCE)


def _centre(*sides: dict[str, float]) -> None:
    """Outcomes fix only differences. Go straight to the level that the prior likes best."""
    level = sum(sum(side.values()) for side in sides) / sum(map(len, sides))
    for side in sides:
        for name in side:
            side[name] -= level
