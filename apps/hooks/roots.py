"""Finding the work tree around a path, without starting git."""

import os


def watched_root(path: str) -> str | None:
    """The root of the nearest work tree that has a contract, or has had one."""
    folder = os.path.realpath(path)
    while True:
        git = os.path.join(folder, ".git")
        if os.path.exists(git):
            signs = (os.path.join(folder, "upheld.toml"), os.path.join(_common_dir(git), "upheld"))
            if any(map(os.path.exists, signs)):
                return folder
            if os.path.isdir(git):  # a repository of its own; a submodule belongs to its parent
                return None
        folder, name = os.path.split(folder)
        if not name:
            return None


def _common_dir(git: str) -> str:
    if os.path.isdir(git):
        return git
    with open(git, "rb") as link:
        own = os.fsdecode(link.read()).removeprefix("gitdir:").strip()
    own = os.path.join(os.path.dirname(git), own)
    is_worktree = os.path.exists(os.path.join(own, "commondir"))
    return os.path.join(own, os.pardir, os.pardir) if is_worktree else git
