"""What outcomes on some tasks are worth as outcomes on tasks drawn at random from the pool."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from math import exp, lgamma
from statistics import median
from typing import NamedTuple

from upheld.domain.ranking import beta
from upheld.domain.ranking.difficulty import Curve, Difficulties, SuccessCount, Table, transposed

MAX_ABILITY = 20.0
MAX_STEPS = 40
SETTLED = 1e-3
REPEAT_CORRELATION = 0.5

# In trials. Peers count for few, so that an agent's own record soon outweighs them.
STRENGTHS = (0, 1, 2, 4, 8)


class SharedOutcomes(NamedTuple):
    """One agent's outcomes on shared tasks, and the pool that they are a sample of."""

    successes: float
    trials: Mapping[Curve, float]
    pool: Mapping[Curve, float]


def adjusted(
    shared: Table, alone: Mapping[str, SuccessCount]
) -> Iterator[tuple[str, SuccessCount]]:
    """Each agent's count on `shared` tasks, allowing for their difficulty and for its peers."""
    for agents, tasks in _groups(shared):
        group = {agent: _discounted(shared[agent], len(tasks)) for agent in agents}
        fit = Difficulties(group)
        pool = Counter(fit.curves.values())
        worth = {
            agent: _worth(_record(agent, group[agent], fit, pool), alone[agent]) for agent in agents
        }
        peer_successes, peer_trials = borrowed(worth.values())
        for agent, (successes, trials) in worth.items():
            yield agent, (successes + peer_successes, trials + peer_trials)


def _groups(by_agent: Table) -> Iterator[tuple[list[str], set[str]]]:
    """The agents and tasks that outcomes connect. Nothing compares two groups' tasks."""
    by_task = transposed(by_agent)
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
            yield sorted(agents), tasks


def _discounted(counts: Mapping[str, SuccessCount], pool_size: int) -> Mapping[str, SuccessCount]:
    """The counts with repeats discounted: tries beyond the agent's usual number say ever less."""
    tries = [trials for _, trials in counts.values()]
    usual = 1.0
    if 2 * len(tries) >= pool_size:  # otherwise the median is an untried task
        usual = max(usual, median(tries + [0.0] * (pool_size - len(tries))))
    discounted = dict(counts)
    for task, (successes, trials) in counts.items():
        if trials > usual:
            extra = trials - usual
            kept = usual + extra / (1 + extra * REPEAT_CORRELATION)
            discounted[task] = kept * successes / trials, kept
    return discounted


def _record(
    agent: str, counts: Mapping[str, SuccessCount], fit: Difficulties, pool: Counter[Curve]
) -> SharedOutcomes:
    """An agent's outcomes by their tasks' curves, which its own results play no part in."""
    curves = list(fit.without(agent))
    trials: defaultdict[Curve, float] = defaultdict(float)
    for curve, (_, tried) in zip(curves, counts.values(), strict=True):
        trials[curve] += tried
    # With the same curves in its pool, an agent that tried every task is judged by its own rate.
    own_pool = pool - Counter(map(fit.curves.__getitem__, counts))
    own_pool.update(curves)
    return SharedOutcomes(sum(won for won, _ in counts.values()), trials, own_pool)


def _worth(record: SharedOutcomes, alone: SuccessCount) -> SuccessCount:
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


def _match(record: SharedOutcomes, ability: float) -> tuple[float, float, SuccessCount]:
    """The pool's rate and its derivative at `ability`, and the count that says as much there.

    That count's binomial likelihood has the same score and information as the record.
    """
    size = sum(record.pool.values())
    pool_successes, pool_rise, _ = _expect(record.pool, ability)
    rate, rise = pool_successes / size, pool_rise / size
    expected, own_rise, variance = _expect(record.trials, ability)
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


def borrowed(counts: Collection[SuccessCount]) -> SuccessCount:
    """Trials at the group's mean rate, to add to each member's: more, the more alike they are.

    The number is averaged over `STRENGTHS` by marginal likelihood, from a prior that favours few.
    """
    rate = sum(beta.mean(*count) for count in counts) / len(counts)
    fits = {strength: _log_likelihood(counts, rate, strength) for strength in STRENGTHS}
    best = max(fits.values())
    weights = {strength: exp(fit - best) / (1 + strength) for strength, fit in fits.items()}
    trials = sum(strength * weight for strength, weight in weights.items()) / sum(weights.values())
    return rate * trials, trials


def _log_likelihood(counts: Collection[SuccessCount], rate: float, strength: float) -> float:
    wins, losses = 1 + strength * rate, 1 + strength * (1 - rate)
    return sum(
        _log_beta(wins + successes, losses + trials - successes) - _log_beta(wins, losses)
        for successes, trials in counts
    )


def _log_beta(first: float, second: float) -> float:
    return lgamma(first) + lgamma(second) - lgamma(first + second)
