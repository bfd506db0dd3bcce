"""Small real projects: for each test runner, a suite that passes, fails, is skipped or is empty."""

import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

# UPHELD_COMMAND may name another install to try, such as that of a wheel.
UPHELD = os.environ.get("UPHELD_COMMAND", str(Path(sys.executable).with_name("upheld")))
# The runners that would report on their use, or leave a process behind, are told not to.
QUIET = {
    "DO_NOT_TRACK": "1",
    "TURBO_TELEMETRY_DISABLED": "1",
    "TURBO_NO_UPDATE_NOTIFIER": "1",
    "DENO_NO_UPDATE_CHECK": "1",
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
    "MSBUILDDISABLENODEREUSE": "1",
    "UseSharedCompilation": "false",
    "NX_DAEMON": "false",
    "NX_NO_CLOUD": "true",
}
IGNORED = "node_modules\ntarget\nCargo.lock\ntest-results\n.turbo\n.nx\n.pytest_cache\n"


class Project(NamedTuple):
    needs: str  # the programs
    command: str
    test_file: str
    head: str
    passing: str
    failing: str
    skipped: str
    files: dict[str, str] = {}  # noqa: RUF012
    refuses_empty_file: bool = False  # it calls such a file a failing test

    def with_suite(self, suite):
        tests = {
            "passing": self.passing,
            "failing": f"{self.passing}\n{self.failing}",
            "skipped": self.skipped,
        }
        if suite == "empty" and self.refuses_empty_file:
            return self.files | {".gitignore": IGNORED}
        return self.files | {
            self.test_file: f"{self.head}\n{tests.get(suite, '')}\n",
            ".gitignore": IGNORED,
        }


def javascript(needs, command, head, check, *, test="test", file="cart.test.mjs", files=None):
    noise = "for (let n = 0; n < 3; n++) console.log('step', n)"
    return Project(
        needs,
        command,
        file,
        head,
        f"{test}('adds', () => {{ {check % '2'} }})",
        f"{test}('carries', () => {{\n  {noise}\n  {check % '3'}\n}})\n"
        f"{test}('throws', () => {{\n  throw new Error('no stock')\n}})",
        f"{test}.skip('later', () => {{}})",
        {"package.json": "{}"} | (files or {}),
    )


def workspace(needs, command, files=None):
    """Two packages, of which `web` has the suite and `api` only skips."""
    package = {"version": "1.0.0", "scripts": {"test": "node --test --test-reporter=spec"}}
    root = {"name": "shop", "private": True, "workspaces": ["packages/*"]}
    files = {
        "package.json": json.dumps(root | {"packageManager": "npm@10.0.0"}),
        "packages/web/package.json": json.dumps(package | {"name": "web"}),
        "packages/api/package.json": json.dumps(package | {"name": "@shop/api"}),
        "packages/api/api.test.mjs": f"{NODE}\ntest.skip('later', () => {{}})\n",
    } | (files or {})
    return javascript(needs, command, NODE, EQUAL, file="packages/web/cart.test.mjs", files=files)


EXPECT = "expect(1 + 1).toBe(%s)"
EQUAL = "assert.strictEqual(1 + 1, %s)"
ASSERT = "import assert from 'node:assert'"
NODE = f"{ASSERT}; import {{ test }} from 'node:test'"
PYTEST = Project(
    "",
    f"{sys.executable} -B -m pytest",
    "test_cart.py",
    "import pytest",
    "def test_adds(): assert 1 + 1 == 2",
    "def test_carries():\n    print('step')\n    assert 1 + 1 == 3",
    "@pytest.mark.skip\ndef test_later(): pass",
)
GO = Project(
    "go",
    "go test -v ./...",
    "cart_test.go",
    'package cart\nimport "testing"\nvar _ = testing.Short',
    "func TestAdds(t *testing.T) {}",
    'func TestCarries(t *testing.T) {\n\tt.Log("step")\n\tt.Errorf("got %d, want 3", 2)\n}\n'
    'func TestThrows(t *testing.T) {\n\tpanic("no stock")\n}',
    "func TestLater(t *testing.T) { t.Skip() }",
    {
        "go.mod": "module example.com/cart\n\ngo 1.21\n",
        "cart.go": "package cart\nfunc F() { F() }\n",
    },
)
PERL = Project(
    "prove",
    "prove t",
    "t/cart.t",
    "use Test::More; END { done_testing unless Test::More->builder->has_plan }",
    "is(1 + 1, 2, 'adds');",
    "is(1 + 1, 3, 'carries');",
    "plan skip_all => 'later';",
)
PROJECTS = {
    "pytest": PYTEST,
    "pytest-qq": PYTEST._replace(command=f"{PYTEST.command} -qq"),
    "unittest": Project(
        "",
        f"{sys.executable} -B -m unittest",
        "test_cart.py",
        "import unittest\nclass Cart(unittest.TestCase):\n    pass",
        "    def test_adds(self): pass",
        "    def test_carries(self):\n        self.assertEqual(1 + 1, 3)",
        "    @unittest.skip('later')\n    def test_later(self): pass",
    ),
    "jest": javascript("jest", "jest", "", EXPECT, file="cart.test.js")._replace(
        refuses_empty_file=True
    ),
    "vitest": javascript(
        "vitest", "vitest run", "import { test, expect } from 'vitest'", EXPECT
    )._replace(refuses_empty_file=True),
    "mocha": javascript("mocha", "mocha cart.test.mjs", ASSERT, EQUAL, test="it"),
    "node-spec": javascript("node", "node --test --test-reporter=spec", NODE, EQUAL),
    "node-tap": javascript("node", "node --test --test-reporter=tap", NODE, EQUAL),
    "bun": javascript("bun", "bun test", "import { test, expect } from 'bun:test'", EXPECT),
    "deno": javascript("deno", "deno test", ASSERT, EQUAL, test="Deno.test")._replace(
        skipped="Deno.test.ignore('later', () => {})"
    ),
    "playwright": javascript(
        "playwright", "playwright test", "import { test, expect } from '@playwright/test'", EXPECT
    ),
    "tape": Project(
        "tape",
        "tape cart.test.cjs",
        "cart.test.cjs",
        "const test = require('tape')",
        "test('adds', t => { t.equal(1 + 1, 2); t.end() })",
        "test('sums', t => { t.equal(1 + 1, 3, 'carries'); t.end() })",
        "test.skip('later', t => t.end())",
    ),
    "bats": Project(
        "bats",
        "bats cart.bats",
        "cart.bats",
        "",
        '@test "adds" { [ 2 -eq 2 ]; }',
        '@test "carries" {\n  echo step\n  [ 2 -eq 3 ]\n}',
        '@test "later" { skip; }',
    ),
    "prove": PERL._replace(files={"t/README": ""}, refuses_empty_file=True),
    "perl": PERL._replace(needs="perl", command="perl t/cart.t"),
    "go": GO,
    "go-json": GO._replace(command="go test -json ./..."),
    "cargo": Project(
        "cargo",
        "cargo test --offline",
        "src/lib.rs",
        "",
        "#[test] fn adds() {}",
        '#[test] fn carries() {\n    println!("step");\n    assert_eq!(1 + 1, 3);\n}',
        "#[test] #[ignore] fn later() {}",
        {"Cargo.toml": '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n'},
    ),
    "pnpm": workspace(
        "pnpm node",
        "pnpm -r test",
        {
            "package.json": '{"name": "shop"}',
            "pnpm-workspace.yaml": "packages: [packages/*]\nverifyDepsBeforeRun: false\n",
        },
    ),
    "turbo": workspace("turbo npm", "turbo run test", {"turbo.json": '{"tasks": {"test": {}}}'}),
    "nx": workspace(
        "nx npm",
        "nx run-many -t test --output-style=static",
        {"nx.json": '{"targetDefaults": {"test": {"cache": true}}}'},
    ),
}
