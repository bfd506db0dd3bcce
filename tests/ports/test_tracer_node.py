"""The real tracer under Node's test runners. Each is skipped unless it is on the PATH."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from upheld.adapters.tracer.folder_tracer import FolderTracer
from upheld.domain.change.trace.model import Spot
from upheld.domain.change.trace.outline import with_probes

pytestmark = pytest.mark.slow

SHOP = """\
const RATE = 2
function price(n{number}) {{
  if (n < 0) return 0
  return [n].map((each) => each * RATE)[0]
}}
function refund() {{
  return 0
}}
"""
ESM = "export { price, refund }\n"
SOURCES = {
    "cjs": ("shop.js", SHOP.format(number="") + "module.exports = { price, refund }\n"),
    "esm": ("shop.mjs", SHOP.format(number="") + ESM),
    "ts": ("shop.ts", SHOP.format(number=": number") + ESM),
}
BODY = "describe('shop', () => { it('prices', () => { if (price(1) !== 2) throw Error() }) })\n"
REQUIRE = "const { price } = require('./shop')\n"
IMPORT = "import { price } from './shop'\n"
NODE_TEST = "import { describe, it } from 'node:test'\n"
MOCKS = "jest.useFakeTimers(); jest.mock('fs')\n"
STRICT = {"strict": True, "noUnusedLocals": True, "noUnusedParameters": True, "types": ["jest"]}
TSCONFIG = json.dumps({"compilerOptions": STRICT | {"skipLibCheck": True, "module": "commonjs"}})

# The command, the kind of source, the test's file, its first lines, and the name that is learnt.
RUNNERS = {
    "mocha": ("mocha a.test.js", "cjs", "a.test.js", REQUIRE, "shop prices"),
    "jest": ("jest", "cjs", "a.test.js", MOCKS + REQUIRE, "shop prices"),
    "jsdom": ("jest --env jsdom", "cjs", "a.test.js", REQUIRE, "shop prices"),
    "ts-jest": ("jest --preset ts-jest", "ts", "a.test.ts", IMPORT, "shop prices"),
    "vitest": ("vitest run --globals", "ts", "a.test.ts", IMPORT, "shop prices"),
    "threads": ("vitest run --globals --pool threads", "ts", "a.test.ts", IMPORT, "shop prices"),
    "node": ("node --test", "esm", "a.test.mjs", NODE_TEST + IMPORT.replace("p'", "p.mjs'"), ""),
    "tsx": ("tsx --test a.test.ts", "ts", "a.test.ts", NODE_TEST + IMPORT, ""),
}


@pytest.fixture
def trace(tmp_path):
    def run(command, watched, others=(), *, needs="node", probes=True, variables=()):
        if (program := shutil.which(needs)) is None:
            pytest.skip(f"{needs} is not installed")
        packages = [each for each in Path(program).resolve().parents if each.name == "node_modules"]
        if needs != "node" and packages:
            (tmp_path / "node_modules").symlink_to(packages[-1])
        files = {path: text.encode() for path, text in watched.items()}
        for path, text in {"package.json": '{"name": "shop"}', **dict(others), **watched}.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            probed = probes and path in watched and with_probes(path, text.encode())
            (tmp_path / path).write_bytes(probed or text.encode())
        env = os.environ | dict(variables)
        with FolderTracer().watching(files, env) as watch:
            subprocess.run(command, shell=True, cwd=tmp_path, env=env | watch.variables, check=True)
            return watch.seen()

    return run


@pytest.mark.parametrize("runner", RUNNERS)
def test_it_tells_which_test_ran_each_statement(trace, tmp_path, runner):
    command, kind, test_file, head, name = RUNNERS[runner]
    path, source = SOURCES[kind]
    others = {test_file: head + BODY, "tsconfig.json": TSCONFIG}
    seen = trace(command, {path: source, "unused.js": "a()"}, others, needs=command.split()[0])
    ran = seen[path].ran
    assert {spot for spot in ran if spot.line < 9} == {(1, 0), (3, 0), (4, 0), (4, 1)}
    assert ran[Spot(4, 1)] == {(str(tmp_path.resolve() / test_file), name)}
    assert not seen["unused.js"].is_reached


def test_probes_go_through_a_build(trace):
    command = """tsc --outDir dist && node -e 'require("./dist/shop").refund()'"""
    settings = TSCONFIG.replace('"jest"', "")
    seen = trace(command, dict([SOURCES["ts"]]), {"tsconfig.json": settings}, needs="tsc")
    assert seen["shop.ts"].ran.keys() == {(1, 0), (7, 0)}
    assert not seen["shop.ts"].has_other_copy


def test_probes_go_through_a_linter(trace):
    rules = {
        "eslint.config.js": "module.exports = [{ rules: { 'no-var': 2, semi: [2, 'never'] } }]"
    }
    command = "eslint --report-unused-disable-directives a.js && node a.js"
    assert trace(command, {"a.js": "Date()"}, rules, needs="eslint")["a.js"].ran


def test_probes_are_harmless_with_no_tracer(trace):
    assert trace("env -u NODE_OPTIONS -u UPHELD_TRACE node a.js", {"a.js": "if (1) Date()"}) == {}


def test_a_file_with_no_statement_is_seen_to_load(trace):
    assert trace("node a.js", {"a.js": "function f() {}"})["a.js"].is_reached


def test_a_file_that_runs_without_probes_is_not_called_unrun(trace):
    assert trace("node a.js", {"a.js": "Date()"}, probes=False) == {}


def test_a_package_manager_alone_shows_nothing(trace):
    manifest = {"package.json": '{"scripts": {"test": "true"}}'}
    assert trace("npm test", {"a.js": "Date()", "page.html": "<p>"}, manifest) == {}


def test_the_commands_own_options_are_kept(trace):
    source = {"a.js": "if (Error.stackTraceLimit !== 7) throw Error()"}
    seen = trace("node a.js", source, variables={"NODE_OPTIONS": "--stack-trace-limit=7"})
    assert seen["a.js"].ran.keys() == {(1, 0)}


def test_a_script_may_set_its_own_options(trace):
    command = "NODE_OPTIONS=--no-warnings node a.js"
    seen = trace(command, {"a.js": "Date()", "page.html": "<p>"})
    assert {path: [*file.ran] for path, file in seen.items()} == {"a.js": [(1, 0)]}


def test_a_child_with_an_environment_of_its_own_is_watched(trace):
    test = "require('child_process').execFileSync(process.execPath, ['cli.js'], { env: {} })"
    assert trace("node test.js", {"cli.js": "Date()"}, {"test.js": test})["cli.js"].ran


def test_what_ran_is_kept_when_the_process_is_killed(trace):
    seen = trace("node a.js || true", {"a.js": "Date()\nprocess.kill(process.pid, 9)"})
    assert seen["a.js"].ran.keys() == {(1, 0), (2, 0)}


def test_it_tells_which_files_were_read(trace):
    test = """
        import { readFile } from 'node:fs/promises'
        import { createRequire } from 'node:module'
        import rates from './rates.json' with { type: 'json' }
        createRequire(import.meta.url)('./prices.json')
        await readFile(new URL('views/page.html', import.meta.url))
        await readFile('old/unused.html')
    """
    read = {"rates.json": "1", "prices.json": "2", "views/page.html": "<p>"}
    others = {"test.mjs": test, "old/unused.html": "<i>"}
    seen = trace("node test.mjs", read | {"unused.html": "<b>"}, others)
    assert {path for path, file in seen.items() if not file.is_reached} == {"unused.html"}
    assert seen.keys() > read.keys()


@pytest.mark.parametrize(
    ("copy", "is_copy"),
    [("dist/a.js", True), ("node_modules/shop/src/a.js", True), ("node_modules/b/lib/a.js", False)],
)
def test_a_built_or_installed_copy_is_told(trace, copy, is_copy):
    others = {copy: "Date(0)", "test.js": f"require('./{copy}')"}
    seen = trace("node test.js", {"src/a.js": "Date()"}, others)["src/a.js"]
    assert (seen.is_reached, seen.has_other_copy) == (False, is_copy)


@pytest.mark.parametrize("release", ["Date()", "Date(0)"])
def test_a_release_that_a_tool_depends_on_is_no_copy_under_test(trace, release):
    others = {
        "node_modules/tool/index.js": "require('shop')",
        "node_modules/shop/index.js": "require('./src/a')",
        "node_modules/shop/src/a.js": release,
        "test.js": "require('tool')",
    }
    seen = trace("node test.js", {"src/a.js": "Date()"}, others)["src/a.js"]
    assert (seen.is_reached, seen.has_other_copy) == (False, False)
