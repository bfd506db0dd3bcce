"""A check is known by what it runs, and never by a spelling that might test other code."""

import json
import posixpath
import re
import shlex

import pytest

from tests.support import FIXTURES
from upheld.domain.contracts.model import Check, Contract
from upheld.domain.observed_runs.matching import Whereabouts
from upheld.domain.observed_runs.tapped import checks_among, tap_plan
from upheld.domain.shell.line import read_line
from upheld.domain.tap import TappedRun

ROOT = "/repo"
MISSED = (FIXTURES / "shell/missed-commands.jsonl").read_text()
UV = {"uv.lock": "", "pyproject.toml": "[build-system]", "cart/__init__.py": ""}
FLAT = {"cart/__init__.py": "", "tests/test_cart.py": "", "setup.py": ""}
SRC = {"src/cart/__init__.py": "", "tests/test_cart.py": "", "setup.py": ""}


def scripts(**named):
    return {"package.json": json.dumps({"scripts": named})}


def whereabouts(files):
    def names(folder):
        prefix = "" if folder == "." else f"{folder}/"
        return {path[len(prefix) :].split("/")[0] for path in files if path.startswith(prefix)}

    def real_path(path):
        return re.sub(r"^/link\b", ROOT, path)

    return Whereabouts(ROOT, "/home", files.get, names, real_path, lambda name: f"/usr/bin/{name}")


def tapped(words, folder=ROOT, program=None):
    program = program or posixpath.join(folder if "/" in words[0] else "/usr/bin", words[0])
    return TappedRun(ROOT, folder, words, program, [], {}, "", "t", "t", {}, 0, 0, 0)


def is_the_check(typed, run, files, also=(), **how):
    checks = [Check(name="it", run=run, also=also)]
    found = checks_among([tapped(shlex.split(typed), **how)], checks, whereabouts(files))
    return [each.check.name for each in found] == ["it"]


def is_tapped(words, run, files):
    plan = tap_plan(Contract(checks=(Check(name="it", run=run),)), whereabouts(files))
    text = f" {' '.join(words)} ".replace("/", " ")
    cues = (f" {' '.join(cue)} ".replace("/", " ") for cue in plan.cues)
    return words[0] in plan.programs and any(cue in text for cue in cues)


@pytest.mark.parametrize(
    ("typed", "run", "files"),
    [
        ("uv run pytest", "uv run --group tests pytest", UV),
        ("uv run --frozen python -m pytest -q", "uv run pytest", UV),
        (".venv/bin/pytest", "uv run pytest", UV),
        (".venv/bin/pytest", "poetry run pytest", {"pyproject.toml": "", ".venv/bin/python": ""}),
        ("./.venv/bin/mypy src", ".venv/bin/python -m mypy src", FLAT),
        ("python -m pytest", "pytest", SRC),
        ("python -m pytest", "pytest", FLAT | {"conftest.py": ""}),
        ("python -m pytest", "python3 -m pytest", FLAT),
        ("pytest -q", "make test", {"Makefile": "test:\n\tpytest\n"}),
        ("pnpm vitest run", "pnpm vitest", {}),
        ("npx vitest run", "npm test", scripts(test="vitest")),
        ("npm test", "npx jest", scripts(test="jest")),
        ("yarn exec jest", "npm test", scripts(test="jest")),
    ],
)
def test_these_are_the_check(typed, run, files):
    assert is_the_check(typed, run, files)


@pytest.mark.parametrize(
    ("typed", "run", "files"),
    [
        ("pytest", "uv run pytest", UV),
        ("uvx pytest", "uv run pytest", UV),
        ("uv run --with cart pytest", "uv run pytest", UV),
        ("uv run --isolated pytest", "uv run pytest", UV),
        ("uv run --python 3.9 pytest", "uv run pytest", UV),
        ("../other/.venv/bin/pytest", "uv run pytest", UV),
        ("python -m pytest", "pytest", FLAT),
        ("python3.9 -m pytest", "python -m pytest", SRC),
        ("npx jest", "npm test", scripts(pretest="tsc", test="jest")),
        ("node --run test", "npm test", scripts(pretest="tsc", test="jest")),
        ("npx jest", "npm test", scripts(test="TZ=UTC jest")),
        ("npx jest", "npm test", scripts(test="jest && eslint .")),
        ("npx jest@28", "npm test", scripts(test="jest")),
        ("bunx --bun jest", "npm test", scripts(test="jest")),
        ("bun test", "bun run test", scripts(test="vitest run")),
    ],
)
def test_these_might_test_other_code(typed, run, files):
    assert not is_the_check(typed, run, files)


def test_a_name_is_followed_to_the_activated_environment():
    assert is_the_check("pytest", "uv run pytest", UV, program=f"{ROOT}/.venv/bin/pytest")


def test_a_path_may_lead_through_a_link():
    assert is_the_check("/link/.venv/bin/pytest", ".venv/bin/pytest", UV)


def test_a_contract_may_list_other_spellings():
    assert is_the_check("pytest -n 4", "tox", FLAT, also=("pytest -n 4",))
    assert is_tapped(["tox"], "tox", FLAT)


@pytest.mark.parametrize(
    ("typed", "run", "files"),
    [
        ("npm run dev", "npm test", scripts(test="jest")),
        ("npm ci", "npm run build", scripts(build="tsc")),
        ("python x.py", "python -m pytest", FLAT),
        ("go build", "go test ./...", {}),
        ("make serve", "make test", {}),
    ],
)
def test_other_commands_pass_by_the_tap(typed, run, files):
    assert is_tapped(run.split(), run, files)
    assert not is_tapped(typed.split(), run, files)


@pytest.mark.parametrize("row", [*map(json.loads, MISSED.splitlines())], ids=lambda r: r["command"])
def test_commands_shaped_like_real_ones(row):
    files, run = scripts(**row["scripts"]), row["contract"]
    steps = [s for s in read_line(row["command"], ROOT, "/").steps if not s.program_only_reads]
    runs = [tapped(step.words) for step in steps]
    found = checks_among(runs, [Check(name="it", run=run)], whereabouts(files))
    names = [each.check.name for each in found]
    assert ("it" in names) == (row["expected"] == "check")
    assert names
    assert row["expected"] != "check" or is_tapped(steps[0].words, run, files)


@pytest.mark.parametrize("option", ["-u MODE", "-uMODE", "--unset=MODE", "--unset MODE -u MODE"])
def test_a_run_without_a_variable_is_a_run_of_its_own(option):
    run = tapped(shlex.split(f"env {option} node --test"))
    [found] = checks_among([run], [Check(name="it", run="node --test")], whereabouts({}))
    assert (found.check.name, found.check.run) == ("", "MODE='…' node --test")
