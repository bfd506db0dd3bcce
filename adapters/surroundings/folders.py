"""Reading folders that may be huge, unreadable, or changing under our feet."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import sha256

from upheld.domain.surroundings.relevance import kind_of_ignored

_HIDDEN_PACKAGES = (".pnpm", ".prisma")  # any other hidden folder among packages is a cache


def short_digest(facts: Iterable[object]) -> str:
    return sha256(ascii([*facts]).encode()).hexdigest()[:12]


def entries_of(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as listing:
        return list(listing)
    return []


def content_of(path: str, limit: int) -> bytes:
    """Empty for what is no regular file, since a pipe would wait."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(limit)
    return b""


def status_of(path: str) -> os.stat_result | None:
    with suppress(OSError):
        return os.stat(path)
    return None


def within(root: str, path: str) -> str:
    """From the root if it lies below that, so that two work trees name it alike."""
    return path.removeprefix(f"{root}/")


def files_below(folder: str, is_passed_over: Callable[[str], bool]) -> Iterator[os.DirEntry[str]]:
    """It follows no link, and enters no folder whose name `is_passed_over`."""
    waiting = [folder]
    while waiting:
        for entry in entries_of(waiting.pop()):
            if not entry.is_dir(follow_symlinks=False):
                yield entry
            elif not is_passed_over(entry.name):
                waiting.append(entry.path)


def has_newer_file(folder: str, since: float) -> bool:
    """By the time of writing, since installers link files, and that moves their other time."""

    def is_cache(name: str) -> bool:
        return name == "__pycache__" or (name[0] == "." and name not in _HIDDEN_PACKAGES)

    for entry in files_below(folder, is_cache):
        with suppress(OSError):
            status = entry.stat(follow_symlinks=False)
            is_newer = min(status.st_mtime, status.st_ctime) > since  # an mtime may be ahead
            if is_newer and entry.name[0] != "." and kind_of_ignored(entry.name):
                return True
    return False
