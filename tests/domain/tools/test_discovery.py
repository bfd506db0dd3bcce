import pytest
from hypothesis import given
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from tests.domain.tools.drafting import Project, checks, lines, package
from upheld.domain.draft import draft_contract

PYTEST = {"tests/test_a.py": "def test_a(): pass\n"}
CASE = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"
PACKAGED = "[build-system]\n"
CRATE = {"Cargo.toml": "[package]\n", "src/lib.rs": "#[test]\nfn a() {}\n"}


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"README.md": "", "main.py": ""},
        {"pyproject.toml": "[project]\n", "tool/test.py": "VALUE = 1\n"},
        {"examples/a/go.mod": "", "node_modules/package.json": '{"scripts": {"test": "a"}}'},
        {".gitignore": "/scratch/\n", "scratch/go.mod": ""},
        {"setup.py": "", "env/pyvenv.cfg": "", "env/lib/test_a.py": ""},
        package(test='echo "Error: no test specified" && exit 1'),
        package(test="echo none && exit 0", lint=""),
        package(test="jest --watchAll", typecheck="tsc --noEmit -w"),
        package(test="npm run loop", loop="mocha --watch"),
        package(test="ng test"),
        {"Makefile": ".PHONY: test\ntest := 1\nlint = a:b\ncheck: A=1\n# test:\na:\n\ttest: b\n"},
    ],
)
def test_no_check_means_no_contract(files):
    assert draft_contract(Project(files)) is None


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({}, "python3 -m pytest"),
        ({".venv/bin/python": ""}, ".venv/bin/python -m pytest"),
        ({"venv/bin/python": ""}, "venv/bin/python -m pytest"),
        ({"uv.lock": "", ".venv/bin/python": "", "pyproject.toml": PACKAGED}, "uv run pytest"),
        ({"uv.lock": "", "pyproject.toml": "[project]"}, "uv run python -m pytest"),
        ({"poetry.lock": "", "pyproject.toml": PACKAGED}, "poetry run pytest"),
        ({"pdm.lock": "", "pyproject.toml": PACKAGED}, "pdm run pytest"),
        (
            {"uv.lock": "", "pyproject.toml": PACKAGED + '[dependency-groups]\nqa = ["pytest>8"]'},
            "uv run --group qa pytest",
        ),
        (
            {
                "uv.lock": "",
                "pyproject.toml": PACKAGED + '[project.optional-dependencies]\ndev = ["pytest"]',
            },
            "uv run --extra dev pytest",
        ),
    ],
)
def test_python_starts_with_the_projects_own_launcher(files, line):
    assert lines(PYTEST | files) == {"tests": line}


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"test_a.py": CASE}, "-m unittest discover"),
        ({"tests/test_a.py": CASE}, "-m unittest discover -s tests"),
        ({"tests/test_a.py": CASE, "tests/__init__.py": ""}, "-m unittest discover"),
        ({"a_test.py": CASE}, "-m unittest discover -p '*_test.py'"),
        ({"manage.py": "", "shop/tests.py": CASE}, "manage.py test"),
        ({"test_a.py": CASE, "requirements-dev.txt": "pytest\n"}, "-m pytest"),
        ({"test_a.py": CASE, "test_b.py": "def test_b(): pass"}, "-m pytest"),
        ({"tests.py": "def test_a(): pass"}, "-m pytest tests.py"),
        ({"pytest.ini": "[pytest]\npython_files = check_*.py"}, "-m pytest"),
    ],
)
def test_the_runner_is_one_that_finds_the_tests(files, line):
    assert lines(files) == {"tests": f"python3 {line}"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pyproject.toml": "\ufeff[tool.ruff.lint]\r\n"}, {"lint": "ruff check ."}),
        ({"ruff.toml": "fix = true", ".flake8": ""}, {"lint": "ruff check --no-fix ."}),
        (
            {
                "setup.cfg": "[options.extras_require]\r\ndev = flake8\r\n[flake8]\r\n",
                "a/__init__.py": "",
            },
            {"lint": "python3 -m flake8 a"},
        ),
        ({"mypy.ini": "[mypy]", "src/a.py": ""}, {"types": "python3 -m mypy src"}),
        ({"pyproject.toml": '[tool.mypy]\nfiles = ["a"]'}, {"types": "python3 -m mypy"}),
        ({"setup.cfg": "[mypy]\n[options]\npackages = a"}, {"types": "python3 -m mypy ."}),
        ({"pyrightconfig.json": "{}", "requirements.txt": "pyright"}, {"types": "pyright"}),
        ({"pyproject.toml": "[tool.pyright]", "setup.cfg": "[flake8]"}, {}),
        (
            {"ruff.toml": "", ".venv/pyvenv.cfg": "", ".venv/bin/python": ""},
            {"lint": ".venv/bin/python -m ruff check ."},
        ),
        ({"mypy.ini": "", "uv.lock": ""}, {"types": "mypy ."}),
        ({"requirements.txt": "ruff\nmypy\n"}, {}),
    ],
)
def test_python_linters_are_offered_only_where_set_up(files, expected):
    assert lines(files) == expected


def test_a_src_layout_with_no_environment_tests_the_work_tree():
    assert checks(PYTEST | {"src/a/__init__.py": ""})["tests"]["env"] == {"PYTHONPATH": "src"}


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({}, "npm test"),
        ({"pnpm-lock.yaml": ""}, "pnpm test"),
        ({"yarn.lock": ""}, "yarn test"),
        ({"bun.lock": ""}, "bun run test"),
        (
            {"package.json": '\ufeff{"packageManager": "pnpm@9", "scripts": {"test": "jest"}}'},
            "pnpm test",
        ),
        (package(test="jest --watch", **{"test:ci": "jest --watchAll=false"}), "npm run test:ci"),
        (package(test="npm run test && jest -w 2"), "npm test"),
    ],
)
def test_node_tests(files, line):
    assert lines(package(test="jest") | files) == {"tests": line}


@pytest.mark.parametrize(
    ("script", "env"),
    [("vitest", {"CI": "true"}), ("react-scripts test", {"CI": "true"}), ("vitest run", None)],
)
def test_a_runner_that_watches_by_default_is_told_not_to(script, env):
    assert checks(package(test=script))["tests"].get("env") == env


@pytest.mark.parametrize(
    ("script", "files", "offered"),
    [
        ("vite build", {".gitignore": "dist\n"}, True),
        ("vite build", {".gitignore": "build\n"}, False),
        ("node make.js", {}, False),
        (
            "tsc",
            {
                ".gitignore": "/gen/\r\n",
                "tsconfig.json": '{"compilerOptions": {"outDir": "./gen/"}}',
            },
            True,
        ),
        ("tsc", {".gitignore": "dist\n", "tsconfig.json": '{\n// "outDir": "dist"\n}'}, False),
    ],
)
def test_a_build_is_offered_only_if_git_ignores_its_output(script, files, offered):
    assert ("build" in checks(package(build=script) | files)) is offered


@pytest.mark.parametrize(
    ("files", "writes"),
    [
        (CRATE, ["/Cargo.lock", "/target/"]),
        (CRATE | {".gitignore": "/target\n"}, ["/Cargo.lock"]),
        (CRATE | {".gitignore": "/target\n", "Cargo.lock": ""}, None),
        (PYTEST | {"pyproject.toml": "[tool.uv]"}, ["/uv.lock"]),
    ],
)
def test_a_first_run_may_make_its_lock_file(files, writes):
    assert checks(files)["tests"].get("writes") == writes


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (CRATE | {"src/lib.rs": ""}, {"build": "cargo build"}),
        (
            CRATE | {"Cargo.toml": "[workspace]", "clippy.toml": ""},
            {"tests": "cargo test --workspace", "lint": "cargo clippy --workspace"},
        ),
        ({"go.mod": "", "a/a_test.go": ""}, {"tests": "go test -v ./...", "lint": "go vet ./..."}),
        ({"go.mod": "", "main.go": ""}, {"lint": "go vet ./..."}),
        ({"go.mod": "", ".golangci.yml": ""}, {"lint": "golangci-lint run"}),
        (
            {"deno.json": "{}", "src/cart_test.ts": ""},
            {"tests": "deno test", "lint": "deno lint", "types": "deno check ."},
        ),
        (
            {
                "deno.jsonc": '{"tasks": { // "lint:check": "x"\n "dev": {"command": "a}"},'
                '"test": "deno test -A https://a", "lint": "deno lint --fix"}}'
            },
            {"tests": "deno task test", "lint": "deno lint"},
        ),
        ({"Makefile": "all check: a\r\n\tb\r\n"}, {"tests": "make check"}),
        ({"Makefile": "check: test\ntest: ## A=1\n"}, {"tests": "make test"}),
        (
            PYTEST | {"Makefile": "test:\n\tpytest\nlint:\n\tx\n"},
            {"tests": "make test", "lint": "make lint"},
        ),
    ],
)
def test_rust_go_and_make(files, expected):
    assert lines(files) == expected


def test_a_mixed_project_keeps_each_kind():
    assert checks(PYTEST | package(test="jest")) == {
        "tests": {"run": "python3 -m pytest"},
        "tests-node": {"kind": "tests", "run": "npm test"},
    }


def test_a_subfolder_counts_unless_the_root_tests_its_ecosystem():
    below = {f"web/{path}": text for path, text in package(test="jest").items()}
    assert checks(below) == {"tests-web": {"kind": "tests", "run": "npm test", "cwd": "web"}}
    assert list(checks(below | PYTEST)) == ["tests", "tests-web"]
    assert list(checks(below | package(test="mocha"))) == ["tests"]


def test_odd_folder_names_stay_text_and_never_collide():
    folders = ['a "b" \\ [c]', "前端", "后端", "😀"]
    found = checks({f"{each}/{path}": text for each in folders for path, text in CRATE.items()})
    assert sorted(check["cwd"] for check in found.values()) == sorted(folders)
    for check in found.values():
        writes = GitIgnoreSpec.from_lines(check["writes"])
        assert writes.match_file(f"{check['cwd']}/Cargo.lock")
        assert not writes.match_file("Cargo.lock")


@given(
    st.text()
    | st.sampled_from(["[]", '{"scripts": 1}', '{"scripts": {"test": 1}}', "tool = 1", "!", "\\"])
    | st.just("[" * 5000)
)
def test_malformed_settings_hide_nothing_else(text):
    broken = dict.fromkeys(["package.json", "pyproject.toml", "Cargo.toml", ".gitignore"], text)
    assert lines(PYTEST | broken)["tests"] == "python3 -m pytest"
