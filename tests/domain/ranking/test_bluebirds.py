"""Real votes, weighed as a case weighs them: 39 people on 108 images."""

import csv
from datetime import UTC, datetime, timedelta
from random import Random
from statistics import fmean

import pytest

from tests.support import SHARED
from upheld.domain.maip.fold.round import CaseRound, FiledPosition, weigh
from upheld.domain.maip.fold.trust import CaseTrust
from upheld.domain.ranking.calibration import Forecast, calibrate

pytestmark = pytest.mark.conformance

LEARNT_FROM = 30
SPLITS = 25
NOW = datetime(2026, 1, 1, tzinfo=UTC)
VERDICTS = {"1": "PASS", "0": "FAIL"}


@pytest.fixture(scope="module")
def items():
    """For each image, the truth and each person's verdict."""
    found = {}
    with (SHARED / "ranking" / "votes-bluebirds.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            _, votes = found.setdefault(row["item"], (VERDICTS[row["gold"]], {}))
            votes[row["judge"]] = VERDICTS[row["vote"]]
    return list(found.values())


def learn(items, confidence):
    forecasts = {}
    for truth, votes in items:
        for judge, verdict in votes.items():
            forecasts.setdefault(judge, []).append(Forecast(confidence, verdict == truth))
    return {judge: calibrate(record).factor for judge, record in forecasts.items()}


def is_right(item, confidence, factors):
    truth, votes = item
    current = CaseRound(1, {"calibration": factors}, "", NOW, timedelta(), None, frozenset(), False)
    for judge, verdict in votes.items():
        current.positions[judge] = FiledPosition(
            judge, judge, "", "COLD", verdict, confidence, "E1", {}
        )
    weighing = weigh(current, CaseTrust(), NOW)
    return weighing.leading == truth and not weighing.is_tied


def gains(items, confidence, splits):
    """For each split, the weighted vote's accuracy less the majority's, on the unseen items."""
    majority = [is_right(item, confidence, {}) for item in items]
    for seed in range(splits):
        order = Random(seed).sample(range(len(items)), len(items))
        factors = learn([items[n] for n in order[:LEARNT_FROM]], confidence)
        unseen = order[LEARNT_FROM:]
        yield fmean(is_right(items[n], confidence, factors) - majority[n] for n in unseen)


@pytest.mark.parametrize("confidence", [0.7, 0.9])
def test_factors_learnt_from_30_items_beat_the_majority_on_the_rest(items, confidence):
    found = list(gains(items, confidence, SPLITS))
    assert fmean(found) > 0.02
    assert fmean(gain > 0 for gain in found) >= 0.8
