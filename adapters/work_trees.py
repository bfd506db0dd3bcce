"""The WorkTrees port on disk. It finds a work tree without starting git, as every hook must."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from upheld.adapters.own_files import own_folder
from upheld.domain.errors import LedgerError


class DiskWorkTrees:
    def __init__(
        self,
        root: Callable[[], str],
        guarded: Callable[[], Sequence[str]],
        ports_at: Callable[[str], Mapping[str, Any]],
    ) -> None:
        self._root = root
        self._guarded = guarded
        self._ports_at = ports_at

    def root(self) -> str:
        return self._root()

    def home(self) -> str:
        return os.path.expanduser("~")

    def real_path(self, path: str) -> str:
        return os.path.realpath(path)

    def program_file(self, name: str) -> str | None:
        return program_file(name)

    def changed_at(self, path: str) -> float:
        try:
            return os.lstat(path).st_ctime
        except OSError:
            return self.changed_at(os.path.dirname(path))

    def root_around(self, path: str) -> str | None:
        return watched_root(path)

    def repository_around(self, path: str) -> str | None:
        folder, name = os.path.realpath(path), path
        while name:
            git = os.path.join(folder, ".git")
            if os.path.exists(git) and not _is_submodule(folder):
                return folder
            folder, name = os.path.split(folder)
        return None

    def guarded(self) -> Sequence[str]:
        """Each by its name and, if that leads through a link, by its real path too."""
        paths = self._guarded()
        return sorted({*paths, *map(os.path.realpath, paths)})

    def ports_at(self, root: str) -> Mapping[str, Any]:
        return self._ports_at(root)


def program_file(name: str) -> str | None:
    """As `shutil.which`, whose import would cost a tap half a start of Python."""
    paths = [name] if "/" in name else (os.path.join(each, name) for each in os.get_exec_path())
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def watched_root(path: str) -> str | None:
    """The root of the nearest work tree that has a contract, or has had one."""
    folder = os.path.realpath(path)
    while True:
        if os.path.exists(os.path.join(folder, ".git")):
            if os.path.exists(os.path.join(folder, "upheld.toml")):
                return folder
            # A submodule with no contract belongs to its parent, whose fingerprints use its store.
            if not _is_submodule(folder):
                return folder if os.path.exists(store_of(folder)) else None
        folder, name = os.path.split(folder)
        if not name:
            return None


def is_exposed(root: str) -> bool:
    """Whether this repository lies in a watched one, and keeps its settings outside that one's.

    A sandbox guards only the outer `.git`, so an agent at work there may have written them.
    """
    if not os.path.exists(os.path.join(root, ".git")):
        return False
    outer = os.path.realpath(root)
    while outer != os.sep:
        outer = os.path.dirname(outer)
        if os.path.exists(os.path.join(outer, ".git")) and watched_root(outer) == outer:
            guarded = os.path.join(os.path.dirname(store_of(outer)), "")
            if not store_of(root).startswith(guarded):
                return True
    return False


def store_of(root: str) -> str:
    """Upheld's folder in git's common directory, which a clone's worktrees share."""
    git_dir = _git_dir(root)
    if _is_linked_worktree(git_dir):
        git_dir = os.path.join(git_dir, os.pardir, os.pardir)
    return own_folder(os.path.realpath(git_dir))


def _git_dir(root: str) -> str:
    git = os.path.join(root, ".git")
    if os.path.isdir(git):
        return git
    with open(git, "rb") as link:
        return os.path.join(root, os.fsdecode(link.read()).removeprefix("gitdir:").strip())


def _is_linked_worktree(git_dir: str) -> bool:
    return os.path.exists(os.path.join(git_dir, "commondir"))


def _is_submodule(root: str) -> bool:
    return os.path.isfile(os.path.join(root, ".git")) and not _is_linked_worktree(_git_dir(root))


@contextmanager
def explaining_failures(folder: str) -> Iterator[None]:
    """For a folder that the hooks keep in a work tree's store."""
    try:
        yield
    except OSError as error:
        raise LedgerError(
            f"Upheld's folder {folder} cannot be used: {error.strerror}. "
            "Check its permissions and the free space on its disk."
        ) from error
