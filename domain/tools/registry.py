"""Every tool that Upheld knows, and the tables that are derived from them."""

from upheld.domain.tools import (
    bun,
    cargo,
    cmake,
    deno,
    dotnet,
    elixir,
    go,
    gradle,
    javascript,
    jest,
    just,
    make,
    maven,
    mise,
    mocha,
    monorepos,
    node,
    npm,
    others,
    php,
    playwright,
    pytest,
    python,
    python_linters,
    python_tasks,
    ruby,
    swift,
    tap,
    unittest,
    vitest,
)
from upheld.domain.tools.tool import Tool

# Where two offer `init` the same kind of check, the earlier is preferred.
TOOLS: tuple[Tool, ...] = (
    *python.TOOLS,
    *python_tasks.TOOLS,
    *pytest.TOOLS,
    *unittest.TOOLS,
    *python_linters.TOOLS,
    *npm.TOOLS,
    *node.TOOLS,
    *bun.TOOLS,
    *jest.TOOLS,
    *vitest.TOOLS,
    *mocha.TOOLS,
    *javascript.TOOLS,
    *cargo.TOOLS,
    *go.TOOLS,
    *maven.TOOLS,
    *gradle.TOOLS,
    *dotnet.TOOLS,
    *ruby.TOOLS,
    *php.TOOLS,
    *elixir.TOOLS,
    *swift.TOOLS,
    *cmake.TOOLS,
    *make.TOOLS,
    *others.TOOLS,
    *just.TOOLS,
    *mise.TOOLS,
    *deno.TOOLS,
    *playwright.TOOLS,
    *tap.TOOLS,
    *monorepos.TOOLS,
)

# Each tool under the words that start it.
BY_SPELLING = {tuple(words): tool for tool in TOOLS for words in tool.spellings}
# The same under the first of those words, each with the others, and the longest names first.
BY_PROGRAM: dict[str, list[tuple[tuple[str, ...], Tool]]] = {}
for words in sorted(BY_SPELLING, key=len, reverse=True):
    BY_PROGRAM.setdefault(words[0], []).append((words[1:], BY_SPELLING[words]))
BY_SPOKEN_NAME = {word: tool for tool in TOOLS for word in tool.spoken}
BY_RUNNER = {tool.results.runner: tool.results for tool in TOOLS if tool.results}
# Each reader of summaries, with the name by which counts know its runner.
READERS = {
    reader: tool.results.runner for tool in TOOLS if tool.results for reader in tool.results.readers
}
