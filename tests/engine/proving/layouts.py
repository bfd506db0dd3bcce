"""One small project in each way of laying it out and installing it. `total` forgets a discount."""

import json
import sys
from typing import NamedTuple

from tests.engine.proving.shop import BUGGY, TEST_OF_FIX, TESTS, VACUOUS_TEST

IGNORED = ".venv\n__pycache__\n*.egg-info\nbuild\ndist\nnode_modules\ntarget\n"


class Layout(NamedTuple):
    programs: str
    files: dict[str, str]
    install: str  # a shell line, in which $OUTSIDE is a folder of the user's beside the project
    run: str
    source: str  # the file to fix
    tests: str  # the file that gets the new test
    test_of_fix: str
    vacuous_test: str
    fix: tuple[str, str]
    active: str = ""  # the environment that the user has activated
    more_contract: str = ""


def _project(name, backend="setuptools", more=""):
    module = {"setuptools": "setuptools.build_meta", "poetry-core": "poetry.core.masonry.api"}
    return (
        f'[build-system]\nrequires = ["{backend}"]\nbuild-backend = "{module[backend]}"\n'
        f'[project]\nname = "{name}"\nversion = "1"\nrequires-python = ">=3.11"\n{more}'
    )


def _python(programs, folder, install, run, files=None, **more):
    source, tests = f"{folder}shop/cart.py", "tests/test_cart.py"
    own = {f"{folder}shop/__init__.py": "", source: BUGGY, tests: TESTS}
    files = own | {"pyproject.toml": _project("shop")} | (files or {})
    fix = ("sum(prices)", "sum(prices) - discount")
    return Layout(
        programs, files, install, run, source, tests, TEST_OF_FIX, VACUOUS_TEST, fix, **more
    )


def _pip_install(environment, what):
    return f"{sys.executable} -m pip --python {environment} install -q --no-compile {what}"


def _pip(folder, environment, run, what="-e .", **more):
    create = f"{sys.executable} -m venv --without-pip {environment}"
    tools = _pip_install(environment, "pytest setuptools")
    project = _pip_install(environment, f"--no-build-isolation {what}")
    return _python("", folder, f"{create} && {tools} && {project}", run, **more)


def _uv(folder, files):
    return _python(
        "uv",
        folder,
        f"uv sync -q --python {sys.executable}",
        "uv run pytest",
        files,
    )


def _poetry(files):
    manifest = {"pyproject.toml": _project("shop", "poetry-core")}
    install = "poetry install -q && " + _pip_install('"$(poetry env info --path)"', "pytest")
    return _python("poetry", "src/", install, "poetry run pytest", manifest | files)


def _manifest(**fields):
    return json.dumps({"version": "1.0.0", "private": True, **fields})


def _workspace(manager, wanted, run, main="cart.js", **more):
    source, tests = "packages/cart/cart.js", "packages/till/till.test.js"
    build = "mkdir -p dist && cp cart.js dist/"
    files = {
        "package.json": _manifest(name="shop", workspaces=["packages/*"]),
        "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
        "packages/cart/package.json": _manifest(name="cart", main=main, scripts={"build": build}),
        "packages/till/package.json": _manifest(
            name="till", dependencies={"cart": wanted}, scripts={"test": "node --test"}
        ),
        source: "exports.total = (price, discount) => price + 0;\n",
        tests: 'const { test } = require("node:test");\nconst assert = require("node:assert");\n'
        'const { total } = require("cart");\n'
        'test("total", () => { assert.equal(total(3, 0), 3); });\n',
    }
    test = 'test("discount", () => { assert.equal(total(5, %d), %d); });\n'
    install = f"{manager} install --offline && {manager} run --if-present {_EVERY[manager]} build"
    fix = ("+ 0", "- discount")
    return Layout(
        manager, files, install, run, source, tests, test % (2, 3), test % (0, 5), fix, **more
    )


def _cargo(tests, heading):
    test = "#[test]\nfn %s() {\n    assert_eq!(total(%d, %d), %d);\n}\n"
    files = {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
        "src/lib.rs": "pub fn total(price: i32, discount: i32) -> i32 {\n    price + 0\n}\n",
    }
    files[tests] = files.get(tests, "") + heading % (test % ("plain", 3, 0, 3) + NEXT_TEST)
    honest, vacuous = test % ("discount", 5, 2, 3), test % ("discount", 5, 0, 5)
    install, fix = "cargo generate-lockfile --offline", ("+ 0", "- discount")
    return Layout("cargo", files, install, "cargo test", "src/lib.rs", tests, honest, vacuous, fix)


def _go():
    source, tests = "cart/cart.go", "cart/cart_test.go"
    test = "func Test%s(t *testing.T) {\n\tif Total(%d, %d) != %d {\n\t\tt.Fatal()\n\t}\n}\n"
    files = {
        "go.mod": "module example.invalid/shop\n\ngo 1.20\n",
        source: "package cart\n\nfunc Total(price, discount int) int {\n\treturn price + 0\n}\n",
        tests: 'package cart\n\nimport "testing"\n\n' + test % ("Plain", 3, 0, 3),
    }
    honest, vacuous = test % ("Discount", 5, 2, 3), test % ("Discount", 5, 0, 5)
    fix = ("+ 0", "- discount")
    return Layout("go", files, "true", "go test ./...", source, tests, honest, vacuous, fix)


NEXT_TEST = "// More tests go here.\n"
_EVERY = {"npm": "--workspaces", "pnpm": "--recursive"}
_WITH_PYTEST = (
    '[dependency-groups]\ndev = ["pytest"]\n'
    "[tool.uv]\nno-index = true\nenvironments = [\"sys_platform != 'win32'\"]\n"
)
_UV_WORKSPACE = (
    '[project]\nname = "all"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["shop"]\n'
    f'{_WITH_PYTEST}[tool.uv.workspace]\nmembers = ["packages/*"]\n'
    "[tool.uv.sources]\nshop = { workspace = true }\n"
)
_BUILT = _workspace("npm", "*", "npm test -w till", main="dist/cart.js")

LAYOUTS = {
    "pip-flat-inside": _pip("", ".venv", ".venv/bin/pytest"),
    "pip-src-inside": _pip("src/", ".venv", "pytest", active=".venv"),
    "pip-flat-outside": _pip("", "$OUTSIDE/env", "pytest", active="../outside/env"),
    "pip-src-outside": _pip("src/", "$OUTSIDE/env", "$OUTSIDE/env/bin/python -m pytest"),
    "uv": _uv("src/", {"pyproject.toml": _project("shop", more=_WITH_PYTEST)}),
    "uv-workspace": _uv(
        "packages/shop/src/",
        {"pyproject.toml": _UV_WORKSPACE, "packages/shop/pyproject.toml": _project("shop")},
    ),
    "poetry-outside": _poetry({}),
    "poetry-inside": _poetry({"poetry.toml": "[virtualenvs]\nin-project = true\n"}),
    "npm-workspace": _workspace("npm", "*", "npm test --workspaces --if-present"),
    "pnpm-workspace": _workspace("pnpm", "workspace:*", "pnpm -r test"),
    "npm-built-first": _BUILT._replace(
        more_contract='needs = ["build"]\n[checks.build]\nrun = "npm run build -w cart"\n'
    ),
    "cargo": _cargo("tests/cart.rs", "use shop::total;\n\n%s"),
    "cargo-inline": _cargo("src/lib.rs", "\n#[cfg(test)]\nmod tests {\nuse super::*;\n\n%s}\n"),
    "go": _go(),
}
# Their tests load a version that was made from the source. `install` makes it again.
SECOND_HAND = {"pip-not-editable": _pip("src/", ".venv", ".venv/bin/pytest", "."), "dist": _BUILT}
