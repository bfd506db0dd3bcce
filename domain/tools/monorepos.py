"""Turborepo, Nx and pnpm, as they run one job in many packages.

They count no tests. The runners that they start do, and a replay from a cache reads as the run did.
What is read here is which package the next lines are about, and that no package had the job.
"""

from typing import ClassVar

from upheld.domain.evidence.summaries import Handler, LineMatch, SummaryReader, Tally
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
    )

    def _package(self, line: LineMatch) -> None:
        self.heading = line[1]

    def _no_package(self, _: LineMatch) -> None:
        self.heading = ""

    def _nothing(self, _: LineMatch) -> None:
        self.count(Tally())

    lines: ClassVar[dict[str, Handler]] = {
        r"(?:::group::\S* )?> nx run ([^\s:]+):.*": _package,
        r"::group::([^\s:]+):[\w:-]+": _package,  # Turborepo, on GitHub
        r" (?:NX|WARNING) +No tasks were (?:run|executed as part of this run\.)": _nothing,
        r"No tasks were executed as part of this run\.": _nothing,
        r"No projects matched the filters.*": _nothing,
        r'None of the (?:selected )?packages has a ".*" script': _nothing,
        r"::endgroup::| NX   .*": _no_package,
    }


_RESULTS = Results("monorepo", (_JobsOutput,))

TOOLS = (
    Tool(
        "turbo",
        tasks=Tasks(),
        options=Options(picks_package="--filter|-F", verbs="run"),
        results=_RESULTS,
    ),
    Tool(
        "nx",
        tasks=Tasks(job_option="-t|--targets?"),
        options=Options(verbs="run|run-many|affected"),
        results=_RESULTS,
    ),
)
