import pytest

from tests.domain.tools.drafting import lines, package
from upheld.domain.tools.tasks import Trace

PYTEST = {"tests/test_a.py": "def test_a(): pass\n"}
JUSTFILE = """\
runner := "pytest"
alias t := test

# Run the tests
[group('dev')]
test *args='': build
    @{{ runner }} -q {{args}}
    -coverage report

build:
    #!/usr/bin/env bash
    cargo build
"""
MISE = """\
[tasks]
"lint:a" = "ruff check ."
lint = { depends = ["lint:*"], run = ["mypy"], alias = "l" }
"""
HATCH = """\
[envs.default.scripts]
test = "pytest {args:tests}"
types = "mypy src"
all = ["test -x", "- types"]
loop = "again"
again = "loop"
"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("just t", ["pytest -q", "-coverage report", "cargo build"]),
        ("just absent", ["just absent"]),
        ("mise run l", ["mypy", "ruff check ."]),
        ("hatch run test", ["pytest tests"]),
        ("hatch run +py=3.12 default:all", ["pytest -x", "-mypy src"]),
        ("hatch run pytest", ["hatch run pytest"]),
        ("hatch run loop", ["hatch run loop"]),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_task_is_followed_to_its_commands(line, expected, saved):
    files = {"justfile": saved(JUSTFILE), "mise.toml": saved(MISE), "hatch.toml": saved(HATCH)}
    commands = Trace(line, ".", files.get).commands
    assert ["-" * each.is_masked + " ".join(each.words) for each in commands] == expected


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"justfile": "test:\n  pytest -x\n"}, "just test"),
        ({"mise.toml": "[tasks.test]\nrun = 'pytest -x'\n"}, "mise run test"),
        ({"hatch.toml": "[envs.default.scripts]\ntest = 'pytest'\n"}, "hatch run test"),
        ({"pyproject.toml": "[tool.hatch.envs.hatch-test]\n"}, "hatch test"),
        ({"tox.ini": "[testenv]\ncommands = pytest\n"}, "tox -e py"),
        ({"noxfile.py": "@nox.session(\n  name='tests')\ndef run(s): ...\n"}, "nox -s tests"),
        ({"tox.ini": "[testenv]\n", ".venv/bin/python": ""}, ".venv/bin/python -m pytest"),
        ({"Makefile": "test:\n\tpytest\n", ".venv/bin/python": ""}, ".venv/bin/python -m pytest"),
        ({"Makefile": "test:\n\tdocker compose up -d\n\tpytest\n"}, "python3 -m pytest"),
        ({"justfile": "test:\n  black .\n  pytest\n"}, "python3 -m pytest"),
    ],
)
def test_a_plain_task_is_preferred_to_the_usual_command(files, line):
    assert lines(PYTEST | files) == {"tests": line}


def test_a_linter_that_only_checks_is_preferred_to_one_that_rewrites():
    scripts = package(lint="eslint --fix .", **{"lint:check": "eslint ."})
    assert lines(scripts) == {"lint": "npm run lint:check"}


def test_nx_tests_every_project():
    files = package(test="nx test") | {"nx.json": "{}"}
    assert lines(files) == {"tests": "npx nx run-many -t test --output-style=static"}


@pytest.mark.parametrize(
    ("scripts", "tsconfig", "line"),
    [
        ({"types": "tsc --noEmit"}, "", "npm run types"),
        ({"check": "vue-tsc -p app --noEmit"}, "", "npm run check"),
        ({"check": "svelte-kit sync && svelte-check"}, "", "npm run check"),
        ({"tsc": "tsc"}, '{"compilerOptions": {"noEmit": true}}', "npm run tsc"),
        ({"types": "tsc --noEmit", "typecheck": "tsc -b"}, "", "npm run typecheck"),
        ({"dev": "tsc --noEmit -w", "ts": "tsc --noEmit"}, "", "npm run ts"),
        ({"tsc": "tsc"}, '{\n// "noEmit": true\n}', None),
        ({"types": "tsc --emitDeclarationOnly"}, '{"compilerOptions": {"noEmit": true}}', None),
        ({"types": "tsc --noEmit false"}, "", None),
        ({"types": "wrangler types"}, "", None),
        ({"bundle": "tsc --noEmit && rollup -c"}, "", None),
    ],
)
def test_a_script_that_only_checks_types_is_drafted_under_any_name(scripts, tsconfig, line):
    assert lines(package(**scripts) | {"tsconfig.json": tsconfig}).get("types") == line


def test_a_job_that_is_named_after_its_linter_is_drafted():
    files = {"tox.ini": "[testenv]\ncommands = pytest\n[testenv:flake8]\ncommands = flake8\n"}
    assert lines(files) == {"tests": "tox -e py", "lint": "tox -e flake8"}
