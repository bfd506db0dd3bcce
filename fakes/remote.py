"""A remote in memory. Give several worlds the same one, and they are clones."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from threading import RLock

from upheld.domain.errors import RemoteError


class FakeRemote:
    """To tamper with it, change `refs`. `refusal` is what it says to every push, if set."""

    name = "origin"
    address = "memory"

    def __init__(self) -> None:
        self.refs: dict[str, str] = {}
        self.reachable = True
        self.refusal: str | None = None
        self._commits: dict[str, tuple[str | None, bytes]] = {}
        self._turn = RLock()

    @contextmanager
    def connect(self, name: str | None) -> Iterator["FakeRemote"]:
        if name not in (None, self.name):
            raise RemoteError(f"No remote is called {name!r}. Choose from: {self.name}.")
        with self._turn:
            yield self

    def fetch(self, wanted: Callable[[str], object]) -> Mapping[str, str]:
        self._reach()
        return dict(self.refs)

    def history(self, tip: str, since: str | None) -> Sequence[str] | None:
        if tip not in self._commits:
            return None
        commits = [tip]
        while commits[-1] != since and (parent := self._commits[commits[-1]][0]):
            commits.append(parent)
        return commits[::-1]

    def read(self, commit: str, limit: int) -> bytes | None:
        _, batch = self._commits[commit]
        return batch if len(batch) <= limit else None

    def commit(self, parent: str | None, batch: bytes) -> str:
        commit = sha256(f"{parent}\n".encode() + batch).hexdigest()
        self._commits[commit] = (parent, batch)
        return commit

    def push(self, tips: Mapping[str, str]) -> Mapping[str, str]:
        self._reach()
        refused = {}
        for ref, tip in tips.items():
            if self.refusal:
                refused[ref] = self.refusal
            elif ref in self.refs and self.refs[ref] not in (self.history(tip, None) or ()):
                refused[ref] = "non-fast-forward"
            else:
                self.refs[ref] = tip
        return refused

    def _reach(self) -> None:
        if not self.reachable:
            raise RemoteError(f"Cannot reach {self.name}. Nothing was lost: sync again.")
