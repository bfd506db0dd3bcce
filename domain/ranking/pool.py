"""What outcomes on some tasks are worth as outcomes on tasks drawn at random from the pool."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import exp, pi
from typing import NamedTuple

from upheld.domain.ranking import beta
from upheld.domain.ranking.difficulty import Curve, Difficulties, Table, Tally, transposed

MAX_ABILITY = 20.0
MAX_STEPS = 40
SETTLED = 1e-3


class Record(NamedTuple):
    """One agent's outcomes on shared tasks, and the pool that they are a sample of."""

    successes: float
    trials: Mapping[Curve, float]
    repeats: Mapping[Curve, float]  # the squares of the trials beyond a task's even share
    pool: Mapping[Curve, float]


def adjusted(shared: Table, alone: Mapping[str, Tally]) -> Iterator[tuple[str, Tally]]:
    """Each agent's tally on `shared` tasks, allowing for their difficulty."""
    by_task = transposed(shared)
    for agents, tasks in _groups(shared, by_task):
        fit = Difficulties(
            {agent: shared[agent] for agent in agents}, {task: by_task[task] for task in tasks}
        )
        pool = Counter(fit.curves.values())
        for agent in agents:
            yield agent, _worth(_record(agent, shared[agent], fit, pool), alone[agent])


def _groups(by_agent: Table, by_task: Table) -> Iterator[tuple[list[str], list[str]]]:
    """The agents and tasks that outcomes connect. Nothing compares two groups' tasks."""
    placed: set[str] = set()
    for first in sorted(by_agent):
        agents: set[str] = set()
        tasks: set[str] = set()
        reached = set() if first in placed else {first}
        while reached:
            agents |= reached
            new_tasks = {task for agent in reached for task in by_agent[agent]} - tasks
            tasks |= new_tasks
            reached = {agent for task in new_tasks for agent in by_task[task]} - agents
        if agents:
            placed |= agents
            yield sorted(agents), sorted(tasks)


def _record(
    agent: str, tallies: Mapping[str, Tally], fit: Difficulties, pool: Counter[Curve]
) -> Record:
    curves = list(fit.without(agent))
    even_share = max(1.0, sum(tried for _, tried in tallies.values()) / len(fit.curves))
    trials: defaultdict[Curve, float] = defaultdict(float)
    repeats: defaultdict[Curve, float] = defaultdict(float)
    for curve, (_, tried) in zip(curves, tallies.values(), strict=True):
        trials[curve] += tried
        if tried > even_share:
            repeats[curve] += (tried - even_share) ** 2
    # With the same curves in its pool, an agent that tried every task is judged by its own rate.
    own_pool = pool - Counter(map(fit.curves.__getitem__, tallies))
    own_pool.update(curves)
    return Record(sum(won for won, _ in tallies.values()), trials, repeats, own_pool)


def _worth(record: Record, alone: Tally) -> Tally:
    """Find the ability whose rate over the pool is the posterior mean that it leads to."""
    low, high = -MAX_ABILITY, MAX_ABILITY
    ability = 0.0
    for _ in range(MAX_STEPS):
        rate, rise, (successes, trials) = _match(record, ability)
        step = (beta.mean(successes + alone[0], trials + alone[1]) - rate) / rise
        if abs(step) < SETTLED:
            break
        low, high = (ability, high) if step > 0 else (low, ability)
        is_closing_in = abs(step) < (high - low) / 2
        ability = ability + step if is_closing_in else (low + high) / 2
    return successes, trials


def _match(record: Record, ability: float) -> tuple[float, float, Tally]:
    """The pool's rate and its derivative at `ability`, and the tally that says as much there.

    That tally's binomial likelihood has the same score and information as the record.
    """
    size = sum(record.pool.values())
    pool_successes, pool_rise, _ = _expect(record.pool, ability)
    rate, rise = pool_successes / size, pool_rise / size
    expected, own_rise, variance = _expect(record.trials, ability)
    variance += _repeated_error(record.repeats, ability)
    leverage = own_rise / rise
    worth_of_one = leverage * rate * (1 - rate) / variance
    surprise = record.successes - expected
    successes = max(0.0, worth_of_one * (leverage * rate + surprise))
    failures = max(0.0, worth_of_one * (leverage * (1 - rate) - surprise))
    return rate, rise, (successes, successes + failures)


def _expect(trials: Mapping[Curve, float], ability: float) -> tuple[float, float, float]:
    """The successes to expect, their derivative by ability, and their variance."""
    successes = rise = variance = 0.0
    for (difficulty, slope), count in trials.items():
        odds_against = exp(slope * (difficulty - ability))
        chance = 1.0 / (1.0 + odds_against)
        spread = count * chance * chance * odds_against
        successes += count * chance
        rise += slope * spread
        variance += spread
    return successes, rise, variance


def _repeated_error(repeats: Mapping[Curve, float], ability: float) -> float:
    """Repeats of a task share the error in its difficulty, so they add variance together."""
    variance = 0.0
    for curve, squares in repeats.items():
        _, slope = curve
        _, rise, _ = _expect({curve: 1.0}, ability)
        difficulty_variance = (1 / slope**2 - 1) * 8 / pi
        variance += squares * rise**2 * difficulty_variance
    return variance
