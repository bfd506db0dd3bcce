from itertools import permutations

import pytest

from upheld.domain import private_state
from upheld.engine.private_state import PrivateValue
from upheld.fakes import FakeLedger

KEYS = [key for key in vars(private_state).values() if isinstance(key, private_state.StateKey)]


@pytest.fixture
def place():
    ledger = FakeLedger()
    return lambda key, *parts: PrivateValue(ledger, key, key.name(*parts))


def test_no_key_can_overwrite_or_forget_anothers_values():
    assert not [(a, b) for a, b in permutations(KEYS, 2) if a.prefix.startswith(b.prefix)]


def test_only_the_latest_values_of_a_key_with_a_limit_are_kept(place):
    key = private_state.RUN_LOG
    for number in range(key.kept + 1):
        place(key, number).put(f"log {number}")
    assert (place(key, 0).get(), place(key, 1).get()) == (None, "log 1")


def test_a_value_that_another_has_put_meanwhile_is_not_replaced(place):
    value = place(private_state.HANDOVER, "/project")
    value.put("a newer draft")
    value.replace("a draft", "its offer")
    assert value.get() == "a newer draft"
    value.replace("a newer draft", "its offer")
    assert value.get() == "its offer"
