"""What Upheld knows of one tool. It is plain data, since every stop loads all of it."""

from collections.abc import Callable
from typing import NamedTuple

from upheld.domain.evidence.summaries import SummaryReader
from upheld.domain.evidence.test_ids import TestId, split_id


class Results(NamedTuple):
    """How a test runner tells what it did."""

    runner: str  # the name by which stored counts know it
    readers: tuple[type[SummaryReader], ...]  # one for each format that it prints
    test_id: Callable[[str], TestId] = split_id


class Tool(NamedTuple):
    name: str  # the words that start it
    results: Results | None = None
