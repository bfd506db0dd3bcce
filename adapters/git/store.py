"""Upheld's own objects and caches, in `upheld/` under git's common directory.

Each week has a shelf: a bare repository that holds whole trees, and the caches that refer to them.
No shelf leans on another, so pruning is deleting a folder. No tree leans on the user's objects,
so `git gc` cannot break one.
"""

import json
import os
import time
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import TypedDict

from upheld.adapters.git.location import Location
from upheld.adapters.git.process import Git, joined, quoted
from upheld.adapters.own_files import locked, make_private, own_folder

SHELF_SECONDS = 7 * 24 * 60 * 60
_TOKEN_BYTES = 16


class IndexCopy(TypedDict):
    """What is known of the private copy of the user's index."""

    source: str  # the stamp of the user's index
    digest: str  # of its paths, modes and ids
    left_out: list[str]  # prefixes of paths that the copy omits
    stamp: str  # of the copy
    tree: str
    submodules: dict[str, str]  # path: commit
    attributes: list[str]  # paths of .gitattributes files
    in_lfs: list[str]  # paths
    watched: dict[str, tuple[str, int]]  # path: mode, and the ctime at which it was clean


class Cache(TypedDict, total=False):
    """What one fingerprint of a worktree leaves for the next. Losing it costs only time."""

    baseline: IndexCopy
    filters: list[str]  # all that decides what git's clean filters do
    hashes: dict[str, tuple[str, str]]  # path: stamp, blob id
    edits: dict[str, str]  # how the work tree last differed from the baseline,
    tree: str  # and the tree which that gave


class Shelf:
    """Where one worktree writes this week. Worktrees share `objects`; each has its `caches`."""

    def __init__(self, folder: str, worktree: str) -> None:
        self.folder = folder
        self.objects = f"{folder}/objects"
        self.caches = f"{folder}/caches/" + (f"linked-{worktree}" if worktree else "main")
        self.git = Git(folder, GIT_DIR=folder)
        self._cache_file = f"{self.caches}/cache-3"

    def load_cache(self) -> Cache:
        saved = content_of(self._cache_file)
        checksum, _, body = saved.partition(b"\n")
        cache: Cache = json.loads(body) if checksum == _checksum(body) else {}
        if saved and not ("tree" in cache and self.holds(cache["tree"])):
            self.discard_damaged_objects()
            return {}
        return cache

    def save_cache(self, cache: Cache) -> None:
        body = json.dumps(cache).encode()
        content = _checksum(body) + b"\n" + body
        if content != content_of(self._cache_file):
            publish(self._cache_file, content)

    def holds(self, object_id: str) -> bool:
        return _is_sound(f"{self.objects}/{object_id[:2]}/{object_id[2:]}")

    def discard_damaged_objects(self) -> None:
        """Git will not write an object again while a file has its name."""
        for folder, _, names in os.walk(self.objects):
            for name in names:
                if not name.startswith("tmp_") and not _is_sound(f"{folder}/{name}"):
                    remove(f"{folder}/{name}")


class Store:
    def __init__(self, location: Location) -> None:
        self._location = location
        self._folder = own_folder(location.common_dir)
        self._shelves = f"{self._folder}/trees"

    def token(self) -> str:
        """The random name of this clone."""
        path = f"{self._folder}/repository"
        token = content_of(path)
        if not _is_token(token):
            with _locked(self._folder):
                token = content_of(path)
                if not _is_token(token):
                    token = os.urandom(_TOKEN_BYTES).hex().encode()
                    publish(path, token)
        return token.decode()

    def reader(self) -> Git:
        """Git that sees the user's objects and every kept one."""
        kept = (quoted(f"{self._shelves}/{week}/objects") for week in self._weeks())
        return Git(self._location.root, GIT_ALTERNATE_OBJECT_DIRECTORIES=":".join(kept))

    def blobs(self, names: Collection[str]) -> dict[str, bytes]:
        """The content of each that is a kept file, from one git process. An id is a name too."""
        if not names:
            return {}
        stream = BytesIO(self.reader().run("cat-file", "--batch", feed=joined(names, "\n")))
        contents = {}
        for name in names:
            *_, kind, size = stream.readline().split()  # "ID TYPE SIZE", or "NAME missing"
            if size.isdigit():
                content = stream.read(int(size))
                stream.readline()
                if kind == b"blob":
                    contents[name] = content
        return contents

    @contextmanager
    def shelf(self) -> Iterator[Shelf]:
        """This week's shelf. The worktree's caches are the caller's alone until the block ends."""
        week = int(time.time() // SHELF_SECONDS)
        shelf = Shelf(f"{self._shelves}/{week}", self._location.worktree)
        self._furnish(shelf)
        self._prune(week)
        with _locked(shelf.caches):
            yield shelf

    def _furnish(self, shelf: Shelf) -> None:
        """Make the least that git accepts as a repository, or mend it."""
        config = "[core]\nrepositoryFormatVersion = 1\nbare = true\n"
        if self._location.object_format != "sha1":  # git before 2.29 refuses this extension
            config += f"[extensions]\nobjectFormat = {self._location.object_format}\n"
        make_private(shelf.objects)
        make_private(f"{shelf.folder}/refs")
        for name, content in (("config", config.encode()), ("HEAD", b"ref: refs/heads/none\n")):
            if content_of(f"{shelf.folder}/{name}") != content:
                with _locked(shelf.folder):
                    publish(f"{shelf.folder}/{name}", content)

    def _prune(self, this_week: int) -> None:
        """Shelves hold untracked files, which their owner may have deleted. So only two stay."""
        for week in [week for week in self._weeks() if week < this_week - 1]:
            from shutil import rmtree

            rmtree(f"{self._shelves}/{week}", ignore_errors=True)

    def _weeks(self) -> list[int]:
        try:
            return sorted(int(name) for name in os.listdir(self._shelves) if name.isdecimal())
        except FileNotFoundError:
            return []


def content_of(path: str) -> bytes:
    """A missing file reads as an empty one."""
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""


def publish(path: str, content: bytes) -> None:
    """Replace a file all at once. The caller holds its folder's lock."""
    with open(f"{path}.new", "wb") as file:
        file.write(content)
    os.replace(f"{path}.new", path)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


@contextmanager
def _locked(folder: str) -> Iterator[None]:
    make_private(folder)
    with locked(f"{folder}/store.lock"):
        yield


def _checksum(body: bytes) -> bytes:
    return b"%08x" % zlib.crc32(body)


def _is_token(content: bytes) -> bool:
    return len(content) == 2 * _TOKEN_BYTES and content.isalnum()


def _is_sound(loose_object: str) -> bool:
    try:
        zlib.decompress(content_of(loose_object))
    except zlib.error:
        return False
    return True
