"""What lies in a work tree: the tree's own files, ignored ones, environments and caches."""

import os
from collections.abc import Iterator
from contextlib import suppress
from stat import S_ISDIR, S_ISLNK, S_ISREG

from upheld.adapters.git.absent import SUBMODULE
from upheld.adapters.git.workspace import GitWorkspace

# A copy has caches of its own, which are neither copied nor removed.
_CACHES = frozenset(
    """__pycache__ .gradle .hypothesis .mypy_cache .nx .pytest_cache .ruff_cache .turbo
    htmlcov""".split()  # noqa: SIM905
)
# A folder that holds one of these is a cache too. CMake's and Meson's would build the original.
_CACHE_MARKERS = ("CACHEDIR.TAG", "CMakeCache.txt", "meson-private")
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
_ENVIRONMENT_NAMES = ("node_modules", ".venv", "venv", "vendor", "deps", ".yarn", ".bundle")

Listing = dict[str, os.stat_result]  # files, links and empty folders, by their path from the root


class Survey:
    """One look at the work tree. An environment is a folder of installed dependencies."""

    def __init__(self, workspace: GitWorkspace) -> None:
        self.root = workspace.root
        self.tree = workspace.fingerprint()
        self.entries = {entry.path: entry for entry in workspace.entries(self.tree)}
        self.own_folders = {folder for path in self.entries for folder in folders_around(path)}
        self.environments: set[str] = set()
        self.files = dict(self._walk(""))

    def ignored(self) -> list[str]:
        return sorted(
            path
            for path, status in self.files.items()
            if path not in self.entries and not S_ISDIR(status.st_mode)
        )

    def in_environments(self) -> Listing:
        """Their files. A submodule is copied as one too, since it is the same in every variant."""
        return {
            path: status
            for folder in self.environments
            for path, status in everything_in(self.root, folder)
        }

    def _walk(self, folder: str) -> Iterator[tuple[str, os.stat_result]]:
        for path, status in children(self.root, folder):
            if path in self.own_folders:
                yield from self._walk(path)
            elif self._is_environment(path, status):
                self.environments.add(path)
            elif not S_ISDIR(status.st_mode):
                yield path, status
            elif not is_cache(self.root, path) and not _is_worktree(f"{self.root}/{path}"):
                yield from list(self._walk(path)) or [(path, status)]

    def _is_environment(self, path: str, status: os.stat_result) -> bool:
        if path in self.entries:
            return self.entries[path].mode == SUBMODULE
        place, name = f"{self.root}/{path}", os.path.basename(path)
        if not S_ISDIR(status.st_mode):
            return name in _ENVIRONMENT_NAMES and os.path.isdir(place)
        is_named_so = name in _ENVIRONMENT_NAMES or name.endswith(".egg-info")
        return is_named_so or _holds(place, _ENVIRONMENT_MARKERS)


def children(root: str, folder: str) -> list[tuple[str, os.stat_result]]:
    """Files, links and folders. What cannot be read, such as a container's volume, is left out."""
    found = []
    with suppress(FileNotFoundError, PermissionError), os.scandir(f"{root}/{folder}") as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                status = entry.stat(follow_symlinks=False)
                is_plain = any(kind(status.st_mode) for kind in (S_ISREG, S_ISDIR, S_ISLNK))
                if is_plain and entry.name != ".git":
                    found.append((os.path.join(folder, entry.name), status))
    return found


def everything_in(root: str, folder: str) -> Iterator[tuple[str, os.stat_result]]:
    """A linked `node_modules` is entered, since runners write there. Another link stays a link."""
    place = f"{root}/{folder}"
    if os.path.islink(place) and os.path.basename(folder) != "node_modules":
        yield folder, os.lstat(place)
        return
    waiting = [folder]
    while waiting:
        inside = children(root, current := waiting.pop())
        if not inside and os.path.isdir(f"{root}/{current}"):
            yield current, os.stat(f"{root}/{current}")
        for path, status in inside:
            if not S_ISDIR(status.st_mode):
                yield path, status
            elif not path.endswith(("node_modules/.cache", "node_modules/.vite")):
                waiting.append(path)


def is_cache(root: str, folder: str) -> bool:
    return os.path.basename(folder) in _CACHES or _holds(f"{root}/{folder}", _CACHE_MARKERS)


def folders_around(path: str) -> Iterator[str]:
    while path := os.path.dirname(path):
        yield path


def _holds(place: str, names: tuple[str, ...]) -> bool:
    return any(os.path.exists(f"{place}/{name}") for name in names)


def _is_worktree(place: str) -> bool:
    """A linked worktree inside the project is another checkout of it, and no part of this one."""
    return os.path.isfile(f"{place}/.git")
