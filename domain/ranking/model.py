"""A posterior for each agent's success rate. docs/ranking-model.md explains the model."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import fsum

from attrs import frozen

from upheld.domain.ranking import beta
from upheld.domain.ranking.difficulty import Tally
from upheld.domain.ranking.outcomes import Outcome
from upheld.domain.ranking.pool import adjusted

LOW, HIGH = 0.05, 0.95
NEGLIGIBLE_WEIGHT = 1e-9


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


def rank(outcomes: Iterable[Outcome]) -> list[Posterior]:
    """Every agent's posterior, best first and then by name, whatever the outcomes' order."""
    records: defaultdict[str, list[Outcome]] = defaultdict(list)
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
    records: dict[str, list[Outcome]],
) -> tuple[dict[str, dict[str, Tally]], dict[str, Tally]]:
    """Tallies by task for the agents that share one, and each agent's tally on the rest."""
    tallies = {agent: _by_task(record) for agent, record in records.items()}
    takers = Counter(task for by_task in tallies.values() for task in by_task)
    common = {task for task, count in takers.items() if count > 1}
    shared, alone = {}, {}
    for agent, by_task in tallies.items():
        rest = records[agent]
        if not common.isdisjoint(by_task):
            shared[agent] = by_task
            rest = [outcome for outcome in rest if outcome.task not in by_task]
        successes = fsum(outcome.weight for outcome in rest if outcome.success)
        alone[agent] = successes, fsum(outcome.weight for outcome in rest)
    return shared, alone


def _by_task(record: Sequence[Outcome]) -> dict[str, Tally]:
    # Sorted, since a sum of floats depends on their order.
    attempts = sorted(
        (task, weight, success)
        for _, task, success, _, weight in record
        if task is not None and weight > NEGLIGIBLE_WEIGHT
    )
    tallies: dict[str, Tally] = {}
    for task, weight, success in attempts:
        successes, trials = tallies.get(task, (0.0, 0.0))
        tallies[task] = successes + weight * success, trials + weight
    return tallies


def _posterior(agent: str, record: Sequence[Outcome], alone: Tally, shared: Tally) -> Posterior:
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
