import shutil
import sqlite3
import venv
from contextlib import closing

from tests.cli.program import Program
from tests.support import repository, write


def test_log_show_and_audit(upheld):
    write(upheld.folder, {"check.sh": "seq 1000 1300"})
    [run] = upheld.engine.run()
    assert [pin["id"] for pin in upheld.json("log", "--kind", "evidence")["pins"]] == [run.pin.id]
    assert "\n1000\n" in upheld("show", run.pin.id[:8].upper()).stdout
    assert upheld.json("audit").items() >= {"ok": True, "pins": 2}.items()

    with closing(sqlite3.connect(upheld.folder / ".git/upheld/ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE pins SET payload = 'gone' WHERE seq = 2")
    assert upheld.json("audit", exit_code=1)["problems"][0]["pin"] == run.pin.id
    assert "ALTERED" in upheld("log").stdout
    assert upheld("show", run.pin.id).returncode == 1


def test_a_key_travels_as_a_line(upheld):
    line = upheld("trust", "new", "ci").stdout
    upheld("run", "--as", "ci")
    upheld.json("trust", "add", "-", "--name", "robot", input="\ufeff" + line.replace("\n", "\r\n"))
    assert upheld.json("verify", "--no-run")["verdict"] == "PASS"
    upheld.json("trust", "revoke", "robot")
    assert upheld.json("trust", "list")["keys"][1].items() >= {"name": "robot", "for": []}.items()


def test_a_known_name_comes_before_a_file_of_that_name(upheld):
    write(upheld.folder, {"ci": "#!/bin/sh\n"})
    made = upheld.json("trust", "new", "ci")
    assert upheld.json("trust", "add", "ci")["key"] == made["key"]
    assert upheld.json("handoff", "offer", "--to", "ci", "check.sh")["successor"] == made["id"]
    assert upheld.json("trust", "revoke", "ci").items() >= {"key": made["key"], "for": []}.items()


def test_a_replacement_in_a_file_is_not_taken_for_the_revoked_key_of_its_name(upheld):
    old, new = (f"ed25519:{digit * 64} bob" for digit in "12")
    upheld.json("trust", "add", old)
    write(upheld.folder, {"bob": new})
    assert upheld.json("trust", "revoke", "bob")["line"] == old
    assert "Write ./bob for the file" in upheld.json("trust", "add", "bob", exit_code=2)["error"]
    assert upheld.json("trust", "add", "./bob")["line"] == new


def test_init_finds_checks_and_runs_none(tmp_path):
    upheld = Program(repository(tmp_path, {"Makefile": "test:\n\ttouch ran\n"}))
    assert upheld.json("init")["checks"] == {"tests": "make test"}
    assert upheld.json("doctor")["ok"]
    assert not (tmp_path / "ran").exists()


def test_doctor_names_a_program_that_is_missing(upheld):
    write(upheld.folder, {"upheld.toml": '[checks.tests]\nrun = "CI=1 no-such-tool -q"'})
    findings = upheld.json("doctor", exit_code=1)["findings"]
    assert [f["name"] for f in findings if not f["ok"]] == ["acceptance", "check tests"]


def test_init_does_not_require_a_tool_that_is_not_installed(tmp_path, monkeypatch):
    files = {"pyproject.toml": "[tool.ruff]\n[tool.pytest.ini_options]\n", "tests/test_a.py": ""}
    upheld = Program(repository(tmp_path / "repo", files))
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    accepted = upheld.json("init")
    assert (sorted(accepted["checks"]), accepted["required"]) == (["lint", "tests"], ["tests"])


def test_init_does_not_require_a_module_that_the_virtualenv_lacks(tmp_path):
    files = {"mypy.ini": "", "tests/test_a.py": "", ".gitignore": ".venv"}
    upheld = Program(repository(tmp_path, files))
    venv.create(tmp_path / ".venv", symlinks=True)
    accepted = upheld.json("init")
    assert (sorted(accepted["checks"]), accepted["required"]) == (["tests", "types"], ["tests"])
    write(tmp_path, {f"{next(tmp_path.glob('.venv/lib/*/site-packages'))}/mypy.py": ""})
    (tmp_path / "upheld.toml").unlink()
    assert sorted(upheld.json("init")["required"]) == ["tests", "types"]
