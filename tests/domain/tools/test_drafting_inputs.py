import json

import pytest

from tests.domain.tools.drafting import checks, lines, package
from upheld.domain.patterns import matcher

PYTEST = {"tests/test_a.py": "def test_a(): pass\n"}
PROSE = dict.fromkeys(["CHANGELOG.md", "README.md", "docs/use.md", "tests/data/README.md"], "")


def member(name, *uses, **keys):
    manifest = {"name": name, "scripts": {"test": "jest"}, "dependencies": dict.fromkeys(uses, "*")}
    return {f"packages/{name}/package.json": json.dumps(manifest | keys)}


WORKSPACE = {
    "pnpm-workspace.yaml": "packages: ['packages/*']",
    "pnpm-lock.yaml": "",
    "packages/base.json": "",
    **package(test="pnpm -r test", build="pnpm -r build"),
    **member("app", "ui"),
    **member("ui", "core"),
    **member("core"),
}


def ci(line):
    return {".github/workflows/ci.yml": f"on: push\njobs:\n  a:\n    steps:\n    - run: {line}\n"}


def unread(files, name="tests"):
    is_input = matcher(tuple(checks(files)[name].get("inputs", ["*"])))
    return {path for path in files if not is_input(path)}


def test_each_package_has_a_check_with_the_inputs_of_what_it_uses():
    assert set(lines(WORKSPACE).values()) == {"pnpm test"}
    assert unread(WORKSPACE, "tests-packages-app") == set()
    assert unread(WORKSPACE, "tests-packages-ui") == {*member("app")}
    assert unread(WORKSPACE, "tests-packages-core") == {*member("app"), *member("ui")}


@pytest.mark.parametrize("path", ["../../app/src/a.js", "app", "app/a"])
def test_a_package_uses_what_it_imports_without_declaring_it(path):
    files = WORKSPACE | {"packages/ui/test/a.js": f"const a = require('{path}')"}
    assert unread(files, "tests-packages-ui") == set()


def test_the_root_command_stays_only_if_ci_tests_every_package_with_it():
    assert lines(WORKSPACE | ci("pnpm test")) == {"tests": "pnpm test"}
    assert lines(WORKSPACE | ci("pnpm -r test")) == {"tests": "pnpm -r test"}
    assert lines(WORKSPACE | ci("pnpm --filter ui test")) == lines(WORKSPACE)


def test_a_uv_workspace_runs_each_members_tests_from_its_folder():
    files = {"pyproject.toml": "[tool.uv.workspace]\nmembers = ['a', 'b']", "uv.lock": ""}
    for name, uses in (("a", ["B>=1"]), ("b", [])):
        files[f"{name}/pyproject.toml"] = f"[project]\nname = '{name}'\ndependencies = {uses}"
        files[f"{name}/test_it.py"] = ""
    assert lines(files) == dict.fromkeys(["tests-a", "tests-b"], "uv run python -m pytest")
    assert unread(files, "tests-a") == set()
    assert unread(files, "tests-b") == {"a/pyproject.toml", "a/test_it.py"}


def test_a_back_ends_tests_run_from_its_own_folder():
    files = {"pyproject.toml": "", "backend/pyproject.toml": "", "backend/tests/test_a.py": ""}
    assert [each["cwd"] for each in checks(files).values()] == ["backend"]


@pytest.mark.parametrize(
    ("test", "needs"),
    [
        ("import a from '../dist/a.js'", ["build"]),
        ("const a = require('..')", ["build"]),
        ("import a from 'shop'", ["build"]),
        ("import a from '../src/a.js'", None),
    ],
)
def test_tests_that_load_built_output_need_the_build(test, needs):
    manifest = {"name": "shop", "main": "dist/a.js", "scripts": {"test": "jest", "build": "tsup"}}
    files = {"package.json": json.dumps(manifest), ".gitignore": "dist", "test/a.js": test}
    assert checks(files)["tests"].get("needs") == needs


def test_a_package_needs_the_build_of_one_that_it_uses():
    found = checks(WORKSPACE | member("ui", "core", main="./dist/a.js") | {".gitignore": "dist"})
    assert [name for name in found if found[name].get("needs")] == ["tests-packages-app"]


@pytest.mark.parametrize(
    ("files", "read"),
    [
        ({}, []),
        ({"a.py": "# See README.md\nHOME = 'https://example.com/CHANGELOG.md'"}, []),
        ({"src/lib.rs": '#![doc = include_str!("../README.md")]'}, ["README.md"]),
        ({"tests/test_docs.py": "PAGES = Path('docs').iterdir()"}, ["docs/use.md"]),
        ({"tests/test_docs.py": "PAGES = ROOT.rglob('*.md')"}, PROSE),
        ({"pytest.ini": "addopts = --doctest-glob=*.md"}, PROSE),
    ],
)
def test_prose_is_an_input_only_where_it_is_read(files, read):
    assert unread(PYTEST | PROSE | files) == {"CHANGELOG.md", "README.md", "docs/use.md"} - {*read}


def test_a_formatter_of_prose_keeps_it():
    files = PROSE | package(test="jest", lint="eslint . && prettier --check .")
    assert unread(files, "lint") == set()
    assert "CHANGELOG.md" in unread(files, "tests")


def test_a_packages_changelog_is_no_input():
    files = WORKSPACE | {"packages/core/CHANGELOG.md": ""}
    assert unread(files, "tests-packages-app") == {"packages/core/CHANGELOG.md"}
