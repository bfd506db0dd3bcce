"""A posterior for each agent's success rate, and what follows from comparing them.

docs/internals/ranking-model.md explains the model.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from hashlib import sha256
from math import exp, fsum, log, sqrt

from attrs import frozen

from upheld.domain.ranking import beta
from upheld.domain.ranking.difficulty import SuccessCount
from upheld.domain.ranking.outcomes import AgentOutcome
from upheld.domain.ranking.pool import adjusted

LOW, HIGH = 0.05, 0.95
NEGLIGIBLE_WEIGHT = 1e-9

DECISIVE = 0.9
REACH = 8  # standard deviations either side of the mode
POINTS_PER_DEVIATION = 3
DRAW_BYTES = 6  # a float holds these exactly


@frozen
class Posterior:
    """A success rate over the pool of tasks: Beta(alpha, beta), and its central 90% interval.

    `n` and `successes` count outcomes, whatever their weight and their tasks' difficulty.
    """

    agent: str
    mean: float
    low: float
    high: float
    n: int
    successes: int
    alpha: float
    beta: float


def rank(outcomes: Iterable[AgentOutcome]) -> list[Posterior]:
    """Every agent's posterior, best first and then by name, whatever the outcomes' order."""
    records: defaultdict[str, list[AgentOutcome]] = defaultdict(list)
    for outcome in outcomes:
        records[outcome.agent].append(outcome)
    shared, alone = _split({agent: records[agent] for agent in sorted(records)})
    worth = dict(adjusted(shared, alone))
    posteriors = [
        _posterior(agent, record, alone[agent], worth.get(agent, (0.0, 0.0)))
        for agent, record in records.items()
    ]
    return sorted(posteriors, key=lambda posterior: (-posterior.mean, posterior.agent))


def _split(
    records: dict[str, list[AgentOutcome]],
) -> tuple[dict[str, dict[str, SuccessCount]], dict[str, SuccessCount]]:
    """Counts by task for the agents that share one, and each agent's count on the rest."""
    counts = {agent: _by_task(record) for agent, record in records.items()}
    takers = Counter(task for by_task in counts.values() for task in by_task)
    common = {task for task, agents in takers.items() if agents > 1}
    shared, alone = {}, {}
    for agent, by_task in counts.items():
        rest = records[agent]
        if not common.isdisjoint(by_task):
            shared[agent] = by_task
            rest = [outcome for outcome in rest if outcome.task not in by_task]
        successes = fsum(outcome.weight for outcome in rest if outcome.success)
        alone[agent] = successes, fsum(outcome.weight for outcome in rest)
    return shared, alone


def _by_task(record: Sequence[AgentOutcome]) -> dict[str, SuccessCount]:
    # Sorted, since a sum of floats depends on their order.
    attempts = sorted(
        (task, weight, success)
        for _, task, success, _, weight in record
        if task is not None and weight > NEGLIGIBLE_WEIGHT
    )
    counts: dict[str, SuccessCount] = {}
    for task, weight, success in attempts:
        successes, trials = counts.get(task, (0.0, 0.0))
        counts[task] = successes + weight * success, trials + weight
    return counts


def _posterior(
    agent: str, record: Sequence[AgentOutcome], alone: SuccessCount, shared: SuccessCount
) -> Posterior:
    successes, trials = alone[0] + shared[0], alone[1] + shared[1]
    shape = successes + 1, trials - successes + 1
    return Posterior(
        agent=agent,
        mean=beta.mean(successes, trials),
        low=beta.quantile(LOW, *shape),
        high=beta.quantile(HIGH, *shape),
        n=len(record),
        successes=sum(outcome.success for outcome in record),
        alpha=shape[0],
        beta=shape[1],
    )


def beats(a: Posterior, b: Posterior) -> float:
    """The probability that `a` has the higher success rate, taking the two as independent."""
    if (a.alpha, a.beta) == (b.alpha, b.beta):
        return 0.5
    if _deviation(a) > _deviation(b):
        return 1 - beats(b, a)
    # Integrate over the narrower one, in logits, where its density is a smooth bell.
    mode, spacing = log(a.alpha / a.beta), _deviation(a) / POINTS_PER_DEVIATION
    wins = total = 0.0
    for point in range(-REACH * POINTS_PER_DEVIATION, REACH * POINTS_PER_DEVIATION + 1):
        rate = 1 / (1 + exp(-mode - point * spacing))
        mass = beta.density(rate, a.alpha, a.beta) * rate * (1 - rate)
        wins += mass * beta.below(rate, b.alpha, b.beta)
        total += mass
    return wins / total


def is_too_close(probability: float) -> bool:
    """Whether neither agent is 90% likely to be the better one."""
    return max(probability, 1 - probability) < DECISIVE


def pick(posteriors: Iterable[Posterior], seed: int) -> Posterior:
    """Thompson sampling: each agent is picked as often as it is likely to be the best.

    There must be at least one posterior.
    """
    return max(posteriors, key=lambda posterior: (_draw(posterior, seed), posterior.agent))


def _draw(posterior: Posterior, seed: int) -> float:
    digest = sha256(f"{seed}:{posterior.agent!a}".encode()).digest()
    uniform = int.from_bytes(digest[:DRAW_BYTES]) / 256**DRAW_BYTES
    return beta.quantile(uniform, posterior.alpha, posterior.beta)


def _deviation(posterior: Posterior) -> float:
    """Roughly the standard deviation of the rate's logit."""
    return sqrt(1 / posterior.alpha + 1 / posterior.beta)
