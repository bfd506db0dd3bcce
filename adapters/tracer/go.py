"""Go's own coverage, kept for each test binary by `go_test.sh`, and turned into a log."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from upheld.adapters.tracer.runtime import Plan, Runtime

if TYPE_CHECKING:
    from upheld.domain.change.trace.go import Block

_WRAPPER = "go_test.sh"
_BLOCK = r"(?m)^{name}:(\d+)\.(\d+),(\d+)\.(\d+) \d+ (\d+)$"


def _prepare(folder: str, plan: Plan, variables: Mapping[str, str]) -> dict[str, str]:
    """Not `-coverprofile`: a second `go test` would overwrite it, and it names no package."""
    flags = variables.get("GOFLAGS", "")
    has_go = any(path.endswith(".go") for path in plan)
    if not has_go or "-exec" in flags or re.search(r"[\s'\"]", folder):
        return {}
    wrapper, counters = os.path.join(folder, _WRAPPER), os.path.join(folder, "go")
    os.mkdir(counters)
    with open(os.path.join(os.path.dirname(__file__), _WRAPPER), "rb") as source:
        content = source.read()
    with open(wrapper, "xb") as file:
        file.write(content)
    # A program that is built with these flags complains unless it has a place for its counters.
    return {
        "GOFLAGS": f"{flags} -coverpkg=./... '-exec=sh {wrapper}'".strip(),
        "GOCOVERDIR": variables.get("GOCOVERDIR", counters),
    }


def _conclude(folder: str, files: Mapping[str, bytes]) -> None:
    counters = os.path.join(folder, "go")
    if not os.path.isdir(counters):
        return
    with os.scandir(counters) as entries:
        paths = [each for each in entries if each.name.endswith(".txt") and each.is_file()]
    reports = [_Report(os.fsdecode(_content_of(path.path))) for path in paths]
    log: list[dict[str, Any]] = [{"runtime": "go"}] if reports else []
    for path, content in files.items():
        if path.endswith(".go"):
            log += _entries(path, content, reports)
    with open(os.path.join(folder, "go.log"), "w") as file:
        file.writelines(json.dumps(entry) + "\n" for entry in log)


def _content_of(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


class _Report:
    """What `go_test.sh` wrote of one test binary."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.tests = [[file, ""] for file in re.findall(r"(?m)^test\t(.+)", text)]
        self._modules = re.findall(r"(?m)^module\t(.+)\t(.+)", text)
        self.is_whole = "\nmode: " in text and "\nlinked\t" in text

    def name_of(self, path: str, content: bytes) -> str | None:
        """What a profile calls the file, if it is in a module that is being tested."""
        for module, home in self._modules:
            parts = path.split("/")
            for depth in range(len(parts)):  # at which the module lies in the project
                inside = "/".join(parts[depth:])
                place = f"{home}/{inside}"
                is_there = place.endswith(f"/{path}") and os.path.isfile(place)
                if is_there and _content_of(place) == content:
                    return f"{module}/{inside}"
        return None

    def links(self, name: str) -> bool:
        places = (home + name.removeprefix(module) for module, home in self._modules)
        return any(f"\nlinked\t{place}\n" in self._text for place in places)

    def blocks_of(self, name: str) -> "list[Block]":
        from upheld.domain.change.trace.go import Block

        rows = re.findall(_BLOCK.format(name=re.escape(name)), self._text)
        numbers = ([*map(int, row)] for row in rows)
        return [Block((row[0], row[1]), (row[2], row[3]), row[4] > 0) for row in numbers]


def _entries(path: str, content: bytes, reports: list[_Report]) -> Iterator[dict[str, Any]]:
    from upheld.domain.change.trace.go import go_statements, spots_run
    from upheld.domain.change.trace.trees import clean_tree
    from upheld.domain.files import text_of

    unwatched = {"file": path, "unwatched": True}
    tree = clean_tree(path, text_of(content))
    named = [(report, name) for report in reports if (name := report.name_of(path, content))]
    if not (tree and named and all(report.is_whole for report in reports)):
        yield unwatched
        return
    statements = go_statements(tree)
    for report, name in named:
        blocks = report.blocks_of(name)
        if not (report.links(name) or any(block.has_run for block in blocks)):
            continue
        if not blocks and any(statement.function for statement in statements.values()):
            yield unwatched  # the command chose what to cover
        ran = sorted(spots_run(statements, blocks))
        yield from ({"file": path, "ran": ran, "test": test} for test in report.tests)


GO = Runtime("go", lambda path: path.endswith(".go"), _prepare, _conclude)
