"""Playwright's test runner, with the list, line or dot reporter."""

import re
from typing import ClassVar

from attrs import evolve

from upheld.domain.evidence.ids import TestId, split_id
from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import NUMBER, Handler, LineMatch, SummaryReader, Tally
from upheld.domain.tools.stack_traces import error_layout
from upheld.domain.tools.tool import JAVASCRIPT_FILE, Options, Results, Settings, SomeFiles, Tool

_TITLE = r"((?:\[[^\]]*\] › )?[^›]+?):\d+:\d+( › .*?)(?: ─+)?"
_FIGURE = (
    rf"  ({NUMBER}) (failed|interrupted|flaky|skipped|did not run|passed)(?: \([\d.]+m?[smh]\))?"
)
_LAYOUT = error_layout(end=rf"  \d+\) .*|{_FIGURE}| +(?:Retry #|Error Context|attachment #).*")


class _PlaywrightOutput(SummaryReader):
    """Its summary has no last line of its own, so a run ends when its tests are accounted for."""

    cues = (
        *("Running ", " › ", "No tests found"),
        *(" failed", " interrupted", " flaky", " skipped", " did not run", " passed"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._awaited = 0
        self._reports = Tally()  # of flaky tests too, and titled down to the step that failed
        self._listing = False

    def _start(self, line: LineMatch) -> None:
        self.begin()
        self._awaited, self._reports, self._listing = int(line[1]), Tally(), False

    def _report(self, line: LineMatch) -> None:
        self.explain(self._reports, line[1] + line[2], _LAYOUT)

    def _figure(self, line: LineMatch) -> None:
        self._listing = False
        if not self.has_begun:
            return
        number, word = int(line[1]), line[2]
        self._listing, self._awaited = word == "failed", self._awaited - number
        self.count(
            Tally(
                passed=number * (word in ("passed", "flaky")),
                flaky=number * (word == "flaky"),
                failed=number * (word == "failed"),
                skipped=number * (word in ("skipped", "did not run", "interrupted")),
            )
        )
        if self._awaited > 0:
            self.begin()

    def _failure(self, line: LineMatch) -> None:
        if not (self._listing and self.total):
            return
        test_id = line[1] + line[2]  # without its line, which an edit above it moves
        self.total.name_failure(test_id)
        for title, report in self._reports.details.items():
            if f"{title} › ".startswith(f"{test_id} › "):
                self.total.describe(test_id, assertion=report.assertion, place=report.place)

    def _nothing(self, _: LineMatch) -> None:
        self.count(Tally(found_none=True))

    lines: ClassVar[dict[str, Handler]] = {
        rf"Running ({NUMBER}) tests? using \d+ workers?(?:, shard .*)?": _start,
        rf"  \d+\) {_TITLE}": _report,
        _FIGURE: _figure,
        rf"    (?! ){_TITLE}": _failure,
        r"Error: No tests found\.?": _nothing,
    }


def _test_id(text: str) -> TestId:
    """The project may come first: `[chromium] › cart.spec.ts › totals`."""
    return evolve(split_id(re.sub(r"^\[[^\]]*\] › ", "", text)), text=text)


TOOLS = (
    Tool(
        "playwright test",
        Kind.TESTS,
        some_files=SomeFiles(JAVASCRIPT_FILE),
        spoken=("playwright",),
        # Where no reporter prints, it adds one that does.
        results=Results("playwright", (_PlaywrightOutput,), _test_id),
        options=Options(
            cosmetic="--quiet|--reporter[= ](?:list|line|dot)",
            stops_early=r"-x|--max-failures[= ]\d+",
            watches="--ui|--debug",
            filters="-g|--grep|--grep-invert|--project|--shard",
            lenient="-u|--update-snapshots|--ignore-snapshots|--pass-with-no-tests|--last-failed"
            "|--only-changed",
            valued="-c|--config|-j|--workers|--reporter|--retries|--timeout|--trace|--output",
        ),
        settings=Settings(
            files={r"playwright(\.[\w-]+)?\.config\.\w+": ""},
            includes="testDir|testMatch",
            excludes="testIgnore|grep|grepInvert",
        ),
    ),
)
