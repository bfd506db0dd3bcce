"""Comparing and picking agents, against closed forms and sampling."""

import random
from statistics import fmean

import pytest

from upheld.domain.ranking.outcomes import AgentOutcome
from upheld.domain.ranking.posterior import beats, is_too_close, pick, rank


def posterior(agent, successes, failures):
    wins = AgentOutcome(agent, None, True, weight=successes)
    losses = AgentOutcome(agent, None, False, weight=failures)
    return rank([wins, losses])[0]


@pytest.mark.parametrize(("a", "b"), [(0, 0), (1, 0), (3, 9), (500, 2), (40_000, 50_000)])
def test_unbroken_records_beat_each_other_as_the_closed_form_says(a, b):
    found = beats(posterior("a", a, 0), posterior("b", b, 0))
    assert found == pytest.approx((a + 1) / (a + b + 2), abs=1e-3)


@pytest.mark.parametrize(("a", "b"), [((7, 3), (5, 5)), ((1, 2), (900, 800)), ((0, 9), (9, 0))])
def test_beats_agrees_with_sampling(a, b):
    a, b, draw = posterior("a", *a), posterior("b", *b), random.Random(0).betavariate
    sampled = fmean(draw(a.alpha, a.beta) > draw(b.alpha, b.beta) for _ in range(20_000))
    assert beats(a, b) == pytest.approx(sampled, abs=0.01)
    assert beats(a, b) + beats(b, a) == pytest.approx(1)


def test_too_close_means_neither_is_nine_in_ten_to_be_better():
    assert [is_too_close(p) for p in (0.05, 0.11, 0.89, 0.9)] == [False, True, True, False]


def test_an_agent_is_picked_as_often_as_it_is_likely_to_be_best_in_any_order():
    a, b = posterior("a", 7, 3), posterior("b", 2, 2)
    picks = [pick([a, b], seed) for seed in range(2000)]
    assert picks.count(a) / len(picks) == pytest.approx(beats(a, b), abs=0.03)
    assert [pick([b, a], seed) for seed in range(50)] == picks[:50]
