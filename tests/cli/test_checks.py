import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support import commit, git, write


def test_verify_from_a_subfolder_answers_in_json(upheld):
    (upheld.folder / "sub").mkdir()
    report = upheld.json("verify", cwd=upheld.folder / "sub")
    assert (report["verdict"], report["tree"]) == ("PASS", git(upheld.folder, "write-tree"))
    assert [(c["name"], c["verdict"], c["ran"]) for c in report["checks"]] == [
        ("tests", "PASS", True)
    ]
    assert upheld.json("verify")["checks"][0]["ran"] is False


@pytest.mark.parametrize(("script", "status"), [("exit 0", 0), ("exit 7", 7), ("kill -9 $$", 137)])
def test_run_streams_bytes_and_exits_as_the_command_did(upheld, script, status):
    done = upheld("run", "--", "sh", "-c", rf"printf 'a\377'; {script}", "--json", text=False)
    assert (done.returncode, done.stdout[:2]) == (status, b"a\xff")


def test_callers_that_want_the_same_run_share_it(upheld, tmp_path):
    write(upheld.folder, {"check.sh": f"echo ran >> {tmp_path}/runs; sleep 1"})
    callers = [upheld.start("verify", "--json") for _ in range(3)]
    reports = [json.loads(caller.communicate()[0]) for caller in callers]
    assert [report["verdict"] for report in reports] == ["PASS"] * 3
    assert (tmp_path / "runs").read_text() == "ran\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_checks_children_and_records_nothing(upheld, tmp_path, number):
    os.mkfifo(held := tmp_path / "held")
    write(upheld.folder, {"check.sh": f"sleep 600 > {held} & wait"})
    caller = upheld.start("run", "tests")
    with held.open() as pipe:
        caller.send_signal(number)
        assert pipe.read() == ""  # returns only once `sleep` has died
    caller.communicate()
    assert caller.returncode == 128 + number
    assert upheld.engine.log(kind="evidence") == ()


def test_what_the_base_changed_after_the_fork_is_not_ours(upheld):
    folder = upheld.folder
    write(folder, {"upheld.toml": '[checks.a]\nrun = "true"\n[contract]\nprotect = ["ci/"]'})
    commit(folder)
    git(folder, "branch", "feature")
    write(folder, {"ci/theirs": ""})
    commit(folder)
    git(folder, "switch", "-q", "feature")
    write(folder, {"ci/ours": ""})
    assert upheld.json("verify", "--base", "main", exit_code=1)["bounds"][0]["paths"] == ["ci/ours"]


def test_recorded_text_cannot_steer_the_terminal(upheld):
    upheld.engine.verify()
    write(upheld.folder, {"[red]\x1b[2J": "", os.fsdecode(b"\xff"): ""})
    assert r"[red]\x1b[2J, \xff changed" in upheld("verify", "--no-run").stdout


def test_a_ledger_inside_the_tree_is_no_part_of_it(upheld):
    assert upheld.json("verify", "--ledger", "my.db")["verdict"] == "PASS"
    assert upheld.json("verify", "--ledger", "my.db", "--no-run")["verdict"] == "PASS"


def test_diagnostics_go_to_standard_error(upheld):
    done = upheld("verify", "-v", "--json")
    assert "event=workspace.fingerprint" in done.stderr
    assert json.loads(done.stdout)["verdict"] == "PASS"


def test_judging_fresh_evidence_imports_nothing_heavy(upheld):
    upheld.engine.verify()
    script = "import sys, upheld; assert upheld.open().verify().verdict.holds; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=upheld.folder, text=True)
    assert not {"cattrs", "click", "git", "rich", "structlog"} & {*loaded.split()}


@pytest.mark.slow
def test_the_demo_tells_its_story_and_leaves_its_page(upheld, tmp_path):
    assert upheld.json("demo", "--page", tmp_path / "demo.html")["ok"]
    assert 'class="row added unrun"' in (tmp_path / "demo.html").read_text("utf-8")


def test_what_an_input_links_to_is_an_input(upheld):
    write(upheld.folder, {"upheld.toml": '[checks.a]\nrun = "true"\ninputs = "app/"', "app/x": ""})
    (upheld.folder / "app/lib").symlink_to("../lib")
    upheld.engine.verify()
    write(upheld.folder, {"library": ""})
    assert upheld.engine.verify(run=False).verdict == "PASS"
    write(upheld.folder, {"lib/a": ""})
    assert "lib/a changed" in upheld.engine.verify(run=False).checks[0].reason
