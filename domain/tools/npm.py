"""npm and its like, and the one reader of the scripts in a package.json."""

import json
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from attrs import evolve

from upheld.domain.evidence.record import Kind
from upheld.domain.tools.invocation import Effect, Invocation
from upheld.domain.tools.project import Folder, Proposal, strings
from upheld.domain.tools.tool import Launcher, Options, Recipe, Task, Tasks, Tool, task_kind

_WITH_OWN_OPTION = r"\b(p?npm|yarn|bun|turbo)\b(?:(?! -- ).)* "
# A command that hands its job to some of a workspace's packages, and one that hands it to any.
PICKS_PACKAGES = rf"{_WITH_OWN_OPTION}(--filter|-F|--workspace|workspace)[ =]"
FANS_OUT = (
    rf"{PICKS_PACKAGES}|{_WITH_OWN_OPTION}(-r|--recursive|-ws|(--)?workspaces)(?!\S)"
    r"|\b(turbo|lerna) "
)
SKIPS_OTHER_SCRIPTS = "--ignore-scripts"

_MANIFEST = "package.json"
_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_USUAL_SCRIPTS = {
    Kind.TESTS: ("test", "test:ci", "test:run", "test:unit"),
    Kind.LINT: ("lint", "lint:check", "lint:ci", "check:lint", "lint-check"),
    Kind.TYPES: ("typecheck", "type-check", "check-types", "check:types", "test:types"),
    Kind.BUILD: ("build",),
}
_CHECKS_TYPES = (
    r"((vue-)?tsc|tsgo)(?=.* --noEmit(?!\S| false))[^&|;\n]*"
    r"|(svelte-kit sync && )?svelte-check[^&|;\n]*"
)
_MOST_OTHER_SCRIPTS = 5
_USUAL_OUTPUT_FOLDERS = ("dist", "build", "lib", "out")
_FIXES = r"--(fix|write)(?![\w-])"
# How each manager starts a program that the project has installed, and no other.
_STARTERS = {"npm": "npx --no-install", "pnpm": "pnpm exec", "yarn": "yarn", "bun": "bun run"}
_ON_THE_PATH = (
    r"node|p?npm|p?npx|yarn|bunx?|deno|(ba)?sh|make|git|go|cargo|python3?|.*/.*"
    r"|cat|chmod|cp|echo|export|mkdir|mv|rm|sed|test|touch|true"
)

# Beside the options of known tools, which say so themselves.
_WATCHES = (
    r"--watch(All)?(?![\w-]|[= ]false)|\bnodemon\b|\bcypress open"
    r"|\bng test\b(?!.*(--no-watch|--watch[= ]false))"
)
_WATCHES_OUTSIDE_CI = r"\bvitest\b(?!.*\brun\b)|\b(react-scripts|craco|react-app-rewired) test"


def _spelling(words: Sequence[str]) -> list[str]:
    """`test`, `t` and `run-script test` are all `run test`. But `npm ci` is not `npm run ci`."""
    manager, *arguments = words
    first, *rest = arguments or [""]
    if first in ("run", "run-script"):
        return ["run", *rest]
    if first in ("t", "test"):
        return ["run", "test", *rest]
    is_script = manager in ("pnpm", "yarn") and task_kind(first) is not None
    return ["run", first, *rest] if is_script else arguments


def in_usual_spelling(words: Sequence[str]) -> Sequence[str]:
    """Node's roundabout ways to start a package manager, a script or a package's program."""
    match words:
        case ["corepack", "npm" | "pnpm" | "yarn", *_]:
            return words[1:]
        case ["node", "--run", script]:
            return ["npm", "run", script, SKIPS_OTHER_SCRIPTS]
        case ["node", path, *arguments]:
            own = re.fullmatch(r"(?:\./)?node_modules/([\w-]+)/(?:bin/)?\1(?:\.[cm]?js)?", path)
            return ["npx", own[1], *arguments] if own else words
    return words


def _read(text: str, command: Invocation) -> Task | None:
    package = _package(text)
    if package is None:
        return None
    scripts, has_workspaces = package
    if re.search(FANS_OUT, " ".join(command.words[:20])):
        return None  # `pnpm -r test` runs the packages' scripts
    name = next(iter(command.jobs), "")
    if name not in scripts:
        # `yarn jest` starts the program itself, and `npm ci` is npm's own.
        return Task(()) if name == "test" or command.having(Effect.VERB) else None
    scripts[name] = f"{scripts[name]} {shlex.join(command.passed_on)}".strip()
    recipes = [
        Recipe(scripts[each]) for each in (f"pre{name}", name, f"post{name}") if each in scripts
    ]
    return Task(recipes, is_exact=command.words[1:] == ("run", name) and not has_workspaces)


def _read_several(text: str, command: Invocation) -> Task | None:
    """`run-s lint 'test:*'` runs each script that matches."""
    package = _package(text)
    if package is None:
        return None
    scripts, patterns = package[0], command.jobs
    names = [name for name in scripts if any(fnmatchcase(name, each) for each in patterns)]
    return Task([Recipe(scripts[name]) for name in names])


def _package(text: str) -> tuple[dict[str, str], bool] | None:
    """Its scripts, and whether it has workspaces. None if npm could not read it either."""
    try:
        package = json.loads(text.removeprefix("\ufeff"))
        scripts = {k: v for k, v in package.get("scripts", {}).items() if isinstance(v, str)}
    except (ValueError, RecursionError, AttributeError):
        return None
    return scripts, "workspaces" in package


def _propose(folder: Folder) -> Iterator[Proposal]:
    manager = manager_of(folder)
    for kind, names in _USUAL_SCRIPTS.items():
        found = []
        others = _scripts_that_check_types(folder) if kind is Kind.TYPES else []
        for name in dict.fromkeys([*names, *others]):
            # `bun test` is Bun's own runner, not the script.
            is_short = name == "test" and manager != "bun"
            run = f"{manager} test" if is_short else f"{manager} run {name}"
            found.append(_proposal(folder, kind, name, run))
        yield from sorted(filter(None, found), key=lambda each: _fixes(folder, each))
    if folder.has("nx.json"):
        start = {"npm": "npx", "bun": "bunx"}.get(manager, manager)
        run = f"{start} nx run-many -t test --output-style=static"  # else it hides the counts
        yield Proposal("node", Kind.TESTS, run, source="nx.json")


def _fixes(folder: Folder, proposal: Proposal) -> bool:
    return any(re.search(_FIXES, command) for command in folder.behind(proposal.run).commands)


def scripts_run_by(folder: Folder, name: str) -> list[str]:
    scripts = (_package(folder.text(_MANIFEST)) or ({}, False))[0]
    return [scripts[each] for each in (f"pre{name}", name, f"post{name}") if each in scripts]


def outside_a_script(manager: str, command: str) -> str:
    """One command of a script, as a shell can run it: that lacks node_modules/.bin on its path."""
    program = re.search(r"(?<!\S)(?!\w+=)\S+", command)
    if program is None or re.fullmatch(_ON_THE_PATH, program[0]):
        return command
    return f"{command[: program.start()]}{_STARTERS[manager]} {command[program.start() :]}"


def _scripts_that_check_types(folder: Folder) -> list[str]:
    """Known by what they run, since a script named `types` or `tsc` may also write files."""
    never_emits = compiler_options(folder).get("noEmit")
    checks = _CHECKS_TYPES + ("|(vue-)?tsc|tsgo" if never_emits else "")
    return [
        name
        for name, script in (folder.json(_MANIFEST, "scripts") or {}).items()
        if re.fullmatch(r"(?!pre|post)\w[\w:.-]*", name) and re.fullmatch(checks, str(script))
    ][:_MOST_OTHER_SCRIPTS]


def with_side_effects(folder: Folder, proposal: Proposal) -> Proposal:
    """With the files that its scripts rewrite, and the variable that keeps them from watching."""
    text = "\n".join(folder.behind(proposal.run).commands)
    needs_ci = proposal.kind is Kind.TESTS and re.search(_WATCHES_OUTSIDE_CI, text)
    env = {**proposal.env, "CI": "true"} if needs_ci else proposal.env
    return evolve(proposal, writes=_writes(folder, text), env=env)


def _proposal(folder: Folder, kind: Kind, script: str, run: str) -> Proposal | None:
    """None unless the script does something, and then ends."""
    if script not in (folder.json(_MANIFEST, "scripts") or {}):
        return None
    behind = folder.behind(run)
    text = "\n".join(behind.commands)
    if not text or behind.watches or re.search(_WATCHES, text):
        return None
    if kind is Kind.BUILD and not _builds_out_of_sight(folder, text, behind.builds_into):
        return None
    source = f"`{script}` in {folder.path_of(_MANIFEST)}"
    return with_side_effects(folder, Proposal("node", kind, run, source=source))


def manager_of(folder: Folder) -> str:
    """A workspace's package has that of the root."""
    for each in folder.upwards():
        declared = str((each.json(_MANIFEST) or {}).get("packageManager")).partition("@")[0]
        if declared in _LOCK_FILES.values():
            return declared
        if lock := next(filter(each.has, _LOCK_FILES), None):
            return _LOCK_FILES[lock]
    return "npm"


def _writes(folder: Folder, script: str) -> tuple[str, ...]:
    writes: list[str] = []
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


def _builds_out_of_sight(folder: Folder, script: str, known: Sequence[str]) -> bool:
    """Whether git ignores what the build makes, so that it leaves the tree as it was."""
    outputs = list(known)
    if not outputs and re.fullmatch(r"\s*tsc\s*", script):
        # With no outDir, tsc writes among sources.
        outputs = strings(compiler_options(folder).get("outDir"))
    else:
        outputs = outputs or list(_USUAL_OUTPUT_FOLDERS)
    return any(folder.ignores(f"{posixpath.normpath(output)}/index.js") for output in outputs)


def compiler_options(folder: Folder) -> Mapping[str, Any]:
    return folder.jsonc("tsconfig.json", "compilerOptions") or {}


_SCRIPTS = Tasks(
    (_MANIFEST,),
    folder_option="--prefix|-C",
    aliases={"t": "test"},
    hands_on=True,
    read=_read,
    spelling=_spelling,
)


def _options(*, picks_package: str) -> Options:
    return Options(
        cosmetic="-s|--silent",
        idle="--if-present",
        picks_package=picks_package,
        verbs="run|run-script",
    )


TOOLS = (
    Tool("npm", tasks=_SCRIPTS, options=_options(picks_package="--workspace|-w"), propose=_propose),
    Tool("bun", tasks=_SCRIPTS, options=_options(picks_package="--filter")),
    Tool(
        "pnpm",
        aliases=("yarn",),
        launches=Launcher(),
        tasks=_SCRIPTS,
        options=_options(picks_package="--filter|-F|workspace"),
    ),
    Tool(
        "npx",
        aliases=("bunx", "npm exec", "pnpm exec", "yarn exec"),
        launches=Launcher(is_certain=True),
        options=Options(cosmetic="-y|--yes|--no|--no-install|-s|--silent", valued="-w"),
    ),
    Tool("npm-run-all", aliases=("run-s", "run-p"), tasks=Tasks((_MANIFEST,), read=_read_several)),
)
