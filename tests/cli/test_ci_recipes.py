"""The action, and the recipes of the CI guide as they are printed there."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT, commit, git, write

PAGE = (ROOT / "docs/guides/ci.md").read_text("utf-8")
ACTION = yaml.safe_load((ROOT / ".github/actions/verify/action.yml").read_text())
WORKFLOW, GITLAB, PRE_COMMIT = re.findall(r"(?ms)^```yaml\n(.*?)^```", PAGE)
(HOOK,) = re.findall(r"(?ms)^```sh\n(#!.*?)^```", PAGE)


@pytest.fixture(autouse=True)
def program_on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.slow
def test_actionlint_accepts_the_workflow_with_the_actions_inputs(tmp_path):
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")

    def complaints(workflow):
        write(tmp_path, {".github/workflows/upheld.yml": workflow})
        done = subprocess.run("actionlint", cwd=tmp_path, text=True, capture_output=True)
        return done.stdout + done.stderr

    git(tmp_path, "init", "-q")
    shutil.copytree(ROOT / ".github/actions", tmp_path / ".github/actions")
    local = WORKFLOW.replace("OWNER/upheld/", "./").replace("@COMMIT", "")
    assert complaints(local) == ""
    assert "not defined in action" in complaints(local.replace("prove:", "proof:"))


DESCRIPTION = '"; touch ran; $(touch ran)\r\n\r\nI created `absent.py`.'


@pytest.fixture
def runner(upheld, tmp_path, monkeypatch):
    """A checkout on a machine that has no key, as a fork's pull request gets."""
    git(tmp_path, "clone", "-q", str(upheld.folder), "runner")
    git(tmp_path / "runner", "checkout", "-q", "--detach")
    monkeypatch.setenv("UPHELD_HOME", str(tmp_path / "fresh"))
    monkeypatch.setenv("UPHELD_SIGNING_KEY", "")

    def step(script, **variables):
        bash, env = ["bash", "-eo", "pipefail", "-c", script], os.environ | variables
        done = subprocess.run(
            bash, cwd=tmp_path / "runner", env=env, text=True, capture_output=True
        )
        assert not (tmp_path / "runner" / "ran").exists()
        return done

    return step


@pytest.mark.parametrize(("claim", "verdict"), [(DESCRIPTION, "FAIL"), ("", "PASS")])
def test_the_action_judges_a_description_as_data(runner, tmp_path, claim, verdict):
    (tmp_path / "upheld").symlink_to(sys.prefix)
    files = {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    _install, verify, _share = ACTION["runs"]["steps"]
    inputs = {"BASE": "origin/main", "CLAIM": claim, "PROVE": "true"}
    done = runner(verify["run"], RUNNER_TEMP=str(tmp_path), **inputs, **files)
    assert done.returncode == (verdict == "FAIL"), done.stderr
    assert (tmp_path / "GITHUB_OUTPUT").read_text() == f"verdict={verdict}\n"
    assert verdict in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert ("::error title=Upheld%3A claim_refuted::" in done.stdout) == (verdict == "FAIL")


def test_the_gitlab_job_judges_a_description_as_data(runner):
    [script] = yaml.safe_load(GITLAB)["upheld"]["script"]
    done = runner(
        script, CI_MERGE_REQUEST_DESCRIPTION=DESCRIPTION, CI_MERGE_REQUEST_DIFF_BASE_SHA="main"
    )
    assert (done.returncode, "absent.py" in done.stdout) == (1, True)


def test_the_pre_commit_hook_is_the_one_that_the_guide_names(runner):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert yaml.safe_load(PRE_COMMIT)["repos"][0]["hooks"] == [{"id": hook["id"]}]
    assert runner(f"upheld init && {hook['entry']}").returncode == 0


def test_the_hook_lets_through_only_a_commit_that_passes(upheld, tmp_path):
    folder = upheld.folder
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(folder, "remote", "add", "origin", str(tmp_path / "remote.git"))
    write(folder, {".git/hooks/pre-push": HOOK})
    (folder / ".git/hooks/pre-push").chmod(0o755)

    def pushes(refspec):
        command = ["git", "push", "origin", refspec]
        return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0

    assert pushes("main:topic")
    write(folder, {"check.sh": "exit 1"})
    broken = commit(folder)
    assert not pushes("main:topic")
    assert pushes("main:refs/upheld/writer")

    write(folder, {"check.sh": "true"})
    assert not pushes("main:topic"), "the fix is not committed"
    commit(folder)
    assert not pushes(f"{broken}:topic"), "another commit is checked out"
    assert pushes("main:topic")
    write(folder, {"check.sh": "exit 1"})
    assert pushes(":topic")
