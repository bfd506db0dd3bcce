"""Folders of installed packages, each stamped by what its installer keeps there."""

import os
from collections.abc import Iterable, Iterator
from glob import escape, glob
from zlib import crc32

from upheld.adapters.surroundings.folders import (
    content_of,
    entries_of,
    short_digest,
    status_of,
    within,
)
from upheld.domain.surroundings.stamp import Part, PartKind

_MAX_LIST_BYTES = 16 << 20
_INSTALLERS_LISTS = (
    ".package-lock.json",
    ".pnpm/lock.yaml",
    ".yarn-integrity",
    ".yarn-state.yml",
    "composer/installed.json",
    "modules.txt",
)


def listed_packages(root: str, folder: str) -> Iterator[Part]:
    """For `node_modules` and its like, with the packages that are links to other projects."""
    entries = [entry for entry in entries_of(folder) if entry.name[0] != "."]
    entries += [
        each for scope in entries if scope.name[0] == "@" for each in entries_of(scope.path)
    ]
    if not entries:  # tools make the folder for their caches
        return
    lists = [os.path.join(folder, name) for name in _INSTALLERS_LISTS]
    contents = [content_of(path, _MAX_LIST_BYTES) for path in lists]
    names = sorted(within(folder, entry.path) for entry in entries)
    digest = short_digest([*names, *map(crc32, contents)])
    changed_at = max((status.st_ctime for status in map(status_of, lists) if status), default=0)
    yield Part(PartKind.PACKAGES, f"{within(root, folder)}/", digest, changed_at, is_deep=True)
    yield from linked_projects(root, (entry.path for entry in entries if entry.is_symlink()))


def site_packages(root: str, prefix: str, *, is_deep: bool) -> Iterator[Part]:
    """Those of the Python that is installed under `prefix`, which may be a pattern."""
    for folder in sorted(glob(f"{prefix}/lib/python*/*-packages")):
        entries = [entry for entry in entries_of(folder) if entry.name != "__pycache__"]
        records = [e.path for e in entries if e.name.endswith((".dist-info", ".egg-info", ".pth"))]
        times = sorted(status.st_mtime for status in map(status_of, records) if status)
        digest = short_digest([*sorted(entry.name for entry in entries), *times])
        changed_at = status.st_mtime if (status := status_of(folder)) else 0
        yield Part(PartKind.PACKAGES, f"{within(root, folder)}/", digest, changed_at, is_deep)
        editable = (content_of(path, 4096) for path in records if is_deep and path.endswith(".pth"))
        yield from linked_projects(root, os.fsdecode(b"\n".join(editable)).splitlines())


def virtualenv(root: str, folder: str) -> Iterator[Part]:
    return site_packages(root, escape(folder), is_deep=True)


def linked_projects(root: str, paths: Iterable[str]) -> Iterator[Part]:
    """Those that are folders apart from the work tree."""
    for place in {os.path.realpath(path) for path in paths if os.path.isabs(path)}:
        is_apart = os.path.commonpath([root, place]) not in (root, place)
        if is_apart and os.path.isdir(place):
            yield Part(PartKind.PACKAGES, f"{place}/", "linked", is_deep=True)
