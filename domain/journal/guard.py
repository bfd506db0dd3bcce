"""What an agent's file tools may not write. `shell_guard` does the same for its commands."""

import posixpath
from collections.abc import Sequence


def is_guarded(path: str, guarded: Sequence[str]) -> bool:
    """Letter case is ignored, as some file systems ignore it."""
    return any(_as_folder(path).startswith(_as_folder(place)) for place in guarded)


def _as_folder(path: str) -> str:
    return posixpath.normpath(path).casefold().strip("/") + "/"
