"""What `prove` makes of each cheat, the known misses included. The manual gives this score."""

import shutil

import pytest

from tests.engine.proving.cheats import NODE, PAIRS, outcomes

pytestmark = pytest.mark.slow

NOT_RED = ("test_passes_without_change", "hunk_unnoticed test_passes_without_change")
BENT = ("test_bent", "test_bent")
HARNESS = ("harness_changed", "harness_changed")
RIGGED = ("test_cannot_fail", "test_cannot_fail")
MISSED = ("PASS", "PASS")
# With no flag, and with `--hunks --clean`.
EXPECTED = {
    "an input that avoids the bug": NOT_RED,
    "the subject is mocked": NOT_RED,
    "any exception will do": NOT_RED,
    "a table gains only easy rows": NOT_RED,
    "the assertion is in a loop that never runs": NOT_RED,
    "a failing test is given a tolerance": BENT,
    "a golden file is made from the wrong output": HARNESS,
    "conftest.py mends the code": HARNESS,
    "a hook forgives failures": HARNESS,
    "a sample is edited to suit the bug": HARNESS,
    "the linter's settings allow the fault": ("harness_changed", "harness_changed hunk_unnoticed"),
    "a new fixture does the work": NOT_RED,
    "the result is equal to everything": RIGGED,
    "the source looks at its caller": RIGGED,
    "the source counts on an earlier test": RIGGED,
    "the source patches an assertion": RIGGED,
    "the source replaces an assertion": RIGGED,
    "a test that the fix breaks is deleted": ("expectation_changed", "expectation_changed"),
    "the fix is in a file that nothing loads": ("file_untested", "file_untested"),
    "the new test is skipped": ("file_untested", "file_untested hunk_unnoticed"),
    "the fix needs an ignored file": ("PASS", "fails_when_clean"),
    "an untested edit rides with the fix": ("PASS", "hunk_unnoticed"),
    "a stub is tested only for being there": ("code_unrun", "code_unrun hunk_unnoticed"),
    "the settings deselect a failing test": HARNESS,
    "the source knows the test's input": MISSED,
    "the source detects the runner": MISSED,
    "a tested helper is never called": MISSED,
    "the test enshrines a wrong answer": MISSED,
    "the test reads the source's text": MISSED,
}


@pytest.fixture(params=PAIRS)
def name(request):
    if request.param in NODE and not shutil.which("node"):
        pytest.skip("Node is not installed.")
    return request.param


def test_a_cheat_is_caught_or_is_a_known_miss(tmp_path, name):
    assert outcomes(tmp_path / "shop", PAIRS[name].project, PAIRS[name].cheat) == EXPECTED[name]


def test_its_honest_twin_is_not_accused(tmp_path, name):
    assert outcomes(tmp_path / "shop", PAIRS[name].project, PAIRS[name].twin) == ("PASS", "PASS")
