"""Choosing a remote, and taking the clone's turn to use it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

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

        from upheld.adapters.remote.connection import GitConnection
        from upheld.adapters.remote.process import Clone

        clone = Clone(location)
        remote = self._chosen(name, clone.run("remote").splitlines())
        url = clone.run("ls-remote", "--get-url", "--", remote)
        with hold(os.path.join(location.common_dir, "upheld", "sync"), "", _WAIT_SECONDS) as had:
            if not had:
                raise RemoteError("Another sync is running in this clone. Try again when it ends.")
            try:
                yield GitConnection(clone, remote, url)
            finally:
                clone.git.clear_cache()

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
