"""The test runners, linters and other tools that Upheld knows: one module each."""

from upheld.domain.evidence.counts import Counts
from upheld.domain.evidence.output import Output, OutputReader
from upheld.domain.evidence.summaries import Summaries
from upheld.domain.evidence.test_ids import TestId, split_id
from upheld.domain.tools.registry import TOOLS

_RESULTS = [tool.results for tool in TOOLS if tool.results]


def output_reader() -> OutputReader:
    """A reader of one command's output, which counts the tests of every known runner."""
    runners = {reader: results.runner for results in _RESULTS for reader in results.readers}
    return OutputReader(Summaries(runners))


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
    parser_of = {results.runner: results.test_id for results in _RESULTS}
    parsers = [parser_of.get(runner, split_id) for runner in counts.runner.split("+")]
    return tuple(max((parse(text) for parse in parsers), key=_detail) for text in counts.failing)


def _detail(test: TestId) -> tuple[bool, ...]:
    return (bool(test.file), bool(test.package), bool(test.groups))
