"""Mocha. No cue picks out the lines of a title, so failures are counted but not named."""

from typing import ClassVar

from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import NUMBER, Handler, LineMatch, SummaryReader, Tally
from upheld.domain.tools.tool import Options, Results, Settings, Tool


class _MochaOutput(SummaryReader):
    cues = (" passing (", " pending", " failing")

    def __init__(self) -> None:
        super().__init__()
        self._may_follow: tuple[str, ...] = ()

    def _passing(self, line: LineMatch) -> None:
        self.count(Tally(passed=int(line[1])))
        self._may_follow = ("pending", "failing")

    def _pending(self, line: LineMatch) -> None:
        if "pending" in self._may_follow:
            self.count(Tally(skipped=int(line[1])))
            self._may_follow = ("failing",)

    def _failing(self, line: LineMatch) -> None:
        if "failing" in self._may_follow:
            self.count(Tally(failed=int(line[1])))
            self._may_follow = ()

    lines: ClassVar[dict[str, Handler]] = {
        rf"  ({NUMBER}) passing \(\d+(?:ms|[smhd])\)": _passing,
        rf"  ({NUMBER}) pending": _pending,
        rf"  ({NUMBER}) failing": _failing,
    }


TOOLS = (
    Tool(
        "mocha",
        Kind.TESTS,
        spoken=("mocha",),
        results=Results("mocha", (_MochaOutput,)),
        options=Options(
            watches="-w", filters="-g|--grep|-f|--fgrep|--ignore|--exclude", valued="-R"
        ),
        settings=Settings(
            files={r"\.mocharc\.\w+": "", r"package\.json": r"mocha\b"},
            includes="spec",
            excludes="exclude|ignore|grep|fgrep",
        ),
    ),
)
