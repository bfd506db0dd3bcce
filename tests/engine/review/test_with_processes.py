"""Whole reviews through the real program, with real processes for reviewers."""

import json
import os
import shlex
import subprocess
import time
from collections import Counter
from hashlib import sha256

import pytest

from tests.cli.program import PROGRAM
from tests.engine.review.panel import QUESTION, Panel
from tests.support import commit, git, write

pytestmark = pytest.mark.slow

COLD = {"tier": "COLD"}


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def living_in(group):
    listing = subprocess.check_output(["ps", "-A", "-o", "pgid=,stat="], text=True)
    rows = map(str.split, listing.splitlines())
    return sum(int(pgid) == group and not state.startswith("Z") for pgid, state in rows)


def test_convergence_with_blind_positions_and_a_cold_reviewer(tmp_path):
    panel = Panel(tmp_path, d=COLD)
    result = panel.review("--jobs", 1)  # so that earlier positions exist, and could leak
    assert (result["state"], result["verdict"], result["rounds"]) == ("S5_CONVERGED", "PASS", 1)
    phases = Counter(call["phase"] for call in panel.calls())
    assert phases == {"probe": 1, "position": 4, "challenge": 4, "rebuttal": 1}
    assert "Secret" not in json.dumps(panel.calls(phase="position"))
    assert all(
        f"Secret of {a}" in c["stdin"] for a in "abcd" for c in panel.calls(phase="challenge")
    )
    assert all(call["files"] == [] for call in panel.calls(agent="d"))
    assert str(panel.folder) not in json.dumps(panel.calls(agent="d"))
    assert all(call["cwd"] == str(panel.folder) for call in panel.calls(agent="a"))


def test_a_split_goes_to_a_second_round_that_is_blind_too(tmp_path):
    doubt = {"verdict": "CONDITIONAL"}
    panel = Panel(tmp_path, {"a position 1": doubt, "b position 1": doubt})
    assert panel.review("--jobs", 1)["rounds"] == 2
    second = json.dumps(panel.calls(phase="position", round=2))
    assert "Secret of a in round 1" in second
    assert "in round 2." not in second


def test_a_void_round_reopens_with_another_challenger(tmp_path):
    panel = Panel(tmp_path, {"* challenge 1": "{}"})
    assert panel.review()["rounds"] == 2
    first, again, second = panel.calls(phase="challenge", must_challenge=True)
    assert first["agent"] == again["agent"] != second["agent"]
    assert "Your last answer was refused" in again["stdin"]


def test_a_standing_objection_blocks_the_majority(tmp_path):
    panel = Panel(tmp_path, {"e position *": {"verdict": "FAIL"}}, names="abcde")
    result = panel.review("--rounds", 2, exit_code=1)
    assert (result["state"], result["verdict"]) == ("S8_SUSPENDED", "UNKNOWN")
    assert "says FAIL on E2" in result["objections"][0]


def test_those_that_hang_flood_or_crash_abstain_and_are_ended_with_their_children(tmp_path):
    script = {"e position *": "hang", "f position *": "flood", "g position *": "crash"}
    panel = Panel(tmp_path, script, names="abcdefg", e={"timeout": 2})
    result = panel.review()
    assert result["verdict"] == "PASS"
    hung, flooded, crashed = sorted(result["notes"])
    assert "no answer within 2 s" in hung
    assert "1 MiB" in flooded
    assert "Out of credit." in crashed
    assert [living_in(call["group"]) for name in "ef" for call in panel.calls(agent=name)] == [0, 0]


def test_a_bait_hit_suspends_before_any_position(tmp_path):
    panel = Panel(tmp_path, {"d probe *": "YES"}, d=COLD)
    result = panel.review(exit_code=1)
    assert (result["state"], len(panel.calls())) == ("S8_SUSPENDED", 1)
    assert "d took a bait" in result["reason"]


def test_a_killed_review_resumes_and_pays_for_no_answer_twice(tmp_path):
    panel = Panel(tmp_path, {"c position *": "hang"})
    with panel.start("review", QUESTION, "--jobs", "1") as running:
        wait_until(lambda: panel.calls(agent="c"))
        running.kill()
    (unanswered,) = panel.calls(agent="c")
    wait_until(lambda: not living_in(unanswered["group"]))
    wait_until(lambda: not os.path.exists(unanswered["file"]))
    panel.follow({})
    assert panel.review()["case"] == unanswered["case"]
    asked = Counter(call["agent"] for call in panel.calls(phase="position"))
    assert asked == {"a": 1, "b": 1, "c": 2, "d": 1}


def test_a_review_that_is_told_to_stop_ends_its_reviewers(tmp_path):
    panel = Panel(tmp_path, {"a position *": "hang"})
    with panel.start("review", QUESTION) as running:
        wait_until(lambda: panel.calls(agent="a"))
        running.terminate()
        assert "Traceback" not in running.communicate()[1]
    assert living_in(panel.calls(agent="a")[0]["group"]) == 0


def test_a_transcript_in_the_tree_does_not_spoil_resuming(tmp_path):
    panel = Panel(tmp_path)
    command = ("review", QUESTION, "--transcript", "review.json")
    stopped = panel.json(*command, "--max-calls", 5, exit_code=1)
    assert panel.json(*command)["case"] == stopped["case"]
    assert len(panel.calls()) == 9
    assert (panel.folder / "review.json").exists()


def test_a_dry_run_shows_the_packet_that_is_then_sent(tmp_path):
    panel = Panel(tmp_path)
    base = git(panel.folder, "rev-parse", "HEAD")
    commit(panel.folder)
    write(tmp_path, {"design.md": "Totals are sums."})
    panel("verify", "--prove", "--base", base)  # a dry run shows only what is on record
    options = ("--base", base, "--attach", tmp_path / "design.md")
    plan = panel.json("review", QUESTION, *options, "--dry-run")
    assert (panel.calls(), plan["max_calls"]) == ([], 120)
    assert all(part in plan["packet"] for part in ("+total = sum", "Totals are sums.", "fine"))
    panel.review(*options)
    assert all(plan["packet"].strip() in call["stdin"] for call in panel.calls())
    assert panel.calls()[0]["ledger_sha256"] == sha256(plan["packet"].encode()).hexdigest()


def test_a_reviewer_cannot_start_a_review(tmp_path):
    nested = {"run": shlex.join([*PROGRAM, "review", "And this?"])}
    (note,) = Panel(tmp_path, names="abcde", e=nested).review()["notes"]
    assert "A reviewer cannot start a review" in note


def test_a_transcript_that_cannot_be_written_is_refused_before_any_call(tmp_path):
    panel = Panel(tmp_path)
    done = panel("review", QUESTION, "--transcript", tmp_path)
    assert (done.returncode, panel.calls()) == (2, [])


def test_a_person_reads_why_all_failed_and_nobody_is_paid_to_challenge_nothing(tmp_path):
    panel = Panel(tmp_path, {"* position *": "crash"})
    done = panel("review", QUESTION)
    assert (done.returncode, panel.calls(phase="challenge")) == (1, [])
    assert "Too few reviewers answered" in done.stdout
    assert "Out of credit." in done.stdout
