"""A private store in memory."""

from collections.abc import Callable
from threading import Lock


class FakeVault:
    def __init__(self) -> None:
        self._values: dict[str, bytes | None] = {}
        self._turn = Lock()

    def recall(self, name: str) -> bytes | None:
        return self._values.get(name)

    def revise(self, name: str, change: Callable[[bytes | None], bytes | None]) -> None:
        with self._turn:
            self._values[name] = change(self._values.get(name))
