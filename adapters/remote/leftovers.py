"""The lock files that git leaves on our refs when it is killed."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from upheld.adapters.git.location import Location

_ABANDONED_SECONDS = 3.0  # git holds a ref's lock for milliseconds


def clear_own_locks(location: Location, prefix: str) -> None:
    """No other sync is running in this clone, so each of these was left by a killed one."""
    for lock in Path(location.common_dir, prefix).glob("*.lock"):
        lock.unlink(missing_ok=True)


def clear_remote_locks(location: Location, address: str, refs: Iterable[str]) -> None:
    """A remote in a local folder is served by our own git, and has nobody else to tidy up."""
    folder = Path(location.root, address.removeprefix("file://"))
    for ref in refs:
        for lock in (folder / f"{ref}.lock", folder / ".git" / f"{ref}.lock"):
            with suppress(OSError):  # it is not there, or not ours to remove
                made = lock.stat().st_mtime
                age = max(time.time() - made, 0)
                time.sleep(max(_ABANDONED_SECONDS - age, 0))
                if lock.stat().st_mtime == made:
                    lock.unlink()
