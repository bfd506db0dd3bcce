import json

import pytest

from tests.support import FIXTURES
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.record import Kind
from upheld.domain.observed_runs.matching import Whereabouts
from upheld.domain.observed_runs.untapped import observe_runs
from upheld.domain.shell.line import read_line
from upheld.events import CommandResult

EXAMPLES = (FIXTURES / "shell/commands-examples.jsonl").read_text().splitlines()
ROOT = "/home/dev/project"
TESTS = Check(name="tests", run="pytest -q", kind=Kind.TESTS)
LINT = Check(name="lint", run="ruff check .", kind=Kind.LINT)
PASSED = "...  [100%]\n3 passed in 0.12s\n"
FAILED = "1 failed, 2 passed in 0.12s\n"


def seen(text, output=PASSED, code=0, checks=(TESTS, LINT), cwd=ROOT, files=(), **flags):
    flags = {"complete": True, "suspect": False, **flags}
    result = CommandResult(exit_code=code, output=output.encode(), duration_ms=5, **flags)
    line = read_line(text, cwd, "/home/dev")
    around = Whereabouts(ROOT, "/home/dev", lambda path: dict(files).get(path, ""))
    return observe_runs(line, result, checks, around)


def satisfied(*arguments, **options):
    return [one.check.name for one in seen(*arguments, **options) if not one.is_partial]


def suite(run, **settings):
    return [Check(name="tests", run=run, kind=Kind.TESTS, **settings)]


@pytest.mark.parametrize("row", [*map(json.loads, EXAMPLES)], ids=lambda row: row["command"])
def test_an_exit_code_counts_only_where_it_is_the_tools_own(row):
    rewrites_first = row["command"].startswith("gofmt -w")
    expected = [row["kind"]] if row["exit_code_trustworthy"] and not rewrites_first else []
    assert [one.check.kind for one in seen(row["command"], checks=())] == expected
    if row["subset"] or row["kind"] == "none":
        whole = "pytest;uv run pytest;python -m pytest;.venv/bin/pytest;go test ./...;npm test"
        whole += ";pnpm test;bun test;cargo build;ruff check .;mypy;npx eslint .;npx tsc"
        checks = [Check(name=run, run=run) for run in whole.split(";")]
        assert satisfied(row["command"], checks=checks) == []


@pytest.mark.parametrize(
    "text",
    [
        "pytest -q",
        "pytest",
        "pytest -xvs --tb=short --color=no -rA 2>&1",
        "cd ~/project && pytest --tb short",
        'cd "$HOME/project/src/.."\npytest # all of them',
        "time timeout 60 env NO_COLOR=1 pytest",
        "(cd src && ls) && pytest && echo done",
        "bash -c 'pytest -q'",
        "pytest || exit 1; echo fine",
        "set -euo pipefail; cd . && pytest 2>&1 | tail -3",
        "pytest > /tmp/log 2>&1",
        "pytest \\\n  -q",
        "pytest && git diff",
    ],
)
def test_harmless_spellings_are_the_check(text):
    (one,) = seen(text)
    assert (one.check, one.is_partial, one.ending.exit_code) == (TESTS, False, 0)


@pytest.mark.parametrize(
    "text",
    [
        "pytest tests/test_cart.py",
        "pytest -k cart",
        "pytest 2>&1 -k cart",
        "pytest > /tmp/log --lf",
        "PYTEST_ADDOPTS='-k cart' pytest -q",
        "export ONLY=cart; pytest -q",
        "cd src && pytest -q",
        "python -m pytest -q",
        "source .venv/bin/activate && pytest -q",
    ],
)
def test_other_runs_are_partial(text):
    (one,) = seen(text)
    assert (one.is_partial, one.check.name, one.check.kind) == (True, "", Kind.TESTS)
    assert one.check.invocation != TESTS.invocation


@pytest.mark.parametrize(
    "text",
    [
        "pytest &",
        "nohup pytest",
        "git stash && pytest && git stash pop",
        "sed -i s/a/b/ x.py; pytest",
        "ruff check --fix src && pytest",
        "pytest() { true; }; pytest",
        "alias pytest=true; pytest",
        "PATH=/tmp/bin:$PATH pytest",
        "export PATH=/tmp/bin; pytest",
        "trap 'exit 0' EXIT; pytest",
        "exit 0; pytest",
        "true || exit 1; false || exit 0; pytest",
        "set -n; pytest",
        "echo tests/a.py | xargs pytest",
        "pytest $(cat chosen)",
        "pytest $ARGS",
        "echo $(pytest)",
        "if false; then pytest; fi",
        "! pytest",
        "false && cd src; pytest",
        "cd src 2>/dev/null; cd ..; pytest",
        "cd $ELSEWHERE && pytest",
        "cd /tmp && pytest",
        "pytest > conftest.py",
        "pytest | tee run.log",
        "echo x > /tmp/sitecustomize.py; pytest",
        "cat <<E\npytest\nE",
        "# pytest",
        "pytest 'unclosed",
        "pytest --co",
        "upheld run tests",
        "upheld run -- pytest",
        pytest.param("pytest " + "| cat " * 50_000, id="long"),
        pytest.param("( " * 500 + "pytest" + " )" * 500, id="deep"),
    ],
)
def test_doubtful_lines_are_no_evidence(text):
    assert seen(text) == ()


@pytest.mark.parametrize(
    "text",
    [
        "pytest 2>&1 | tail -2",
        "cd ~/project && pytest -q 2>&1 | tee /tmp/log | tail -n 2",
        "pytest | grep -E 'passed|failed'",
        "pytest || true",
        "pytest; echo finished",
        "pytest -q\ngit status --short",
        "set -e pipefail; pytest | tail",
        "pytest 2>&1 | cat | tail -3\npwd 2>&1",
        "pytest > /tmp/log 2>&1; tail -5 /tmp/log",
        "(cd . && pytest) 2>&1 | tail",
    ],
)
def test_a_summary_never_stands_in_for_a_hidden_exit_code(text):
    assert seen(text, PASSED) == seen(text, FAILED) == ()


def test_a_host_that_tells_no_exit_code_gives_no_evidence():
    assert seen("pytest -q", code=None) == ()


@pytest.mark.parametrize(
    ("text", "is_counted"),
    [
        ("set -o pipefail; pytest | tee /tmp/log | cat", True),
        ("pytest && echo done && git status", True),
        ("set -o pipefail; pytest | tail -1", False),
        ("pytest && cat /tmp/old.log", False),
        ("pytest && echo '9 passed in 0.12s'", False),
        ("pytest && echo -n '9 pas' && echo 'sed in 0.12s'", False),
    ],
)
def test_tests_are_counted_only_if_nothing_could_cut_or_add_a_summary(text, is_counted):
    (one,) = seen(text)
    assert (one.output.counts is not None) == is_counted


def test_two_checks_on_one_line():
    lint, tests = seen("ruff check && pytest")
    assert (lint.check, lint.output.counts, tests.output.counts.passed) == (LINT, None, 3)
    assert satisfied("ruff check .; pytest") == ["tests"]
    assert satisfied("ruff check . && pytest", "F401 unused import\n", code=1) == []


def test_a_check_of_several_commands_needs_them_all():
    checks = suite("pytest && mypy")
    assert satisfied("pytest -q && mypy", checks=checks) == ["tests"]
    for text in ("pytest", "pytest; mypy", "pytest && mypy | tail"):
        assert satisfied(text, checks=checks) == []
    assert satisfied("for t in t/*; do $t; done", checks=suite("for t in t/*; do $t; done"))


def test_a_failure_belongs_to_the_check_only_if_nothing_else_could_fail():
    (one,) = seen("cd . && pytest", FAILED, code=1)
    assert (one.check, one.ending.exit_code) == (TESTS, 1)
    assert seen("pytest && ls missing", code=2) == ()
    assert seen("cd . && pytest", "bash: line 1: cd: .: Permission denied\n", code=1) == ()
    assert seen("timeout 1 pytest", "", code=124) == ()
    assert seen("pytest -x", FAILED, code=1)[0].is_partial


def test_folder_and_environment_must_match():
    checks = suite("npm run test", cwd="web", env={"MODE": "a b"})
    assert satisfied("cd web && MODE='a b' npm test", "", checks=checks) == ["tests"]
    for text in ("cd web && npm test", "MODE='a b' npm test", "cd web; MODE='a b'; npm test"):
        assert satisfied(text, "", checks=checks) == []
    failed_cd = "bash: cd: web: No such file or directory\n"
    assert satisfied("cd web; MODE='a b' npm test", failed_cd, checks=checks) == []
    assert satisfied("pytest -q", cwd=f"{ROOT}/src") == []
    assert satisfied("npm ci", "", checks=suite("npm run ci")) == []


@pytest.mark.parametrize(
    "text",
    [
        "pytest && git commit -am fix",
        "ruff check . && pytest && git add -A && git commit -m fix && git push 2>&1 | cat && pwd",
        "pytest -q && git commit -am \"$(cat <<'EOF'\nFix it\n\nAt last.\nEOF\n)\" && git status",
    ],
)
def test_a_pass_may_be_committed_on_the_same_line(text):
    one = seen(text, PASSED + "[main 1a2b3c4] fix\n")[-1]
    assert (one.check, one.ending.exit_code, one.output.counts.passed) == (TESTS, 0, 3)
    assert seen(text, PASSED + PASSED) == ()  # a commit hook ran tests too
    assert seen(text, PASSED + "nothing to commit\n", code=1) == ()


@pytest.mark.parametrize(
    "text",
    [
        "pytest; git commit -am fix",
        "pytest | tail -3 && git commit -am fix",
        "pytest >/dev/null && git commit -am fix",
        "pytest && git commit -am fix || true",
        "pytest && git checkout . && git commit -am fix",
        "git commit -am fix && pytest",
    ],
)
def test_a_commit_vouches_for_nothing(text):
    assert seen(text) == ()


@pytest.mark.parametrize("stage", [">&1", "2>&1"])
def test_a_pipe_into_a_bare_redirection_shows_nothing(stage):
    assert satisfied(f"pytest -q 2>&1 | {stage} | tail -4") == []


@pytest.mark.parametrize("text", ["pytest -q", "cd . && pytest -qq 2>&1"])
def test_a_runner_that_was_heard_to_give_no_summary_is_unfinished(text):
    (one,) = seen(text, "..")
    assert one.output.counts.unfinished


def test_a_pass_whose_counts_were_not_seen_is_no_evidence():
    assert seen("pytest -q", "..", complete=False) == seen("pytest -q > /tmp/log", "") == ()


def test_cut_output_may_hide_a_replay():
    output, checks = (
        "=== RUN   TestA\n--- PASS: TestA (0.00s)\nok  \tx\t0.1s\n",
        suite("go test -v"),
    )
    assert satisfied("go test -v", output, checks=checks) == ["tests"]
    assert satisfied("go test -v", output, checks=checks, complete=False) == []
