"""Sessions' journals in a dictionary."""

from collections.abc import Iterator, Sequence
from threading import Lock


class FakeJournal:
    def __init__(self) -> None:
        self._sessions: dict[str, list[bytes]] = {}  # the last to be written to comes last
        self._note = b""
        self._lock = Lock()

    def append(self, session: str, line: bytes) -> None:
        with self._lock:
            self._sessions[session] = [*self._sessions.pop(session, ()), line]

    def read(self, session: str) -> Sequence[bytes]:
        with self._lock:
            return list(self._sessions.get(session, ()))

    def condense(self, session: str, first: Sequence[bytes], summary: bytes) -> None:
        with self._lock:
            if self._sessions.get(session, [])[: len(first)] == list(first):
                self._sessions[session] = [summary, *self._sessions.pop(session, [])[len(first) :]]

    def others(self, session: str) -> Iterator[Sequence[bytes]]:
        with self._lock:
            others = [list(lines) for name, lines in self._sessions.items() if name != session]
        return reversed(others)

    def forget(self, keep: int) -> None:
        with self._lock:
            for name in list(reversed(self._sessions))[keep:]:
                del self._sessions[name]

    def read_note(self) -> bytes:
        return self._note

    def write_note(self, content: bytes) -> None:
        self._note = content
