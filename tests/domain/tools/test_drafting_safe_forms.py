"""What `init` makes of a command that would rewrite the project's files."""

import pytest

import upheld
from tests.domain.tools.drafting import checks, lines, package
from upheld.fakes import World

FILES = {
    ".gitignore": "dist/\n",
    "README.md": "# Cart",
    "src/types.ts": "export {}",
    "types/index.d.ts": "export {}",
    "tsconfig.json": '{"compilerOptions": {"outDir": "dist"}}',
}
LOADS_THE_BUILD = {"test/a.test.js": "require('../dist/index.js')"}
WRITES_SOMEWHERE = {"build.js": "for (const file of files) fs.writeFileSync(file, text)"}
TSC = "npx --no-install tsc"


@pytest.mark.parametrize(
    ("scripts", "line"),
    [
        ({"build": "tsc && doctoc README.md"}, TSC),
        ({"build": "tsc", "postbuild": "prettier --write ."}, TSC),
        ({"build": "openapi-typescript api.yml -o src/types.ts && tsc"}, TSC),
        ({"build": "tsc && dts-gen --outDir=types"}, TSC),
        ({"build": "rm -rf dist && tsc && cp dist/a.md README.md"}, f"rm -rf dist && {TSC}"),
        (
            {"build": "npm run js && npm run docs", "js": "tsc", "docs": "jsdoc2md > README.md"},
            "npm run js",
        ),
        ({"build": "automd && A=1 vite build"}, "A=1 npx --no-install vite build"),
        ({"build": "tsc && dts-gen -o dist/a.d.ts > dist/log"}, "npm run build"),
        ({"build": "tsc && automd --check"}, "npm run build"),
        ({"build": "rimraf dist && ncc build -o types"}, None),
        ({"build": "cd src && tsc && automd"}, None),
        ({"build": "run-p build:*", "build:js": "tsc", "build:docs": "automd"}, None),
    ],
)
def test_a_build_loses_the_steps_that_rewrite_files_or_is_not_started_unasked(scripts, line):
    build = checks(FILES | package(**scripts))["build"]
    assert (build["run"] if build.get("unasked", True) else None) == line


@pytest.mark.parametrize(
    ("script", "line"),
    [
        ("fs.writeFileSync('README.md', text)", TSC),
        ("await writeFile(path.join(__dirname, '..', 'src', 'types.ts'), text)", TSC),
        ("const to = new URL('../README.md', import.meta.url)\nwriteFileSync(to, text)", TSC),
        ("const text = read('README.md')\nwriteFileSync(`dist/${name}`, text)", "npm run build"),
        ("const out = 'dist'\nwriteFileSync(join(out, 'README.md'), text)", "npm run build"),
        ("esbuild.build({ outdir: 'dist' })", "npm run build"),
    ],
)
def test_a_builds_own_script_is_read_for_what_it_writes(script, line):
    files = FILES | package(build="tsc && node scripts/a.mjs") | {"scripts/a.mjs": script}
    assert lines(files)["build"] == line


def test_only_a_build_that_tests_need_has_the_benefit_of_a_doubt():
    files = FILES | WRITES_SOMEWHERE | package(build="node build.js", test="jest")
    assert checks(files)["build"]["unasked"] is False
    assert "unasked" not in checks(files | LOADS_THE_BUILD)["build"]


def test_tests_still_need_a_build_that_has_no_safe_form():
    found = checks(FILES | LOADS_THE_BUILD | package(build="ncc build -o types", test="jest"))
    assert (found["build"]["unasked"], found["tests"]["needs"]) == (False, ["build"])


def test_tests_need_the_safe_form_of_a_build():
    found = checks(FILES | LOADS_THE_BUILD | package(build="tsc && automd", test="jest"))
    assert (found["build"]["run"], found["tests"]["needs"]) == (TSC, ["build"])


@pytest.mark.parametrize(
    ("scripts", "line"),
    [
        ({"lint": 'eslint "src/**/*.ts" --fix'}, 'pnpm exec eslint "src/**/*.ts"'),
        ({"lint": "pnpm tidy", "tidy": "biome check --write ."}, "pnpm exec biome check ."),
        (
            {"lint": "eslint . && prettier -w ."},
            "pnpm exec eslint . && pnpm exec prettier --check .",
        ),
        ({"lint": "eslint --fix-dry-run ."}, "pnpm run lint"),
        ({"test": "jest -u"}, "pnpm exec jest"),
        ({"pretest": "eslint --fix .", "test": "mocha -u tdd"}, "pnpm exec mocha -u tdd"),
    ],
)
def test_a_linter_or_a_test_runner_only_checks(scripts, line):
    (check,) = checks({"pnpm-lock.yaml": ""} | package(**scripts)).values()
    assert (check["run"], check.get("writes")) == (line, None)


def test_what_has_no_safe_form_is_required_only_if_it_runs_the_tests():
    world = World({"Makefile": "lint:\n\tpre-commit run -a\ntest:\n\tgofmt -w .\n\t./run.sh\n"})
    world.commands.on("command -v make")
    assert upheld.Engine(**world.ports).init().required == ("tests",)
    draft = world.files.contents["upheld.toml"].decode()
    assert draft.count("unasked = false") == 2
    assert "# May rewrite your files, so not required: lint." in draft


@pytest.mark.parametrize(("committed", "writes"), [(["dist/a.js"], ["/dist/"]), (["a.ts"], None)])
def test_ignored_output_that_is_committed_all_the_same_may_be_rewritten(committed, writes):
    files = package(build="tsc", test="npm run build && node --test") | {
        ".gitignore": "dist/\n",
        "tsconfig.json": '{"compilerOptions": {"outDir": "./dist"}}',
    }
    assert checks(files, committed)["tests"].get("writes") == writes
