"""Telling that a file has not changed, without reading it."""

import os

SECOND = 1_000_000_000
_KERNEL_TICK = SECOND // 50


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def stamp(status: os.stat_result | None) -> str:
    """Changes with any write, since no program can set a ctime."""
    if status is None:
        return ""
    return f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"


def settles_at(status: os.stat_result) -> int:
    """Until this time, in nanoseconds, another write could leave the same stamp."""
    keeps_fractions = status.st_ctime_ns % SECOND != 0
    return status.st_ctime_ns + (_KERNEL_TICK if keeps_fractions else 2 * SECOND)
