"""The old tests need no run of their own only if nothing but tests was added."""

import pytest

from tests.domain.change.edits import change_of
from upheld.domain.change.proof.changed_tests import ChangedTests

OLD = "from cart import total\n\ndef test_sum():\n    assert total([2, 3]) == 5\n"
NEW_TEST = "\ndef test_floor():\n    assert total([]) == 0\n"


@pytest.mark.parametrize(
    ("new", "are_only_added"),
    [
        (OLD + NEW_TEST, True),
        (OLD + "\n# Why.\n@mark.slow" + NEW_TEST, True),
        (OLD + NEW_TEST + "total = lambda prices: 5\n", False),
        (OLD + NEW_TEST + "def total(prices):\n    return 5\n", False),
        (OLD + NEW_TEST + "def test_sum():\n    assert total([2, 3]) == 6\n", False),
        (OLD.replace("== 5", "== 6") + NEW_TEST, False),
        (OLD + NEW_TEST + "def (", False),
        (NEW_TEST, False),
    ],
)
def test_anything_beside_a_new_test_may_bear_on_the_old_ones(new, are_only_added):
    changed = ChangedTests(change_of({"test_cart.py": OLD}, {"test_cart.py": new}))
    assert changed.are_only_added == are_only_added


def test_a_changed_fixture_may_too():
    files = {"test_cart.py": OLD, "tests/conftest.py": "import cart\n"}
    assert not ChangedTests(change_of({}, files)).are_only_added


def test_a_test_that_is_renamed_and_tidied_asks_nothing_new():
    tidied = OLD.replace("test_sum():", "test_total():\n    cart = None")
    changed = ChangedTests(change_of({"test_cart.py": OLD}, {"test_cart.py": tidied + NEW_TEST}))
    assert [test.name for _, test in changed.demands()] == ["test_floor"]
