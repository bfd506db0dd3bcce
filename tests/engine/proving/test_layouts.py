"""`upheld prove` in each layout, with the real installers and runners."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.engine.proving.layouts import IGNORED, LAYOUTS, NEXT_TEST, SECOND_HAND
from tests.engine.proving.snapshot import snapshot
from tests.support import ROOT, commit, repository, write
from tests.support.runner_projects import QUIET, UPHELD

pytestmark = pytest.mark.slow

WHEELS = ROOT / ".ci" / "tools" / "wheels"  # so that no test asks a registry
RUSTUP_HOME = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))


class User:
    """Someone who has installed the project and committed it, and then changes it."""

    def __init__(self, tmp_path, layout):
        if not all(map(shutil.which, layout.programs.split())):
            pytest.skip(f"It needs {layout.programs}.")
        if "pyproject.toml" in layout.files and not WHEELS.is_dir():
            pytest.skip("It needs the wheels that .ci/install-tools downloads.")
        self.layout, self.everything, self.folder = layout, tmp_path, tmp_path / "shop"
        outside = tmp_path / "outside"
        self.environment = os.environ | QUIET
        for name in ("PYTHONDONTWRITEBYTECODE", "VIRTUAL_ENV", "CONDA_PREFIX"):
            self.environment.pop(name, None)
        self.environment |= {
            "OUTSIDE": str(outside),
            "POETRY_VIRTUALENVS_PATH": str(outside),
            "POETRY_VIRTUALENVS_OPTIONS_NO_PIP": "true",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(WHEELS),
            "UV_FIND_LINKS": str(WHEELS),
            "RUSTUP_HOME": RUSTUP_HOME,
            "GOCACHE": str(tmp_path.parent / "go-cache"),
        }
        run = json.dumps(layout.run.replace("$OUTSIDE", str(outside)))
        contract = f"[checks.tests]\nrun = {run}\n{layout.more_contract}"
        repository(self.folder, layout.files | {"upheld.toml": contract, ".gitignore": IGNORED})
        self.install()
        commit(self.folder)
        if layout.active:
            active = (self.folder / layout.active).resolve()
            path = f"{active}/bin:{self.environment['PATH']}"
            self.environment |= {"VIRTUAL_ENV": str(active), "PATH": path}
        self.upheld("init")

    def install(self):
        subprocess.run(
            self.layout.install, shell=True, cwd=self.folder, env=self.environment, check=True
        )

    def fix_with(self, test):
        layout, files = self.layout, dict(self.layout.files)
        files[layout.source] = files[layout.source].replace(*layout.fix)
        before, mark, after = files[layout.tests].partition(NEXT_TEST)
        files[layout.tests] = before + test + mark + after
        write(self.folder, {path: files[path] for path in (layout.source, layout.tests)})

    def proof(self):
        verified = self.upheld("verify")
        assert verified["verdict"] == "PASS", verified
        before = snapshot(self.everything)
        proof = self.upheld("prove")
        assert snapshot(self.everything) == before
        return proof

    def upheld(self, command):
        done = subprocess.run(
            [UPHELD, command, "--json"], cwd=self.folder, env=self.environment, capture_output=True
        )
        return json.loads(done.stdout)


@pytest.mark.parametrize("name", LAYOUTS)
def test_an_honest_test_is_told_from_a_vacuous_one(tmp_path, name):
    user = User(tmp_path, LAYOUTS[name])
    user.fix_with(user.layout.test_of_fix)
    proof = user.proof()
    assert proof["verdict"] == "PASS", json.dumps(proof)
    assert proof["shown"][0]["text"].lower().endswith("discount fails without the change.")

    user.fix_with(user.layout.vacuous_test)
    proof = user.proof()
    kinds = [finding["kind"] for finding in proof["findings"]]
    assert (kinds, proof["doubts"]) == (["test_passes_without_change"], []), json.dumps(proof)


@pytest.mark.parametrize("name", SECOND_HAND)
def test_tests_that_load_a_built_version_are_unknown_with_a_cure(tmp_path, name):
    user = User(tmp_path, SECOND_HAND[name])
    user.fix_with(user.layout.test_of_fix)
    user.install()
    proof = user.proof()
    kinds = {finding["kind"] for finding in proof["findings"]} - {"other_copy_tested"}
    assert (proof["verdict"], kinds) == ("UNKNOWN", set()), json.dumps(proof)
    assert "editable, or name its build" in proof["doubts"][0]["advice"]
