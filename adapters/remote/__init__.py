"""The Remote port: choosing a remote, and taking the clone's turn to use it.

`clone` is this side, through GitPython, which is slow to import and is imported nowhere else.
`connection` is what crosses the network.
"""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from upheld.adapters.git.location import locate
from upheld.adapters.sqlite.locks import hold
from upheld.domain.errors import RemoteError
from upheld.domain.wording import suggestion
from upheld.ports.remote import Connection

_USUAL = "origin"
_WAIT_SECONDS = 120


class GitRemote:
    """The remotes of the clone around `start`."""

    def __init__(self, start: str) -> None:
        self._start = start

    @contextmanager
    def connect(self, name: str | None) -> Iterator[Connection]:
        location = locate(self._start)  # first: without git, GitPython fails as it is imported

        from upheld.adapters.remote.clone import Clone
        from upheld.adapters.remote.connection import GitConnection

        with closing(Clone(location)) as clone:
            remote = self._chosen(name, clone.remotes())
            lock = os.path.join(location.common_dir, "upheld", "sync")
            with hold(lock, "", _WAIT_SECONDS) as had:
                if not had:
                    raise RemoteError(
                        "Another sync is running in this clone. Try again when it ends."
                    )
                yield GitConnection(clone, remote)

    def _chosen(self, name: str | None, known: list[str]) -> str:
        if name is None:
            if not known:
                raise RemoteError("This clone has no remote. Add one: `git remote add origin URL`.")
            if len(known) > 1 and _USUAL not in known:
                raise RemoteError(f"Name the remote to sync with. {suggestion('', known)}")
            return _USUAL if _USUAL in known else known[0]
        if name in known or ":" in name:
            return name
        if name and os.path.isdir(folder := os.path.join(self._start, name)):
            return os.path.realpath(folder)
        raise RemoteError(f"No remote is called {name!r}. {suggestion(name, known)}")
