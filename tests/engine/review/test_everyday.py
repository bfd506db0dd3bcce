"""A review as people use it: no set-up, an early stop, tests as challenges, and plain words."""

import json
import os
import re
import subprocess
import sys

import pytest

import upheld
from tests.cli.program import PROGRAM
from tests.engine.project import Project
from tests.engine.proving.shop import BUGGY, CART, PYTEST, shop
from upheld.domain.maip.reply import read_reply
from upheld.domain.review.attached_tests import attached_to
from upheld.domain.review.recipes import agents_in, seats_for, shared_models
from upheld.ports import Reviewer

ROLES = {"a": "VER-TECH", "b": "VER-FACT", "c": "VER-NORM", "d": "VER-TECH"}
REGRESSION = {CART: BUGGY.replace("sum(prices)", "sum(set(prices))")}
EXPOSES = "from shop.cart import total\ndef test_twice(): assert total([2, 2]) == 4\n"


def answer(request, verdict="PASS", test=None, quote="It sums the prices.", response="ACCEPT"):
    if request["phase"] == "position":
        said = {"verdict": verdict, "confidence": 0.8, "evidence_grade": "E2"}
        return said | {"evidence_refs": ["diff", "app.py:1"], "rationale": "It sums the prices."}
    if request["phase"] == "rebuttal":
        return {"response": response, "grounds": "That is a fair point."}
    positions = (m for m in request["messages"] if m["msg_type"] == "POSITION")
    other = next(m for m in positions if m["from"]["agent_id"] != request["agent"])
    doubt = {"target_claim": quote, "grounds": "No test has one price twice."}
    doubt |= {"target_msg_id": other["msg_id"], "challenge_type": "EVIDENCE_GAP"}
    if test:
        doubt |= {
            "blocking": "COUNTER_EVIDENCE",
            "test": {"path": "tests/test_seat.py", "content": test},
        }
    return doubt


def panel(response="ACCEPT", **of_d):
    async def run(request):
        fields = {name: getattr(request, name) for name in ("phase", "messages", "agent")}
        return answer(fields, response=response, **(of_d if request.agent == "d" else {}))

    return [Reviewer(name=name, role=role, run=run) for name, role in ROLES.items()]


def test_one_steady_dissenter_costs_two_rounds():
    project = Project()
    project.files.write("app.py", b"finer")
    review = project.engine.review("Fit?", panel=panel(verdict="FAIL"))
    assert (review.verdict, review.rounds, review.finished) == ("UNKNOWN", 2, True)
    assert [(c.file, c.line, c.by) for c in review.comments] == [("app.py", 1, ("d",))]
    assert review.notes == ()  # no challenge was refused for naming the last round's position


@pytest.mark.slow
@pytest.mark.parametrize(
    ("test", "outcome", "verdict"),
    [
        (EXPOSES, "regression", "FAIL"),
        (
            EXPOSES.replace("[2, 2]", "[len('al@ex.com'), 9]").replace("== 4", "== 18"),
            "regression",
            "FAIL",
        ),
        ("def test_no(): assert False\n", "fails_on_both", "PASS"),
        ("def test_yes(): assert True\n", "passes", "PASS"),
        ("def test_broken(:\n", "cannot_run", "PASS"),
    ],
)
def test_a_challenge_that_is_a_test(tmp_path, test, outcome, verdict):
    review = shop(tmp_path, REGRESSION).review("Fit?", panel=panel(test=test), run_tests=True)
    assert (review.tests[0].outcome, review.verdict, review.rounds) == (outcome, verdict, 1)
    assert not (tmp_path / "tests/test_seat.py").exists()


def test_a_test_of_new_code_leaves_its_challenge_as_it_was_made(tmp_path):
    engine = shop(tmp_path, {CART: f"{BUGGY}\n\ndef refund(price):\n    return price\n"})
    test = "from shop.cart import refund\ndef test_refund(): assert refund(2) == -2\n"
    review = engine.review("Fit?", panel=panel(test=test, response="REJECT"), run_tests=True)
    assert (review.tests[0].outcome, review.holds) == ("fails_in_new_code", False)


def test_a_test_that_the_check_never_collects_is_not_said_to_pass(tmp_path):
    script = {
        "check.sh": f"{PYTEST} tests/test_cart.py",
        "upheld.toml": '[checks.tests]\nrun = "sh check.sh"',
    }
    review = shop(tmp_path, REGRESSION, script).review(
        "Fit?", panel=panel(test=EXPOSES), run_tests=True
    )
    assert review.tests[0].outcome == "not_run"


def test_a_regression_counts_though_its_challenge_is_malformed(tmp_path):
    seats = panel(test=EXPOSES, quote="Words that nobody said.")
    assert shop(tmp_path, REGRESSION).review("Fit?", panel=seats, run_tests=True).verdict == "FAIL"


def test_verify_names_the_reviewers_test_that_failed_the_branch(tmp_path):
    engine = shop(tmp_path, REGRESSION)
    review = engine.review("Fit?", panel=panel(test=EXPOSES), run_tests=True)
    report = engine.verify(base="HEAD")
    assert (report.verdict, report.findings[0].kind) == ("FAIL", "review_failed")
    assert review.tests[0].path in report.findings[0].reason


def test_a_reviewers_code_is_not_run_unless_asked_for(tmp_path):
    test = f"open({str(tmp_path / 'ran')!r}, 'w')"
    review = shop(tmp_path / "work", REGRESSION).review("Fit?", panel=panel(test=test))
    assert (review.tests[0].outcome, review.tests[0].content) == ("not_run", test)
    assert not (tmp_path / "ran").exists()


def test_a_reviewer_cannot_state_its_own_tests_result():
    said = {"target_claim": "x", "test_result": {"outcome": "regression"}}
    assert "test_result" not in read_reply(json.dumps(said)).payload


@pytest.mark.parametrize(
    "path", ["../test_x.py", "/tmp/test_x.py", ".git/test_x.py", "test_own.py", 7]
)
def test_a_test_goes_only_into_a_new_file_of_the_project(path):
    with pytest.raises(upheld.UpheldError):
        attached_to({"test": {"path": path, "content": "assert 1"}}, {"test_own.py"})


POSITION = '{"verdict": "FAIL", "evidence_grade": "E2"}'
QUOTED = '{"verdict": "PASS"}'


@pytest.mark.parametrize(
    "events",
    [
        [{"type": "result", "result": f"So:\n```json\n{POSITION}\n```"}],
        [
            {"type": "item.completed", "item": {"type": "agent_message", "text": POSITION}},
            {"type": "item.completed", "item": {"type": "command_execution", "text": QUOTED}},
            {"type": "turn.completed", "usage": {}},
        ],
        [
            {"type": "message", "role": "assistant", "content": piece, "delta": True}
            for piece in (POSITION[:9], POSITION[9:])
        ],
        [{"response": POSITION, "stats": {}}],
        [{"type": "step_start", "part": {}}, {"type": "text", "part": {"text": POSITION}}],
    ],
)
def test_an_answer_inside_streamed_events_is_read(events):
    assert read_reply("\n".join(map(json.dumps, events))).payload["verdict"] == "FAIL"


def test_named_agents_fill_four_seats_over_three_roles():
    seats = seats_for(agents_in("Claude, codex:gpt-5.5"))
    assert [(seat.name, seat.role) for seat in seats] == [
        ("claude", "VER-TECH"),
        ("codex-gpt-5.5", "VER-FACT"),
        ("claude-2", "VER-NORM"),
        ("codex-gpt-5.5-2", "VER-TECH"),
    ]
    assert seats[1].run.startswith("codex exec --model gpt-5.5 --sandbox read-only")
    assert next(shared_models(seats)).startswith("claude, claude-2 share a model")
    for text in ("", "clod", "codex:$(x)"):
        with pytest.raises(upheld.UpheldError):
            agents_in(text)


STAND_IN = f"""#!{sys.executable}
import json, os, sys
sys.path.insert(0, {os.getcwd()!r})
from tests.engine.review.test_everyday import EXPOSES, answer
request = json.load(open(os.environ["UPHELD_REQUEST"]))
print(json.dumps(answer(request, test=EXPOSES if request["agent"] == "codex" else None)))
"""


@pytest.mark.slow
def test_the_command_needs_no_set_up_and_reads_as_a_code_review(tmp_path, monkeypatch):
    shop(tmp_path / "work", REGRESSION)
    for name in ("claude", "codex"):
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    command = [*PROGRAM, "review", "--with", "claude,codex", "--run-tests"]
    done = subprocess.run(command, cwd=tmp_path / "work", capture_output=True, text=True)
    assert (done.returncode, done.stdout[:4]) == (1, "FAIL")
    assert "at most 120 calls" in done.stderr
    assert "share a model" in done.stdout
    assert (tmp_path / "work" / re.search(r"saved as (\S+)", done.stdout)[1]).read_text() == EXPOSES
    assert not re.search(r"§|\bE[1-4]\b|\bS\d_|VER-|\bpin\b", done.stdout)
    print(done.stderr, done.stdout)
