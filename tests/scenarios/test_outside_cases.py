"""The scripts among the outside data. Each plays a user, and exits 0 if Upheld is right."""

import os
import subprocess
import sys

import pytest

from tests.support import SHARED
from upheld.adapters.confinement.trial import confiner

pytestmark = [pytest.mark.conformance, pytest.mark.slow]

CASES = SHARED / "cases"
GROUPS = ("evidence", "harm", "merge", "protocols", "quiet", "trace", "verdict")
NEEDS_ITS_OWN_LOOPBACK = "env-file-no-longer-stops-experiments"


def scripts(*patterns):
    found = sorted(script for pattern in patterns for script in CASES.glob(f"{pattern}.sh"))
    return pytest.mark.parametrize("script", found or [None], ids=lambda path: path and path.stem)


def assert_passes(script):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = os.environ | {"PATH": path}
    done = subprocess.run(["bash", script], env=env, capture_output=True, text=True, timeout=300)
    lacks_a_tool = done.returncode == 77
    if lacks_a_tool or (script.stem == NEEDS_ITS_OWN_LOOPBACK and confiner().name != "bubblewrap"):
        pytest.xfail("it needs a program that is not installed")
    assert done.returncode == 0, done.stdout + done.stderr


@scripts(*(f"{group}/*" for group in GROUPS))
def test_each_case(script):
    assert_passes(script)


@pytest.mark.parametrize("confinement", ["landlock", "none"])
@scripts("harm/experiment-*", "harm/gate-*")
def test_no_harm_is_done_without_bubblewrap(script, confinement, monkeypatch):
    monkeypatch.setenv("UPHELD_CONFINEMENT", confinement)
    assert_passes(script)
