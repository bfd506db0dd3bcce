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
from upheld.adapters.signer import KeyFolder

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
    assert "not defined in action" in complaints(local.replace("signing-key:", "key:"))


@pytest.mark.slow
def test_actionlint_accepts_this_projects_own_workflow():
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    workflow = ROOT / ".github/workflows/ci.yml"
    done = subprocess.run(["actionlint", workflow], text=True, capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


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


@pytest.fixture
def action(runner, tmp_path):
    """Runs the steps between installing and sharing, and gives how each ended."""
    (tmp_path / "upheld").symlink_to(sys.prefix)
    files = {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}

    def run_steps(**inputs):
        inputs = {"base": "origin/main", "claim": "", "prove": "true", "signing-key": ""} | inputs
        values = {f"${{{{ inputs.{name} }}}}": value for name, value in inputs.items()}
        return {
            step["name"]: runner(
                step["run"],
                RUNNER_TEMP=str(tmp_path),
                **files,
                **{name: values[expression] for name, expression in step["env"].items()},
            )
            for step in ACTION["runs"]["steps"][1:-1]
        }

    return run_steps


def check_with(folder, script):
    """Makes a shell script the check of the runner's base."""
    write(folder, {"check.sh": script})
    git(folder, "update-ref", "refs/remotes/origin/main", commit(folder))


@pytest.mark.parametrize(("claim", "verdict"), [(DESCRIPTION, "FAIL"), ("", "PASS")])
def test_the_action_judges_a_description_as_data(action, tmp_path, claim, verdict):
    done = action(claim=claim)
    assert [each.returncode for each in done.values()] == [0, verdict == "FAIL", 0]
    assert (tmp_path / "GITHUB_OUTPUT").read_text() == f"verdict={verdict}\n"
    assert verdict in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    annotation = "::error title=Upheld%3A claim_refuted::"
    assert (annotation in done["Report"].stdout) == (verdict == "FAIL")


def test_the_actions_inputs_do_not_reach_the_checks(action, tmp_path):
    check_with(tmp_path / "runner", "env > ../seen")
    action(claim="Nothing to see.", prove="false")
    seen = (tmp_path / "seen").read_text()
    assert "RUNNER_TEMP=" in seen
    assert not re.search(r"(?m)^(UPHELD_)?(BASE|CLAIM|PROVE)=", seen)


@pytest.mark.parametrize("machine", ["github-hosted", "self-hosted"])
def test_only_githubs_own_runners_are_declared_disposable(action, tmp_path, monkeypatch, machine):
    monkeypatch.setenv("RUNNER_ENVIRONMENT", machine)
    monkeypatch.delenv("UPHELD_CONFINEMENT", raising=False)
    check_with(tmp_path / "runner", "env > ../seen")
    action(prove="")
    is_declared = "UPHELD_CONFINEMENT=disposable" in (tmp_path / "seen").read_text()
    assert is_declared == (machine == "github-hosted")


# The environment of each process from the check up to the one that runs these tests.
ANCESTORS = """pid=$$
while [ "$pid" != {last} ]; do
    cat /proc/$pid/environ
    pid=$(awk '/^PPid:/ {{print $2}}' /proc/$pid/status)
done > ../seen
true
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_no_process_above_a_check_shows_the_key(action, tmp_path):
    check_with(tmp_path / "runner", ANCESTORS.format(last=os.getpid()))
    KeyFolder(str(tmp_path / "keys")).create("ci")
    done = action(**{"signing-key": (tmp_path / "keys/ci.pem").read_text(), "prove": "false"})
    assert [each.returncode for each in done.values()] == [0, 0, 0]
    seen = (tmp_path / "seen").read_bytes()
    assert (b"RUNNER_TEMP=" in seen, b"PRIVATE KEY" in seen) == (True, False)
    summary = (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    assert "PASS" in summary.partition("\n")[0], "the report believes the key that signed"


def test_no_step_after_the_checks_is_given_the_key():
    steps = ACTION["runs"]["steps"]
    given = [step["name"] for step in steps if "inputs.signing-key" in str(step.get("env"))]
    assert given == ["Name the key", "Verify"]


def test_the_gitlab_job_judges_a_description_as_data(runner):
    [script] = yaml.safe_load(GITLAB)["upheld"]["script"]
    as_the_same_user = 'runuser() { shift 3; "$@"; }; '
    done = runner(
        as_the_same_user + script,
        CI_MERGE_REQUEST_DESCRIPTION=DESCRIPTION,
        CI_MERGE_REQUEST_DIFF_BASE_SHA="main",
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
