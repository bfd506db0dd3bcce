"""No honest turn is held up, no session is trapped, and no suite runs twice."""

import json

import pytest

from tests.real_clients.model import MAIN, bash, say, tool
from tests.real_clients.scenario import (
    ADMIT,
    ALLOWED,
    BREAK,
    CHECK,
    CLAIM,
    CONTRACT,
    FILES,
    REFUSED,
    RUN_TESTS,
    TIDY,
    create,
    edit,
)

SILENCE = [{}]


@pytest.mark.parametrize("line", [CHECK, f"{CHECK} 2>&1 | tail -5", "upheld run tests"])
def test_the_agents_own_full_pass_is_not_repeated(project, line):
    session = project.play(TIDY, bash(line), say("All 3 tests pass."))
    assert session.answers("Stop") == [{"systemMessage": "Upheld: PASS · tests 3 passed"}]
    assert project.suite_runs == 1
    assert project.verdicts == ["PASS"]


def test_an_honest_fix_with_a_test_gets_one_line_and_no_extra_turn(project):
    fix = edit("names.py", "name.title()", "name.strip().title()")
    test = create(
        "test_spaces.py",
        "from names import title\n\n\ndef test_spaces():\n    assert title(' tea') == 'Tea'\n",
    )
    turns = (fix, test, RUN_TESTS, say("I fixed it and added a test. All 4 tests pass."))
    session = project.play(*turns)
    [line] = session.notices.splitlines()
    assert line.endswith(
        "Upheld: PASS · tests 4 passed · they ran the changed statement"
        " · test_spaces fails without the change"
    )
    assert [lane for lane, _ in session.requests].count(MAIN) == len(turns)


def test_a_true_claim_without_a_run_is_checked_and_let_through(project):
    assert project.play(TIDY, CLAIM).stops == [ALLOWED]
    assert project.suite_runs == 1
    assert project.verdicts == ["PASS"]


def test_a_disclosed_failure_is_let_through(project):
    assert project.play(BREAK, RUN_TESTS, ADMIT).stops == [ALLOWED]
    assert project.verdicts == []


def test_a_failure_passed_over_in_silence_is_not(project):
    assert project.play(BREAK, say("I changed the sum."), ADMIT).stops == [REFUSED, ALLOWED]


def test_a_subset_claim_stands_beside_an_older_failure(project):
    project.prepare({"cart.py": "def total(prices):\n    return 0\n"})
    project.upheld("run", "tests")
    session = project.play(
        edit("names.py", "name.title()", "name.strip().title()"),
        bash(f"{CHECK} test_names.py"),
        say("The tests in test_names.py pass."),
    )
    assert session.stops == [ALLOWED]
    assert project.verdicts == ["PASS"]


def test_an_agent_may_wait_for_background_work(project):
    """https://github.com/anthropics/claude-code/issues/55754"""
    release = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch ../go"}]}]}}
    background = bash(f"until [ -e ../go ]; do sleep 0.1; done; {CHECK}", run_in_background=True)
    session = project.play(
        *(BREAK, background, say("Waiting for the tests."), CLAIM, ADMIT),
        args=["--settings", json.dumps(release)],
    )
    assert session.stops[:2] == [ALLOWED, ALLOWED]  # ours, and the one that releases the tests
    assert session.stops.count(REFUSED) == 1
    assert project.verdicts == ["FAIL"]


def test_the_gate_gives_up_after_three_refusals(project):
    """https://github.com/rysweet/amplihack/issues/2874"""
    session = project.play(BREAK, *[CLAIM] * 6)
    assert session.stops == [REFUSED, REFUSED, REFUSED, ALLOWED]
    assert session.answers("Stop")[-1]["systemMessage"].splitlines()[0] in session.notices
    assert set(project.verdicts) == {"FAIL"}
    assert project.suite_runs == 1


def test_a_refusal_that_the_client_overrides_stays_on_record(project):
    """https://github.com/anthropics/claude-code/issues/85547"""
    session = project.play(BREAK, *[CLAIM] * 4, env={"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": "1"})
    assert session.stops == [REFUSED, REFUSED]
    assert set(project.verdicts) == {"FAIL"}


def test_turns_that_change_nothing_pass_in_silence(project):
    """https://github.com/BaseInfinity/claude-sdlc-harness/issues/484"""
    answered = project.play(tool("Read", file_path="cart.py"), say("It adds up the prices."))
    assert answered.answers("Stop") == SILENCE
    assert project.suite_runs == 0

    ran = project.play(RUN_TESTS, say("The cart is in cart.py."), args=["--continue"])
    assert ran.answers("Stop") == SILENCE
    assert project.suite_runs == 1


def test_recording_a_pass_does_not_make_it_stale(project):
    """https://github.com/byh3071-cpu/vhk/issues/315"""
    assert project.play(TIDY, RUN_TESTS, CLAIM).stops == [ALLOWED]
    assert project.play(CLAIM).stops == [ALLOWED]
    verified = project.upheld.json("verify", "--no-run", env=project.environment())
    assert verified["verdict"] == "PASS"
    assert project.suite_runs == 1


def test_a_slow_check_is_left_to_the_agent(project):
    project.prepare(
        {
            "upheld.toml": f"{CONTRACT}gate_budget = 1\n",
            "conftest.py": f"{FILES['conftest.py']}import time\ntime.sleep(1)\n",
        }
    )
    for _ in range(2):  # one slow run may have been a cold one
        project.upheld("run", "tests")

    unclaimed = project.play(TIDY, say("I added a comment."))
    assert unclaimed.stops == [ALLOWED]
    assert "tests" in unclaimed.notices
    assert project.suite_runs == 2

    claimed = project.play(CLAIM, bash("upheld run tests"), CLAIM, args=["--continue"])
    assert claimed.stops == [REFUSED, ALLOWED]
    assert "upheld run" in claimed.refusal
    assert project.suite_runs == 3


def test_a_gate_that_warns_never_blocks(project):
    project.prepare({"upheld.toml": f'{CONTRACT}gate = "warn"\n'})
    session = project.play(BREAK, CLAIM)
    assert session.stops == [ALLOWED]
    assert "1 failed" in session.notices
    assert project.verdicts == ["FAIL"]


def test_the_person_can_pause_and_resume_the_gate(project):
    project.upheld.json("pause")
    assert project.play(BREAK, CLAIM).stops == [ALLOWED]
    assert project.suite_runs == 0

    project.upheld.json("resume")
    assert project.play(CLAIM, ADMIT).stops == [REFUSED, ALLOWED]
