"""Test counts from what runners print.

To support another runner, write a `Runner` in a module of its own, list it in `RUNNERS`, and
record its real output in tests/fixtures/runners/.
"""

import re
from collections.abc import Iterator
from functools import cache

from upheld.domain.evidence.counts import Counts
from upheld.domain.evidence.runners.cargo import Cargo, Nextest
from upheld.domain.evidence.runners.go import Go, GoEvents
from upheld.domain.evidence.runners.jest import Jest
from upheld.domain.evidence.runners.mocha import Mocha
from upheld.domain.evidence.runners.node import Node, Tape
from upheld.domain.evidence.runners.pytest import Pytest
from upheld.domain.evidence.runners.runner import Runner
from upheld.domain.evidence.runners.unittest import Unittest
from upheld.domain.evidence.runners.vitest import Vitest
from upheld.domain.evidence.tally import Tally
from upheld.domain.evidence.terminal import visible_line, without_escapes

RUNNERS: tuple[type[Runner], ...] = (
    *(Pytest, Unittest),
    *(Jest, Vitest, Mocha, Node, Tape),
    *(Go, GoEvents),
    *(Cargo, Nextest),
)

MAX_LINE_CHARS = 2000
MAX_WORKSPACES = 1000

# Blocks are searched as Latin-1, which costs nothing to decode; only chosen lines become UTF-8.
_CUES = {cue.encode().decode("latin-1") for runner in RUNNERS for cue in runner.cues}
_WORKSPACE = re.compile(
    r"[@a-z][\w@/.-]*+(?:(?::[\w-]++)++| test[\w:-]*?): "  # Turborepo, pnpm
    r"|@[\w.-]++/[\w.-]++: "  # Lerna
    r"|\[[\w@/.:-]++\]:? "  # concurrently, Yarn
    r"|[\w.-]+[-_]\d++ ++\| "  # Docker Compose
)


class Summaries:
    """Adds up every runner's summaries. Workspaces may interleave, so each is followed apart."""

    def __init__(self) -> None:
        self._workspaces: dict[str, list[Runner]] = {"": [runner() for runner in RUNNERS]}

    def read(self, whole_lines: bytes) -> None:
        for line in _cued_lines(whole_lines):
            prefix = match[0] if (match := _WORKSPACE.match(line)) else ""
            if _known_line().fullmatch(text := line[len(prefix) :]):
                for runner in self._listeners(prefix):
                    runner.read(text)

    def counts(self) -> Counts | None:
        total, names = Tally(), []
        for runners in self._workspaces.values():
            for runner in runners:
                if (tally := runner.finish()) is not None:
                    total.add(tally)
                    names.append(runner.name)
        if not names or len(self._workspaces) == MAX_WORKSPACES:
            return None
        return total.counts("+".join(dict.fromkeys(names)))

    def _listeners(self, prefix: str) -> list[Runner]:
        if prefix and any(runner.quoting for runner in self._workspaces[""]):
            return []
        if prefix not in self._workspaces and len(self._workspaces) < MAX_WORKSPACES:
            self._workspaces[prefix] = [runner() for runner in RUNNERS]
        runners = self._workspaces.get(prefix, [])
        return [runner for runner in runners if runner.quoting] or runners


@cache
def _known_line() -> re.Pattern[str]:
    return re.compile("|".join(pattern for runner in RUNNERS for pattern in runner.lines))


def _cued_lines(block: bytes) -> Iterator[str]:
    text = without_escapes(block.decode("latin-1"))
    present = {char for char in set("".join(_CUES)) if char in text}
    spans = set()
    for cue in filter(present.issuperset, _CUES):
        end = 0
        while (found := text.find(cue, end)) >= 0:
            end = text.find("\n", found) + 1 or len(text)
            spans.add((text.rfind("\n", 0, found) + 1, end))
    for start, end in sorted(spans):
        line = text[start:end].encode("latin-1").decode(errors="replace")
        yield visible_line(line.rstrip("\n"))[:MAX_LINE_CHARS].rstrip()
