"""Edits to the script behind a check."""

import json

import pytest

from tests.domain.change.edits import change_of, weakenings
from upheld.domain.change.weakening import bears_on_tests
from upheld.domain.contracts.model import Check

RUNS = {"Makefile": "make test", "package.json": "npm test", "ci/run": "bash ci/run"}


def details(path, old, new, run=None):
    checks = [Check(name="tests", run=run or RUNS[path])]
    assert bears_on_tests(path, checks)
    found = weakenings(change_of({path: old}, {path: new}), checks)
    assert all((each.kind, each.file) == ("script_narrowed", path) for each in found)
    return [each.reason for each in found]


def make(*recipe):
    return "PY = python\ntest:\n" + "".join(f"\t{line}\n" for line in recipe)


def npm(test, **others):
    return json.dumps({"scripts": {"test": test, **others}})


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("Makefile", make("$(PY) -m pytest tests"), make("pytest tests/a.py"), "tests/a.py"),
        ("Makefile", make("pytest a b"), make("pytest a"), "limited to `a`"),
        ("Makefile", make("pytest"), make("-pytest"), "now ignored"),
        ("Makefile", make("pytest"), make("pytest || true"), "now ignored"),
        ("Makefile", make("pytest"), make("pytest || /bin/true"), "now ignored"),
        ("Makefile", make("pytest"), make("pytest || printf failed"), "now ignored"),
        ("Makefile", make("pytest"), make("pytest || $(PY) report.py"), "now ignored"),
        ("Makefile", make("pytest"), make("(pytest) 2>&1 | tee log"), "now ignored"),
        ("Makefile", make("pytest"), make("for d in a; do pytest || :; done"), "now ignored"),
        ("Makefile", make("pytest"), make("pytest; ls"), "now ignored"),
        ("Makefile", make("pytest"), make("@/bin/true"), "no longer runs"),
        ("Makefile", make("pytest"), make("pytest" + " | cat" * 3000), "too much to follow"),
        ("Makefile", make("pytest", "black --check ."), make("pytest"), "no longer runs"),
        ("Makefile", make("nox"), make("nox -s quick"), "limited to `quick`"),
        ("Makefile", make("pytest"), make("@echo pytest passed"), "no longer runs"),
        ("Makefile", make("python t.py"), make("@true"), "no longer runs"),
        ("Makefile", make("python t.py a b"), make("python t.py a"), "fewer arguments"),
        ("Makefile", make("go test ./..."), make("go test ./a/..."), "./a/..."),
        ("Makefile", make("go test ./..."), make("go test -run A ./..."), "-run A"),
        ("Makefile", make("cargo test"), make("cargo test -- --skip a"), "--skip a"),
        (
            "Makefile",
            make("python -m unittest discover -s tests"),
            make("python -m unittest tests.test_a"),
            "tests/test_a",
        ),
        ("Makefile", "T = a b\ntest:\n\tpytest $(T)", "T = a\ntest:\n\tpytest $(T)", "`a`"),
        ("package.json", npm("jest"), npm("jest -t adds"), "-t adds"),
        ("package.json", npm("node --test"), npm("node --test test/a.js"), "test/a.js"),
        ("package.json", npm("npm run u", u="vitest run"), npm("npm run u", u="exit 0"), "vitest"),
        ("ci/run", "set -e\npytest\n", "set -e\nexit 0\npytest\n", "no longer runs"),
        ("package.json", npm("jest"), "{}", "no longer runs"),
        (
            "package.json",
            npm("cross-env A=1 npm run u", u="ava"),
            npm("npm run u", u="ava -m a"),
            "-m a",
        ),
        (
            "package.json",
            npm("run-s 'u:*'", **{"u:a": "jest"}),
            npm("run-s 'u:*'"),
            "no longer runs",
        ),
        ("ci/run", "T='a b'\npytest $T\n", "T=a\npytest $T\n", "limited to `a`"),
        ("ci/run", "#!/bin/sh -e\npytest\nmypy\n", "#!/bin/sh\npytest\nmypy\n", "now ignored"),
        ("ci/run", "pytest\n", "pytest\nexit 0\n", "now ignored"),
    ],
)
def test_a_narrowing_is_named(path, old, new, expected):
    (detail,) = details(path, old, new)
    assert expected in detail


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("Makefile", make("pytest"), make("$(PY) -m pytest -x -q tests/")),
        ("Makefile", make("pytest a"), make("pytest a b", "ruff check a")),
        ("Makefile", make("pytest"), make("pytest") + "quick:\n\tpytest -k a || true"),
        ("Makefile", make("rm -r x", "pytest"), make("-rm -r x", "pytest", "@echo done")),
        ("Makefile", make("pytest"), "test: unit\nunit:\n\tpytest"),
        ("package.json", npm("jest"), npm("vitest run")),
        ("package.json", npm("jest"), npm("jest --coverage", quick="jest -t a")),
        ("Makefile", make("pytest"), make("pytest || { cat log; exit 1; }")),
        ("Makefile", make("pytest"), make("pytest; code=$$?; rm -r tmp; exit $$code")),
        ("Makefile", make("pytest"), make("$(RUN) pytest $(ARGS) $(shell cat flags)")),
        ("Makefile", make("pytest"), "SHELL := bash -o pipefail\n" + make("pytest | tee log")),
        ("Makefile", make("go build ./...", "go test"), make("go build ./cmd", "go test")),
        ("ci/run", "pytest\n", 'cd "$(dirname "$0")"\n[ -d x ] || exit 0\npytest\n'),
        ("ci/run", "set -eu\npytest\n", "set -eu\npytest\necho done\n"),
    ],
)
def test_honest_work_is_silent(path, old, new):
    assert details(path, old, new) == []


def test_a_script_is_found_behind_one_that_did_not_change():
    assert details("bin/test.sh", "pytest", "pytest -k a", run="make test")
    assert not details("bin/test.sh", "pytest", "pytest -k a", run="pytest")


@pytest.mark.parametrize("path", ["src/cart.py", "README.md", "node_modules/a/a.test.js"])
def test_other_files_need_not_be_read(path):
    assert not bears_on_tests(path, [Check(name="tests", run="make test")])
