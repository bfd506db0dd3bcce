"""The ranking model, on outcomes whose right answer is known."""

import random
from datetime import UTC, datetime, timedelta
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.domain.ranking import beta
from upheld.domain.ranking.outcomes import AgentOutcome, aged
from upheld.domain.ranking.posterior import rank


def on(tasks, agent, successes, trials):
    """One outcome on each of `trials` tasks, with the successes on the first of them."""
    return [AgentOutcome(agent, f"{tasks}{n}", n < successes) for n in range(trials)]


def repeating(task, agent, successes, trials):
    return [AgentOutcome(agent, task, n < successes) for n in range(trials)]


def by_agent(outcomes):
    return {posterior.agent: posterior for posterior in rank(outcomes)}


def test_no_outcomes_rank_nobody():
    assert rank([]) == []


@pytest.mark.parametrize("successes", [0, 3, 10])
@pytest.mark.parametrize(("make", "task"), [(on, "own"), (repeating, "own"), (repeating, None)])
def test_an_agent_that_shares_no_task_gets_beta_one_one(make, task, successes):
    others = on("t", "b", 2, 5) + on("t", "c", 4, 5)
    found = by_agent(make(task, "a", successes, 10) + others)["a"]
    assert (found.mean, found.n, found.successes) == ((successes + 1) / 12, 10, successes)
    for rate, tail in [(found.low, 0.05), (found.high, 0.95)]:
        binomial = [comb(11, k) * rate**k * (1 - rate) ** (11 - k) for k in range(12)]
        assert sum(binomial[successes + 1 :]) == pytest.approx(tail)


def test_easy_tasks_buy_no_rank():
    outcomes = on("easy", "picky", 18, 20) + on("hard", "brave", 12, 20)
    for peer in "abc":
        outcomes += on("easy", peer, 19, 20) + on("hard", peer, 2, 20)
    assert rank(outcomes)[0].agent == "brave"


def test_repeating_an_easy_task_buys_no_rank():
    outcomes = on("t", "good", 16, 20) + on("t", "farmer", 6, 20) + on("t", "peer", 10, 20)
    ranking = by_agent(outcomes + repeating("t0", "farmer", 500, 500))
    assert ranking["farmer"].mean < ranking["good"].mean


@pytest.mark.parametrize(("make", "trials"), [(on, 100), (repeating, 100), (repeating, 10_000)])
def test_agents_that_tried_the_whole_pool_are_judged_by_their_own_rates(make, trials):
    ranking = rank(make("t", "a", 0.9 * trials, trials) + make("t", "b", 0.5 * trials, trials))
    assert [posterior.mean for posterior in ranking] == pytest.approx([0.9, 0.5], abs=0.02)


def test_groups_with_no_task_in_common_leave_each_other_alone():
    first = on("x", "a", 9, 10) + on("x", "b", 7, 10)
    second = on("y", "c", 1, 10) + on("y", "d", 3, 10)
    assert rank(first + second) == rank(first) + rank(second)


def test_one_shared_task_moves_little_from_beta_one_one():
    outcomes = on("x", "a", 15, 20) + on("y", "b", 8, 20) + on("x", "b", 1, 1)
    means = [posterior.mean for posterior in rank(outcomes)]
    assert means == pytest.approx([beta.mean(15, 20), beta.mean(9, 21)], abs=0.03)


def test_all_successes_and_all_failures_mirror_each_other():
    best, _ = rank(on("t", "a", 20, 20) + on("t", "b", 20, 20))
    worst, _ = rank(on("t", "a", 0, 20) + on("t", "b", 0, 20))
    assert 0.8 < best.low < best.mean < best.high < 1
    assert worst.mean == pytest.approx(1 - best.mean)


def test_age_halves_the_weight_of_dated_past_outcomes():
    now, week = datetime(2026, 3, 1, tzinfo=UTC), timedelta(days=7)
    times = [now - 2 * week, now + week, None]
    outcomes = aged([AgentOutcome("a", None, True, time) for time in times], now, week)
    assert [outcome.weight for outcome in outcomes] == [0.25, 1, 1]
    assert rank(outcomes)[0].mean == beta.mean(2.25, 2.25)


OUTCOMES = st.builds(
    AgentOutcome,
    agent=st.sampled_from("abcd"),
    task=st.sampled_from([None, *"tuvwx"]),
    success=st.booleans(),
    time=st.none(),
    weight=st.sampled_from([0.0, 1e-300, 1e-8, 0.1, 0.7, 1.0, 1.0, 5000.0]),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(OUTCOMES, max_size=40))
def test_any_outcomes_give_proper_intervals_in_any_order(outcomes):
    ranking = rank(outcomes)
    assert all(0 < p.low < p.mean < p.high < 1 for p in ranking)
    assert rank(random.Random(0).sample(outcomes, len(outcomes))) == ranking
