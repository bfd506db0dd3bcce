"""Bringing a copy's files to what is wanted, by writing only those that differ.

An inventory says, for each file, where its content came from and how it stood once written. So a
file that a test has altered, or that a killed caller left half done, is written again.
"""

import json
import os
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from stat import S_IRWXU, S_ISDIR, S_ISLNK
from typing import NamedTuple

from upheld.adapters.checkouts.relocation import Relocation
from upheld.adapters.checkouts.survey import folders_around, is_cache
from upheld.adapters.git.stamps import SECOND, stamp
from upheld.adapters.git.store import content_of, publish

_INVENTORY_VERSION = 1
_FURTHEST_AHEAD = 3600 * SECOND  # a later date is a mistake, and no reason to follow it


class Wanted(NamedTuple):
    """One file: from the same path in the work tree, or else with this content."""

    origin: str  # differs whenever its content may
    mode: int
    size: int
    content: bytes | None = None
    is_of_tree: bool = False  # as against ignored


class Mirror:
    def __init__(self, relocation: Relocation, inventory: str) -> None:
        self._relocation = relocation
        self._root = relocation.new
        self._inventory = inventory
        self._written: dict[str, list[str]] = {}  # by path: the origin, and the stamp once written
        self._latest_date = 0
        with suppress(ValueError, KeyError, TypeError):
            saved = json.loads(content_of(inventory))
            if saved["version"] == _INVENTORY_VERSION:
                self._written, self._latest_date = saved["written"], saved["latest_date"]

    def prepare(self, wanted: Mapping[str, Wanted], untouched: Collection[str]) -> list[str]:
        """Remove what is not wanted, outside the `untouched` folders. Returns what to write."""
        os.makedirs(self._root, exist_ok=True)
        folders = {path for path, file in wanted.items() if S_ISDIR(file.mode)}
        for path in (*wanted, *untouched):
            for folder in folders_around(path):
                if folder in folders:
                    break
                folders.add(folder)
        present = dict(self._swept("", wanted, folders, untouched))
        return [
            path
            for path, file in wanted.items()
            if not (path in present and self._written.get(path) == [file.origin, present[path]])
        ]

    def write(self, files: Mapping[str, Wanted], after_each: Callable[[Wanted], None]) -> None:
        """Python trusts a file's size and its date in whole seconds, and make trusts a later date.

        So a file of the tree that is written again gets a later second than any before it.
        """
        date = max(time.time_ns(), (self._latest_date // SECOND + 1) * SECOND)
        for path, file in files.items():
            target = f"{self._root}/{path}"
            is_new_version = path in self._written or os.path.lexists(target)
            self._written.pop(path, None)
            # An ignored file may be someone else's. Without one of the tree, a run would mislead.
            with suppress(FileNotFoundError, *(() if file.is_of_tree else (PermissionError,))):
                self._write(path, file)
                if file.is_of_tree and (is_new_version or file.content is not None):
                    os.utime(target, ns=(date, date), follow_symlinks=False)
                    self._latest_date = date
                self._written[path] = [file.origin, _stamp(os.lstat(target))]
            after_each(file)

    def forget(self, paths: Collection[str]) -> None:
        for path in paths:
            self._written[path] = []

    def save(self) -> None:
        saved = {
            "version": _INVENTORY_VERSION,
            "written": self._written,
            "latest_date": self._latest_date,
        }
        publish(self._inventory, json.dumps(saved).encode())

    def _swept(
        self,
        folder: str,
        wanted: Mapping[str, Wanted],
        folders: Collection[str],
        untouched: Collection[str],
    ) -> Iterator[tuple[str, str]]:
        """The stamp of each wanted path that is there. No link is left where a folder belongs."""
        for path, status in _everything_left_in(self._root, folder):
            is_folder = S_ISDIR(status.st_mode)
            if path in untouched or path == ".git":
                continue
            if not is_folder:
                self._note_date(status.st_mtime_ns)
            if is_folder and path in folders:
                yield path, _stamp(status)
                yield from self._swept(path, wanted, folders, untouched)
            elif not is_folder and path in wanted and path not in folders:
                yield path, _stamp(status)
            elif path in wanted or not (is_folder and is_cache(self._root, path)):
                remove(f"{self._root}/{path}")

    def _note_date(self, date: int) -> None:
        """The inventory lacks the dates that came with files, and all that a killed caller gave."""
        if self._latest_date < date < time.time_ns() + _FURTHEST_AHEAD:
            self._latest_date = date

    def _write(self, path: str, file: Wanted) -> None:
        source, target = f"{self._relocation.old}/{path}", f"{self._root}/{path}"
        os.makedirs(target if S_ISDIR(file.mode) else os.path.dirname(target), exist_ok=True)
        if S_ISDIR(file.mode):
            return
        remove(target)  # a link would be written through
        content = file.content
        if S_ISLNK(file.mode):
            leads_to = os.readlink(source) if content is None else os.fsdecode(content)
            os.symlink(self._relocation.of_link(path, leads_to), target)
            return
        if not file.is_of_tree:
            content = self._relocation.of_file(path, file.size)
        if content is None:
            shutil.copy2(source, target)
            return
        with open(target, "xb") as new:
            new.write(content)
        os.chmod(target, file.mode)


def remove(place: str) -> None:
    """Delete a file, a link or a whole folder, even one that a tool has made read-only."""
    if os.path.isdir(place) and not os.path.islink(place):
        os.chmod(place, S_IRWXU)
        for folder, names, _ in os.walk(place):
            for inner in (f"{folder}/{name}" for name in names):
                if not os.path.islink(inner):
                    os.chmod(inner, S_IRWXU)
        shutil.rmtree(place)
    elif os.path.lexists(place):
        os.unlink(place)


def _everything_left_in(root: str, folder: str) -> Iterator[tuple[str, os.stat_result]]:
    """A test may have left a socket there, or made the folder read-only."""
    place = f"{root}/{folder}"
    if (mode := os.stat(place).st_mode) & S_IRWXU != S_IRWXU:
        os.chmod(place, mode | S_IRWXU)
    for name in os.listdir(place):
        with suppress(FileNotFoundError):
            yield os.path.join(folder, name), os.lstat(f"{place}/{name}")


def _stamp(status: os.stat_result) -> str:
    return "folder" if S_ISDIR(status.st_mode) else stamp(status)
