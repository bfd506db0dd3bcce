"""Hashing files as `git add` would, once for each time that they are written."""

import os
import time
from collections.abc import Iterable, Mapping
from stat import S_ISLNK
from typing import NamedTuple

from upheld.adapters.git.process import Git, joined, quoted, records
from upheld.adapters.git.stamps import SECOND, settles_at, stamp
from upheld.adapters.git.store import Shelf, content_of, publish
from upheld.domain.errors import WorkspaceError

LARGEST_KEPT = 4 * 1024 * 1024
SYMLINK = "120000"

# So many at once are mostly touched, not changed: do not copy what the user's store has.
_MOST_COPIED = 1000
_PATHS_PER_COMMAND = 100


class File(NamedTuple):
    mode: str
    status: os.stat_result
    tracked: bool

    @property
    def is_large(self) -> bool:
        return self.status.st_size > LARGEST_KEPT


class Hasher:
    def __init__(self, root: str, git: Git, shelf: Shelf, *, may_filter: bool) -> None:
        self._may_filter = may_filter
        self._root = root
        self._git = git
        self._shelf = shelf

    def hashes(
        self, files: Mapping[str, File], known: Mapping[str, tuple[str, str]]
    ) -> dict[str, tuple[str, str]]:
        """Each file's stamp and blob id. The stamp is empty if it cannot yet be relied on."""
        hashes = {
            path: known[path]
            for path, file in files.items()
            if path in known and known[path][0] == stamp(file.status)
        }
        pending = {path: file for path, file in files.items() if path not in hashes}
        _let_settle(file for file in pending.values() if file.is_large)
        began = time.time_ns()
        for path, blob in self._hash(pending).items():
            status = pending[path].status
            hashes[path] = (stamp(status) if settles_at(status) <= began else "", blob)
        return hashes

    def _hash(self, files: Mapping[str, File]) -> dict[str, str]:
        self._require_readable(files)
        unfiltered = self._keeping_crlf(files) if self._may_filter else set(files)
        batches: dict[tuple[str, ...], dict[str, str]] = {}
        for number, (path, file) in enumerate(files.items()):
            keep = () if file.is_large else ("-w",)
            raw = ("--no-filters",) if file.mode == SYMLINK or path in unfiltered else ()
            source = self._link_as_file(path, number) if S_ISLNK(file.status.st_mode) else path
            batches.setdefault(keep + raw, {})[path] = source

        git = self._git
        if len(files) <= _MOST_COPIED:
            git = git.using(GIT_ALTERNATE_OBJECT_DIRECTORIES="")
        lfs_copies = f"{self._shelf.caches}/lfs"  # its filter stores each file that it reads
        command = ("-c", f"lfs.storage={lfs_copies}", "hash-object", "--stdin-paths")
        blobs: dict[str, str] = {}
        for options, sources in batches.items():
            output = git.run(*command, *options, feed=joined(map(quoted, sources.values()), "\n"))
            blobs.update(zip(sources, output.decode().split(), strict=True))
        if os.path.exists(lfs_copies):
            from shutil import rmtree

            rmtree(lfs_copies, ignore_errors=True)
        return blobs

    def _require_readable(self, files: Mapping[str, File]) -> None:
        for path, file in files.items():
            place = f"{self._root}/{path}"
            if file.mode != SYMLINK and not os.access(place, os.R_OK) and os.path.exists(place):
                cure = "Make it readable" + ("." if file.tracked else ", or list it in .gitignore.")
                raise WorkspaceError(
                    f"You may not read {path!a}, so Upheld cannot tell whether it changes. {cure}"
                )

    def _link_as_file(self, path: str, number: int) -> str:
        """`hash-object` follows links, so it is given a file that holds the link's text."""
        stand_in = f"{self._shelf.caches}/link-{number}"
        publish(stand_in, os.fsencode(os.readlink(f"{self._root}/{path}")))
        return stand_in

    def _keeping_crlf(self, files: Mapping[str, File]) -> set[str]:
        """Where git guesses at text, `add` spares CRLF that is staged. `hash-object` does not."""
        paths = [
            path
            for path, file in files.items()
            if file.tracked
            and file.mode != SYMLINK
            and not file.is_large
            and b"\r\n" in content_of(f"{self._root}/{path}")
        ]
        keeping = set()
        for start in range(0, len(paths), _PATHS_PER_COMMAND):
            some = paths[start : start + _PATHS_PER_COMMAND]
            for record in records(self._git.run("ls-files", "-z", "--eol", "--", *some)):
                facts, path = record.split("\t", 1)
                staged, _, attribute, *_ = facts.split()
                if staged in ("i/crlf", "i/mixed") and attribute in ("attr/", "attr/text=auto"):
                    keeping.add(path)
        return keeping


def _let_settle(files: Iterable[File]) -> None:
    """A moment's wait is cheaper than hashing a large file twice."""
    wait = max((settles_at(file.status) for file in files), default=0) - time.time_ns()
    if 0 < wait <= 2 * SECOND:
        time.sleep(wait / SECOND)
