"""Gradle. It prints counts only for a task that fails, so those of a pass come from its reports."""

import re
from collections.abc import Iterator
from typing import ClassVar

from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import (
    NUMBER,
    Handler,
    LineMatch,
    SummaryReader,
    Tally,
    numbers,
)
from upheld.domain.run_variables import RunVariable
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.tool import Options, Results, Tasks, Tool

_BUILD_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
_REPORTS = "**/build/test-results/**/*.xml"
# `test`, `testDebugUnitTest` or `integrationTest`, but no task that only prepares or lints one.
_TEST_TASK = r"test|(?!clean|compile|checkstyle|pmd|spotbugs|detekt|process|generate)\w+Test"
_FAILURE = r"    (?:Caused by: )?(\S.*?)(?: at (\S+:\d+))?"
_FRAME = r" +at (?!(?:app//)?(?:org\.(?:junit|opentest4j|hamcrest)|java|kotlin)\.).*\((\S+:\d+)\)"

# A plugin's name in a build file, and the task by which it checks without rewriting.
_LINTERS = {
    "com.diffplug.spotless": "spotlessCheck",
    "org.jlleitschuh.gradle.ktlint": "ktlintCheck",
    "io.gitlab.arturbosch.detekt": "detekt",
    "checkstyle": "checkstyleMain",
}


class _GradleOutput(SummaryReader):
    cues = ("> Task :", " FAILED", " completed, ", "did not discover any tests")

    def __init__(self) -> None:
        super().__init__()
        self._task = Tally()
        self._found_no_tests = self._may_have_tested = False

    def finish(self) -> Tally | None:
        if self.total is None and self._found_no_tests and not self._may_have_tested:
            return Tally()
        return self.total

    def _test_task(self, line: LineMatch) -> None:
        self.has_replayed |= line[2] in ("UP-TO-DATE", "FROM-CACHE")
        if line[2] not in ("NO-SOURCE", "SKIPPED"):
            self._may_have_tested = True
        elif line[1].startswith("test"):
            self._found_no_tests = True

    def _nothing(self, _: LineMatch) -> None:
        self.count(Tally())

    def _failure(self, line: LineMatch) -> None:
        test_id = line[1]
        self._task.name_failure(test_id)

        def read(text: str) -> bool:
            if frame := re.fullmatch(_FRAME, text):  # with `exceptionFormat = "full"`
                self._task.describe(test_id, place=frame[1])
            elif failure := re.fullmatch(_FAILURE, text):
                self._task.describe(test_id, assertion=failure[1], place=failure[2] or "")
            return text.startswith("    ")

        self.follow(read)

    def _summary(self, line: LineMatch) -> None:
        n, task = numbers(line[0]), self._task
        task.failed, task.skipped = n["failed"], n["skipped"]
        task.passed = max(0, int(line[1]) - task.failed - task.skipped)
        self.count(task)
        self._task = Tally()

    lines: ClassVar[dict[str, Handler]] = {
        rf"> Task (?::[\w.-]+)*:({_TEST_TASK})(?: ([A-Z-]+))?": _test_task,
        r"> There are test sources present .* did not discover any tests .*": _nothing,
        r"(\S.*? > .+) FAILED": _failure,
        rf"({NUMBER}) tests? completed, {NUMBER} failed(?:, {NUMBER} skipped)?": _summary,
    }


def _propose(folder: Folder) -> Iterator[Proposal]:
    if not folder.has(*_BUILD_FILES):
        return
    gradle = "./gradlew" if folder.has("gradlew") else "gradle"
    build = "\n".join(folder.text(name) for name in _BUILD_FILES)
    # A task that is up to date runs no test and writes no report, so its results are cleaned first.
    if re.search(r"""(?i)kotlin[.("']*multiplatform""", build):
        yield Proposal("jvm", Kind.TESTS, f"{gradle} cleanAllTests allTests", junit=_REPORTS)
    elif re.search(r"\binclude\b|\b[sS]ourceSets\b", build) or folder.names("src/test"):
        yield Proposal("jvm", Kind.TESTS, f"{gradle} cleanTest test", junit=_REPORTS)
    else:
        yield Proposal("jvm", Kind.BUILD, f"{gradle} assemble")
    if tasks := [task for plugin, task in _LINTERS.items() if _applies(build, plugin)]:
        yield Proposal("jvm", Kind.LINT, " ".join([gradle, *tasks]))


def _applies(build: str, plugin: str) -> bool:
    use = rf"""(?m)^[ \t]*(?:id|apply\W+plugin)?[ :=("']*{re.escape(plugin)}(?![\w.-])(.*)"""
    return any("false" not in rest for rest in re.findall(use, build))  # as in `apply false`


_OPTIONS = Options(
    cosmetic=r"--console[= ]\w+|--(?:no-)?daemon|--stacktrace|--continue|--warning-mode[= ]\w+",
    stops_early="--fail-fast",
    idle="-v|-m|--test-dry-run",
    watches="-t|--continuous",
    filters="--tests|-x|--exclude-task",
    valued="-p|--project-dir|-I|--init-script|--max-workers",
)
_UNCACHING = (RunVariable("GRADLE_OPTS", "-Dorg.gradle.caching=false", holds_options=True),)

TOOLS = (
    Tool(
        "gradle",
        aliases=("gradlew",),
        tasks=Tasks(also_test=r"build|check|\w+Tests?"),
        results=Results("gradle", (_GradleOutput,)),
        options=_OPTIONS,
        uncaching=_UNCACHING,
        propose=_propose,
    ),
    # These run the tests, though their first word does not say so.
    *(
        Tool(
            f"gradle {tasks}",
            Kind.TESTS,
            aliases=(f"gradlew {tasks}",),
            options=_OPTIONS,
            uncaching=_UNCACHING,
        )
        for tasks in ("check", "clean test", "cleanTest test")
    ),
)
