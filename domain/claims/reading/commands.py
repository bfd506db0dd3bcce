"""The programs and command lines that a message names, and the kind of check that each is."""

import re
from typing import NamedTuple

from upheld.domain.claims.reading.roles import BUILD, LINT, TESTS, TYPES

_PROGRAMS = {
    TESTS: """pytest unittest jest vitest mocha rspec phpunit pest playwright cypress ctest nextest
        tox bats minitest junit karma jasmine gotestsum""",
    BUILD: "webpack esbuild rollup tsup xcodebuild gcc javac msbuild",
    LINT: """ruff eslint clippy flake8 pylint golangci-lint rubocop biome oxlint stylelint vet
        shellcheck staticcheck swiftlint ktlint markdownlint credo actionlint""",
    TYPES: "mypy pyright basedpyright tsc vue-tsc tsgo svelte-check phpstan pyrefly sorbet",
}
PROGRAMS = {name: kind for kind, names in _PROGRAMS.items() for name in names.split()}
LAUNCHERS = frozenset(
    """npm pnpm yarn bun npx bunx deno node cargo go make just mvn mvnw gradle gradlew dotnet swift
    mix uv poetry python python3 flutter dart turbo nx vite next docker bazel zig cmake composer
    php rake bundle bash sh mise hatch pdm rye pipenv uvx""".split()  # noqa: SIM905
)
_TASKS = {
    TESTS: "test tests e2e spec",
    BUILD: "build compile assemble assembledebug assemblerelease",
    LINT: "lint analyze",
    TYPES: "typecheck type-check types check-types check:types test:types",
}
_KIND_OF_TASK = {name: kind for kind, names in _TASKS.items() for name in names.split()} | PROGRAMS
_SELECTORS = frozenset({"-k", "-t", "-run", "--filter", "--grep", "--test", "--package"})
_EVERYTHING = frozenset({".", "./", "./..."})
_PATH = re.compile(r"[\w./@~\[\]-]{1,300}")
_EXTENSIONS = frozenset(
    """py pyi js jsx mjs cjs ts tsx mts json jsonl md mdx rst txt toml yaml yml ini cfg html css
    scss go rs java kt swift c h cc cpp hpp cs rb php sh sql csv tsv xml svg png pdf vue svelte lock
    proto ipynb tf ex exs dart lua docx xlsx""".split()  # noqa: SIM905
)
_BARE_FILES = frozenset(
    {"Makefile", "Dockerfile", "LICENSE", ".gitignore", ".editorconfig", ".env"}
)
_NOT_FILES = frozenset({"node.js", "next.js", "vue.js", "three.js", "res.json", "response.json"})


class Command(NamedTuple):
    kinds: tuple[str, ...]
    tool: str
    narrowed: tuple[str, ...]


def read_command(line: str) -> Command | None:
    """What a line such as `pnpm vitest run src/cart` checks, if it is a check at all."""
    steps = [step for part in line.split("&&") if (step := _read_step(part.split()))]
    if not steps:
        return None
    kinds = tuple(dict.fromkeys(kind for step in steps for kind in step.kinds))
    return steps[0]._replace(kinds=kinds) if len(steps) == 1 else Command(kinds, "", ())


def is_file(name: str) -> bool:
    """Whether `name` is clearly a file's path, and not an attribute or a product."""
    if not _PATH.fullmatch(name) or name.lower() in _NOT_FILES:
        return False
    last = name.rpartition("/")[2]
    stem, _, extension = last.rpartition(".")
    return last in _BARE_FILES or (bool(stem) and extension in _EXTENSIONS)


def _read_step(words: list[str]) -> Command | None:
    while words and "=" in words[0]:
        words = words[1:]
    names = [word.rpartition("/")[2].lower().removesuffix(".sh") for word in words]
    if not names or (names[0] not in LAUNCHERS and _kind(names[0]) is None):
        return None
    if "/" in words[0] and not words[0].startswith("."):
        return None  # a folder, such as `src/build`
    if names[:2] == ["cargo", "check"]:
        return Command((BUILD,), "cargo", ())
    if "format" in names:
        return None
    for place, name in enumerate(names):
        if kind := _kind(name):
            tool = name if name in PROGRAMS else names[0] if place else ""
            return Command((kind,), tool, _selection(words[place + 1 :]))
    return None


def _kind(name: str) -> str | None:
    return _KIND_OF_TASK.get(name) or _KIND_OF_TASK.get(name.partition(":")[0])


def _selection(arguments: list[str]) -> tuple[str, ...]:
    return tuple(
        argument.strip("'\"")
        for previous, argument in zip(["", *arguments], arguments, strict=False)
        if argument not in _EVERYTHING
        and not argument.startswith("-")
        and previous not in {"-p", "--project", "--config", "-c"}
        and (previous in _SELECTORS or "/" in argument or "::" in argument or is_file(argument))
    )
