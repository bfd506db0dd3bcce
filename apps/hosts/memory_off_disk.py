"""A session's memory for an engine that has no disk, such as one on the fakes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from upheld.hosts.memory import SessionMemory

_SESSIONS_BY_ENGINE = WeakKeyDictionary[object, dict[str, dict[str, Any]]]()


class MemoryOffDisk(SessionMemory):
    def __init__(self, engine: object, session: str) -> None:
        self._kept = _SESSIONS_BY_ENGINE.setdefault(engine, {}).setdefault(session, {})

    def forget_old_sessions(self) -> None:
        """They go with their engine."""

    @contextmanager
    def _opened(self) -> Iterator[dict[str, Any]]:
        yield self._kept
