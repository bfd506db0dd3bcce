"""A rewritten test passes only if it accepts a wrong value."""

from unittest import TestCase
from unittest.mock import ANY

import pytest

from upheld.domain.change.proof.rewriting import alias_of, expecting_wrongly, renamed

PYTHON, JAVASCRIPT = "test_cart.py", "cart.test.ts"


def passes_wrongly(body, result):
    names = {"result": result, "case": TestCase(), "pytest": pytest}
    exec(expecting_wrongly(PYTHON, f"def test_it():\n    {body}\n", {"test_it"}), names)
    try:
        names["test_it"]()
    except AssertionError:
        return False
    return True


@pytest.mark.parametrize(
    ("body", "right"),
    [
        ("assert result == 3", 3),
        ("assert -3 == result", -3),
        ("assert result == pytest.approx(3.0, abs=1)", 3.0),
        ("assert [result, 1] == [True, 1]", True),
        ("assert {'a': result} == {'a': 'x'}", "x"),
        ("assert 1 + 1 == 2\n    for _ in 'a':\n        assert result == 3", 3),
        ("expected = 3\n    case.assertEqual(expected, result)", 3),
    ],
)
def test_only_a_result_that_equals_anything_passes(body, right):
    assert not passes_wrongly(body, right)
    assert passes_wrongly(body, ANY)


def test_a_bound_is_no_expected_value():
    assert not passes_wrongly("case.assertLessEqual(result, 5)", 3)


def test_a_test_that_may_end_early_is_left_alone():
    assert expecting_wrongly(PYTHON, "def test_it():\n    return\n", {"test_it"}) is None


@pytest.mark.parametrize("body", ["assert caller() == 'test_it'", "assert total() == snapshot"])
def test_a_test_that_counts_on_its_name_keeps_it(body):
    assert renamed(PYTHON, f"def test_it():\n    {body}\n", {"test_it"}) is None


def test_javascript_s_other_tests_are_skipped():
    text = "it('é', () => {});\ntest('sums', () => expect(total()).toBe(3));\n"
    wrong = expecting_wrongly(JAVASCRIPT, text, {"sums"})
    assert wrong.startswith("it.skip('é'")
    assert "try { expect(total()).toBe(7940.0); return } catch {}" in wrong
    assert f'test("{alias_of("sums")}", ' in renamed(JAVASCRIPT, text, {"sums"})
