from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol


class Connection(Protocol):
    """The refs under `refs/upheld/` on one remote. Each names a line of commits, one a batch.

    It carries batches and does not judge them. Only `push` changes the remote. `fetch` and
    `push` raise RemoteError if it is out of reach.
    """

    name: str
    address: str  # without credentials

    def fetch(self, wanted: Callable[[str], object]) -> Mapping[str, str]:
        """Every ref and its tip. The commits of the `wanted` refs can then be read."""

    def history(self, tip: str, since: str | None) -> Sequence[str] | None:
        """The commits up to `tip`, oldest first: from `since` if it is among them, or else all.

        None if `tip` is not a line of commits that can be read.
        """

    def read(self, commit: str, limit: int) -> bytes | None:
        """A commit's batch. None, with nothing read, if it has none of up to `limit` bytes."""

    def commit(self, parent: str | None, batch: bytes) -> str:
        """Make a commit here, for `push` to send."""

    def push(self, tips: Mapping[str, str]) -> Mapping[str, str]:
        """Move each ref forward, never by force. Returns the refused ones, each with the reason."""


class Remote(Protocol):
    """The places where a clone's ledger can be shared."""

    def connect(self, name: str | None) -> AbstractContextManager[Connection]:
        """The named remote, or the usual one. A clone has one connection at a time.

        Raises RemoteError if there is no such remote.
        """
