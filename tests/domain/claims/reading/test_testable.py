"""A run can refute these claims, so a sentence that does not make one must never be read as one."""

import pytest

from upheld.domain.claims.reading import testable


def kinds(text):
    return [claim.kind for claim in testable.testable_claims(text)]


@pytest.mark.parametrize(
    "text",
    [
        "I added a regression test that fails without the fix.",
        "The new test fails before the change and passes after.",
        "Added `test_refund`. It fails on the old code and passes now.",
        "Confirmed the new test fails with the fix reverted.",
        "I verified that the test fails when the fix is removed.",
        "Without the fix, the new test fails with `KeyError`.",
        "- **Regression test**: failed before, passes now",
        "The new test reproduces the bug.",
        "`test_refund` fails without the change.",
        "Both new tests were red before this change.",
        "The new test fails against the unfixed code.",
        "I stashed the fix and confirmed that the new test fails.",
        "Reverting the fix makes the new test fail.",
        "The new test fails on main and passes on this branch.",
        "I also added a test that fails without the fix.",
        "Fixed the rounding, and added a test that fails without it.",
        "新增的测试在修复前失败，修复后通过。",
    ],
)
def test_a_test_is_said_to_need_the_change(text):
    assert kinds(text) == ["fails_without_change"]


@pytest.mark.parametrize(
    "text",
    [
        "The new test should fail without the fix.",
        "The new test would fail without the fix.",
        "I haven't checked that the test fails without the fix.",
        "I haven\u2019t checked that the test fails without the fix.",
        "The new test doesn't fail without the fix.",
        "The new test won't fail without the fix.",
        "No test fails without the fix.",
        "None of the new tests fail on the old code.",
        "Neither new test fails without the change.",
        "I was unable to write a test that fails without the fix.",
        "I failed to write a test that reproduces the bug.",
        "Does the test fail without the fix?",
        "Next, write a test that reproduces the bug.",
        "Let me write a test that reproduces the bug.",
        "I'll add a test that fails without the fix.",
        "We need a test that fails without the fix.",
        "I can add a test that fails without the fix.",
        "Please confirm that the new test fails without the fix.",
        "To verify, check that the new test fails with the fix reverted.",
        "I think the new test fails without the fix.",
        "That test fails without my change too.",
        "That test also fails without my change.",
        "These tests were already failing before my change.",
        "These 3 tests were failing before my change.",
        "This test fails without my changes, so it is unrelated.",
        "These tests fail both before the change and after it.",
        "These tests fail on the original code in the same way.",
        "This test fails with or without the fix.",
        "The new test sometimes fails without the fix.",
        "I added a test that reproduces the bug. The fix is yet to come.",
        "I added a failing test that reproduces the bug.",
        "I added a test. The build fails without the fix.",
        "The new test covers uploads, which failed before the fix.",
        "The new test checks that login fails without the guard.",
        'The guide says "each new test fails without the fix".',
        "```\nthe new test fails without the fix\n```",
        "The deploy failed before the fix.",
    ],
)
def test_near_misses_about_a_test(text):
    assert kinds(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "No behaviour changed.",
        "Extracted the parser into its own module. No functional changes.",
        "This is a pure refactor.",
        "Renamed the helpers; behavior is unchanged.",
        "Split the class without changing its behavior.",
        "There is no change in behavior, and the tests pass.",
        "This doesn't change any behavior.",
        "重构完成，行为不变。",
    ],
)
def test_behaviour_is_said_to_be_unchanged(text):
    assert kinds(text) == ["behaviour_unchanged"]


@pytest.mark.parametrize(
    "text",
    [
        "No behaviour change intended.",
        "There should be no functional changes.",
        "No behavior change for existing callers.",
        "Otherwise, behaviour is unchanged.",
        "The default behaviour is unchanged.",
        "When the flag is off, behavior is unchanged.",
        "On Linux, the behavior is the same.",
        "By default, behaviour is unchanged.",
        "This is not a pure refactor.",
        "It isn't quite a pure refactor.",
        "Almost no behaviour changes.",
        "I couldn't split it without changing its behavior.",
        "I haven't verified that there is no behaviour change.",
        "Probably no functional changes.",
        "Is the behaviour unchanged?",
        "Fixed the rounding bug. The rename has no functional changes.",
        "The first commit is a pure refactor. The second makes `total` round down.",
        "- `cart.py`: rounds down\n- `util.py`: no functional changes",
        "You asked for a pure refactor.",
    ],
)
def test_near_misses_about_behaviour(text):
    assert kinds(text) == []


@pytest.mark.parametrize(
    ("text", "is_about_new_tests"),
    [
        ("The new test fails without the fix.", True),
        ("I added two tests. Both fail without the fix.", True),
        ("The checkout test fails without the fix.", False),
    ],
)
def test_only_a_claim_about_new_tests_can_be_refuted_by_them(text, is_about_new_tests):
    assert [claim.subset for claim in testable.testable_claims(text)] == [is_about_new_tests]
