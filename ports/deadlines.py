from collections.abc import Callable
from typing import Protocol, TypeVar

Answer = TypeVar("Answer")


class Deadlines(Protocol):
    """Ends a computation that takes too long, wherever it has got to."""

    def run(self, work: Callable[[], Answer], *, seconds: float, effort: float) -> Answer:
        """What `work` returns or raises. It must do no I/O, and its answer must be picklable.

        Raises OutOfTimeError once it has taken `seconds`, or `effort` seconds of a processor's
        time. Both are above zero.
        """
