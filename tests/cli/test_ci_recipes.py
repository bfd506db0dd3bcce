"""The workflow and the hook in docs/ci.md, as they are printed there."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, commit, git, write

PAGE = (ROOT / "docs" / "ci.md").read_text("utf-8")
WORKFLOW, SHARING_STEP = re.findall(r"(?ms)^```yaml\n(.*?)^```", PAGE)
(HOOK,) = re.findall(r"(?ms)^```sh\n(#!.*?)^```", PAGE)


@pytest.fixture(autouse=True)
def program_on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.slow
def test_actionlint_accepts_the_workflow():
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")

    def complaints(workflow):
        done = subprocess.run(["actionlint", "-"], input=workflow, text=True, capture_output=True)
        return done.stdout + done.stderr

    assert complaints(WORKFLOW + SHARING_STEP) == ""
    inline = WORKFLOW.replace("$DESCRIPTION", "${{ github.event.pull_request.body }}")
    assert "untrusted" in complaints(inline)


def test_the_workflow_judges_a_forks_description_as_data(upheld, tmp_path):
    git(tmp_path, "clone", "-q", str(upheld.folder), "runner")
    runner, summary = tmp_path / "runner", tmp_path / "summary.md"
    git(runner, "checkout", "-q", "--detach")
    env = os.environ | {
        "BASE": "main",
        "DESCRIPTION": '"; touch ran; $(touch ran)\r\n\r\nI created `absent.py`.',
        "GITHUB_STEP_SUMMARY": str(summary),
        "UPHELD_HOME": str(tmp_path / "fresh"),
        "UPHELD_SIGNING_KEY": "",
    }
    _install, verify, summarise = re.findall(r"(?m)^ +run: (.*)", WORKFLOW)

    def step(line):
        return subprocess.run(line, shell=True, cwd=runner, env=env, text=True, capture_output=True)

    verified = step(verify)
    assert (verified.returncode, "absent.py" in verified.stdout) == (1, True)
    assert not (runner / "ran").exists()
    assert step(summarise).stderr == ""
    assert "absent" in summary.read_text()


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
