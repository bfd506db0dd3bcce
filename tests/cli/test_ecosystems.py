"""Real runners, under the contract that `init` drafts for them."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.cli.ecosystems import ECOSYSTEMS, SUITES
from tests.support import repository, write
from tests.support.runner_projects import QUIET, UPHELD

VERDICTS = {"pass": "PASS", "fail": "FAIL", "skipped": "UNKNOWN", "empty": "UNKNOWN"}


def require(needs):
    for need in needs:
        if not (shutil.which(need) or os.path.exists(need)):
            pytest.skip(f"{need} is not installed")
    if "gradle" in needs:
        version = subprocess.run(["gradle", "--version"], capture_output=True, text=True).stdout
        if re.search(r"(?m)^Gradle [1-4]\.", version):
            pytest.skip("Gradle is older than version 5")


def upheld(folder, *arguments):
    return subprocess.run(
        [UPHELD, *arguments], cwd=folder, env=os.environ | QUIET, capture_output=True
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ECOSYSTEMS)
def test_only_a_suite_that_ran_and_passed_is_a_pass(name, tmp_path):
    ecosystem = ECOSYSTEMS[name]
    require(ecosystem.needs)
    folder = repository(tmp_path / "shop", ecosystem.project("pass"))
    assert upheld(folder, "init").returncode == 0
    for state, verdict in VERDICTS.items():
        if (suite := ecosystem.project(state)[ecosystem.suite_file]) is None:
            (folder / ecosystem.suite_file).unlink()
        else:
            write(folder, {ecosystem.suite_file: suite})
        [check] = json.loads(upheld(folder, "verify", "--json").stdout)["checks"]
        assert check["verdict"] == verdict, (state, check)
        assert check["reason"].startswith("No test ran.") == (verdict == "UNKNOWN"), check
        counts, tests = check["evidence"]["counts"], SUITES[state]
        assert counts["passed"] == tests.count("adds"), check
        assert counts["failed"] == tests.count("carries") + tests.count("breaks"), check
        assert counts["skipped"] == tests.count("later") + ecosystem.skipped_elsewhere, check
        if verdict == "FAIL":
            [carries] = (each for each in counts["failures"] if "carries" in each["id"].lower())
            assert "10" in carries["assertion"], carries
            assert re.search(r"(?i)cart[\w.]*:\d+$", carries["place"]), carries
