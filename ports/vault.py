from collections.abc import Callable
from typing import Protocol


class Vault(Protocol):
    """The user's own private store. It belongs to no repository, and no export reads it."""

    def recall(self, name: str) -> bytes | None:
        """A stored value."""

    def revise(self, name: str, change: Callable[[bytes | None], bytes | None]) -> None:
        """Replace a value with `change` of it, atomically. None stands for no value."""
