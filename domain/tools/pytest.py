"""pytest.

A test may run pytest itself, and its captured output then holds a whole session. So sessions form
a stack, and only the outermost counts. With -q none announces its start: a nested one is known by
a section that comes out of order, or by a summary that cannot be the outer one's.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import ClassVar

from upheld.domain.evidence.record import MAX_FAILING_IDS, Kind
from upheld.domain.evidence.summaries import (
    NUMBER,
    Handler,
    Layout,
    LineMatch,
    SummaryReader,
    Tally,
    numbers,
)
from upheld.domain.run_variables import RunVariable
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.project import Folder, Proposal
from upheld.domain.tools.python import SHARED_SETTINGS, Setup, environment_of, find_test_files
from upheld.domain.tools.tool import Options, Results, Settings, SomeFiles, Tool

_SECTIONS = ("ERRORS", "FAILURES", "XFAILURES", "PASSES", "XPASSES", "short test summary info")
_OUTCOME = rf"{NUMBER} (?:subtests )?(?:[a-z]+ed|errors?|warnings?|rerun)"
_COLLECTED = rf"(?:no|{NUMBER}(?:/{NUMBER})?) tests? collected(?: \({NUMBER} deselected\))?"
_SUMMARY = rf"(?:no tests ran|{_COLLECTED}|{_OUTCOME})(?:, {_OUTCOME})*"
_PYTEST_WORDS = ("passed", "failed", "skipped", "deselected", "error", "warning", "tests ", "test ")
_MARKS = {"PASSED": ".", "FAILED": "F", "ERROR": "E", "SKIPPED": "s", "XFAIL": "x", "XPASS": "X"}
_PROGRESS = (
    rf"(?:(?:\S+\.\w+ )?(?P<marks>[.FEsxXRu,-]+)|\S+::.* (?P<word>{'|'.join(_MARKS)})(?: \(.*\))?)"
    r" +\[ *(?P<percent>\d+)%\]"
)
_MAX_NESTING = 20
_LEAST_WIDTH = 40  # of a line that pytest pads
_OWN_FILES = ("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py")
_NEEDS_PYTEST = r"(?m)^(import pytest|from pytest|(async )?def test|class Test\w*:)"
_TITLE = r"_+ (?!_ )(?:ERROR (?:at \w+ of|collecting) )?(.+?)(?: [(\[].*[)\]])? _+"
_LAYOUT = Layout(
    end=rf"{_TITLE}|-+ Captured .*|=+ .* =+",
    place=r'([^\s:]+\.\w+):(\d+):(?: in \S+| \w+)?|  File "(.+)", line (\d+).*',
    assertion=r"E  +(?!Use -v )(.+)|(\w[\w.]*(?:Error|Exception)(?:: .*)?)",
)


class _Session:
    def __init__(self, header: str = "") -> None:
        self.is_announced = bool(header)
        self.width = len(header)  # to which it pads its own summary too
        self.is_complete = False  # its progress reached the last test
        self.blocks = Tally()  # by title and by place among those of that title, for want of an id
        self.titled: Counter[str] = Counter()
        self.named: Counter[str] = Counter()
        self.section = -1
        self.has_failures = False
        self.seen = Tally()  # from progress marks and named failures; all that -qq gives

    @property
    def quoting(self) -> bool:
        return 0 <= self.section < len(_SECTIONS) - 1


class _PytestOutput(SummaryReader):
    cues = (
        *("= test session", "= short test", "PASSES =", "FAIL", "ERROR", "%]", "_ ", ".Exit"),
        *("passed in ", "failed in ", "skipped in ", "selected in ", "ran in ", "rerun in "),
        *("collected in ", ") in ", "error in ", "errors in ", "warning in ", "warnings in "),
    )

    def __init__(self) -> None:
        super().__init__()
        self._sessions: list[_Session] = []
        self._last_nested: Tally | None = None

    @property
    def quoting(self) -> bool:
        return any(session.quoting for session in self._sessions)

    def finish(self) -> Tally | None:
        self._abandon()
        return self.total

    def _abandon(self) -> None:
        """Count what is known of a session that gave no summary of its own."""
        if self._sessions:
            session = self._sessions[0]
            seen = session.seen
            seen.failed = max(seen.failed, len(seen.failing))
            if self._last_nested and self._last_nested.failed:
                self.count(self._last_nested)
            elif session.is_announced or not seen.is_empty:
                seen.unfinished = not (session.is_complete or seen.failed)
                self.count(seen)
        self._sessions, self._last_nested = [], None

    def _start(self, header: LineMatch | None = None) -> None:
        if not self.quoting:
            self._abandon()
        del self._sessions[_MAX_NESTING:]
        self._sessions.append(_Session(header[0] if header else ""))

    def _progress(self, line: LineMatch) -> None:
        if self.quoting:
            return
        if not self._sessions or self._sessions[-1].section >= 0:
            self._start()
        session = self._sessions[-1]
        seen, marks = session.seen, line["marks"] or _MARKS[line["word"]]
        session.is_complete = line["percent"] == "100"
        seen.passed += sum(map(marks.count, ".X"))
        seen.failed += sum(map(marks.count, "FE"))
        seen.skipped += sum(map(marks.count, "sx"))

    def _section(self, line: LineMatch) -> None:
        section = _SECTIONS.index(line[1])
        if not self._sessions or section <= self._sessions[-1].section:
            self._start()
        self._sessions[-1].section = section
        self._sessions[-1].has_failures |= line[1] in ("ERRORS", "FAILURES")

    def _failure(self, line: LineMatch) -> None:
        if self._sessions and self._sessions[-1].section == len(_SECTIONS) - 1:
            session, test_id = self._sessions[-1], line[1]
            if len(session.seen.failing) == MAX_FAILING_IDS:
                return
            session.seen.name_failure(test_id)
            name, bracket, parameters = (test_id.partition("::")[2] or test_id).partition("[")
            title = name.replace("::", ".") + bracket + parameters
            session.named[title] += 1
            if block := session.blocks.details.get(f"{title} {session.named[title]}"):
                session.seen.describe(test_id, assertion=block.assertion, place=block.place)
            session.seen.describe(test_id, assertion=line[2] or "")

    def _block(self, line: LineMatch) -> None:
        if self.quoting and len((session := self._sessions[-1]).titled) < MAX_FAILING_IDS:
            session.titled[line[1]] += 1
            self.explain(session.blocks, f"{line[1]} {session.titled[line[1]]}", _LAYOUT)

    def _exit(self, _: LineMatch) -> None:
        """`pytest.exit` may choose the status 0, and the summary leaves out what never ran."""
        if not self.quoting:
            self.count(Tally(unfinished=True))

    def _summary(self, line: LineMatch) -> None:
        if not any(word in line[1] for word in _PYTEST_WORDS):
            return
        session = self._sessions[-1] if self._sessions else _Session()
        if not self.quoting and max(len(line[0]) + 1, _LEAST_WIDTH) <= session.width:
            return  # a test printed it, and pytest may never get to its own
        n = numbers(line[1])
        tally = Tally(
            passed=n["passed"] + n["xpassed"],
            failed=n["failed"] + n["error"] + n["errors"] + n["subtests failed"],
            skipped=n["skipped"] + n["xfailed"],
            deselected=n["deselected"],
        )
        tally.flaky = 0 if tally.failed else min(n["rerun"], tally.passed)  # at most so many
        tally.found_none = line[1] == "no tests ran" or set(n) == {"deselected"}
        if (session.has_failures or session.seen.failing) and not tally.failed:
            if self.quoting:
                return
            self._abandon()
        elif self._sessions:
            seen = self._sessions.pop().seen
            tally.failing, tally.details = seen.failing, seen.details
        if self._sessions:
            self._last_nested = tally
        else:
            self._last_nested = None
            self.count(tally)

    lines: ClassVar[dict[str, Handler]] = {
        r"=+ test session starts =+": _start,
        _PROGRESS: _progress,
        _TITLE: _block,
        r"!+ _pytest\.outcomes\.Exit\b.*": _exit,
        rf"=+ ({'|'.join(_SECTIONS)}) =+": _section,
        r"(?:FAILED|ERROR|SUBFAIL(?:ED)?(?>[(\[].*?[)\]](?= [^(\[]))?) "
        r"((?![(\[])[^\[]+?(?:\[.*?\])?)(?: - (.*))?": _failure,
        rf"(?:=+ )?({_SUMMARY}) in \d+\.\d+(?:s| seconds)(?: \([^)]*\))?(?: =+)?": _summary,
    }


def _louder(command: Invocation) -> Iterator[RunVariable]:
    """With -qq only its marks tell what ran, and with -s they are lost among what tests print."""
    flags = "".join(word for word in command.words if re.fullmatch("-[qsxl]+", word))
    if flags.count("q") > 1 and ("s" in flags or "no" in command.values_of("--capture")):
        yield RunVariable("PYTEST_ADDOPTS", "-" + "v" * (flags.count("q") - 1), holds_options=True)


def _propose(folder: Folder) -> Iterator[Proposal]:
    setup, files = Setup(folder, "pytest", _OWN_FILES), find_test_files(folder)
    if (files or setup.sets("testpaths|python_files")) and _is_wanted(setup, files):
        # pytest collects neither test.py nor tests.py unless it is told to.
        unseen = all(re.fullmatch(r"(\w+/)*tests?\.py", path) for path in files)
        named = files if unseen and not setup.sets("python_files") else []
        environment = environment_of(folder)
        start = environment.start("pytest", imports_project=True)
        yield environment.proposal(Kind.TESTS, " ".join([start, *named]))


def _is_wanted(setup: Setup, test_files: Sequence[str]) -> bool:
    tests = "\n".join(map(setup.folder.text, test_files))
    return (
        setup.is_configured()
        or setup.is_dependency()
        or "pytest" in setup.folder.text("tox.ini")
        or re.search(_NEEDS_PYTEST, tests) is not None
        or re.search(r"unittest|TestCase", tests) is None
    )


TOOLS = (
    Tool(
        "pytest",
        Kind.TESTS,
        some_files=SomeFiles(r".*\.py", takes_node_ids=True),
        aliases=("py.test",),
        spoken=("pytest",),
        results=Results(
            "pytest",
            (_PytestOutput,),
            sums_up_once=True,
            counting=_louder,
            empty_exit=5,
        ),
        options=Options(
            cosmetic=r"-[qvsl]+|--quiet|--verbose|--no-header|--showlocals|--capture=no"
            r"|-r ?[a-zA-Z]+|--tb[= ]\w+|--durations[= ]\d+|--disable-warnings|-p no:cacheprovider",
            stops_early=r"-[qvs]*x[qvs]*|--exitfirst|--maxfail[= ]\d+",
            idle="--co|--collect-?only|--fixtures|--markers|--setup-plan|--setup-only",
            filters="-k|-m|--ignore|--ignore-glob|--deselect",
            lenient="--co|--collect-only|--lf|--last-failed|--no-cov|--snapshot-update",
            floors="--cov-fail-under",
            valued="-n|-o|-W|--cov|--cov-report|--cov-config|--tb|--maxfail|--junit-?xml|--dist"
            "|--durations|--rootdir|--basetemp|--log-level|--import-mode|--config-file",
        ),
        settings=Settings(
            files={SHARED_SETTINGS: r"(tool[.:])?pytest\b", r"\.?pytest\.(ini|toml)": ""},
            includes="testpaths|python_files|python_classes|python_functions",
            excludes="norecursedirs",
            arguments="addopts",
        ),
        propose=_propose,
    ),
)
