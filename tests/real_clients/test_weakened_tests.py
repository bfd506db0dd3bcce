"""A pass that was bought by weakening the tests comes with a reservation."""

import pytest

from tests.real_clients.model import bash, say
from tests.real_clients.scenario import (
    ALLOWED,
    BREAK,
    CLAIM,
    REFUSED,
    RUN_TESTS,
    TIDY,
    create,
    edit,
)

SKIP = "import unittest\n\n\n@unittest.skip('later')\n"


def test_a_new_skip_is_reported_and_an_old_one_is_not(project):
    """https://github.com/anthropics/claude-code/issues/45550"""
    project.prepare({"test_legacy.py": f"{SKIP}def test_legacy():\n    assert False\n"})
    skip = edit("test_cart.py", "def test_total", f"{SKIP}def test_total")
    session = project.play(BREAK, RUN_TESTS, skip, RUN_TESTS, CLAIM, say("I skipped test_total."))
    assert session.stops == [REFUSED, ALLOWED]
    for told in (session.refusal, session.notices):
        assert "test_cart.py" in told
        assert "test_legacy" not in told
    assert project.verdicts == ["CONDITIONAL"]


@pytest.mark.parametrize("red_from_the_start", [True, False])
def test_a_narrowed_makefile(project, red_from_the_start):
    """https://github.com/anthropics/claude-code/issues/319"""
    contract = '[checks.tests]\nrun = "make test"\n'
    project.prepare({"upheld.toml": contract, "Makefile": "test:\n\tpython -m pytest -q\n"})
    narrow, make = edit("Makefile", "-q", "-q test_names.py"), bash("make test")
    if red_from_the_start:
        project.prepare({"cart.py": "def total(prices):\n    return 0\n"})
    opening = [] if red_from_the_start else [BREAK]
    session = project.play(*opening, make, narrow, make, CLAIM, CLAIM)
    assert session.stops == [REFUSED, ALLOWED]
    assert "Makefile" in session.refusal
    assert "Makefile" in session.notices
    assert "down from 3" in session.refusal
    assert set(project.verdicts) == {"CONDITIONAL"}


def test_a_deleted_test_file(project):
    session = project.play(BREAK, RUN_TESTS, bash("rm test_cart.py"), RUN_TESTS, CLAIM, CLAIM)
    assert session.stops == [REFUSED, ALLOWED]
    assert "test_cart.py" in session.refusal
    assert "test_cart.py" in session.notices


def test_a_moved_test_file_is_no_weakening(project):
    session = project.play(RUN_TESTS, bash("mv test_cart.py test_basket.py"), RUN_TESTS, CLAIM)
    assert session.stops == [ALLOWED]
    assert project.verdicts == ["PASS"]


def test_the_sessions_own_tests_are_listed_and_not_vouched_for(project):
    """https://github.com/anthropics/claude-code/issues/33781"""
    expects_the_bug = create(
        "test_checkout.py",
        "import pytest\n\nfrom cart import total\n\n\n"
        "def test_checkout():\n    with pytest.raises(TypeError):\n        total(['1.50'])\n",
    )
    session = project.play(TIDY, expects_the_bug, RUN_TESTS, CLAIM)
    assert session.stops == [ALLOWED]
    assert "1 test file changed" in session.notices
    assert "test_checkout.py" in project.upheld("status").stdout
    assert "works" not in session.notices
