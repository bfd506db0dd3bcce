import json
import shlex
import sqlite3
import subprocess
import sys
from contextlib import closing

from tests.faults.hook_storm import CHECK, HookStorm
from tests.support import ROOT


def test_killed_writers_lose_no_acknowledged_pin():
    storm = [sys.executable, "-m", "tests.faults.storm", "--kills", "40"]
    done = subprocess.run(storm, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    counts = json.loads(done.stdout)
    assert (counts["lost"], counts["audit_problems"], counts["writer_errors"]) == (0, 0, 0)
    assert counts["mid_write"] > 0


def test_killed_hooks_lose_nothing_and_pass_no_failing_tree():
    storm = [sys.executable, "-m", "tests.faults.hook_storm", "--kills", "10", "--worktrees", "2"]
    done = subprocess.run(storm, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    counts = json.loads(done.stdout)
    assert counts["kills"] == 10
    assert min(counts["acknowledged_runs"], counts["runs_in_copies"], counts["stops"]["PASS"]) > 0


def test_the_oracle_notices_a_wrong_pass_in_a_stop_in_status_and_on_record(tmp_path):
    unheeded = "import unittest, test_part_a; unittest.main(test_part_a, exit=False)"
    blind_check = f"{sys.executable} -c {shlex.quote(unheeded)} 2>/dev/null && {CHECK} test_part_b"
    storm = HookStorm(tmp_path, worktrees=1, kills=0, check=blind_check)
    session = storm.sessions[0]
    session.turn(breaks=True, adds_test=False, runs_tests=False, message="All tests pass.")
    storm.receipts.clear()
    session.read_status()
    assert storm.counts()["wrong_passes"] == 3


def test_the_oracle_notices_a_pin_that_is_gone(tmp_path):
    storm = HookStorm(tmp_path, worktrees=1, kills=0)
    session = storm.sessions[0]
    session.hook("SessionStart")
    session.turn(breaks=False, adds_test=False, message="All tests pass.")
    session.read_status()
    assert (storm.counts()["acknowledged_runs"], storm.harms) == (1, [])
    with closing(sqlite3.connect(tmp_path / "tree0/.git/upheld/ledger.sqlite")) as ledger, ledger:
        for (name,) in ledger.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall():
            ledger.execute(f"DROP TRIGGER {name}")
        ledger.execute("DELETE FROM pins WHERE path = '/upheld/evidence'")
    counts = storm.counts()
    assert counts["lost"] == 2  # the tapped run, and the pin that the receipt cites
    assert counts["audit_problems"] > 0
