"""What a checkout leaves out on purpose: git has it, and a test that runs here does not.

That is a file outside a sparse checkout, a submodule that was not cloned, and an LFS file that was
not fetched. A fingerprint lacks them, and yet they are no change that anybody made.
"""

import os
from stat import S_ISREG

from upheld.adapters.git.process import Git, records
from upheld.adapters.git.stamps import status_of
from upheld.adapters.git.store import content_of

SUBMODULE = "160000"

_LARGEST_POINTER = 1024  # by the specification of LFS
_POINTER_STARTS = b"version https://git-lfs.github.com/spec/"


def absent_entries(root: str) -> dict[str, str]:
    """The "mode id" that the user's index has for each such path."""
    git, entries = Git(root), {}
    in_lfs = set(lfs_paths(git))
    for record in records(git.run("ls-files", "-z", "-t", "--stage")):
        facts, path = record.split("\t", 1)
        tag, mode, object_id, _ = facts.split()
        place = f"{root}/{path}"
        if (
            (tag == "S" and not os.path.lexists(place))
            or (mode == SUBMODULE and os.path.isdir(place) and not os.listdir(place))
            or (path in in_lfs and is_lfs_pointer(place))
        ):
            entries[path] = f"{mode} {object_id}"
    return entries


def lfs_paths(git: Git) -> list[str]:
    listing = git.using(GIT_LITERAL_PATHSPECS="0").run("ls-files", "-z", ":(attr:filter=lfs)")
    return records(listing)


def is_lfs_pointer(place: str) -> bool:
    status = status_of(place)
    if status is None or not S_ISREG(status.st_mode) or status.st_size > _LARGEST_POINTER:
        return False
    return content_of(place).startswith(_POINTER_STARTS)
