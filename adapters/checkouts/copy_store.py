"""Where copies are kept, who may use one, and when it goes.

copies/                  private to the user, since a copy may hold their `.env`
  DIGEST-0/              one copy of one work tree
    origin               that work tree's path; its date is that of the last use
    project/NAME/        the files
  DIGEST-0.lock
  DIGEST-caches/         what tools cache when they are confined in the work tree itself
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from math import inf
from pathlib import Path

from upheld.adapters.checkouts.copy import RelocatedCopy, explained_errors
from upheld.adapters.checkouts.mirror import remove
from upheld.adapters.checkouts.survey import Survey
from upheld.adapters.confinement.trial import confiner
from upheld.adapters.git.workspace import GitWorkspace
from upheld.adapters.own_files import take_lock
from upheld.domain.confinement import Confiner
from upheld.domain.errors import CheckoutError
from upheld.ports.checkouts import Copy

MAX_COPY_BYTES = 8 << 30
MOST_WORK_TREES = 8
UNUSED_SECONDS = 14 * 24 * 60 * 60


class FolderCheckouts:
    """Nothing that is confined in a copy can read the `hidden` folders."""

    def __init__(
        self,
        workspace: GitWorkspace,
        folder: str,
        limit: int = MAX_COPY_BYTES,
        hidden: Sequence[str] = (),
    ) -> None:
        self._hidden = hidden
        self._workspace = workspace
        self._folder = Path(folder).resolve()
        self._limit = limit

    def confiner(self) -> Confiner:
        return confiner()

    def caches(self) -> str:
        """A folder for the caches of commands that are confined in the work tree itself."""
        home = self._folder / f"{self._prefix}caches"
        with explained_errors():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (home / "caches").mkdir(parents=True, exist_ok=True)
            (home / "origin").write_bytes(os.fsencode(self._workspace.root))
        return str(home / "caches")

    def ignored(self) -> Sequence[str]:
        with explained_errors():
            return Survey(self._workspace).ignored()

    @contextmanager
    def open(
        self,
        number: int = 0,
        *,
        seconds: float | None = None,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
        on_waiting: Callable[[], None] = lambda: None,
    ) -> Iterator[Copy]:
        root, deadline = (
            self._workspace.root,
            time.monotonic() + (inf if seconds is None else seconds),
        )
        if self._folder.is_relative_to(root):
            raise CheckoutError(
                f"Copies would be kept in {self._folder}, inside the project. "
                "Set UPHELD_HOME to a folder outside it."
            )
        home = self._folder / f"{self._prefix}{number}"
        with explained_errors():
            self._folder.mkdir(parents=True, exist_ok=True)
            self._folder.chmod(0o700)
        with _locked(home, deadline, on_waiting) as is_ours:
            if not is_ours:
                raise CheckoutError(
                    "Another caller is using the copy. Try again when it has finished."
                )
            with explained_errors():
                home.mkdir(exist_ok=True)
                (home / "origin").write_bytes(os.fsencode(root))
                self._prune()
            copy = RelocatedCopy(
                self._workspace, str(home), self._limit, deadline, on_progress, self._hidden
            )
            try:
                yield copy
            finally:
                copy.close()

    def remove(self) -> None:
        with explained_errors():
            for home in self._homes():
                if home.name.startswith(self._prefix):
                    _discard(home)

    @property
    def _prefix(self) -> str:
        return sha256(os.fsencode(self._workspace.root)).hexdigest()[:16] + "-"

    def _homes(self) -> list[Path]:
        return [path for path in self._folder.glob("*-*") if path.is_dir()]

    def _prune(self) -> None:
        """Drop the copies of work trees that are gone, long unused, or not among the latest."""
        uses = {home: _last_use(home) for home in self._homes()}
        latest = dict.fromkeys(origin for _, origin in sorted(uses.values(), reverse=True))
        kept = [origin for origin in latest if os.path.isdir(origin)][:MOST_WORK_TREES]
        for home, (used, origin) in uses.items():
            if origin not in kept or time.time() - used > UNUSED_SECONDS:
                with suppress(OSError):  # such as a container's files; this caller can go on
                    _discard(home)


def _last_use(home: Path) -> tuple[float, str]:
    with suppress(FileNotFoundError):
        return (home / "origin").stat().st_mtime, os.fsdecode((home / "origin").read_bytes())
    return 0, ""


def _discard(home: Path) -> None:
    with _locked(home, deadline=0) as is_ours:
        if is_ours:
            remove(str(home))


@contextmanager
def _locked(
    home: Path, deadline: float, on_waiting: Callable[[], None] = lambda: None
) -> Iterator[bool]:
    """Whether the copy is ours. The lock's file stays, since others may wait on it."""
    with explained_errors():
        lock = open(f"{home}.lock", "ab")  # noqa: SIM115 (the next line closes it)
    with lock:
        if not take_lock(lock.fileno(), timeout=0):
            on_waiting()
        yield take_lock(lock.fileno(), deadline - time.monotonic())
