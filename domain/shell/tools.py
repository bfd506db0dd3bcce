"""Test, lint, type and build tools, and which spellings of a call mean the same."""

import posixpath
import re
from collections.abc import Sequence

from attrs import frozen

from upheld.domain.contracts.model import Kind

_TOOLS = {
    Kind.TESTS: "pytest, py.test, unittest, jest, vitest, mocha, ava, rspec, phpunit, ctest, "
    "playwright test, node --test, bun test, deno test, go test, cargo test, cargo nextest, "
    "dotnet test, swift test, mix test, manage.py test",
    Kind.LINT: "ruff check, ruff format --check, black --check, flake8, pylint, eslint, oxlint, "
    "stylelint, biome check, biome lint, prettier --check, golangci-lint run, go vet, staticcheck, "
    "cargo clippy, cargo fmt --check, rubocop, shellcheck, deno lint",
    Kind.TYPES: "mypy, pyright, basedpyright, ty check, tsc, vue-tsc, deno check",
    Kind.BUILD: "go build, cargo build, cargo check, cmake --build, dotnet build, swift build, "
    "vite build, next build",
}
_KINDS = {tuple(name.split()): kind for kind, names in _TOOLS.items() for name in names.split(", ")}
_TASK_KINDS = {
    r"type-?check|check[:-]types|types|tsc|mypy": Kind.TYPES,
    r"tests?": Kind.TESTS,
    r"lint": Kind.LINT,
    r"build|compile": Kind.BUILD,
}
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_TASK_RUNNERS = (*_PACKAGE_MANAGERS, "make", "just", "mise", "task", "gradle", "gradlew", "mvn")
_LAUNCHER = re.compile(
    r"(?:(?:uv|poetry|pdm|pipenv|hatch) run|(?:npm|pnpm|yarn|bundle) exec|npx|bunx|uvx|pnpm|yarn"
    r"|python[\d.]*|coverage run)(?= )"
)
# fmt: off
_OPTIONS_WITH_VALUE = frozenset({
    "--filter", "-F", "--prefix", "-w", "--workspace", "-C", "--dir", "--cwd", "--group", "--extra",
    "--with", "--python", "--project", "--directory", "-f",
})
# With one of these a tool checks nothing, or succeeds whatever it finds.
_IDLE = frozenset({
    "-h", "--help", "--version", "--co", "--collect-only", "--collectonly", "--fixtures",
    "--markers", "--setup-plan", "--setup-only", "--list", "-list", "--listTests", "--no-run",
    "--dry-run", "--just-print", "--showConfig", "--print-config", "--show-settings",
    "--show-files", "--init", "--watch", "--watchAll", "--exit-zero", "--if-present",
    "--ignore-errors", "--issues-exit-code", "--fix-only", "--noCheck",
})
# fmt: on
_IDLE_FOR = {"make": r"-[a-z]*[intqv][a-z]*", "tsc": r"-[vw]", "vitest": r"list|watch"}
_REWRITING = re.compile(r"--(?:fix|write|update|snapshot-update).*|-u|(?!-).*[:_-](?:fix|update)")

# Options that change only what is printed. Each pattern is matched against an option and its value.
_COLOUR = r"--(?:no-)?colou?rs?(?:[= ](?:yes|no|auto|always|never|true|false))?"
_COSMETIC = {
    "pytest": r"-[qvsl]+|--quiet|--verbose|--no-header|--showlocals|--capture=no|-r ?[a-zA-Z]+"
    r"|--tb[= ]\w+|--durations[= ]\d+|--disable-warnings|-p no:cacheprovider",
    "unittest": r"-[vqb]|--verbose|--quiet|--buffer",
    "jest": r"--verbose|--silent",
    "vitest": r"--silent|--reporter[= ](?:verbose|dot|default)",
    "node": r"--test-reporter[= ](?:spec|tap)",
    "go": r"-v|-count[= ]1",
    "cargo": r"-q|-v+|--quiet|--verbose|--no-fail-fast",
    "ruff": r"-[qv]|--quiet|--verbose|--no-cache|--output-format[= ](?:concise|full)",
    "mypy": r"--pretty|--no-color-output|--show-error-codes|--no-error-summary",
    "tsc": r"--pretty(?: true| false)?",
    "make": r"-s|--silent|--no-print-directory",
    **dict.fromkeys(_PACKAGE_MANAGERS, r"-s|--silent"),
}
_STOPS_EARLY = {"pytest": r"-[qvs]*x[qvs]*|--exitfirst|--maxfail[= ]\d+", "jest": r"--bail"}


@frozen(kw_only=True)
class Call:
    """A command's meaning. Two calls with equal `words` that both pass have shown the same."""

    words: tuple[str, ...]
    tool: str = ""
    kind: Kind | None = None  # None: no tool that is known here
    direct: bool = False  # the tool itself, not a script that may run anything
    idle: bool = False
    rewrites: bool = False
    stops_early: bool = False


def call_of(words: Sequence[str]) -> Call:
    start = _after_launchers(words)
    launcher, own = tuple(words[:start]), _named(words[start:])
    kind = _direct_kind(own)
    direct = kind is not None
    if not direct:
        launcher, own = (), _named(words)
        start, kind = 0, _task_kind(own)
    if not own or (kind is None and own[0] not in _TASK_RUNNERS):
        return Call(words=tuple(words))
    tool, arguments = own[0], own[1:]
    if not direct and tool in _PACKAGE_MANAGERS:
        arguments = _script_spelling(tool, arguments, kind)
    quiet = _without(arguments, f"{_COLOUR}|{_COSMETIC.get(tool, _COLOUR)}")
    essential = _without(quiet, _STOPS_EARLY.get(tool, _COLOUR))
    if essential[-1:] == ["."] and (tool, *essential[:-1]) == ("ruff", "check"):
        essential.pop()
    return Call(
        words=(*launcher, words[start], *essential),
        tool=tool,
        kind=kind,
        direct=direct,
        idle=any(_is_idle(tool, word) for word in arguments),
        rewrites=any(map(_REWRITING.fullmatch, arguments)),
        stops_early=essential != quiet and tool in _STOPS_EARLY,
    )


def _named(words: Sequence[str]) -> list[str]:
    return [posixpath.basename(words[0]), *words[1:]] if words else []


def _after_launchers(words: Sequence[str]) -> int:
    at = 0
    while launcher := _LAUNCHER.match(" ".join(_named(words[at : at + 3]))):
        at = _after_options(words, at + len(launcher[0].split()))
    return at


def _after_options(words: Sequence[str], at: int) -> int:
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in _OPTIONS_WITH_VALUE else 1
    return at


def _direct_kind(words: list[str]) -> Kind | None:
    return next((kind for name, kind in _KINDS.items() if tuple(words[: len(name)]) == name), None)


def _task_kind(words: list[str]) -> Kind | None:
    if not words or words[0] not in _TASK_RUNNERS:
        return None
    at = _after_options(words, 1)
    if words[at : at + 1] in (["run"], ["run-script"]):
        at = _after_options(words, at + 1)
    task = "test" if words[:2] == ["npm", "t"] else "".join(words[at : at + 1])
    for pattern, kind in _TASK_KINDS.items():
        if re.fullmatch(rf"(?:{pattern})(?:[:_-].+)?", task):
            return kind
    return None


def _script_spelling(manager: str, arguments: list[str], kind: Kind | None) -> list[str]:
    """`test`, `t` and `run-script test` are all `run test`. But `npm ci` is not `npm run ci`."""
    first, *rest = _without(arguments, _COSMETIC[manager]) or [""]
    if first in ("run", "run-script"):
        return ["run", *rest]
    if first in ("t", "test"):
        return ["run", "test", *rest]
    return ["run", first, *rest] if kind and manager in ("pnpm", "yarn") else arguments


def _without(arguments: list[str], pattern: str) -> list[str]:
    """After `--` the words belong to some other program, and all stay."""
    kept, at = [], 0
    while at < len(arguments) and arguments[at] != "--":
        if at + 1 < len(arguments) and re.fullmatch(pattern, " ".join(arguments[at : at + 2])):
            at += 1
        elif not re.fullmatch(pattern, arguments[at]):
            kept.append(arguments[at])
        at += 1
    return kept + arguments[at:]


def _is_idle(tool: str, word: str) -> bool:
    if word.partition("=")[0] in _IDLE:
        return not word.endswith("=false")
    return bool(re.fullmatch(_IDLE_FOR.get(tool, "-V"), word))
