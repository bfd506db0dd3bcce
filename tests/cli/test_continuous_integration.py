import os
from pathlib import Path

from tests.cli.program import Program
from tests.support import commit, git, repository, write

CONTRACT = """[checks.tests]\nrun = 'test -z "$UPHELD_SIGNING_KEY"'\n"""


def test_the_key_comes_from_the_environment_and_checks_do_not_get_it(tmp_path):
    program = Program(repository(tmp_path / "project", {"upheld.toml": CONTRACT}))
    creator = program.json("trust", "new", "ci")["id"]
    pem = Path(os.environ["UPHELD_HOME"], "keys", "ci.pem").read_text()
    env = os.environ | {"UPHELD_HOME": str(tmp_path / "bare"), "UPHELD_SIGNING_KEY": pem}
    pin = program.json("verify", "--base", "main", env=env)["checks"][0]["pin"]
    assert program.json("show", pin, env=env)["creator"] == creator
    assert not (tmp_path / "bare").exists()
    bad = program.json("verify", env=env | {"UPHELD_SIGNING_KEY": "hunter2"}, exit_code=2)
    assert "UPHELD_SIGNING_KEY" in bad["error"]
    assert "hunter2" not in bad["error"]


def test_a_shallow_clone_is_told_what_to_fetch(tmp_path):
    origin = repository(tmp_path / "origin", {"upheld.toml": CONTRACT})
    git(origin, "checkout", "-qb", "topic")
    commit(origin)
    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), "clone")
    program = Program(tmp_path / "clone")
    error = program.json("verify", "--base", "origin/main", exit_code=2)["error"]
    os.system(f"cd '{program.folder}' && {error.split('`')[1]} -q")
    assert program.json("verify", "--base", "origin/main")["verdict"] == "PASS"


def test_tests_that_a_partial_clone_cannot_fetch_are_not_passed_over(tmp_path):
    files = {"upheld.toml": CONTRACT, "test_app.py": "def test_a():\n    assert f()\n"}
    origin = repository(tmp_path / "origin", files)
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin, "checkout", "-qb", "topic")
    write(origin, {"test_app.py": "# gone"})
    commit(origin)
    git(tmp_path, "clone", "-q", "--filter=blob:none", origin.as_uri(), "clone")
    origin.rename(tmp_path / "out of reach")
    report = Program(tmp_path / "clone").engine.verify(base="origin/main")
    assert (report.verdict, "test_app.py" in report.findings[0].names) == ("UNKNOWN", True)


def test_the_branch_that_first_adds_the_contract_is_judged_by_it_without_its_keys(tmp_path):
    program = Program(repository(tmp_path / "project", {"app.py": ""}))
    assert "upheld init" in program.json("verify", "--base", "main", exit_code=2)["error"]
    git(program.folder, "checkout", "-qb", "topic")
    keys = f'[keys]\nci = "ed25519:{"a" * 64}"\n[contract]\nsigned_by = ["ci"]\n'
    write(program.folder, {"upheld.toml": CONTRACT + keys})
    report = program.json("verify", "--base", "main")
    assert (report["verdict"], report["checks"][0]["verdict"]) == ("CONDITIONAL", "PASS")
    assert ["main has no upheld.toml" in note for note in report["notes"]] == [True]
    assert program("report", "--base", "main").returncode == 0

    write(program.folder, {"upheld.toml": '[checks.tests]\nrun = "false"\n'})
    assert program.json("verify", "--base", "main", exit_code=1)["verdict"] == "FAIL"
