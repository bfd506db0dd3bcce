"""The private copy of the user's index, and the trees that are written from it.

Git compares file times in whole seconds, so it can miss an edit that keeps size and mtime. We watch
each entry's ctime to the nanosecond, until its second is over and git can be relied on.
"""

import os
import re
import time
from collections.abc import Mapping

from upheld.adapters.git.absent import SUBMODULE, lfs_paths
from upheld.adapters.git.location import Location
from upheld.adapters.git.process import Git, joined, quoted
from upheld.adapters.git.stamps import SECOND, stamp, status_of
from upheld.adapters.git.store import IndexCopy, Shelf, content_of, remove
from upheld.domain.errors import WorkspaceError

REMOVED = ""

# An entry of `ls-files -z -v --stage --debug`. Tag H is neither flagged nor in conflict.
_ENTRY = r"(?m)^(\S) (\d+) (\w+) \d\t([^\0]+)\0 +ctime: (\d+):(\d+)"
_NEVER_CLEAN = -1


class PrivateIndex:
    def __init__(self, location: Location, shelf: Shelf, left_out: tuple[str, ...]) -> None:
        self._location = location
        self._shelf = shelf
        self._left_out = left_out
        self._users = f"{location.git_dir}/index"
        self._path = f"{shelf.caches}/index"
        self.git = Git(
            location.root,
            GIT_INDEX_FILE=self._path,
            GIT_OBJECT_DIRECTORY=shelf.objects,
            GIT_ALTERNATE_OBJECT_DIRECTORIES=quoted(f"{location.common_dir}/objects"),
        )

    def is_current(self, baseline: IndexCopy) -> bool:
        return self._is_intact(baseline) and baseline["source"] == stamp(status_of(self._users))

    def renew(self, baseline: IndexCopy) -> bool:
        """Go on with the copy if the user's index lists the same, as it does after `git status`."""
        source = stamp(status_of(self._users))
        if not self._is_intact(baseline):
            return False
        if baseline["digest"] != _digest(self.git.using(GIT_INDEX_FILE=self._users)):
            return False
        baseline["source"] = source
        return True

    def rebuild(self) -> IndexCopy:
        """Copy the user's index, and clear it of flags, conflicts and extensions."""
        users = status_of(self._users)
        _copy(self._users, self._path)
        with self.git.start("ls-files", "-z", "-v", "--stage", "--debug") as call:
            digest = _digest(self.git)
            listing = call.output()
        written = users.st_mtime_ns if users else 0
        edits, submodules, watched = {}, {}, {}
        for tag, mode, blob, path, seconds, nanoseconds in _entries_in(listing):
            if path.startswith(self._left_out):
                edits[path] = REMOVED
                continue
            if tag != "H":
                edits[path] = f"{mode} {blob}"
            if mode == SUBMODULE:
                submodules[path] = blob
            else:
                ctime = int(seconds) * SECOND + int(nanoseconds)
                watched[path] = (mode, ctime if tag == "H" and ctime < written else _NEVER_CLEAN)
        self._edit(self.git, edits, "--index-version=4", "--force-write-index")
        tree = _write_tree(self._shelf.git.using(GIT_INDEX_FILE=self._path))
        _backdate(self._path)
        attributes = [path for path in watched if path.endswith(".gitattributes")]
        return IndexCopy(
            source=stamp(users),
            digest=digest,
            left_out=list(self._left_out),
            stamp=stamp(status_of(self._path)),
            tree=tree,
            submodules=submodules,
            attributes=attributes,
            in_lfs=lfs_paths(self.git) if attributes else [],
            watched=watched,
        )

    def suspects(self, baseline: IndexCopy) -> dict[str, str]:
        """The modes of the watched files that were touched. Stops watching where git suffices."""
        long_ago = time.time_ns() - 2 * SECOND
        touched, still_watched = {}, {}
        for path, (mode, ctime) in baseline["watched"].items():
            status = status_of(f"{self._location.root}/{path}")
            if status is None or status.st_ctime_ns != ctime:
                touched[path] = mode
            if path in touched or ctime > long_ago:
                still_watched[path] = (mode, ctime)
        baseline["watched"] = still_watched
        return touched

    def tree_with(self, edits: Mapping[str, str]) -> str:
        """Write the baseline's tree with some paths set to "mode id", or REMOVED."""
        scratch = f"{self._path}.edited"
        _copy(self._path, scratch)
        return self._written(scratch, edits)

    def tree_from(self, tree: str, reader: Git, edits: Mapping[str, str]) -> str:
        """The same, from any tree that `reader` can see."""
        scratch = f"{self._path}.edited"
        remove(f"{scratch}.lock")
        reader.using(GIT_INDEX_FILE=scratch).run("read-tree", tree)
        return self._written(scratch, edits)

    def _written(self, scratch: str, edits: Mapping[str, str]) -> str:
        git = self._shelf.git.using(GIT_INDEX_FILE=scratch)
        self._edit(git, edits)
        tree = _write_tree(git)
        remove(scratch)
        return tree

    def _edit(self, git: Git, edits: Mapping[str, str], *options: str) -> None:
        removal = "0 " + "0" * (64 if self._location.object_format == "sha256" else 40)
        lines = (f"{entry or removal}\t{path}" for path, entry in edits.items())
        git.run("update-index", *options, "-z", "--index-info", feed=joined(lines, "\0"))

    def _is_intact(self, baseline: IndexCopy) -> bool:
        same_omissions = tuple(baseline["left_out"]) == self._left_out
        return same_omissions and baseline["stamp"] == stamp(status_of(self._path))


def _entries_in(listing: bytes) -> list[tuple[str, ...]]:
    """Git says that this format may change. To read only part of it would watch too few files."""
    entries = re.findall(_ENTRY, os.fsdecode(listing))
    listed = listing.count(b"\0")  # one ends each path
    if len(entries) != listed:
        raise WorkspaceError(
            f"Cannot read this git's `ls-files --debug`: it lists {listed} files, of which "
            f"{len(entries)} were understood. Upgrade Upheld, or use another version of git."
        )
    return entries


def _digest(git: Git) -> str:
    from hashlib import sha256

    return sha256(git.run("ls-files", "-z", "--stage")).hexdigest()


def _write_tree(git: Git) -> str:
    return git.run("write-tree", "--missing-ok").decode().strip()


def _copy(index: str, target: str) -> None:
    remove(f"{target}.lock")  # left by a git that was killed
    remove(target)
    if content := content_of(index):
        with open(target, "wb") as file:
            file.write(content)
        _backdate(target)


def _backdate(index: str) -> None:
    """Given no date, git does not read again the files that are as young as the index."""
    os.utime(index, (0, 0))
