"""What one fingerprint of a worktree leaves for the next. Losing it costs only time."""

import json
import zlib
from typing import TypedDict

from upheld.adapters.git.store import Shelf, content_of, publish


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
    baseline: IndexCopy
    filters: list[str]  # all that decides what git's clean filters do
    hashes: dict[str, tuple[str, str]]  # path: stamp, blob id
    edits: dict[str, str]  # how the work tree last differed from the baseline,
    tree: str  # and the tree which that gave


def load(shelf: Shelf) -> Cache:
    saved = content_of(_path(shelf))
    checksum, _, body = saved.partition(b"\n")
    cache: Cache = json.loads(body) if checksum == _checksum(body) else {}
    if saved and not ("tree" in cache and shelf.holds(cache["tree"])):
        shelf.discard_damaged_objects()
        return {}
    return cache


def save(shelf: Shelf, cache: Cache) -> None:
    body = json.dumps(cache).encode()
    content = _checksum(body) + b"\n" + body
    if content != content_of(_path(shelf)):
        publish(_path(shelf), content)


def _path(shelf: Shelf) -> str:
    return f"{shelf.caches}/cache-3"


def _checksum(body: bytes) -> bytes:
    return b"%08x" % zlib.crc32(body)
