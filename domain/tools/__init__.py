"""The test runners, linters and task runners that Upheld knows.

All that is known of a tool is one `Tool` value, in the module of that tool or of its family. These
modules are about no tool in particular:

- `tool.py` says what such a value holds, and `project.py` what it may read for `init`.
- `registry.py` lists them. Whatever needs a table of tools derives it from that list.
- `commands.py` parses a command into an `Invocation`, which all readers of commands use.
- `tasks.py` follows `make test` and its like to the commands behind them.
- `runners.py` says whose summaries count in a run of those, and what their silence means.
"""

import posixpath
import re
from collections.abc import Callable, Sequence

from attrs import evolve

from upheld.domain.evidence.ids import TestId, split_id
from upheld.domain.evidence.output import Output, OutputReader
from upheld.domain.evidence.record import IN_PACKAGE, Counts
from upheld.domain.evidence.summaries import Summaries
from upheld.domain.tools.registry import BY_RUNNER, BY_SPELLING, READERS


def program_names() -> frozenset[str]:
    """A run of a known check has one of these among its words, less any folder.

    Mere launchers are left out, since most of what `python` or `npx` starts is no check.
    """
    return frozenset(words[0] for words, tool in BY_SPELLING.items() if tool.kind or tool.tasks)


def output_reader() -> OutputReader:
    """A reader of one command's output, which counts the tests of every known runner."""
    return OutputReader(Summaries(READERS))


def read_output(data: bytes) -> Output:
    reader = output_reader()
    reader.feed(data)
    return reader.finish()


def failing_tests(counts: Counts | None) -> tuple[TestId, ...]:
    """The tests that a run named as failing, each read by the runner that printed it.

    Counts of several runners do not say which that was, so the reading that tells most is taken.
    """
    if counts is None:
        return ()
    runners = counts.runner.split("+")
    parsers = [BY_RUNNER[name].test_id if name in BY_RUNNER else split_id for name in runners]
    return tuple(_read_id(text, parsers) for text in counts.failing)


def _read_id(text: str, parsers: Sequence[Callable[[str], TestId]]) -> TestId:
    in_package = re.fullmatch(rf"(\S+){IN_PACKAGE}(.*)", text)
    package, own = in_package.groups() if in_package else ("", text)
    test = evolve(max((parse(own) for parse in parsers), key=_detail), text=text)
    is_folder = "/" in package and not package.startswith("@")  # as pnpm names it
    return (
        evolve(test, file=posixpath.join(package, test.file)) if is_folder and test.file else test
    )


def _detail(test: TestId) -> tuple[bool, ...]:
    return (bool(test.file), bool(test.package), bool(test.groups))
