import pytest
from attrs import evolve

from upheld.domain.errors import InputError
from upheld.domain.maip.net_value import CONDITIONS, SCALES, advise


def advice(conditions=None, rho=None, heat=None, scale="person", **parameters):
    return advise(evolve(SCALES[scale], **parameters), conditions or {}, rho or {}, heat)


def test_the_authors_figure():
    found = advice()
    assert round(found.net_value, 2) == -24.27
    assert (found.attributable, found.break_even, found.out_of_range) == (None, None, ())


@pytest.mark.parametrize("scale", ["state", "international"])
def test_the_largest_scales_never_break_even(scale):
    assert advice(scale=scale, coverage=1).break_even is None


def test_displacement_needs_the_debt_the_buffer_and_full_coverage():
    enough = {"coverage": 1, "time": 6, "debt": 10, "buffer": 10}  # N = 5t - 20
    assert (advice(**enough).displaced, advice(**enough).break_even) == (True, 4)
    for short in ({"debt": 10.1}, {"buffer": 10.1}, {"coverage": 0.99, "buffer": 0}):
        assert not advice(**enough | short).displaced


@pytest.mark.parametrize("unmet", CONDITIONS)
def test_a_loss_is_owed_only_on_all_four_conditions(unmet):
    met = dict.fromkeys(CONDITIONS, True)
    assert (advice(met).attributable, advice(met).balance.negative) == (True, 32)
    borne = advice(met | {unmet: False}, coverage=1)
    assert (borne.attributable, borne.net_value) == (False, 27)


def test_the_floor_the_gate_and_the_ranges():
    at_limits = advice(rho={"natural": 0.01, "human": 0.14}, heat=1000)
    assert (at_limits.reaches_floor, at_limits.needs_review) == (True, False)
    beyond = advice(rho={"digital": 0.14}, heat=900, heat_gate=120)
    assert (beyond.reaches_floor, beyond.needs_review) == (False, True)
    assert beyond.out_of_range == ("heat_gate",)


@pytest.mark.parametrize(
    "bad", [{"time": -1}, {"coverage": 20}, {"gain": float("nan")}, {"horizon": 1e9}, {"heat": -1}]
)
def test_a_senseless_number_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        advice(**bad)


def test_heat_density_is_heat_times_rho():
    found = advice(rho={"natural": 0.2, "human": 0.3}, heat=200)
    assert (found.heat_density, found.needs_review) == (100, False)
    assert (advice(heat=200).heat_density, advice(heat=200).needs_review) == (200, True)


def test_a_debt_in_kind_closes_when_chosen_effort_fills_its_gap():
    left = [advice(rho_gap=0.3, rho_gained=gained).gap_left for gained in (0.1, 0.3, 0.4)]
    assert (left, advice().gap_left) == ([0.2, 0, 0], None)
