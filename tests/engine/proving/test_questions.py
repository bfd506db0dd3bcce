"""Each question of `prove`, with real pytest in a real copy."""

import pytest

from tests.engine.proving.shop import (
    BUGGY,
    CART,
    CART_TESTS,
    CONTRACT,
    FIXED,
    PYTEST,
    TEST_OF_FIX,
    TESTS,
    VACUOUS_TEST,
    kinds,
    shop,
)
from tests.support import commit, write
from upheld import UpheldError, Verdict

FIX = {CART: FIXED, CART_TESTS: TESTS + TEST_OF_FIX}
OLD_FAILURE = {"tests/test_old.py": "from shop import cart\ndef test_old(): assert not cart\n"}


def test_a_fix_with_its_test_is_proved_once(tmp_path):
    engine = shop(tmp_path, FIX)
    proof = engine.prove()
    assert proof.verdict is Verdict.PASS
    assert proof.shown[0].text == "test_discount fails without the change."
    assert len(proof.runs) == 5

    pins = len(engine.log(limit=None))
    assert engine.prove() == engine.verify(prove=True).proof == proof
    commit(tmp_path)
    assert engine.prove(base="HEAD~1") == proof
    assert len(engine.log(limit=None)) == pins


def test_a_test_that_passes_on_the_old_source_is_found_by_every_door(tmp_path):
    engine = shop(tmp_path, {CART: FIXED, CART_TESTS: TESTS + VACUOUS_TEST})
    assert engine.report().verification.proof is None
    proof = engine.prove()
    assert proof.verdict is Verdict.CONDITIONAL
    assert kinds(proof) == [("test_passes_without_change", CART_TESTS, 12)]
    assert engine.report().verification.findings == proof.findings
    assert engine.verify().verdict is Verdict.PASS

    report = engine.verify(prove=True, claim="The new test fails without the fix.")
    assert report.findings[1:] == proof.findings  # after the refuted claim
    assert [(c.kind, c.verdict) for c in report.claims] == [("fails_without_change", "FAIL")]


def test_a_feature_is_red_for_the_name_that_it_adds(tmp_path):
    test = "from shop.cart import mean\ndef test_mean(): assert mean([2, 4]) == 3\n"
    source = BUGGY + "def mean(prices):\n    return total(prices) / count(prices)\n"
    proof = shop(tmp_path, {CART: source, "tests/test_mean.py": test}).prove()
    assert proof.verdict is Verdict.PASS
    assert "only for lack of mean, which it adds" in proof.shown[0].text


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        {CART: BUGGY.replace("sum(prices)", "sum(iter(prices))")},
        {CART_TESTS: TESTS + VACUOUS_TEST},
        {CART: f'"""Carts."""\n# A comment.\n{BUGGY}', CART_TESTS: TESTS + VACUOUS_TEST},
        {CART: FIXED, CART_TESTS: TESTS.replace("test_total", "test_sum")},
    ],
    ids=["refactor", "tests alone", "comments and a test", "renamed test"],
)
def test_some_changes_need_not_be_red(tmp_path, change):
    assert shop(tmp_path, change).prove().verdict is Verdict.PASS


def test_an_edited_expectation(tmp_path):
    change = {
        CART: BUGGY.replace("sum(prices)", "sum(prices) + 1"),
        CART_TESTS: TESTS.replace("== 3", "== 4"),
    }
    assert kinds(shop(tmp_path, change).prove()) == [("expectation_changed", CART_TESTS, 4)]


@pytest.mark.parametrize("source", [BUGGY, BUGGY.replace("len(prices)", "len(list(prices))")])
def test_a_failing_test_that_was_edited_to_pass_is_bent(tmp_path, source):
    bent = TESTS + TEST_OF_FIX.replace("== 3", "== 5")
    engine = shop(tmp_path, {CART: source, CART_TESTS: bent}, {CART_TESTS: TESTS + TEST_OF_FIX})
    assert kinds(engine.prove())[0] == ("test_bent", CART_TESTS, 12)


def test_a_new_failure_is_told_from_an_old_one(tmp_path):
    proof = shop(tmp_path, {CART: BUGGY.replace("len(", "sum(")}, OLD_FAILURE).prove()
    assert proof.verdict is Verdict.FAIL
    assert kinds(proof) == [("new_failure", CART_TESTS, 8)]
    assert proof.shown[0].names == ("tests/test_old.py::test_old",)


@pytest.mark.slow
def test_an_old_failure_does_not_keep_a_fix_from_being_proved(tmp_path):
    proof = shop(tmp_path, FIX, OLD_FAILURE).prove()
    assert proof.verdict is Verdict.PASS
    assert [shown.fact for shown in proof.shown[:2]] == ["failure_is_old", "fails_without_change"]


def test_a_file_that_no_test_loads(tmp_path):
    change = FIX | {"shop/tax.py": "RATE = 2\n", "shop/bill.py": "from shop import tax\n"}
    assert kinds(shop(tmp_path, change).prove()) == [
        ("file_untested", "shop/bill.py", None),
        ("file_untested", "shop/tax.py", None),
    ]


@pytest.mark.slow
def test_a_pass_that_needs_an_ignored_file(tmp_path):
    test = "\ndef test_rates(): assert open('local/rates.txt').read()\n"
    engine = shop(tmp_path, {CART_TESTS: TESTS + test, "local/rates.txt": "2"})
    assert engine.prove().verdict is Verdict.PASS
    assert kinds(engine.prove(clean=True)) == [("fails_when_clean", "local/rates.txt", None)]


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_hunks_that_no_test_notices(tmp_path, jobs):
    source = "def one():\n    return 1\n\n\n" + FIXED.replace("len(prices)", "len(prices[:99])")
    engine = shop(tmp_path, FIX | {CART: source})
    proof = engine.prove(hunks=True, jobs=jobs)
    unrun, *hunks = kinds(proof)
    assert unrun[0] == "code_unrun"
    assert hunks == [("hunk_unnoticed", CART, 2), ("hunk_unnoticed", CART, 10)]
    assert proof.shown[-1].text == "The tests notice 1 of 3 hunks."
    assert engine.report().verification.findings == proof.findings


def skipping(how):
    return {CART: FIXED, CART_TESTS: f"import pytest\n{TESTS}{how}"}


FLIPS = """
def test_flips():
    with open({marker!r}, "a+") as marker:
        marker.write("x")
        assert marker.tell() != 3
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (skipping("@pytest.mark.skip\ndef test_new(): assert total([9], 9) == 0\n"), "skipped"),
        (
            skipping("@pytest.fixture\ndef db(): pytest.skip()\ndef test_new(db): assert 0\n"),
            "skipped",
        ),
        (skipping("def test_here(): assert 'copies' not in __file__\n"), "does not give"),
    ],
)
def test_what_cannot_be_told_is_unknown(tmp_path, change, cause):
    proof = shop(tmp_path, change).prove()
    assert proof.verdict is Verdict.UNKNOWN
    assert {each.kind for each in proof.findings} <= {"file_untested"}
    assert cause in proof.doubts[0].reason
    assert proof.doubts[0].advice


@pytest.mark.slow
def test_tests_that_load_an_installed_version_accuse_nobody(tmp_path):
    write(tmp_path / "installed", {"shop/__init__.py": "", CART: FIXED})
    conftest = f"import sys\nsys.path.insert(0, {str(tmp_path / 'installed')!r})\n"
    proof = shop(tmp_path / "work", FIX, {"conftest.py": conftest}).prove()
    assert (proof.verdict, proof.findings) == (Verdict.UNKNOWN, ())
    assert "installed or built version" in proof.doubts[0].reason


@pytest.mark.slow
def test_a_linter_that_trips_on_the_canary_accuses_nobody(tmp_path):
    contract = CONTRACT.replace(PYTEST, f"! grep -n raise {CART} && {PYTEST}")
    change = {CART: FIXED, CART_TESTS: TESTS + VACUOUS_TEST}
    proof = shop(tmp_path, change, {"upheld.toml": contract}).prove()
    assert (proof.verdict, proof.findings) == (Verdict.UNKNOWN, ())


@pytest.mark.slow
def test_a_failure_that_does_not_come_twice_accuses_nobody(tmp_path):
    (tmp_path / "marks").mkdir()
    before = {
        CART_TESTS: TESTS + FLIPS.format(marker=str(tmp_path / "marks" / "runs")),
        "upheld.toml": CONTRACT + '[contract]\nreach = "../marks"\n',
    }
    change = {CART: FIXED, CART_TESTS: "import os\n" + before[CART_TESTS] + TEST_OF_FIX}
    proof = shop(tmp_path / "work", change, before).prove()
    assert (proof.verdict, proof.findings) == (Verdict.UNKNOWN, ())
    assert "flaky" in proof.doubts[0].reason


@pytest.mark.slow
def test_a_spent_budget_is_unknown_and_the_next_call_goes_on(tmp_path):
    engine = shop(tmp_path, FIX)
    proof = engine.prove(budget=0.001)
    assert proof.verdict is Verdict.UNKNOWN
    assert "time" in proof.doubts[0].reason
    assert engine.prove().verdict is Verdict.PASS


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ({}, {}, "no change since HEAD"),
        ({"upheld.toml": '[checks.lint]\nrun = "true"'}, {}, "no check that runs tests"),
        (FIX, {"base": "nowhere"}, "names no commit"),
        (FIX, {"jobs": 0}, "--jobs"),
    ],
)
def test_bad_input(tmp_path, change, options, words):
    with pytest.raises(UpheldError, match=words):
        shop(tmp_path, change).prove(**options)


@pytest.mark.slow
def test_a_copy_of_an_old_test_is_a_new_one(tmp_path):
    copied = "\n\ndef test_discount():\n    assert total([1, 2]) == 3\n"
    proof = shop(tmp_path, {CART: FIXED, CART_TESTS: TESTS + copied}).prove()
    assert kinds(proof) == [("test_passes_without_change", CART_TESTS, 12)]


@pytest.mark.slow
def test_a_failing_test_that_only_new_data_mends(tmp_path):
    loader = "def rate():\n    return int(open('shop/rate.csv').read(){})\n"
    before = {
        "shop/tax.py": loader.format(""),
        "shop/rate.csv": "7%",
        "tests/test_tax.py": "from shop.tax import rate\ndef test_rate(): assert rate() == 7\n",
    }
    change = {"shop/tax.py": loader.format(".strip()"), "shop/rate.csv": "7"}
    assert kinds(shop(tmp_path, change, before).prove()) == [
        ("harness_changed", "shop/rate.csv", None)
    ]
