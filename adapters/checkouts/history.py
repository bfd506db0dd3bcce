"""A `.git` for the copy, since tests and builds ask git for a version or a list of files.

It borrows the user's objects, and has their branches and tags but no remote to push to.
"""

import os

from upheld.adapters.checkouts.mirror import remove
from upheld.adapters.git.location import Location
from upheld.adapters.git.process import Git
from upheld.adapters.git.store import content_of, publish


def borrow_history(location: Location, copy: str, second_way: str) -> None:
    """Where the copy is shown at the project's path, the objects are shown at `second_way`."""
    os.makedirs(second_way, exist_ok=True)
    users, own = Git(location.root), f"{copy}/.git"
    head = users.look_up("rev-parse", "--quiet", "--verify", "HEAD")
    refs = users.run("for-each-ref", "--format=%(objectname) %(refname)")
    alternates = os.fsencode(f"{location.common_dir}/objects\n{second_way}\n")
    summary = f"{head}\n".encode() + refs + alternates
    if content_of(f"{own}/borrowed") == summary:
        return
    remove(own)
    git = Git(copy, GIT_DEFAULT_REF_FORMAT="files", GIT_DEFAULT_HASH=location.object_format)
    git.run("init", "--quiet", "--template=")  # git 2.25 knows no --object-format
    publish(f"{own}/objects/info/alternates", alternates)
    publish(f"{own}/packed-refs", refs)
    if shallow := content_of(f"{location.common_dir}/shallow"):
        publish(f"{own}/shallow", shallow)
    if head:
        publish(f"{own}/HEAD", f"{head}\n".encode())
        git.run("read-tree", "HEAD")
    publish(f"{own}/borrowed", summary)
