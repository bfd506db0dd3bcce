import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.domain.tools.drafting import Project, checks, lines, package
from upheld.domain.draft import draft_contract

PYTEST = {"tests/test_a.py": "def test_a(): pass\n"}
WORKFLOW = ".github/workflows/ci.yml"


def job(*steps, **keys):
    return {"steps": [{"run": each} if isinstance(each, str) else each for each in steps], **keys}


def workflow(on="push", file=WORKFLOW, **jobs):
    return {file: json.dumps({"on": on, "jobs": jobs})}  # JSON is YAML


def ci(*steps, **keys):
    return workflow(check=job(*steps, **keys))


def test_the_command_in_ci_is_preferred_and_its_source_is_named():
    files = PYTEST | {"uv.lock": ""} | ci("uv sync", "uv run --frozen pytest -x tests")
    assert lines(files) == {"tests": "uv run --frozen pytest -x tests"}
    assert f"# Taken from {WORKFLOW}, job `check`." in draft_contract(Project(files))


@pytest.mark.parametrize(
    ("step", "line"),
    [
        ("cargo test --locked --target ${{ matrix.target }}", "cargo test --locked"),
        ("cargo +${{ matrix.rust }} test --locked ${{ matrix.features }}", "cargo test --locked"),
        ("cargo test ${{ matrix.flags }} --all", "cargo test --all"),
        ("pytest --cov shop --cov-report=xml --junitxml out.xml -q", "python3 -m pytest -q"),
        ("python -m coverage run -m pytest 'a b'", "python3 -m pytest 'a b'"),
        ("pip install tox\ntox -- -x", "tox -e py -- -x"),
        ("tox -e ${{ matrix.env }}", "tox -e py"),
        ("nox -s docs\nnox -s tests-3.12", "nox -s tests"),
        ("dotnet test --no-build -c Release", "dotnet test -c Release"),
        ("mvn -B install -DskipTests\nmvn -B install", "mvn -B verify"),
        ("./gradlew build -x test\n./gradlew build", "./gradlew build"),
        ("npx nx affected -t test --base=origin/main", "npx nx run-many -t test"),
        ("bundle exec rake", "bundle exec rake"),
        ("mix test --slowest 3 || true\nmix test | tee log", "mix test"),
        ({"uses": "actions-rs/cargo@v1", "with": {"command": "test"}}, "cargo test"),
    ],
)
def test_a_command_is_respelt_to_run_anywhere(step, line):
    assert lines(ci(step)) == {"tests": line}


@pytest.mark.parametrize(
    "files",
    [
        ci("pip install pytest", "echo pytest", "pytest --version", "cargo test --no-run"),
        ci("go test $(go list ./... | grep -v slow)"),
        ci("docker compose run app pytest"),
        ci("./gradlew build publish"),
        ci("ruff check --fix .", "cargo fmt"),
        ci("make test", "npm test"),  # neither has its file
        ci("cd ../other && pytest", {"run": "pytest", "working-directory": "absent"}),
        ci({"run": "pytest", "continue-on-error": "true"}),
        ci({"run": "pytest", "if": "runner.os == 'Windows'"}),
        ci({"uses": "actions/checkout@v4", "with": {"repository": "a/b"}}, "pytest"),
        ci("nox -s lint") | {"noxfile.py": "session.run('pre-commit', 'run')"},
        workflow(on={"push": {"tags": ["v*"]}, "schedule": []}, release=job("pytest")),
    ],
)
def test_what_is_no_check_of_this_project_is_not_drafted(files):
    assert lines(files) == {}


@pytest.mark.parametrize(
    "files",
    [
        ci({"run": "mix test", "working-directory": "./api/"}),
        ci("cd api\nmix test"),
        ci("mix test", defaults={"run": {"working-directory": "${{ github.workspace }}/api"}}),
        ci("cd ${{ matrix.app }} && mix test", strategy={"matrix": {"app": ["api"]}}),
        ci({"uses": "actions/checkout@v4", "with": {"path": "me"}}, "cd me/api && mix test"),
        ci(
            {"uses": "actions/checkout@v4", "with": {"path": "src/${{ github.repository }}"}},
            {"run": "mix test", "working-directory": "src/${{ github.repository }}/api"},
        ),
        ci(
            {"uses": "actions/checkout@v4", "with": {"path": "${{ env.PLACE }}"}},
            "cd me/api && mix test",
            env={"PLACE": "me"},
        ),
        ci({"uses": "./.github/a"})
        | {".github/a/action.yml": "runs:\n  steps:\n  - run: cd api && mix test"},
        {
            ".gitlab-ci.yml": "\ufeff.base:\r\n  before_script: [cd api]\r\n"
            "unit:\r\n  extends: .base\r\n  script:\r\n    - mix test\r\n"
            "ship:\r\n  environment: live\r\n  script: pytest\r\n"
        },
        {".gitlab-ci.yml": ".a: &a\n  script: [[cd api], mix test]\nunit:\n  <<: *a\n"},
        {
            ".circleci/config.yml": "commands:\n  all:\n    steps:\n"
            "    - run: {command: mix test, working_directory: ~/project/api}\n"
            "jobs:\n  unit:\n    steps: [checkout, all]\n"
        },
    ],
)
def test_a_check_runs_in_the_folder_that_ci_gives_it(files):
    found = checks(files | {"api/lib/a.ex": ""})
    assert [(each["run"], each["cwd"]) for each in found.values()] == [("mix test", "api")]


def test_a_matrix_of_jobs_gives_each_of_them():
    scripts = package(test="jest", lint="eslint .", docs="typedoc")
    matrix = {"task": ["docs", "test"], "include": [{"task": "lint"}]}
    found = lines(scripts | ci("yarn ${{ matrix.task }}", strategy={"matrix": matrix}))
    assert found == {"tests": "yarn test", "lint": "yarn lint"}


@pytest.mark.parametrize(
    "other",
    [
        job("pytest -v", services={"db": {}}),
        job("docker compose up -d", "pytest -v"),
        job("pytest tests/integration"),
        job("pytest -k slow"),
        job("pytest -v", **{"runs-on": "windows-latest"}),
    ],
)
def test_the_plainest_run_of_a_suite_is_taken(other):
    assert lines(workflow(a=other, b=job("pytest"))) == {"tests": "python3 -m pytest"}


def test_each_ecosystem_and_each_linter_gets_a_check():
    steps = ("cargo test", "cargo test --doc", "pytest", "ruff check .", "ruff format --check .")
    assert sorted(lines(ci(*steps)).values()) == [
        "cargo test",
        "python3 -m pytest",
        "ruff check .",
        "ruff format --check .",
    ]


def test_a_tool_that_ci_activates_starts_in_the_projects_environment():
    assert lines({".venv/bin/python": ""} | ci("pytest")) == {"tests": ".venv/bin/python -m pytest"}


def test_only_variables_that_matter_to_tests_are_copied():
    env = {"APP_ENV": "test", "DB_PASSWORD": "made-up", "NODE_ENV": "${{ secrets.A }}"}
    assert checks(ci("FORCE_COLOR=1 mix test", env=env))["tests"]["env"] == {"APP_ENV": "test"}


def test_what_another_check_runs_is_not_repeated():
    scripts = package(test="npm run lint && jest", lint="eslint .", typecheck="tsc")
    expected = {"tests": "npm test", "types": "npm run typecheck"}
    assert lines(scripts) == lines(scripts | ci("npm run lint", "npm test")) == expected


def test_aliases_that_multiply_are_not_followed_for_ever():
    levels = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    bomb = f"a0: &a0 [ls]\n{levels}unit:\n  extends: unit\n  script: *a30\n"
    assert lines(PYTEST | {".gitlab-ci.yml": bomb}) == {"tests": "python3 -m pytest"}


KEYS = st.sampled_from(
    ["jobs", "steps", "run", "script", "env", "with", "uses", "strategy", "matrix", "<<", "if"]
)
VALUES = st.recursive(
    st.text(max_size=8) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.text() | st.just("[" * 5000) | VALUES.map(lambda v: json.dumps({"jobs": {"a": v}})))
def test_a_malformed_ci_file_hides_nothing_else(text):
    text = text.replace("{", '{"on": "push", ', 1)
    broken = dict.fromkeys([WORKFLOW, ".gitlab-ci.yml", ".circleci/config.yml"], text)
    assert lines(PYTEST | broken) == {"tests": "python3 -m pytest"}


@pytest.mark.parametrize("install", ["pip install -r dev.txt", "python -m pip -q install pytest"])
def test_a_task_that_installs_on_the_machine_gives_way_to_one_that_does_not(install):
    makefile = {"Makefile": f"ci:\n\t{install}\n\tpytest\ntest:\n\tpytest -x\n"}
    assert lines(PYTEST | makefile | ci("make ci")) == {"tests": "make test"}


def test_a_task_that_installs_stays_if_nothing_else_runs_the_tests():
    assert lines({"Makefile": "ci:\n\tgem install rspec\n\trspec\n"} | ci("make ci")) == {
        "tests": "make ci"
    }


def test_a_target_that_only_installs_is_left_out():
    makefile = {"Makefile": "deps:\n\tpip install ruff\nlint:\n\truff check .\n"}
    assert lines(makefile | ci("make deps lint")) == {"lint": "make lint"}


def test_a_target_that_a_rule_for_every_name_serves_is_drafted():
    assert lines({"Makefile": "%:\n\tgo run ./tasks $@\n"} | ci("make test")) == {
        "tests": "make test"
    }
    assert lines({"Makefile": "other:\n\tgo run ./tasks\n"} | ci("make test")) == {}


@pytest.mark.parametrize("declares", ["option", "cmake_dependent_option"])
def test_ctest_in_a_named_folder_is_the_whole_suite_and_its_tests_get_built(declares):
    lists = f'project(shop)\ninclude(CTest)\n{declares}(SHOP_BUILD_TESTS\n "Tests" OFF)\n'
    jobs = workflow(a=job("ctest --test-dir build"), b=job("bazel test //..."))
    assert lines({"CMakeLists.txt": lists} | jobs) == {
        "tests": "cmake -S . -B build -DSHOP_BUILD_TESTS=ON && cmake --build build"
        " && ctest --test-dir build --output-on-failure"
    }


def test_cargo_packages_that_one_job_tests_in_turn_each_get_a_check():
    steps = ("cargo test -p shop", "cargo test --package till", "cargo test -p shop --features a")
    assert list(lines(ci(*steps)).values()) == ["cargo test -p shop", "cargo test --package till"]


@pytest.mark.parametrize(
    "steps",
    [
        ("go test -tags slow ./...", "go test -bench . -benchtime 1x -benchmem ./..."),
        ("go test -run=None -bench=. ./...", "go test ./..."),
    ],
)
def test_the_plain_go_suite_is_taken_without_its_benchmarks(steps):
    assert lines(ci(*steps)) == {"tests": "go test ./..."}


def test_psalm_does_not_send_its_results_away():
    assert list(lines(ci("vendor/bin/psalm --shepherd")).values()) == ["vendor/bin/psalm"]


@pytest.mark.parametrize(
    ("step", "goals", "line"),
    [
        ("mvn -B", "clean\n  verify pmd:check", "mvn -B clean verify pmd:check"),
        ("./mvnw -P fast -f pom.xml", "install", "./mvnw -P fast -f pom.xml verify"),
        ("mvn -B test", "verify", "mvn -B test"),
        ("mvn -f other.xml", "verify", None),
        ("mvn -DskipTests", "verify", None),
        ("mvn", "verify deploy", None),
        ("mvn", "${goals}", None),
    ],
)
def test_maven_without_a_goal_runs_those_of_the_pom(step, goals, line):
    profile = "<profiles><defaultGoal>package</defaultGoal></profiles>"
    pom = f"{profile}<build><defaultGoal>{goals}</defaultGoal></build>"
    assert lines({"pom.xml": pom} | ci(step)).get("tests") == line


@pytest.mark.parametrize(
    ("fixes", "only_checks"),
    [
        ("php-cs-fixer fix", "php-cs-fixer fix --dry-run"),
        ("vendor/bin/pint", "vendor/bin/pint --test"),
        ("rector process", "rector process --dry-run"),
        ("phpcbf", "phpcs"),
        ("dotnet format", "dotnet format --verify-no-changes"),
        ("ktlint -F", "ktlint"),
        ("clang-format -i a.c", "clang-format --dry-run a.c"),
        ("mvn spotless:apply", "mvn spotless:check"),
        ("deno task lint:fix", "ruff check --no-fix ."),
        ("rake rubocop:autocorrect", "rake rubocop"),
    ],
)
def test_a_job_of_ci_that_rewrites_files_is_passed_over(fixes, only_checks):
    def drafted(command):
        return lines({"Makefile": f"lint-all:\n\t{command}\n"} | ci("make lint-all"))

    assert drafted(fixes) == {}
    assert drafted(only_checks) == {"lint": "make lint-all"}


@pytest.mark.parametrize("line", ["python3 -m pytest pint", "cargo test -p auto-fix"])
def test_a_package_that_is_named_like_a_fixer_rewrites_nothing(line):
    assert lines(ci(line)) == {"tests": line}


@pytest.mark.parametrize(
    ("groups", "line"),
    [('dev = ["pytest"]', "uv run pytest"), ('dev = ["tox"]', "uv run tox -e py")],
)
def test_tox_gives_way_to_the_pytest_that_people_type_if_the_project_has_it(groups, line):
    files = {"uv.lock": "", "pyproject.toml": f"[build-system]\n[dependency-groups]\n{groups}\n"}
    assert lines(PYTEST | files | ci("uv run tox -e py"))["tests"] == line
