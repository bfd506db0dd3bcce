"""The model against Beta(1, 1), on samples of SWE-bench Verified's leaderboard."""

import json
import random
from itertools import combinations
from math import exp, log
from statistics import fmean

import pytest

from tests.support import SHARED
from upheld.domain.ranking import beta
from upheld.domain.ranking.outcomes import AgentOutcome
from upheld.domain.ranking.posterior import rank

pytestmark = pytest.mark.conformance


def leaderboard():
    """Each agent's results, as a string with a 0 or 1 for each task."""
    return json.loads((SHARED / "ranking/swebench-verified.json").read_text())["agents"]


def kendall_tau(pairs):
    """Tau-a: a tie scores 0, as it would on average once a ranking has to break it."""
    return fmean(sign(a - c) * sign(b - d) for (a, b), (c, d) in combinations(pairs, 2))


def sign(number):
    return (number > 0) - (number < 0)


def trial(results, agent_count, seed):
    """The model's tau, Beta(1, 1)'s tau, and the share of intervals that hold the true rate."""
    chance = random.Random(seed)
    outcomes = []
    for agent in chance.sample(sorted(results), agent_count):
        seen = round(exp(chance.uniform(log(3), log(60))))
        for task in chance.sample(range(len(results[agent])), seen):
            outcomes.append(AgentOutcome(agent, str(task), results[agent][task] == "1"))
    ranking = rank(outcomes)
    truth = {agent: row.count("1") / len(row) for agent, row in results.items()}
    return (
        kendall_tau([(p.mean, truth[p.agent]) for p in ranking]),
        kendall_tau([(beta.mean(p.successes, p.n), truth[p.agent]) for p in ranking]),
        fmean(p.low <= truth[p.agent] <= p.high for p in ranking),
    )


def averages(results, agent_count, seeds):
    trials = [trial(results, agent_count, seed) for seed in seeds]
    return [fmean(column) for column in zip(*trials, strict=True)]


def test_all_agents_are_ordered_better_than_by_beta_with_honest_intervals():
    tau, beta_tau, coverage = averages(leaderboard(), 134, range(30))
    assert tau - beta_tau >= 0.045
    assert 0.86 <= coverage <= 0.94


def test_eight_agents_are_ordered_no_worse_than_by_beta():
    tau, beta_tau, coverage = averages(leaderboard(), 8, range(400))
    assert tau >= beta_tau
    assert coverage >= 0.85
