"""A report reads only the newest of each kind of record, and says so."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Generic, TypeVar

from attrs import frozen

DEFAULT_LIMIT = 20
MAX_LIMIT = 1_000

Found = TypeVar("Found")
Shown = TypeVar("Shown")


@frozen
class Window(Generic[Shown]):
    shown: tuple[Shown, ...] = ()
    more: bool = False  # whether the ledger holds others


def window(found: Iterable[Found], limit: int, read: Callable[[Found], Shown]) -> Window[Shown]:
    """Only what is shown is read, since reading checks signatures."""
    first = list(islice(found, limit + 1))
    return Window(tuple(map(read, first[:limit])), more=len(first) > limit)
