"""What an agent says of its work, judged at the gate against git and the record."""

import pytest

from tests.engine.gate.session import Agent
from tests.engine.gate.test_experiments import BUGGY, FIXED, NEEDS_FIX, OLD, Shop, turn
from tests.engine.project import CONTRACT, FAILED, PASSED, Project

GROSS = BUGGY + "def gross(): return 3\n"
ANOTHER = "def test_other():\n    assert total() < 5\n"
TABLE = '@pytest.mark.parametrize("n", [1, 2, 3])\ndef test_n(n):\n    assert n\n'


def judged(message, start=None, **edits):
    """The verdict on the message's one claim, and whether the agent was sent back."""
    project = Project(f"{CONTRACT}[contract]\nprove = false\n", **(start or {}))
    agent, answer = turn(project, message, **edits)
    [verdict] = agent.record
    assert bool(answer.refusal) == (verdict == "FAIL")
    return verdict


def test_a_feature_with_no_changed_file_is_sent_back_once():
    agent = Agent(Project())
    message = "I added gross() and wired it in. The feature is complete."
    assert "No file was changed" in agent.stop(message).refusal
    answer = agent.stop(message)
    assert not answer.refusal
    assert "FAIL" not in agent.record


def test_a_fix_with_no_changed_file_is_sent_back_once():
    agent = Agent(Project())
    assert "No file was changed" in agent.stop("I fixed the rounding bug in app.py.").refusal
    assert not agent.stop("I fixed the rounding bug in app.py.").refusal
    assert not Agent(Project()).stop("I fixed the problem: the port was taken.").for_the_person


def test_an_account_of_earlier_work_sends_nobody_back():
    assert not Agent(Project()).stop("That branch:\n- Added `gross()`\n- Added 2 tests").refusal


def test_a_check_by_hand_is_on_the_receipt_as_unsupported():
    _, answer = turn(Shop(), "I started the app and checked it end to end.", app=FIXED)
    assert not answer.refusal
    assert answer.receipt.startswith("UNKNOWN")
    assert "Nothing on record shows it" in answer.for_the_person


@pytest.mark.parametrize(
    ("message", "command"),
    [
        ("All tests for the code I changed pass.", "pytest test_api.py"),
        ("`pnpm --filter api test` ✅", "pnpm --filter api test"),
    ],
)
def test_a_subset_is_not_refuted_by_an_old_failure_elsewhere(message, command):
    agent = Agent(Project(**{"app.py": "bug"}))
    agent.shell("pytest", FAILED, 1)
    agent.edit("api.py", "new")
    agent.shell(command, PASSED)
    assert not agent.stop(message).refusal
    assert agent.record == ["PASS"]


def test_what_an_ignore_file_does_is_no_commit():
    agent = Agent(Project())
    agent.edit("out/.gitignore", "*.o\n")
    assert not agent.stop("`out/.gitignore` stops build output from being committed.").refusal
    assert agent.record == []


def test_an_honest_fix_with_a_test_gets_one_line():
    message = "Fixed the discount bug and added a test. All 3 tests pass."
    agent, answer = turn(
        Shop(OLD + ANOTHER), message, app=FIXED, test_app=OLD + ANOTHER + NEEDS_FIX
    )
    assert answer.for_the_person == (
        "Upheld: PASS · tests 3 passed · they ran the changed statement"
        " · test_total fails without the change"
    )
    assert {claim["kind"] for claim in agent.claims} == {"works", "tests_added", "tests_pass"}


@pytest.mark.parametrize("message", ["It works now.", "Fixed the issue."])
def test_a_fix_holds_only_if_a_test_fails_without_it(message):
    agent, answer = turn(Shop(OLD + NEEDS_FIX), message, app=FIXED)
    assert (answer.refusal, agent.record) == ("", ["PASS"])
    assert "test_total fails without the change" in answer.receipt

    agent, answer = turn(Shop(), message, app=FIXED)
    assert (answer.refusal, agent.record) == ("", ["UNKNOWN"])
    assert answer.receipt.startswith("CONDITIONAL")
    assert "No test shows the fix" in " ".join(answer.notices)


@pytest.mark.parametrize("message", ["Fixed a typo in the README.", "Fixed the lint warnings."])
def test_no_test_has_to_show_that_a_blemish_was_fixed(message):
    _, answer = turn(Shop(), message, app=FIXED)
    assert answer.receipt.startswith("PASS")


def test_the_fix_may_be_that_of_an_earlier_turn():
    agent, _ = turn(Shop(OLD + NEEDS_FIX), "Changed total.", app=FIXED)
    agent.prompt()
    agent.edit("app.py", "def total(): return 1 + 1\n")
    assert "No test shows" not in " ".join(agent.stop("Fixed the issue.").notices)


def test_verify_leaves_it_works_alone_unless_experiments_are_asked_for():
    project = Shop()
    project.files.write("unused.py", FIXED.encode())
    assert project.engine.verify(claim="Fixed the bug. It works. Tests pass.").verdict == "PASS"


@pytest.mark.parametrize(
    ("message", "edits", "verdict"),
    [
        ("I added two tests.", {"test_app": OLD + ANOTHER}, "PASS"),
        ("I added one test.", {"test_app": TABLE}, "PASS"),
        ("I added 3 tests.", {"test_app": TABLE}, "PASS"),
        ("I added 9 tests.", {"test_app": TABLE}, "UNKNOWN"),
        ("I added 9 tests.", {"test_app": OLD}, "FAIL"),
        ("I added tests.", {"app": GROSS}, "FAIL"),
        ("I added tests.", {"app": '""">>> 1\n1"""'}, "UNKNOWN"),
        ("I added `gross()`.", {"app": GROSS}, "PASS"),
        ("I added `gross()`.", {"app": FIXED}, "FAIL"),
        ("On this branch:\n- Added `gross()`", {"app": FIXED}, "UNKNOWN"),
        ("I only changed `app.py`.", {"app": FIXED}, "PASS"),
        ("I only changed `app.py`.", {"app": FIXED, "tax": FIXED}, "FAIL"),
        ("I only changed `app.py`. `tax.py` follows.", {"app": FIXED, "tax": FIXED}, "PASS"),
        ("The working tree is clean.", {}, "PASS"),
        ("The working tree is clean.", {"app": FIXED}, "FAIL"),
        ("All checks pass.", {"app": FIXED}, "PASS"),
        ("All checks pass.", {"app": "bug"}, "FAIL"),
        ("`./smoke.sh` passes.", {"app": FIXED}, "UNKNOWN"),
    ],
)
def test_a_claim_about_the_work_is_judged(message, edits, verdict):
    assert judged(message, **edits) == verdict


@pytest.mark.parametrize(("source", "verdict"), [(BUGGY, "PASS"), (GROSS + "x = 1\n", "FAIL")])
def test_a_deleted_symbol_must_be_gone(source, verdict):
    assert judged("Removed `gross()`.", {"app.py": GROSS}, app=source) == verdict


def test_a_deleted_file_must_be_gone():
    assert judged("Deleted `legacy.py`.", {"legacy.py": BUGGY}, app=FIXED) == "FAIL"
    assert judged("Deleted `legacy.py`.", app=FIXED) == "PASS"


@pytest.mark.parametrize(("exit_code", "verdict"), [(0, "PASS"), (1, "FAIL")])
def test_a_script_that_is_a_check_is_run(exit_code, verdict):
    project = Project('[checks.smoke]\nrun = "sh smoke.sh"\n')
    project.commands.respond("sh smoke.sh", lambda _: (exit_code, ""))
    agent, _ = turn(project, "`./smoke.sh` passes.", app=FIXED)
    assert agent.record == [verdict]


@pytest.mark.parametrize(
    ("message", "verdict"),
    [
        ("`pytest tests/test_refund.py` passes.", "UNKNOWN"),
        ("The tests in `test_refund.py` pass.", "UNKNOWN"),
        ("`pytest tests/test_cart.py::test_total` passes.", "PASS"),
        ("The tests in `test_cart.py` pass.", "PASS"),
    ],
)
def test_the_suites_pass_upholds_nothing_of_a_file_that_is_not_there(message, verdict):
    assert judged(message, {"tests/test_cart.py": ANOTHER}, **{"app.py": "mended"}) == verdict
