"""The runners that a check's line comes down to. A run is what they did.

A test may print anything, and a runner may print nothing, or what it printed last week. So:

1. Where every command is known, only their own summaries count.
2. A known runner that counted no test has shown nothing.
3. Of a report and the output, the worse wins.
4. Upheld's own runs get the variables that turn caches off and counts on.
"""

import re
from collections.abc import Iterable
from functools import cached_property

from attrs import evolve

from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.output import Output, OutputReader
from upheld.domain.evidence.record import Counts, Kind
from upheld.domain.evidence.summaries import Summaries
from upheld.domain.run_variables import RunVariable
from upheld.domain.shell.steps import sole_step
from upheld.domain.tools.commands import invocation_of
from upheld.domain.tools.invocation import Invocation
from upheld.domain.tools.registry import READERS, TOOLS
from upheld.domain.tools.tasks import TextOf, trace_in_project
from upheld.domain.tools.tool import Results, Tool

_COMMON_FORMAT = "tap"  # most runners can print it in place of their own


class Runners:
    def __init__(self, line: str, folder: str, text_of: TextOf) -> None:
        self._line = line
        self._trace = trace_in_project(line, folder, text_of)
        self._commands = [invocation_of(each.words) for each in self._trace.commands]

    @property
    def uncaching(self) -> list[RunVariable]:
        """The variables that keep its tools from replaying results."""
        return [*dict.fromkeys(each for tool in self._possible for each in tool.uncaching)]

    @property
    def variables(self) -> list[RunVariable]:
        """Those, and the ones that make its tools print their counts."""
        counting = [each for tool in self._possible for each in tool.counting]
        if self._sole and self._sole[1].counting:
            counting += self._sole[1].counting(self._sole[0])
        return [*self.uncaching, *dict.fromkeys(counting)]

    @property
    def may_replay(self) -> bool:
        """Whether a tool with a cache of results is known to be among them."""
        return any(each.tool and each.tool.uncaching for each in self._commands)

    @property
    def should_count(self) -> bool:
        return bool(self._testing)

    def reader(self) -> OutputReader:
        own = {name for _, each in self._testing for name in (each.runner, *each.prints_like)}
        if not (own and self._is_all_known):
            return OutputReader(Summaries(READERS))
        heard = {reader: name for reader, name in READERS.items() if name in {*own, _COMMON_FORMAT}}
        return OutputReader(Summaries(heard, stand_ins={_COMMON_FORMAT} - own))

    def read(self, chunks: Iterable[bytes]) -> Output:
        reader = self.reader()
        for chunk in chunks:
            reader.feed(chunk)
        return reader.finish()

    def counted(
        self, kind: Kind, ending: Ending, output: Output, reported: Counts | None = None
    ) -> Output:
        """The whole output of a run, with the counts that it and the run's reports come to."""
        printed = self._printed(ending, output)
        if reported:
            return evolve(output, counts=_worse(reported, printed, ending))
        return evolve(output, counts=printed or self._by_silence(kind, ending, output))

    def _printed(self, ending: Ending, output: Output) -> Counts | None:
        """A runner that sums up once, and exits 0, did not also say that it failed: a test did."""
        is_sole = self._sole and self._sole[1].sums_up_once
        has_passed = ending.exit_code == 0 and all(c.is_vouched for c in self._trace.commands)
        passing = output.passing_counts
        return passing if is_sole and has_passed and passing else output.counts

    def _by_silence(self, kind: Kind, ending: Ending, output: Output) -> Counts | None:
        """What it means that no summary was printed."""
        # A host's scripted stand-in for a command prints nothing, and takes no time.
        if not (output.size or ending.duration_ms or ending.exit_code):
            return None
        if ending.exit_code != 0:
            found_none = self._sole and ending.exit_code == self._sole[1].empty_exit
            is_alone = ending.exit_code and len(self._commands) == 1
            return Counts(runner=self._names, found_none=True) if found_none and is_alone else None
        if kind != Kind.TESTS:  # a build may well be `cargo test --no-run`
            return None
        if self._testing and all(command.is_idle for command, _ in self._testing):
            return Counts(runner=self._names)
        step = sole_step(self._line)
        outermost = invocation_of(step.words) if step else None
        if outermost and outermost.tool and _ran_nothing(outermost, output.log):
            return Counts(runner=self._names or outermost.tool.name)
        return Counts(runner=self._names, unfinished=True) if self._testing else None

    @cached_property
    def _testing(self) -> list[tuple[Invocation, Results]]:
        """The commands that run tests, and can count them."""
        return [
            (each, each.tool.results)
            for each in self._commands
            if each.tool and each.tool.results and Kind.TESTS in each.kinds
        ]

    @cached_property
    def _is_all_known(self) -> bool:
        """Whether nothing else can start tests: no script, task or runner that is not followed."""
        return not self._trace.is_past_limit and all(
            each.is_direct and each.tool and (each.tool.results or each.kind is not Kind.TESTS)
            for each in self._commands
        )

    @property
    def _sole(self) -> tuple[Invocation, Results] | None:
        return self._testing[0] if self._is_all_known and len(self._testing) == 1 else None

    @property
    def _possible(self) -> Iterable[Tool]:
        """The tools that may run."""
        return [each.tool for each in self._commands if each.tool] if self._is_all_known else TOOLS

    @property
    def _names(self) -> str:
        return "+".join(dict.fromkeys(results.runner for _, results in self._testing))


def _ran_nothing(known: Invocation, log: str) -> bool:
    if not (tasks := known.tool and known.tool.tasks):
        return known.is_idle
    return bool(re.fullmatch(tasks.nothing_done, log.strip())) if log.strip() else known.is_idle


def _worse(reported: Counts, printed: Counts | None, ending: Ending) -> Counts | None:
    """A runner may print a failed attempt as a failure, where its report knows of the retry."""
    if printed and printed.failed > reported.failed + reported.flaky:
        return printed
    if reported.unreadable and ending.exit_code != 0:
        return printed
    if printed is None or reported.failed or reported.unreadable:
        return reported
    if printed.skipped and not printed.executed:
        return printed
    return evolve(reported, unfinished=printed.unfinished, flaky=reported.flaky or printed.flaky)
