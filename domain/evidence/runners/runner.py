"""What the readers of all test runners have in common."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, ClassVar

from upheld.domain.evidence.tally import Tally

Line = re.Match[str]
Handler = Callable[[Any, Line], None]
NUMBER = r"\d{1,12}"


class Runner:
    """Follows one runner through a stream of lines."""

    name: ClassVar[str]
    cues: ClassVar[tuple[str, ...]]  # each line that matters holds one; others may never be shown
    lines: ClassVar[dict[str, Handler]]  # the first pattern to match a whole line handles it

    def __init__(self) -> None:
        self.total: Tally | None = None

    @property
    def quoting(self) -> bool:
        """Whether it is showing a test's own output, which no other runner should count."""
        return False

    def read(self, line: str) -> None:
        for pattern, handle in self.lines.items():
            if match := re.fullmatch(pattern, line):
                handle(self, match)
                return

    def count(self, tally: Tally) -> None:
        self.total = self.total or Tally()
        self.total.add(tally)

    def finish(self) -> Tally | None:
        return self.total


def numbers(summary: str) -> Counter[str]:
    """The figures of a text such as "1 failed, 2 passed", by the words that follow them."""
    pairs = re.findall(rf"\b({NUMBER}) ([a-z]+(?: [a-z]+)?)", summary)
    return Counter({words: int(number) for number, words in pairs})
