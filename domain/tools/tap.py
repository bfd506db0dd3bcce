"""The Test Anything Protocol, as bats, node-tap and plain scripts print it, and Perl's `prove`.

`node --test` and tape print it too, with totals of their own, by which their own readers count.
"""

import re
from typing import ClassVar

from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.record import Kind
from upheld.domain.evidence.summaries import (
    NUMBER,
    Handler,
    Layout,
    LineMatch,
    SummaryReader,
    Tally,
)
from upheld.domain.tools.tool import Options, Results, Tool

_POINT = rf"(?P<indent>(?:    )*)(?P<not>not )?ok(?:(?: (?P<n>{NUMBER})\b(?: -)?| -)(?P<text>.*))?"

# What follows `not ok`: a block of YAML, or comments.
DIAGNOSTICS = Layout(
    end=rf" *\.\.\.|{_POINT}| *1\.\.\d+.*|# Looks like .*",
    place=r" *#.*(?:in test file|\bat) (\S+?),? line (\d+)[.)]"
    r"| +(?:at: )?(?:.*\()?([^\s(']+\.\w+):(\d+):\d+\)?",
    assertion=r" +(?:error|message): (?![|>])(.+)| +((?:expected|actual|found|wanted): +[^|>].*)"
    r"| *# ++(?!Failed test|Subtest)(.+)",
)


class _Stream:
    """The test points under one plan."""

    def __init__(self) -> None:
        self.tally = Tally()
        self.has_header = False
        self.plan: int | None = None
        self.is_closed = False  # by a plan that came last
        self.points = 0  # those that the plan counts, so not subtests
        self.depth = 0  # of the latest line
        self.is_explained = False  # a subtest of the point to come has failed

    @property
    def is_announced(self) -> bool:
        return self.has_header or self.plan is not None

    def result(self) -> Tally | None:
        """None if it may be no TAP at all."""
        tally = self.tally
        if not (self.is_announced or tally.failed):
            return None
        if self.plan is not None and self.points > self.plan:
            tally.failed += 1
            tally.name_failure("the plan", assertion=f"{self.plan} planned, {self.points} ran")
        tally.unfinished = not tally.failed and self.points != self.plan
        tally.found_none = self.plan == 0
        return tally


class _TapOutput(SummaryReader):
    cues = (
        *("TAP version", "ok ", "ok\n", "ok\r", "1..", "Bail out!", "# pass  ", "# cancelled "),
        *("(Wstat: ", "Files=", " line "),
    )

    def __init__(self) -> None:
        super().__init__()
        self._stream = _Stream()
        self._streams: Tally | None = None  # since the last summary by `prove`
        self._files = Tally()  # as `prove` reports them

    def finish(self) -> Tally | None:
        self._end_stream()
        if self._streams:
            self.count(self._streams)
            self._streams = None
        return self.total

    def _end_stream(self) -> None:
        if tally := self._stream.result():
            self._streams = self._streams or Tally()
            self._streams.add(tally)
        self._stream = _Stream()

    def _header(self, _: LineMatch) -> None:
        self._end_stream()
        self._stream.has_header = True

    def _plan(self, line: LineMatch) -> None:
        if line[1]:
            self._stream.depth = len(line[1])
            return
        if self._stream.plan is not None:
            self._end_stream()
        stream = self._stream
        stream.plan, stream.depth = int(line[2]), 0
        stream.is_closed = stream.points > 0 or stream.plan == 0

    def _point(self, line: LineMatch) -> None:
        stream, depth, text = self._stream, len(line["indent"]), line["text"] or ""
        if line["n"] is None and (stream.is_closed or not (stream.is_announced or text)):
            return  # a lone "ok" is an everyday word
        if stream.is_closed or (line["n"] == "1" and stream.points and not depth):
            self._end_stream()
            stream = self._stream
        is_group = stream.depth > depth or text.endswith(" {")
        stream.points += not depth
        stream.depth = depth
        if re.search(r"(?i)(?<!\\)#\s*(?:skip|todo\b)", text):
            stream.tally.skipped += 1
        elif not line["not"]:
            stream.tally.passed += not is_group
        elif not (is_group and stream.is_explained):
            test_id = re.sub(r" # time=.*| \{$", "", text).strip() or f"test {stream.points}"
            stream.tally.failed += 1
            stream.tally.name_failure(test_id)
            stream.is_explained = True
            self.explain(stream.tally, test_id, DIAGNOSTICS)
        stream.is_explained &= depth > 0

    def _bail_out(self, line: LineMatch) -> None:
        self._stream.tally.failed += 1
        self._stream.tally.name_failure("Bail out!", assertion=line[1].strip())

    def _counted_elsewhere(self, _: LineMatch) -> None:
        self._stream = _Stream()

    def _perl_place(self, line: LineMatch) -> None:
        """`prove` names only files, and passes on what their tests say."""
        if not self.is_following:
            self.explain(self._files, line[1], DIAGNOSTICS, starting_with=line[0])

    def _file_report(self, line: LineMatch) -> None:
        file, status, failed = line[1], int(line[2]), int(line[3])
        if status or failed:  # a file is also listed for a TODO that passed
            self._files.failed += max(1, failed)
            self._files.name_failure(file)

    def _prove_summary(self, line: LineMatch) -> None:
        self._end_stream()
        files, shown = self._files, self._streams
        files.passed = max(0, int(line[1]) - files.failed)
        files.found_none = not int(line[1])
        if shown and not files.failed:  # with -v the streams are shown, and tell of skips too
            files = shown
        self.count(files)
        self._files, self._streams = Tally(), None

    lines: ClassVar[dict[str, Handler]] = {
        r"TAP version 1\d": _header,
        rf"((?:    )*)1\.\.({NUMBER})(?: *#.*)?": _plan,
        _POINT: _point,
        r" *Bail out!(.*)": _bail_out,
        r"# (?:pass  |cancelled )\d+": _counted_elsewhere,
        r" *#   at (\S+) line \d+\.": _perl_place,
        rf"(\S+) +\(Wstat: ({NUMBER}).* Tests: \d+ Failed: ({NUMBER})\)": _file_report,
        rf"Files=\d+, Tests=({NUMBER}), .*": _prove_summary,
    }


def _test_id(text: str) -> TestId:
    return TestId(text, file=text) if re.fullmatch(r"\S+\.t", text) else TestId(text, name=text)


_RESULTS = Results("tap", (_TapOutput,), _test_id)

TOOLS = (
    Tool(
        "bats",
        Kind.TESTS,
        spoken=("bats",),
        results=_RESULTS,
        options=Options(
            cosmetic="-t|--tap|--print-output-on-failure",
            idle="-c|--count",
            filters="-f|--filter|--filter-tags|--filter-status|--negative-filter",
            valued="-j|--jobs|-F|--formatter|--report-formatter|-o|--output",
        ),
    ),
    Tool(
        "prove",
        Kind.TESTS,
        results=_RESULTS,
        options=Options(idle="-D|--dry", valued="-j|--jobs|-I|-e|--exec|--ext"),
    ),
    Tool(
        "tap",
        Kind.TESTS,
        results=_RESULTS,
        options=Options(filters="-g|--grep|--exclude", valued="-R|--reporter|-j|--jobs|-t"),
    ),
)
