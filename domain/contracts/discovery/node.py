"""The checks among the scripts of a package.json."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from upheld.domain.contracts.discovery.project import Folder, Proposal

_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_TEST_SCRIPTS = ("test", "test:ci", "test:run", "test:unit")
_TYPE_SCRIPTS = ("typecheck", "type-check", "check-types", "check:types", "test:types")
_OUTPUT_FOLDERS = {
    r"\bnext build": ".next",
    r"\bnux[ti] build": ".output",
    r"\breact-scripts build": "build",
    r"\b(vite build|astro build|parcel build|tsup)\b": "dist",
}
_USUAL_OUTPUT_FOLDERS = ("dist", "build", "lib", "out")
_SOURCES = ("*.js", "*.jsx", "*.[cm]js", "*.ts", "*.tsx", "*.[cm]ts", "*.vue", "*.svelte")
_FORMATTED = ("*.json", "*.css", "*.scss", "*.html", "*.md", "*.yml", "*.yaml")

_PLACEHOLDER = r"no test specified|^\s*(echo\b[^&|;]*|true|exit \d+|:)?(\s*(&&|;)\s*exit \d+)?\s*$"
_WATCHES = (
    r"--watch(All)?(?![\w-]|[= ]false)|\b(tsc|mocha|ava|rollup|webpack)\b[^&|;]* -w\b"
    r"|\bnodemon\b|\bvitest (watch|dev|--ui)|\bcypress open"
    r"|\bng test\b(?!.*(--no-watch|--watch[= ]false))"
)
_WATCHES_OUTSIDE_CI = r"\bvitest\b(?!.*\brun\b)|\b(react-scripts|craco|react-app-rewired) test"


def checks(folder: Folder) -> Iterator[Proposal]:
    scripts = _scripts(folder)
    manager = _manager(folder)

    def proposed(name: str) -> str:
        # `bun test` is Bun's own runner, not the script.
        return f"{manager} test" if name == "test" and manager != "bun" else f"{manager} run {name}"

    if name := next((name for name in _TEST_SCRIPTS if name in scripts), None):
        env = {"CI": "true"} if re.search(_WATCHES_OUTSIDE_CI, scripts[name]) else {}
        yield Proposal("tests", proposed(name), _writes(folder, scripts[name]), env)
    if "lint" in scripts:
        yield Proposal("lint", proposed("lint"), _writes(folder, scripts["lint"]))
    if name := next((name for name in _TYPE_SCRIPTS if name in scripts), None):
        yield Proposal("types", proposed(name), _writes(folder, scripts[name]))
    if "build" in scripts and _builds_out_of_sight(folder, scripts["build"]):
        yield Proposal("build", proposed("build"), _writes(folder, scripts["build"]))


def _manager(folder: Folder) -> str:
    declared = str((folder.json("package.json") or {}).get("packageManager")).partition("@")[0]
    if declared in _LOCK_FILES.values():
        return declared
    return next((manager for lock, manager in _LOCK_FILES.items() if folder.has(lock)), "npm")


def _scripts(folder: Folder) -> dict[str, str]:
    """The scripts that do something and then end, each with all the text that it runs."""
    declared = folder.json("package.json", "scripts") or {}
    lines = {name: line for name, line in declared.items() if isinstance(line, str)}
    wanted = (name for name in (*_TEST_SCRIPTS, *_TYPE_SCRIPTS, "lint", "build") if name in lines)
    whole = {name: _with_callees(name, lines) for name in wanted}
    return {
        name: text
        for name, text in whole.items()
        if not re.search(_PLACEHOLDER, lines[name]) and not re.search(_WATCHES, text)
    }


def _with_callees(script: str, lines: Mapping[str, str]) -> str:
    reached = [script]
    for name in reached:  # grows as it goes
        called = re.findall(r"\b(?:npm|pnpm|yarn|bun)(?: run)?(?: -\S+)* ([\w:.-]+)", lines[name])
        for callee in (f"pre{name}", f"post{name}", *called):
            if callee in lines and callee not in reached:
                reached.append(callee)
    return "\n".join(lines[name] for name in reached)


def _writes(folder: Folder, script: str) -> tuple[str, ...]:
    writes: list[str] = []
    if re.search(r"--(fix|write)(?![\w-])", script):
        writes += _SOURCES
        if re.search(r"\b(prettier|biome|stylelint)\b", script):
            writes += _FORMATTED
    if re.search(r"\bnext build", script) and not folder.ignores("next-env.d.ts"):
        writes.append("/next-env.d.ts")
    incremental = r"\btsc (-b|--build)\b|--incremental|\"(incremental|composite)\"\s*:\s*true"
    if (
        re.search(r"\btsc\b", script)
        and re.search(incremental, script + folder.text("tsconfig.json"))
        and not folder.ignores("tsconfig.tsbuildinfo")
    ):
        writes.append("*.tsbuildinfo")
    return tuple(writes)


def _builds_out_of_sight(folder: Folder, script: str) -> bool:
    """Whether git ignores what the build makes, so that it leaves the tree as it was."""
    outputs = [output for tool, output in _OUTPUT_FOLDERS.items() if re.search(tool, script)]
    if not outputs and re.fullmatch(r"\s*tsc\s*", script):
        # A tsconfig may hold comments, so it is no JSON. With no outDir, tsc writes among sources.
        settings = re.sub(r"(?m)^[ \t]*//.*", "", folder.text("tsconfig.json"))
        outputs = re.findall(r'"outDir"\s*:\s*"([^"]+)"', settings)
    else:
        outputs = outputs or list(_USUAL_OUTPUT_FOLDERS)
    return any(folder.ignores(f"{posixpath.normpath(output)}/index.js") for output in outputs)
