"""Each test runner that is installed, on a real project, through the `upheld` command.

The runners of other languages are in cli/test_ecosystems.py.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import repository
from tests.support.runner_projects import PROJECTS, PYTEST, QUIET, UPHELD

pytestmark = pytest.mark.slow

RUSTUP_HOME = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
VERDICTS = {"passing": "PASS", "failing": "FAIL", "skipped": "UNKNOWN", "empty": "UNKNOWN"}


def verify(folder, project, suite):
    programs = {name: shutil.which(name) for name in project.needs.split()}
    if not all(programs.values()):
        pytest.skip(f"It needs {project.needs}.")
    # Each test has a home of its own, which holds no Rust toolchain and nothing that Go compiled.
    kept = {"RUSTUP_HOME": RUSTUP_HOME, "GOCACHE": str(folder.parent / "go-cache")}
    environment = os.environ | QUIET | kept
    contract = f"[checks.tests]\nrun = {json.dumps(project.command)}\n"
    repository(folder, project.with_suite(suite) | {"upheld.toml": contract})
    for home in (Path(path).parents[1] for path in programs.values()):
        is_wanted = home.name == "node_modules" and "pnpm" not in programs  # it refuses a link
        if is_wanted and not (folder / home.name).exists():
            (folder / home.name).symlink_to(home)  # the tests import their runner
    for arguments in (["init"], ["verify", "--json"]):
        done = subprocess.run(
            [UPHELD, *arguments], cwd=folder, env=environment, capture_output=True
        )
    [check] = json.loads(done.stdout)["checks"]
    return check


@pytest.mark.parametrize("suite", VERDICTS)
@pytest.mark.parametrize("runner", PROJECTS)
def test_only_tests_that_ran_and_passed_are_a_pass(tmp_path, runner, suite):
    check = verify(tmp_path, PROJECTS[runner], suite)
    assert check["verdict"] == VERDICTS[suite], check
    if suite == "failing":
        first, *_ = check["evidence"]["counts"]["failures"]
        assert "3" in first["assertion"]
        assert Path(PROJECTS[runner].test_file).name + ":" in first["place"]
    elif suite != "passing":
        assert check["reason"].startswith("No test ran."), check


@pytest.mark.parametrize("options", ["", "-q", "-qq"])
def test_an_exit_in_the_code_under_test_is_no_pass(tmp_path, options):
    exits = f"{PYTEST.passing}\ndef test_exits(): import os; os._exit(0)"
    project = PYTEST._replace(command=f"{PYTEST.command} {options}", passing=exits)
    assert verify(tmp_path, project, "passing")["verdict"] == "UNKNOWN"
