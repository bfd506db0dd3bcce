from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from upheld.domain.ledger.pins import Head, Pin, Tip


class Ledger(Protocol):
    """A set of pins that only grows, and beside it a private store that is never shared.

    It keeps pins and does not judge them: an altered pin comes back as it now reads, for the
    caller's `is_intact` to catch. Many processes may use one ledger at once. Each method raises
    LedgerError if the ledger is damaged, from a newer version, or out of reach.
    """

    def append(self, key: str, trusted: Collection[str], seal: Callable[[Tip], Pin]) -> Pin:
        """Store the pin that `seal` makes from the tip, with no other append in between.

        The tip's order is the greatest among the pins of `key` and of the `trusted` keys.
        """

    def merge(self, pins: Iterable[Pin]) -> int:
        """Store pins that were written elsewhere, all or none, and return how many were new."""

    def starting_with(self, prefix: str) -> Sequence[Pin]:
        """The pins whose id starts so."""

    def find(self, path: str | None = None, where: tuple[str, str] | None = None) -> Iterator[Pin]:
        """Pins, lazily, by falling order and then id.

        `where` is a top-level field of the payload and the text that it must hold.
        """

    def chain(self, key: str, writer: str, after: int = 0) -> Iterator[Pin]:
        """A writer's pins with a seq above `after`, lazily, by rising seq and then id."""

    def heads(self) -> Sequence[Head]:
        """The last pin of each writer whose whole chain should be here."""

    def recall(self, name: str) -> bytes | None:
        """A value from the private store."""

    def revise(self, name: str, change: Callable[[bytes | None], bytes | None]) -> None:
        """Replace a private value with `change` of it, atomically. None stands for no value."""

    def forget(self, prefix: str, keep: int) -> None:
        """Of the private values whose names start so, keep only the `keep` last written."""

    def lock(self, name: str, timeout: float) -> AbstractContextManager[bool]:
        """Hold `name` against all other users of the ledger, waiting up to `timeout` seconds.

        Yields whether it was had. A holder's death releases it.
        """

    def kept_open(self) -> AbstractContextManager[None]:
        """A hint that many calls are coming. It changes no result."""
