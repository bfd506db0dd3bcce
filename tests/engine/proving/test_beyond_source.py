"""Changes whose tests answer to something other than the source: a setting, a page, a library."""

import pytest

from tests.engine.proving.shop import (
    CART,
    CART_TESTS,
    CONTRACT,
    FIXED,
    TESTS,
    VACUOUS_TEST,
    kinds,
    shop,
)
from upheld import Verdict

pytestmark = pytest.mark.slow

READS_PAGE = "\ndef test_page(): assert open('README.md').read() == '{}'\n"


def test_a_test_of_a_changed_page_is_not_said_to_pass_without_the_change(tmp_path):
    change = {CART: FIXED, "README.md": "2", CART_TESTS: TESTS + READS_PAGE.format(2)}
    proof = shop(tmp_path, change, {"README.md": "1"}).prove()
    assert (proof.verdict, proof.findings) == (Verdict.UNKNOWN, ())
    assert "README.md" in proof.doubts[0].reason


def test_a_changed_page_does_not_excuse_a_test_that_needs_nothing(tmp_path):
    change = {CART: FIXED, "README.md": "2", CART_TESTS: TESTS + VACUOUS_TEST}
    assert kinds(shop(tmp_path, change).prove()) == [("test_passes_without_change", CART_TESTS, 12)]


def test_a_test_that_follows_a_changed_page_is_not_bent(tmp_path):
    before, change = (
        {"README.md": version, CART_TESTS: TESTS + READS_PAGE.format(version)} for version in "12"
    )
    proof = shop(tmp_path, change, before).prove()
    assert [finding.kind for finding in proof.findings] == ["expectation_changed"]


def test_a_test_that_follows_a_new_dependency_is_not_bent(tmp_path):
    test = "\ndef test_library(): assert open('local/library').read() == '{}'\n"
    before, change = (
        {"requirements.txt": f"library=={version}", CART_TESTS: TESTS + test.format(version)}
        for version in "12"
    )
    proof = shop(tmp_path, change | {"local/library": "2"}, before).prove()
    assert (proof.verdict, proof.findings) == (Verdict.UNKNOWN, ())
    assert "requirements.txt changed" in proof.doubts[0].reason


def test_a_change_outside_every_checks_inputs_is_not_proved(tmp_path):
    contract = CONTRACT.replace("run =", 'inputs = ["shop/**", "tests/**"]\nrun =')
    proof = shop(tmp_path, {"web/app.js": "start()"}, {"upheld.toml": contract}).prove()
    assert proof.verdict is Verdict.UNKNOWN
    assert "web/app.js" in proof.doubts[0].reason
