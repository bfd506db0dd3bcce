"""The line that runs only some of a check's test files."""

import json

import pytest

from upheld.domain.contracts.model import Check
from upheld.domain.contracts.narrowing import MAX_FILES, narrowed

A, WEB = "tests/test_a.py", "web/a.test.js"
PATHS = ("shop/a.py", "pytest.ini", "tests/slow/test_b.py", "unit/a.py", "web/setup.js")


def line(run, *files, script="", **settings):
    """None stands for the whole check, and "" for one that runs none of the files."""
    manifest = json.dumps({"scripts": {"test": script}})
    text_of = {f"{settings.get('cwd', '.')}/package.json".removeprefix("./"): manifest}.get
    some = narrowed(Check(name="tests", run=run, **settings), files, {*PATHS, *files}, text_of)
    return some and (some.line if some.files else "")


@pytest.mark.parametrize(
    ("run", "file", "expected"),
    [
        ("pytest -q", A, f"pytest -q {A}"),
        ("A='b c' uv run pytest ./tests/ -x", A, f"A='b c' uv run pytest -x {A}"),
        (
            "pytest --cov shop -c pytest.ini -k unit",
            A,
            f"pytest --cov shop -c pytest.ini -k unit {A}",
        ),
        ("pytest --ignore tests/slow tests", A, f"pytest --ignore tests/slow {A}"),
        ("pytest --ignore=tests/slow tests", A, f"pytest --ignore=tests/slow {A}"),
        ("node --test 'web/**/*.test.js'", WEB, f"node --test {WEB}"),
        ("go test -race ./...", "cart/a_test.go", "go test -race ./cart"),
        ("pytest tests/slow", A, ""),
        ("pytest", WEB, ""),
    ],
)
def test_the_runners_operands_give_way_and_its_options_stay(run, file, expected):
    assert line(run, file) == expected


@pytest.mark.parametrize(
    "run",
    [
        "ruff check && pytest",
        "pytest $FLAGS",
        "pytest 'unclosed",
        "make test",
        "pytest -- tests",
        "pytest tests/slow/test_b.py::test_b",
        "pytest ../tests",
        "pytest --ignore tests",
        f"pytest --ignore={A}",
    ],
)
def test_some_checks_can_only_be_run_whole(run):
    assert line(run, A) is None


@pytest.mark.parametrize(
    ("run", "script", "expected"),
    [
        ("npm test", "jest --ci", f"npm test -- {WEB}"),
        ("pnpm run test", "vitest run", f"pnpm run test {WEB}"),
        ("npm test", "mocha web", None),
        ("npm test", "tsc && jest", None),
        ("npm test", "jest --testPathIgnorePatterns=web", None),
    ],
)
def test_files_are_added_to_a_script_that_names_none(run, script, expected):
    assert line(run, WEB, script=script) == expected


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("a b;'.test.js", "jest 'a b;'\"'\"'.test.js'"),
        ("-a.test.js", "jest ./-a.test.js"),
        ("@a.test.js", "jest ./@a.test.js"),
        ("pages/[id].test.js", None),
    ],
)
def test_an_odd_name_stays_a_name(file, expected):
    assert line("jest", file) == expected


def test_the_contract_may_say_how():
    assert line("make test", A, "a $b.py", run_files="t {files} -q") == f"t {A} 'a $b.py' -q"


def test_files_are_named_from_the_checks_folder():
    assert line("npm test", WEB, "b.test.js", script="jest", cwd="web") == "npm test -- a.test.js"
    assert line("jest", "b.test.js", cwd="web") == ""


def test_very_many_files_are_run_as_the_whole_check():
    assert line("pytest", *(f"test_{number}.py" for number in range(MAX_FILES + 1))) is None


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ("pytest -q tests", f"pytest -q {A}::Cart::test_sum"),
        ("python -m unittest discover", "python -m unittest discover -k '*.Cart.test_sum'"),
        ("python manage.py test shop", "python manage.py test shop -k '*.Cart.test_sum'"),
        ("python -m unittest -k fast", None),
        ("make test", None),
    ],
)
def test_single_tests_are_named_where_the_runner_allows(run, expected):
    check = Check(name="tests", run=run)
    some = narrowed(check, [A], {*PATHS, A}, {}.get, {A: ["Cart::test_sum"]})
    assert (some and some.line) == expected
