"""What a user has on disk, to show that an experiment leaves it alone."""

import os
from hashlib import sha256
from pathlib import Path

_UPHELDS_OWN = ("/.git/upheld", "/.upheld")


def snapshot(folder):
    """The mode and the content of everything in it, git's own files among them."""
    found = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not f"{parent}/{name}".endswith(_UPHELDS_OWN)]
        for path in (Path(parent, name) for name in (*folders, *files)):
            content = os.readlink(path) if path.is_symlink() else None
            if content is None and path.is_file():
                content = sha256(path.read_bytes()).hexdigest()
            found[str(path.relative_to(folder))] = (path.lstat().st_mode, content)
    return found
