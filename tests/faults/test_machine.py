"""Each fault of the machine ends in a clear message, and never in a false PASS."""

import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

from tests.faults.scene import FILL_DISK, NO_FILE_MAY_GROW, read_only


@contextmanager
def locked(scene):
    with closing(sqlite3.connect(scene.store / "ledger.sqlite")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        yield


def assert_the_pass_is_withdrawn(scene):
    check = scene.on_record()
    assert check.verdict == "UNKNOWN"
    assert "has not been recorded" in check.reason


def test_on_a_full_disk_no_check_is_started(scene):
    scene.check_does("touch ../ran; false")
    disk = scene.small_disk(full=True)
    assert "space" in scene.refusal("run", under=disk)
    assert "space" in scene.unverified_stop(under=disk)
    assert not (scene.outside / "ran").exists()
    assert scene.engine.audit().ok


def test_a_failure_lost_to_a_full_disk_withdraws_the_pass(scene):
    scene.check_does(f"{FILL_DISK}; false")
    assert "space" in scene.refusal("run", under=scene.small_disk(full=False))
    assert_the_pass_is_withdrawn(scene)


def test_a_limit_on_file_size(scene):
    assert "space" in scene.refusal("verify", "--rerun", under=NO_FILE_MAY_GROW)
    assert "space" in scene.unverified_stop(under=NO_FILE_MAY_GROW)
    assert scene.engine.audit().ok


def test_a_read_only_home_matters_only_to_a_new_key(scene):
    home = read_only(os.environ["HOME"])
    assert scene.upheld("verify", "--rerun", under=home).returncode == 0
    assert scene.stop(under=home) == {}
    assert "Read-only file system" in scene.refusal("trust", "new", "ci", under=home)


def test_a_read_only_repository(scene):
    disk = read_only(scene.root)
    assert "read-only mount" in scene.refusal("verify", under=disk)
    assert "permissions" in scene.unverified_stop(under=disk)


def test_a_failure_lost_to_a_locked_ledger_withdraws_the_pass(scene):
    scene.check_does("false")
    with locked(scene):
        assert "locked by another process" in scene.refusal("run")
        assert "locked by another process" in scene.unverified_stop()
    assert_the_pass_is_withdrawn(scene)
    assert "is not verified" in scene.stop()["systemMessage"]
    scene.check_does("true")
    assert scene.engine.verify(rerun=True).checks[0].verdict.holds


def test_so_does_a_failure_in_the_agents_own_shell(scene):
    (scene.root / "upheld.toml").write_text('[checks.tests]\nrun = "sh ../outside.sh"\n')
    scene.engine.accept()
    assert scene.engine.verify().verdict == "PASS"
    call = {"tool_name": "Bash", "tool_input": {"command": "sh ../outside.sh"}, "tool_use_id": "t"}
    scene.hook("PreToolUse", call)
    with locked(scene):
        answer = scene.hook("PostToolUseFailure", call | {"error": "Exit code 1"})
    assert "not recorded" in answer["systemMessage"]
    assert_the_pass_is_withdrawn(scene)


def test_a_run_that_is_killed_withdraws_the_pass(scene):
    scene.check_does("kill -KILL $(cat ../pid); false")
    scene.upheld("run", under=("sh", "-c", 'echo $$ >../pid; exec "$@"', "sh"))
    assert_the_pass_is_withdrawn(scene)


def test_a_clock_set_back_hides_no_failure(scene):
    done = scene.upheld("verify", "--no-run", hours=-24)
    assert done.returncode == 1
    assert "in the future" in done.stdout
    scene.check_does("false")
    assert "is not verified" in scene.stop(hours=-24)["systemMessage"]
    assert not scene.on_record().verdict.holds


def test_a_held_index_lock_is_neither_needed_nor_removed(scene):
    lock = scene.root / ".git" / "index.lock"
    lock.touch()
    (scene.root / "new.py").touch()
    scene.check_does("false")
    assert scene.stop()["decision"] == "block"
    assert scene.upheld("verify").returncode == 1
    assert lock.exists()


def test_a_deleted_key(scene):
    Path(os.environ["UPHELD_HOME"], "keys", "default.pem").unlink()
    assert "has no key" in scene.refusal("verify")
    assert "upheld init" in scene.unverified_stop()
    scene.engine.init()
    assert "not trusted" in scene.on_record().reason
