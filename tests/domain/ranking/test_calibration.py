import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.domain.ranking.calibration import Bin, Calibration, Forecast, calibrate


def record(confidence, upheld, overturned):
    return [Forecast(confidence, True)] * upheld + [Forecast(confidence, False)] * overturned


def factor(*counts):
    return calibrate(record(*counts)).factor


def test_no_record_changes_nothing():
    assert calibrate([]) == Calibration(0, None, (), 1.0)


def test_the_curve_and_the_brier_score():
    found = calibrate(record(1.0, 3, 1) + record(0.5, 1, 1))
    assert found.curve == (Bin(0.5, 0.6, 2, 0.5, 0.5), Bin(0.9, 1.0, 4, 1.0, 0.75))
    assert found.brier == pytest.approx((1 + 2 * 0.25) / 6)


@pytest.mark.parametrize("tenths", range(10))
def test_a_round_confidence_opens_its_bin(tenths):
    assert calibrate(record(tenths / 10, 1, 0)).curve[0].low == tenths / 10


def test_the_factor_stays_near_1_on_little_data():
    assert factor(1.0, 0, 2) == 1
    assert 0.9 < factor(0.9, 2, 1) < 1
    assert factor(0.9, 3, 2) > 0.8


@pytest.mark.parametrize("confidence", [0.6, 0.7, 0.8])
def test_a_reviewer_as_good_as_its_word_keeps_its_weight(confidence):
    upheld = round(1000 * confidence)
    assert factor(confidence, upheld, 1000 - upheld) == pytest.approx(1)


def test_overconfidence_is_discounted_and_modesty_is_not_inflated():
    assert factor(0.9, 700, 300) == pytest.approx(0.5, abs=0.01)
    assert factor(0.6, 900, 100) == 1


@pytest.mark.parametrize("confidence", [0.0, 0.5, 0.7, 1.0])
def test_a_coin_tends_to_the_least_weight_whatever_it_states(confidence):
    few, more, many = (factor(confidence, half, half) for half in (5, 50, 1000))
    assert few > more > many
    assert many == 0.05
    assert factor(confidence, 40, 60) == 0.05


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.builds(Forecast, st.floats(0, 1), st.booleans())), st.floats(0, 1))
def test_the_factor_is_a_share_that_being_overturned_never_raises(past, confidence):
    before, after = calibrate(past), calibrate([*past, Forecast(confidence, False)])
    assert 0 <= after.factor <= before.factor <= 1
    assert sum(each.n for each in after.curve) == len(past) + 1
