"""Real runners, under the contract that `init` drafts for them."""

import os
import re
import shutil
import subprocess

import pytest

from tests.cli.ecosystems import ECOSYSTEMS
from tests.cli.program import Program
from tests.support import repository, write

VERDICTS = {"pass": "PASS", "fail": "FAIL", "skipped": "UNKNOWN", "empty": "UNKNOWN"}


def require(needs):
    for need in needs:
        if not (shutil.which(need) or os.path.exists(need)):
            pytest.skip(f"{need} is not installed")
    if "gradle" in needs:
        version = subprocess.run(["gradle", "--version"], capture_output=True, text=True).stdout
        if re.search(r"(?m)^Gradle [1-4]\.", version):
            pytest.skip("Gradle is older than version 5")


@pytest.mark.slow
@pytest.mark.parametrize("name", ECOSYSTEMS)
def test_only_a_suite_that_ran_and_passed_is_a_pass(name, tmp_path):
    ecosystem = ECOSYSTEMS[name]
    require(ecosystem.needs)
    upheld = Program(repository(tmp_path / "shop", ecosystem.project("pass")))
    assert upheld("init").returncode == 0
    for state, verdict in VERDICTS.items():
        if (suite := ecosystem.project(state)[ecosystem.suite_file]) is None:
            (upheld.folder / ecosystem.suite_file).unlink()
        else:
            write(upheld.folder, {ecosystem.suite_file: suite})
        said = upheld("verify").stdout
        assert re.search(rf"(?m)^\W*{verdict} +tests\b", said), (state, said)
        assert ("No test ran" in said) == (verdict == "UNKNOWN"), (state, said)
        assert ("1 passed, 2 failed, 1 skipped" in said) == (verdict == "FAIL"), (state, said)
