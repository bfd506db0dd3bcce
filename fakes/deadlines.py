"""Deadlines by a clock that moves only when told to."""

from collections.abc import Callable
from typing import TypeVar

from upheld.domain.errors import OutOfTimeError
from upheld.fakes.clock import FakeClock

Answer = TypeVar("Answer")


class FakeDeadlines:
    """Work takes no time, unless it moves the clock, or `cost` is set to a number of seconds."""

    def __init__(self, clock: FakeClock) -> None:
        self.cost = 0.0
        self._clock = clock

    def run(self, work: Callable[[], Answer], *, seconds: float, effort: float) -> Answer:
        began, limit = self._clock.now(), min(seconds, effort)
        answer = work()
        taken = self.cost + (self._clock.now() - began).total_seconds()
        self._clock.advance(min(self.cost, limit))
        if taken >= limit:
            raise OutOfTimeError
        return answer
