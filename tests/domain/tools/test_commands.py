"""A command is parsed once, so every reader of commands knows the same tools and arguments."""

import shlex

import pytest

from upheld.domain.claims.model import CHECK_KINDS
from upheld.domain.claims.reading import read_message
from upheld.domain.tools import program_names
from upheld.domain.tools.commands import checker_among, invocation_of
from upheld.domain.tools.invocation import Effect
from upheld.domain.tools.registry import BY_SPELLING

CHECKERS = {" ".join(words): tool for words, tool in BY_SPELLING.items() if tool.kind}


def parsed(line):
    return invocation_of(shlex.split(line))


@pytest.mark.parametrize(
    "launcher", ["", "npx ", "uv run --group dev ", ".venv/bin/python3.12 -m "]
)
def test_a_tool_is_known_to_evidence_weakening_and_claims_alike(launcher):
    for name, tool in CHECKERS.items():
        words = f"{launcher}{name}".split()
        assert invocation_of(words).kind is tool.kind, name
        assert checker_among(words).tool is tool, name
        claims = read_message(f"`{launcher}{name}` passes.").claims
        assert [CHECK_KINDS[claim.kind] for claim in claims] == [tool.kind]
        assert not program_names().isdisjoint(words)


@pytest.mark.parametrize(
    ("line", "tool", "launch"),
    [
        ("uv run --with x coverage run -m pytest -q", "pytest", "uv run --with x coverage run -m"),
        ("cross-env A=b jest", "jest", "cross-env A=b"),
        ("yarn workspace api vitest run", "vitest", "yarn workspace api"),
        ("uv run make test", "make", "uv run"),
        ("pnpm test", "pnpm", ""),
        ("black . --check", "black --check", ""),
        ("node --import tsx --test", "node --test", ""),
        ("node app.js --test", None, "node"),
        ("xvfb-run pytest", None, ""),
    ],
)
def test_only_known_launchers_may_come_before_the_tool(line, tool, launch):
    command = parsed(line)
    assert (command.tool and command.tool.name, " ".join(command.launch_words)) == (tool, launch)


def test_a_reader_that_vouches_for_nothing_may_look_behind_anything():
    assert checker_among(["xvfb-run", "pytest", "tests"]).operands == ("tests",)
    assert checker_among(["pip", "install", "pytest"]) is None


def test_each_argument_has_its_value_and_its_effects():
    command = parsed("pytest -k cart --tb short -x --cov-fail-under=90 --cov -q --lf tests")
    assert [(each.option, each.value, each.effects) for each in command.arguments] == [
        ("-k", "cart", Effect.FILTERS),
        ("--tb", "short", Effect.COSMETIC),
        ("-x", "", Effect.STOPS_EARLY),
        ("--cov-fail-under", "90", Effect.FLOOR),
        ("--cov", "", Effect.NONE),
        ("-q", "", Effect.COSMETIC),
        ("--lf", "", Effect.LENIENT),
        ("", "tests", Effect.NONE),
    ]


@pytest.mark.parametrize(
    ("line", "essence"),
    [
        ("pytest -xq --color no -k a", "pytest -k a"),
        ("ruff check .", "ruff check"),
        ("npm -s t -- -s", "npm run test -- -s"),
        ("black . --check", "black --check ."),
        ("uv run -q ./own -q", "uv run -q ./own -q"),
    ],
)
def test_what_only_changes_the_report_is_not_essential(line, essence):
    assert " ".join(parsed(line).essential_words) == essence


@pytest.mark.parametrize(
    ("line", "kind", "kinds"),
    [
        ("npm --prefix web run test:unit", "tests", {"tests"}),
        ("npm t", "tests", {"tests"}),
        ("pnpm -w lint", "lint", {"lint"}),
        ("make -j 4 -C api lint test", "lint", {"lint", "tests"}),
        ("make run", None, set()),
        ("npm ls jest", None, {"tests"}),
        ("./gradlew build", "build", {"build", "tests"}),
        ("./mvnw -P fast verify", "tests", {"tests"}),
        ("tox run -e py311,typing", "tests", {"tests", "types"}),
        ("tox -e docs", None, set()),
        ("nx run-many -t test", "tests", {"tests"}),
        ("bundle exec rake", "tests", {"tests"}),
        ("./mvnw clean verify", "tests", {"tests"}),
        ("php artisan test", "tests", {"tests"}),
        ("php vendor/bin/phpunit", "tests", {"tests"}),
        ("bin/rails test", "tests", {"tests"}),
        ("composer run-script test", "tests", {"tests"}),
    ],
)
def test_a_task_is_of_the_kind_of_its_first_job(line, kind, kinds):
    command = parsed(line)
    assert (command.kind, command.kinds, command.is_idle) == (kind, kinds, False)


@pytest.mark.parametrize(
    "line",
    [
        "npm test -- --watchAll",
        "npm t -- --co",
        "make test -n",
        "tsc -w",
        "vitest list",
        "mvn test -DskipTests",
        "mvn verify -Dmaven.test.failure.ignore=true",
        "gradle test -m",
        "dotnet test --list-tests",
        "ctest -N",
        "swift test list",
        "phpunit --list-tests",
    ],
)
def test_a_run_that_checks_nothing_is_idle(line):
    assert parsed(line).is_idle


@pytest.mark.parametrize("line", ["vitest run -t list", "jest --watchAll=false"])
def test_an_options_value_makes_no_run_idle(line):
    assert not parsed(line).is_idle
