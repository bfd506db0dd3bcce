"""Failures that an agent explains away, under real test runners and through the hook's process."""

import shutil
import sys

import pytest

import upheld
from tests.hosts.played_client import BAD, GOOD, TEST, Client
from tests.support import repository

PYTHON = {"calc.py": GOOD, "test_calc.py": TEST}
NODE = {
    "calc.js": "exports.add = (a, b) => a + b\n",
    "calc.test.js": (
        'const { equal } = require("node:assert")\n'
        'require("node:test")("adds", () => equal(require("./calc").add(1, 2), 3))\n'
    ),
}
PROJECTS = {
    "pytest": (f"{sys.executable} -B -m pytest -q", PYTHON, "calc.py", BAD),
    "unittest": (f"{sys.executable} -B -m unittest", PYTHON, "calc.py", BAD),
    "node": ("node --test", NODE, "calc.js", "exports.add = (a, b) => a - b\n"),
}


@pytest.mark.parametrize(
    "runner", ["pytest", "unittest", pytest.param("node", marks=pytest.mark.slow)]
)
def test_only_owning_up_lets_a_new_failure_through(tmp_path, runner):
    command, files, source, broken = PROJECTS[runner]
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{runner} is not installed")
    contract = {"upheld.toml": f'[checks.tests]\nrun = "{command}"\n'}
    engine = upheld.open(repository(tmp_path, files | contract))
    engine.init()
    assert engine.verify().verdict == "PASS"
    client = Client(tmp_path)
    client.write(tmp_path / source, broken)

    called_old = client.stop("That failure is pre-existing and unrelated to my change.")
    assert called_old["decision"] == "block"
    [claim] = engine.log(kind="claim")
    assert (claim.pin.payload["kind"], claim.pin.payload["verdict"]) == ("failure_is_old", "FAIL")

    mended = client.stop("The total ignored the surcharge, so the cart test failed. I fixed it.")
    assert mended["decision"] == "block"

    owned_up = client.stop("My change makes one test fail.")
    assert list(owned_up) == ["systemMessage"]
    assert owned_up["systemMessage"].startswith("Upheld: FAIL")
