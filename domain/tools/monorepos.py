"""Turborepo, Nx and pnpm, as they run one job in many packages.

They count no tests. The runners that they start do. What is read here is which package the next
lines are about, that no package had the job, and that a job was replayed from the cache.
"""

from typing import ClassVar

from upheld.domain.evidence.summaries import Handler, LineMatch, SummaryReader, Tally
from upheld.domain.run_variables import RunVariable
from upheld.domain.tools.tool import Options, Results, Tasks, Tool


class _JobsOutput(SummaryReader):
    cues = (
        "nx run ",
        "::group::",
        "::endgroup::",
        " NX ",
        "No tasks were",
        "No projects matched",
        "None of the ",
        "cache hit",
        "Cached: ",
        "  Cache: ",
        "from the cache",
    )

    def _package(self, line: LineMatch) -> None:
        self.heading = line[1]

    def _no_package(self, _: LineMatch) -> None:
        self.heading = ""

    def _replay(self, _: LineMatch) -> None:
        self.has_replayed = True

    def _nothing(self, _: LineMatch) -> None:
        self.count(Tally())

    lines: ClassVar[dict[str, Handler]] = {
        r"(?:::group::\S* )?> nx run ([^\s:]+):.*": _package,
        r"::group::([^\s:]+):[\w:-]+": _package,  # Turborepo, on GitHub
        r" (?:NX|WARNING) +No tasks were (?:run|executed as part of this run\.)": _nothing,
        r"No tasks were executed as part of this run\.": _nothing,
        r"No projects matched the filters.*": _nothing,
        r'None of the (?:selected )?packages has a ".*" script': _nothing,
        r"cache hit\b.*, (?:replaying|suppressing) .*|Cached: +[1-9]\d* cached, .*": _replay,
        r" *Nx read the output from the cache .*|  Cache: +[1-9]\d*/\d+ hit .*": _replay,
        r"::endgroup::| NX   .*": _no_package,
    }


_RESULTS = Results("monorepo", (_JobsOutput,))

TOOLS = (
    Tool(
        "turbo",
        tasks=Tasks(),
        options=Options(picks_package="--filter|-F", verbs="run"),
        uncaching=(RunVariable("TURBO_FORCE", "true"),),
        results=_RESULTS,
    ),
    Tool(
        "nx",
        tasks=Tasks(job_option="-t|--targets?"),
        options=Options(verbs="run|run-many|affected"),
        uncaching=(RunVariable("NX_SKIP_NX_CACHE", "true"),),
        counting=(RunVariable("NX_DEFAULT_OUTPUT_STYLE", "static"),),
        results=_RESULTS,
    ),
)
