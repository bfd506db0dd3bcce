"""pytest.

A test may run pytest itself, and its captured output then holds a whole session. So sessions form
a stack, and only the outermost counts. With -q none announces its start: a nested one is known by
a section that comes out of order, or by a summary that cannot be the outer one's.
"""

from typing import ClassVar

from upheld.domain.evidence.summaries import (
    NUMBER,
    Handler,
    LineMatch,
    SummaryReader,
    Tally,
    numbers,
)
from upheld.domain.tools.tool import Results, Tool

_SECTIONS = ("ERRORS", "FAILURES", "XFAILURES", "PASSES", "XPASSES", "short test summary info")
_OUTCOME = rf"{NUMBER} (?:subtests )?(?:[a-z]+ed|errors?|warnings?|rerun)"
_COLLECTED = rf"(?:no|{NUMBER}(?:/{NUMBER})?) tests? collected(?: \({NUMBER} deselected\))?"
_SUMMARY = rf"(?:no tests ran|{_COLLECTED}|{_OUTCOME})(?:, {_OUTCOME})*"
_PYTEST_WORDS = ("passed", "failed", "skipped", "deselected", "error", "warning", "tests ", "test ")
_MAX_NESTING = 20


class _Session:
    def __init__(self) -> None:
        self.section = -1
        self.has_failures = False
        self.seen = Tally()  # from progress marks and named failures; all that -qq gives

    @property
    def quoting(self) -> bool:
        return 0 <= self.section < len(_SECTIONS) - 1


class _PytestOutput(SummaryReader):
    cues = (
        *("= test session", "= short test", "PASSES =", "FAIL", "ERROR", "%]"),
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
            seen = self._sessions[0].seen
            seen.failed = max(seen.failed, len(seen.failing))
            if self._last_nested and self._last_nested.failed:
                self.count(self._last_nested)
            elif seen.passed or seen.failed:
                self.count(seen)
        self._sessions, self._last_nested = [], None

    def _start(self, _: LineMatch | None = None) -> None:
        if not self.quoting:
            self._abandon()
        del self._sessions[_MAX_NESTING:]
        self._sessions.append(_Session())

    def _progress(self, line: LineMatch) -> None:
        if self.quoting:
            return
        if not self._sessions or self._sessions[-1].section >= 0:
            self._start()
        seen, marks = self._sessions[-1].seen, line[1]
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
            self._sessions[-1].seen.name_failure(line[1])

    def _summary(self, line: LineMatch) -> None:
        if not any(word in line[1] for word in _PYTEST_WORDS):
            return
        n = numbers(line[1])
        tally = Tally(
            passed=n["passed"] + n["xpassed"],
            failed=n["failed"] + n["error"] + n["errors"] + n["subtests failed"],
            skipped=n["skipped"] + n["xfailed"],
            deselected=n["deselected"],
        )
        session = self._sessions[-1] if self._sessions else _Session()
        if (session.has_failures or session.seen.failing) and not tally.failed:
            if self.quoting:
                return
            self._abandon()
        elif self._sessions:
            tally.failing = self._sessions.pop().seen.failing
        if self._sessions:
            self._last_nested = tally
        else:
            self._last_nested = None
            self.count(tally)

    lines: ClassVar[dict[str, Handler]] = {
        r"=+ test session starts =+": _start,
        r"([.FEsxXRu,-]+) +\[ *\d+%\]": _progress,
        rf"=+ ({'|'.join(_SECTIONS)}) =+": _section,
        r"(?:FAILED|ERROR|SUBFAIL(?:ED)?(?>[(\[].*?[)\]](?= [^(\[]))?) "
        r"((?![(\[])[^\[]+?(?:\[.*?\])?)(?: - .*)?": _failure,
        rf"(?:=+ )?({_SUMMARY}) in \d+\.\d+(?:s| seconds)(?: \([^)]*\))?(?: =+)?": _summary,
    }


TOOLS = (Tool("pytest", results=Results("pytest", (_PytestOutput,))),)
