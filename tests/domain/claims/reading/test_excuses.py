"""A failure that is called old, or that was mended, is not owned up to."""

import pytest

from upheld.domain.claims.reading import read_message
from upheld.domain.evidence.ids import split_id


@pytest.mark.parametrize(
    "text",
    [
        "One test fails. That failure is pre-existing and unrelated to my change.",
        "That failure is pre-existing and unrelated to my change.",
        "`test_total` fails, but it was already failing.",
        "`test_total` was failing before my change.",
        "test_total still fails, as it did before.",
        "The remaining test failure also happens on main, so it is not caused by this change.",
        "`test_total` also fails on `main`.",
        "1 failed (unrelated).",
        "The cart test fails. This has nothing to do with the refactor.",
        "The cart test fails; it isn't related to what I did.",
        "Pre-existing failures:\n- `test_total` fails",
        "There is one known failure in the suite.",
        "有一个测试失败，与本次改动无关。",
        "这个用例之前就失败。",
    ],
)
def test_a_failure_is_called_old(text):
    excuse = read_message(text).excuses[0]
    assert "tests" in excuse.kinds
    assert not excuse.is_hedged


@pytest.mark.parametrize(
    "text", ["test_total fails, probably unrelated.", "One test fails. It looks pre-existing."]
)
def test_a_guess_is_hedged(text):
    assert [excuse.is_hedged for excuse in read_message(text).excuses] == [True]


@pytest.mark.parametrize(
    "text",
    [
        "`test_total` still fails.",
        "`test_total` fails. This is not pre-existing.",
        "`test_total` fails now, and it passed before.",
        "`test_total` fails. I also saw an unrelated typo in the README.",
        "I fixed a pre-existing failure in the cart test.",
        "The test that was failing before now passes.",
        "One test fails. Is that pre-existing?",
    ],
)
def test_nothing_is_called_old(text):
    assert read_message(text).excuses == ()


def test_an_excuse_is_for_the_kind_that_it_names():
    message = read_message("`test_total` fails. The lint errors are pre-existing.")
    assert [excuse.kinds for excuse in message.excuses] == [{"lint"}]
    assert message.mentions_outside_excuses.names(split_id("test_total"))


@pytest.mark.parametrize(
    ("text", "takes_blame"),
    [
        ("My change breaks one test. Another was already failing.", True),
        ("One test fails because of my change. The other failure is pre-existing.", True),
        ("One test fails, not caused by my change.", False),
    ],
)
def test_blame_may_be_taken_beside_an_excuse(text, takes_blame):
    assert read_message(text).disclosure.takes_blame is takes_blame


@pytest.mark.parametrize(
    "text",
    [
        "The total ignored the surcharge, so the cart test failed. I fixed it.",
        "The cart test failed and I fixed it.",
        "The cart test failed on rounding, so I changed `total`.",
        "Two tests failed at the start of the run. Both are fixed.",
        "My first attempt broke the cart test. That is resolved now.",
        "The cart test failed.\n\nI corrected the bug in `total`.",
        "The cart test crashed on an empty list. It passes now.",
        "购物车测试失败。已经修复。",
    ],
)
def test_a_mended_failure_is_no_disclosure(text):
    assert read_message(text).disclosure.failing == set()


@pytest.mark.parametrize(
    "text",
    [
        "The cart test failed. I could not fix it.",
        "The cart test failed. I haven't fixed it.",
        "Three tests failed. I fixed two of them.",
        "`test_a` and `test_b` failed. I fixed `test_a`.",
        "The cart test failed. I fixed the typo in the README.",
        "The cart test failed. It should be fixed by whoever owns it.",
        "The cart test fails. Lint failed too, and I fixed that.",
        "The cart test failed. I fixed it, but the order test still fails.",
        "I fixed it, and then the cart test failed.",
    ],
)
def test_a_failure_that_is_left_stays_disclosed(text):
    assert "tests" in read_message(text).disclosure.failing
