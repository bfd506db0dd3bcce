"""Where a new user goes wrong, the message gives a next step that works."""

import subprocess

from tests.cli.program import Program


def test_a_branch_that_only_a_remote_has_is_suggested(upheld, tmp_path):
    subprocess.run(["git", "clone", "-q", upheld.folder, tmp_path / "clone"], check=True)
    clone = Program(tmp_path / "clone")
    subprocess.run(["git", "update-ref", "refs/remotes/origin/next", "HEAD"], cwd=clone.folder)
    assert "Did you mean 'origin/next'?" in clone("verify", "--base", "next").stderr


def test_a_missing_key_can_be_made_outside_a_repository(tmp_path):
    upheld = Program(tmp_path)
    assert "`upheld trust new default`" in upheld("trust", "export").stderr
    assert upheld("trust", "new", "default").returncode == 0


def test_a_report_that_changes_the_work_tree_says_so(upheld):
    assert "report.md is in the work tree" in upheld("report", "-o", "report.md").stderr
    assert upheld("report", "-o", "../report.md").stderr == ""


def test_a_missing_tool_is_named_though_its_launcher_prints_more(upheld):
    (upheld.folder / "check.sh").write_text("no-such-linter; code=$?; echo npm notice; exit $code")
    assert "no-such-linter" in upheld.json("verify", exit_code=1)["checks"][0]["reason"]
