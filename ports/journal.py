from collections.abc import Iterator, Sequence
from typing import Protocol


class Journal(Protocol):
    """What each agent's session has done, as lines. It is private, and one clone has one.

    Parallel hooks use it at once, and any of them may be killed. A line holds no line break.
    Each method raises LedgerError if the journal is out of reach.
    """

    def append(self, session: str, line: bytes) -> None:
        """If the caller is killed, part of the line may be kept. No other line is harmed."""

    def read(self, session: str) -> Sequence[bytes]:
        """Its lines, oldest first."""

    def condense(self, session: str, first: Sequence[bytes], summary: bytes) -> None:
        """Put one line in place of the `first` ones, if the session still begins with them."""

    def others(self, session: str) -> Iterator[Sequence[bytes]]:
        """The lines of each other session, lazily, starting with the last to be written to."""

    def forget(self, keep: int) -> None:
        """Keep only the `keep` sessions that were last written to."""

    def read_note(self) -> bytes:
        """The one note that is kept for all sessions. Empty if there is none."""

    def write_note(self, content: bytes) -> None:
        """A reader sees all of it or none."""
