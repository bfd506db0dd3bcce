"""`dotnet test`, on either of its platforms: VSTest and Microsoft.Testing.Platform."""

import re
import shlex
from collections.abc import Iterator
from typing import ClassVar

from upheld.domain.evidence.ids import TestId, split_id
from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import (
    NUMBER,
    Handler,
    Layout,
    LineMatch,
    SummaryReader,
    Tally,
)
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.tool import Options, Results, Tool

_SOLUTIONS = (".sln", ".slnx")
_PROJECTS = (".csproj", ".fsproj", ".vbproj")
_TEST_PROJECT = r"(?i)Microsoft\.NET\.Test\.Sdk|xunit|nunit|MSTest|TUnit|<IsTestProject>true"

_FRAME = r" +at (?!Xunit\.|NUnit\.|Microsoft\.|System\.).*? in (.+):(?:line )?(\d+)"
_VSTEST_FAILURE = Layout(
    end=r"  (?:Failed|Passed|Skipped) \S.*|  Standard \w+ Messages:|\w+! +- .*|Test Run \w+\.",
    place=_FRAME,
    assertion=r"(?! +at |  Error Message:|  Stack Trace:|--- |\[xUnit)(.+)",
)
_PLATFORM_FAILURE = Layout(
    end=r"\S.*|  Standard output",
    place=_FRAME,
    assertion=r"(?! +at |  from )(.+)",
)


class _VsTestOutput(SummaryReader):
    """Projects run side by side, and each prints a summary: one line, or several if verbose."""

    cues = (
        *("Test run for ", "  Failed", "! ", "Total tests: ", " Passed: ", " Skipped: "),
        *(" Total time: ", "No test is available in ", "No test matches the given "),
    )

    def __init__(self) -> None:
        super().__init__()
        self._run = Tally()
        self._is_summing_up = False

    def _failure(self, line: LineMatch) -> None:
        self._run.name_failure(line[1])
        self.explain(self._run, line[1], _VSTEST_FAILURE)

    def _summary(self, line: LineMatch) -> None:
        self._run.failed, self._run.passed, self._run.skipped = map(int, line.groups())
        self._end()

    def _long_summary_starts(self, _: LineMatch) -> None:
        self._is_summing_up = True

    def _figure(self, line: LineMatch) -> None:
        if self._is_summing_up:
            setattr(self._run, line[1].lower(), int(line[2]))

    def _long_summary_ends(self, _: LineMatch) -> None:
        if self._is_summing_up:
            self._end()

    def _nothing(self, _: LineMatch) -> None:
        self.count(Tally())

    def _end(self) -> None:
        self.count(self._run)
        self._run, self._is_summing_up = Tally(), False

    lines: ClassVar[dict[str, Handler]] = {
        r"Test run for .+ \(\.NET.+\)": SummaryReader.begin,
        r"  Failed (.+) \[[<\d][\w .]*\]": _failure,
        rf"\w+! +- Failed: +({NUMBER}), Passed: +({NUMBER}), Skipped: +({NUMBER}), .*": _summary,
        rf"Total tests: {NUMBER}": _long_summary_starts,
        rf" +(Passed|Failed|Skipped): ({NUMBER})": _figure,
        r" Total time: .*": _long_summary_ends,
        r"No test (?:is available in|matches the given testcase filter) .*": _nothing,
    }


class _PlatformOutput(SummaryReader):
    cues = ("Running tests from ", "failed", "Test run summary: ", "  succeeded: ", "  skipped: ")

    def __init__(self) -> None:
        super().__init__()
        self._run = Tally()
        self._is_summing_up = False

    def _failure(self, line: LineMatch) -> None:
        self._run.name_failure(line[1])
        self.explain(self._run, line[1], _PLATFORM_FAILURE)

    def _summary_starts(self, _: LineMatch) -> None:
        self._is_summing_up = True

    def _figure(self, line: LineMatch) -> None:
        if not self._is_summing_up:
            return
        setattr(self._run, line[1].replace("succeeded", "passed"), int(line[2]))
        if line[1] == "skipped":  # the last of them
            self.count(self._run)
            self._run, self._is_summing_up = Tally(), False

    lines: ClassVar[dict[str, Handler]] = {
        r"Running tests from .+ \(net.+\)": SummaryReader.begin,
        r"failed (?:\(canceled\) )?(.+) \(\d[\dhms ]*s\)": _failure,
        r"Test run summary: .+": _summary_starts,
        rf"  (failed|succeeded|skipped): ({NUMBER})": _figure,
    }


def _test_id(text: str) -> TestId:
    """`Shop.CartTests.Adds(a: 1)`. A nested class follows a plus, and MSTest gives no class."""
    if method := re.fullmatch(r"([\w.+]+)(?:<.*>)?(?: ?\(.*\))?", text):
        *groups, name = re.split(r"[.+]", method[1])
        return TestId(text, "", tuple(groups), name)
    return split_id(text)


def _propose(folder: Folder) -> Iterator[Proposal]:
    entries = sorted(name for name in folder.names() if name.endswith(_SOLUTIONS + _PROJECTS))
    if not entries:
        return
    solutions = [name for name in entries if name.endswith(_SOLUTIONS)]
    # Among several, dotnet refuses to choose. The shortest name is mostly that of the whole.
    entry = min(solutions or entries, key=len)
    target = [shlex.quote(entry)] if len(entries) > 1 else []
    if not _has_tests(folder, entry):
        yield Proposal("dotnet", Kind.BUILD, " ".join(["dotnet build", *target]))
        return
    if target and (folder.json("global.json", "test") or {}).get("runner", "VSTest") != "VSTest":
        target.insert(0, "--solution" if solutions else "--project")
    yield Proposal("dotnet", Kind.TESTS, " ".join(["dotnet test", *target]))


def _has_tests(folder: Folder, entry: str) -> bool:
    """By name too, since a shared `Directory.Build.props` often holds the test packages."""
    listed = re.findall(r'"([^"\n]+\.\w\wproj)"', folder.text(entry))
    projects = [path.replace("\\", "/") for path in listed if entry.endswith(_SOLUTIONS)]
    return any(
        re.search(r"(?:Test|Spec)s?\.\w+$", path) or re.search(_TEST_PROJECT, folder.text(path))
        for path in projects or [entry]
    )


TOOLS = (
    Tool(
        "dotnet test",
        Kind.TESTS,
        results=Results("dotnet", (_VsTestOutput, _PlatformOutput), _test_id),
        options=Options(
            cosmetic=r"--nologo|(?:-v|--verbosity)[ :=]\w+|--tl:off|--no-progress|--no-ansi",
            idle="-t|--list-tests|--ignore-exit-code",
            filters=r"--filter(?:-[\w-]+)?|--treenode-filter|-f|--framework",
            valued="-c|--configuration|-l|--logger|-s|--settings|--results-directory|--collect",
        ),
        propose=_propose,
    ),
    Tool("dotnet build", Kind.BUILD),
    Tool("dotnet format --verify-no-changes", Kind.LINT, layout_only=True),
)
