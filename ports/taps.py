from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Protocol

from upheld.domain.change.trace.model import Trace
from upheld.domain.tap import TappedRun, TapPlan

Spooled = tuple[TappedRun, Callable[[], Iterator[bytes]]]  # a run, and a way to read its output


class Taps(Protocol):
    """The taps in agents' shells, and the spool in which they leave runs. One clone has one.

    The spool is private. Each method raises LedgerError if it is out of reach.
    """

    def install(self, root: str, plan: TapPlan) -> str:
        """A line for bash or zsh that loads a work tree's taps, until they are removed."""

    def remove(self) -> None:
        """Take away every tap, also from shells that are open, and all that is in the spool."""

    def pause(self, paused: bool) -> None:
        """While paused, every program runs as if there were no tap."""

    def collect(self) -> AbstractContextManager[list[Spooled]]:
        """The runs that have ended, oldest first. No other caller gets them, and then they go."""

    def trace_of(self, run: TappedRun) -> Trace | None:
        """Of a run that is being collected. None if it was not traced."""
