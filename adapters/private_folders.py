"""Folders that only their owner may enter. Every hook loads this."""

import os
from contextlib import suppress

_OWNER_ONLY = 0o700
_OTHERS = 0o077


def make_private(folder: str) -> None:
    """As `os.makedirs`, which gives its mode to the last folder alone."""
    if not os.path.isdir(folder):
        if (parent := os.path.dirname(folder)) and not os.path.exists(parent):
            make_private(parent)
        os.makedirs(folder, _OWNER_ONLY, exist_ok=True)


def own_folder(common_dir: str) -> str:
    """Upheld's folder in git's common directory. If it is there and open to others, it is shut."""
    folder = os.path.join(common_dir, "upheld")
    with suppress(OSError):  # absent, read-only or another user's
        if os.stat(folder).st_mode & _OTHERS:
            os.chmod(folder, _OWNER_ONLY)
    return folder
