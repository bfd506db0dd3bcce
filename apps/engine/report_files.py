"""The test reports that a run wrote. Their stamps tell them from those that were there before."""

import posixpath
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from upheld.domain.errors import InputError
from upheld.domain.tool_artifacts import is_pattern, is_report

if TYPE_CHECKING:
    from upheld.domain.evidence.record import Counts
    from upheld.ports import Files

MAX_REPORT_BYTES = 64 << 20
MAX_PATHS_SEARCHED = 500_000
_MAX_DEPTH = 30  # a link may lead back to its own folder
_NEVER_SEARCHED = ("node_modules", "__pycache__", "site-packages")


def report_stamps(files: "Files", place: str | None) -> dict[str, str]:
    """The stamp of each report at a `junit` path, which is a file, a folder or a pattern."""
    if place is None:
        return {}
    if stamp := files.stamp(place):
        return {place: stamp}
    paths = (path for path in _candidates(files, place) if is_report([place], path))
    return {path: stamp for path in paths if (stamp := files.stamp(path))}


def reported_counts(files: "Files", written: Mapping[str, str]) -> "Counts | None":
    """None if the run wrote no report. Each must still be as it was written."""
    if not written:
        return None
    from upheld.domain.evidence.record import Counts
    from upheld.domain.evidence.reports import read_reports

    with suppress(InputError):
        is_intact = all(files.stamp(path) == stamp for path, stamp in written.items())
        contents = (files.read(path, MAX_REPORT_BYTES) or b"" for path in sorted(written))
        if is_intact and (counts := read_reports(contents)):
            return counts
    return Counts(runner="junit", unreadable=True)


def _candidates(files: "Files", place: str) -> Iterator[str]:
    """The paths below the folders that the pattern allows, up to its first `**`."""
    parts = place.partition("**")[0].rstrip("/").split("/")
    waiting, searched = deque([("", 0)]), 0
    while waiting:
        folder, depth = waiting.popleft()
        for name in _names(files, folder, parts[depth] if depth < len(parts) else ""):
            path, searched = posixpath.join(folder, name), searched + 1
            if searched > MAX_PATHS_SEARCHED:
                raise InputError(
                    f"`junit` is {place!r}, which leads to over {MAX_PATHS_SEARCHED:,} paths. "
                    "Give a narrower pattern."
                )
            yield path
            if depth < _MAX_DEPTH:
                waiting.append((path, depth + 1))


def _names(files: "Files", folder: str, part: str) -> list[str]:
    """Those that one part of a pattern matches. An empty part takes all that may hold reports."""
    if part and not is_pattern(part):
        return [part]
    with suppress(InputError):
        names = files.names(folder or ".")
        if part:
            return [name for name in names if fnmatchcase(name, part)]
        return [name for name in names if name[0] != "." and name not in _NEVER_SEARCHED]
    return []
