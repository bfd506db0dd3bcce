"""The files of a work tree that its fingerprint leaves out."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice

from upheld.adapters.git.process import Git, records
from upheld.adapters.surroundings.folders import (
    content_of,
    entries_of,
    files_below,
    short_digest,
    status_of,
    within,
)
from upheld.adapters.surroundings.packages import listed_packages, virtualenv
from upheld.domain import tool_artifacts
from upheld.domain.surroundings.relevance import is_scratch_folder, kind_of_ignored
from upheld.domain.surroundings.stamp import Part, PartKind

_MOST_FILES_STAMPED = 2000  # a larger folder is treated as one of packages is
_LARGEST_READ = 1 << 16  # a larger file goes by its size and time
_OF_PACKAGES = ("node_modules", "vendor")
_IGNORED = (
    *("ls-files", "-z", "--others", "--ignored", "--directory", "--exclude-standard"),
    *(f"--exclude={pattern}" for pattern in tool_artifacts.PATTERNS),
)


def ignored_parts(root: str, own_files: Collection[str]) -> Iterator[Part]:
    yield Part(PartKind.TOP_FOLDER, ".", "", os.stat(root).st_mtime)
    for path in _outermost(records(Git(root).run(*_IGNORED))):
        place = os.path.join(root, path)
        if f"{place}/".startswith(tuple(own_files)):
            continue
        if os.path.isdir(place):
            yield from _of_folder(root, place)
        elif (kind := kind_of_ignored(path)) and (status := status_of(place)):
            is_small = status.st_size <= _LARGEST_READ
            fact = content_of(place, _LARGEST_READ) if is_small else status.st_mtime_ns
            yield Part(kind, path, short_digest([status.st_size, fact]), status.st_ctime)


def _outermost(listed: list[str]) -> Iterator[str]:
    """Git lists both a folder that ignores its own content, as a virtualenv may, and that."""
    last = None
    for path in sorted(listed):
        *folders, _ = path.rstrip("/").split("/")
        is_in_scratch = any(name[0] == "." or name == "__pycache__" for name in folders)
        if not (is_in_scratch or (last and path.startswith(last))):
            last = path if path.endswith("/") else last
            yield path.rstrip("/")


def _of_folder(root: str, folder: str) -> Iterator[Part]:
    def holds(name: str) -> bool:
        return os.path.exists(os.path.join(folder, name))

    name = os.path.basename(folder)
    if holds("pyvenv.cfg") or holds("conda-meta"):
        yield from virtualenv(root, folder)
    elif name in _OF_PACKAGES:
        yield from listed_packages(root, folder)
    elif not (is_scratch_folder(name) or any(map(holds, (".git", *tool_artifacts.MARKERS)))):
        yield from _of_files_in(root, folder)


def _of_files_in(root: str, folder: str) -> Iterator[Part]:
    """Code apart from data, so that a run which writes its database hides no edited module."""
    name = f"{within(root, folder)}/"
    files = list(islice(files_below(folder, is_scratch_folder), _MOST_FILES_STAMPED + 1))
    if len(files) > _MOST_FILES_STAMPED:
        digest = short_digest(sorted(entry.name for entry in entries_of(folder)))
        newest = max((each.st_ctime for e in files if (each := status_of(e.path))), default=0)
        yield Part(PartKind.IGNORED_DATA, name, digest, newest, is_deep=True)
        return
    by_kind: dict[PartKind, dict[str, os.stat_result]] = defaultdict(dict)
    for entry in files:
        if (kind := kind_of_ignored(entry.name)) and (status := status_of(entry.path)):
            by_kind[kind][within(folder, entry.path)] = status
    for kind, found in by_kind.items():
        facts = sorted((path, each.st_size, each.st_mtime_ns) for path, each in found.items())
        yield Part(kind, name, short_digest(facts), max(each.st_ctime for each in found.values()))
