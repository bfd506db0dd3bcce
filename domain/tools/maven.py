"""Maven, whose plugins Surefire and Failsafe end each module's tests with a list and a summary.
Hence failures are read from that list, which has one level, and not from their stack traces.
"""

import re
from collections.abc import Iterator
from typing import ClassVar

from attrs import evolve

from upheld.domain.evidence.ids import TestId, split_id
from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import NUMBER, Handler, LineMatch, SummaryReader, Tally
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.tool import Options, Results, Tasks, Tool

_LEVEL = r"(?:\[(?:INFO|WARNING|ERROR)\] )?"
_SUMMARY = (
    rf"{_LEVEL}Tests run: ({NUMBER}), Failures: ({NUMBER}), Errors: ({NUMBER}), "
    rf"Skipped: ({NUMBER})(?:, Flakes: ({NUMBER}))?"
)
_TEST = r"(?P<test>[\w$]++[.>][\w$.>]++)(?:\([^()]*\))?"
_LINE_AND_MESSAGE = r"(?::(?P<line>\d+)(?:->\S+)?)?(?: (?:» )?(?P<message>.*))?"
_ENTRY = rf"{_LEVEL}  {_TEST}(?:\[[^\]]*\])*{_LINE_AND_MESSAGE}"
_FIRST_ATTEMPT = rf"{_LEVEL}  Run 1: {_TEST}(?:\[[^\]]*\])*{_LINE_AND_MESSAGE}"
_ENTRY_BEFORE_2_13 = r"(?:Failed tests: )?  (\w+)(?:\[.*?\])?\((?:\w+\.)*([\w$]+)\)(?:: (.*))?"


# A plugin's name in a POM, and the goal by which it checks without rewriting.
_LINTERS = {
    "spotless-maven-plugin": "spotless:check",
    "maven-checkstyle-plugin": "checkstyle:check",
    "maven-pmd-plugin": "pmd:check",
}


class _SurefireOutput(SummaryReader):
    cues = (
        *("surefire", "failsafe", " T E S T S", "Results", "Tests run: "),
        *("Failures:", "Errors:", "Failed tests:", "Tests in error:"),
        *("No tests to run.", "Tests are skipped."),
    )

    def __init__(self) -> None:
        super().__init__()
        self._module = Tally()
        self._is_in_plugin = False

    def _plugin_starts(self, _: LineMatch) -> None:
        self._is_in_plugin = True

    def _nothing(self, _: LineMatch) -> None:
        if self._is_in_plugin:
            self.count(Tally())

    def _tests_end(self, _: LineMatch) -> None:
        """The summary that follows may have another level, and so another reader."""
        if self.has_begun:
            self.count(Tally())

    def _list_starts(self, line: LineMatch) -> None:
        self._module = self._module if line[1] in ("Errors", "Tests in error") else Tally()
        self._entry(line[0])
        self.follow(self._entry)

    def _entry(self, line: str) -> bool:
        if entry := re.fullmatch(_ENTRY, line) or re.fullmatch(_FIRST_ATTEMPT, line):
            # An inherited test is `CartTest>BaseTest.adds:12`, and that line is in the parent.
            owner, _, method = entry["test"].rpartition(".")
            classes = owner.split(">")
            place = f"{classes[-1].partition('$')[0]}:{entry['line']}" if entry["line"] else ""
            self._module.name_failure(
                f"{classes[0]}.{method}", assertion=entry["message"] or "", place=place
            )
        elif old := re.fullmatch(_ENTRY_BEFORE_2_13, line):
            self._module.name_failure(f"{old[2]}.{old[1]}", assertion=old[3] or "")
        return not re.fullmatch(rf"{_SUMMARY}|{_LEVEL}Flake[sd].*", line)

    def _summary(self, line: LineMatch) -> None:
        total, failures, errors, skipped, flaky = (int(figure or 0) for figure in line.groups())
        module = self._module if failures + errors else Tally()
        module.failed, module.skipped, module.flaky = failures + errors, skipped, flaky
        module.passed = max(0, total - module.failed - skipped)
        self.count(module)
        self._module = Tally()

    lines: ClassVar[dict[str, Handler]] = {
        rf"{_LEVEL}--- (?:maven-)?(?:surefire|failsafe)\S+ .* ---": _plugin_starts,
        rf"{_LEVEL}(?:No tests to run|Tests are skipped)\.": _nothing,
        rf"{_LEVEL} T E S T S": SummaryReader.begin,
        rf"{_LEVEL}Results ?:": _tests_end,
        rf"{_LEVEL}(?:(Failures|Errors|Tests in error):|Failed tests:.*)": _list_starts,
        _SUMMARY: _summary,
    }


def _test_id(text: str) -> TestId:
    """`CartTest.adds`, or `CartTest$WhenEmpty.adds` in a nested class."""
    return evolve(split_id(text.replace("$", ".")), text=text)


def _propose(folder: Folder) -> Iterator[Proposal]:
    if not folder.has("pom.xml"):
        return
    maven = "./mvnw -B" if folder.has("mvnw") else "mvn -B"
    pom = _pom(folder)
    if "<module>" in pom or folder.names("src/test") or "<testSourceDirectory>" in pom:
        yield Proposal("jvm", Kind.TESTS, f"{maven} test")
    else:
        yield Proposal("jvm", Kind.BUILD, f"{maven} compile")
    active = _in_plain_build(pom)
    if goals := [goal for plugin, goal in _LINTERS.items() if plugin in active]:
        yield Proposal("jvm", Kind.LINT, " ".join([maven, *goals]))


def default_goals(folder: Folder, command: Invocation) -> list[str]:
    """What the POM has Maven run, if this command starts Maven and names no goal."""
    if command.tool is None or command.tool.name != "mvn" or command.jobs:
        return []
    if set(command.values_of("-f|--file")) - {"pom.xml"}:
        return []  # another POM has other goals
    goals = re.search(r"<defaultGoal>([\w\s:.@-]*)<", _in_plain_build(_pom(folder)))
    return goals[1].split() if goals else []


def _pom(folder: Folder) -> str:
    return re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", folder.text("pom.xml"))


def _in_plain_build(pom: str) -> str:
    """What is listed only under these takes no part in one."""
    return re.sub(r"(?s)<(profiles|reporting|pluginManagement)>.*?(?:</\1>|\Z)", "", pom)


_OPTIONS = Options(
    cosmetic="-B|--batch-mode|-ntp|--no-transfer-progress|-e|--errors|-fae|--fail-at-end",
    idle=r"-v|-fn|--fail-never|-DskipTests|-Dmaven\.test\.(?:skip|failure\.ignore)",
    filters="-pl|--projects|-rf|--resume-from|-Dtest|-Dit.test|-Dgroups|-DexcludedGroups",
    lenient="-DskipITs",
    valued="-D|--define|-f|--file|-s|--settings|-P|--activate-profiles|-T|--threads",
)

TOOLS = (
    Tool(
        "mvn",
        aliases=("mvnw",),
        tasks=Tasks(also_test="verify|package|install"),
        results=Results("maven", (_SurefireOutput,), _test_id),
        options=_OPTIONS,
        propose=_propose,
    ),
    # These run the tests, though their first word does not say so.
    *(
        Tool(f"mvn {goals}", Kind.TESTS, aliases=(f"mvnw {goals}",), options=_OPTIONS)
        for goals in ("verify", "clean test", "clean verify")
    ),
)
