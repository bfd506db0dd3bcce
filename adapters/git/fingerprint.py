"""The tree id of what is on disk.

1. The baseline is a private copy of the user's index, kept until its entries change.
2. Git lists the tracked files that may differ from it, and the untracked ones.
3. Those files are hashed, unless their stamps are known. Nested repositories are always asked.
4. The baseline with those edits is written as a tree, unless the edits are the same as last time.
"""

import os
from collections.abc import Collection, Mapping
from stat import S_ISDIR, S_ISLNK, S_ISREG, S_IXUSR
from typing import NamedTuple

from upheld.adapters.git.absent import SUBMODULE, is_lfs_pointer
from upheld.adapters.git.blobs import SYMLINK, File, Hasher
from upheld.adapters.git.index import REMOVED, PrivateIndex
from upheld.adapters.git.location import Location, locate
from upheld.adapters.git.process import Git, GitFailedError, records
from upheld.adapters.git.stamps import stamp, status_of
from upheld.adapters.git.store import IndexCopy, Shelf, Store, content_of
from upheld.adapters.work_trees import is_exposed
from upheld.domain import tool_artifacts

_ATTEMPTS = 3
_MOST_RECHECKED = 1000  # past this many touched files, a fresh copy of the index pays for itself
_UNTRACKED = ""
_UNTRACKED_FILES = (
    *("ls-files", "-z", "--others", "--exclude-standard"),
    *(f"--exclude={pattern}" for pattern in tool_artifacts.PATTERNS),
)
_CONTENT_SETTINGS = r"^(core\.(attributesfile|autocrlf|eol|filemode|symlinks)$|filter\.)"
_FILTER_COMMANDS = ("config", "--get-regexp", r"^(filter|lfs\.extension)\.")


def fingerprint(location: Location, disregard: Collection[str], own_files: Collection[str]) -> str:
    def attempt() -> str:
        with Store(location).shelf() as shelf:
            return _Survey(location, shelf, disregard, own_files).tree()

    for _ in range(_ATTEMPTS - 1):
        try:
            return attempt()
        except (GitFailedError, FileNotFoundError):
            continue  # a file may vanish between being listed and being read
    return attempt()


def last_hashed(location: Location) -> tuple[Mapping[str, str], str | None]:
    """The blob of each file that the last fingerprint read, and the hash if filters may apply."""
    with Store(location).shelf() as shelf:
        cache = shelf.load_cache()
    settings, *attributes = cache.get("filters") or [""]
    may_filter = any(attributes) or "core.autocrlf" in settings or "core.attributesfile" in settings
    blobs = {path: blob for path, (_, blob) in cache.get("hashes", {}).items()}
    return blobs, location.object_format if may_filter else None


class _Findings(NamedTuple):
    deleted: set[str]
    candidates: dict[str, str]  # path: its mode in the index, or _UNTRACKED
    settings: str


class _Survey:
    """One look at a work tree, made while holding its caches."""

    def __init__(
        self,
        location: Location,
        shelf: Shelf,
        disregard: Collection[str],
        own_files: Collection[str],
    ) -> None:
        self._location = location
        self._shelf = shelf
        self._disregard = frozenset(disregard)
        self._own_files = own_files
        self._left_out = tuple(sorted(_within(location.root, own_files)))
        self._index = PrivateIndex(location, shelf, self._left_out)
        self._cache = shelf.load_cache()

    def tree(self) -> str:
        baseline = self._cache.get("baseline")
        if baseline is None or not self._still_serves(baseline):
            baseline = self._index.rebuild()
            self._cache.update({"baseline": baseline, "edits": {}, "tree": baseline["tree"]})
        edits = self._edits(baseline, self._find(baseline))
        if edits != self._cache["edits"]:
            self._cache.update({"edits": edits, "tree": self._index.tree_with(edits)})
        self._shelf.save_cache(self._cache)
        return self._cache["tree"]

    def _still_serves(self, baseline: IndexCopy) -> bool:
        is_worth_renewing = len(self._cache["hashes"]) <= _MOST_RECHECKED
        return self._index.is_current(baseline) or (
            is_worth_renewing and self._index.renew(baseline)
        )

    def _find(self, baseline: IndexCopy) -> _Findings:
        git = self._index.git
        with (
            git.start("diff-files", "-z", "--raw", "--ignore-submodules=all") as differing,
            git.start(*_UNTRACKED_FILES) as others,
            git.start("config", "--get-regexp", _CONTENT_SETTINGS) as config,
        ):
            tracked = self._index.suspects(baseline)
            settings = os.fsdecode(config.output(may_find_nothing=True))
            differences = records(differing.output())
            untracked = self._that_count(records(others.output()))
        deleted = set()
        for summary, path in zip(differences[::2], differences[1::2], strict=True):
            if summary.endswith("D"):
                deleted.add(path)
            else:
                tracked[path] = summary[1:7]
        tracked |= dict.fromkeys(baseline["submodules"], SUBMODULE)
        deleted.update(path for path in baseline["in_lfs"] if is_lfs_pointer(self._on_disk(path)))
        for path in baseline["submodules"].keys() - deleted:
            if os.path.isdir(place := self._on_disk(path)) and not os.path.exists(f"{place}/.git"):
                deleted.add(path)
                untracked += self._files_in_place_of(path)
        candidates = {path: mode for path, mode in tracked.items() if path not in deleted}
        return _Findings(deleted, candidates | dict.fromkeys(untracked, _UNTRACKED), settings)

    def _files_in_place_of(self, submodule: str) -> list[str]:
        """Git looks inside the folder of a submodule only if its index has no such entry."""
        if not os.listdir(self._on_disk(submodule)):
            return []
        git = self._index.git.using(GIT_INDEX_FILE=f"{self._shelf.caches}/no-index")
        return self._that_count(records(git.run(*_UNTRACKED_FILES, "--", submodule)))

    def _that_count(self, untracked: list[str]) -> list[str]:
        """Git lists a nested repository as one folder, with a final slash."""
        paths = (
            path.removesuffix("/")
            for path in untracked
            if not tool_artifacts.is_report(self._disregard, path)
            and not path.startswith(self._left_out)
            and not (path.endswith("/") and _is_linked_worktree(self._on_disk(path)))
        )
        return tool_artifacts.outside_marked_folders(
            paths, lambda path: os.path.exists(self._on_disk(path))
        )

    def _edits(self, baseline: IndexCopy, found: _Findings) -> dict[str, str]:
        edits = dict.fromkeys(found.deleted, REMOVED)
        turned_off = _turned_off(found.settings)
        files = {}
        for path, staged_mode in found.candidates.items():
            status = status_of(self._on_disk(path))
            if status and (S_ISREG(status.st_mode) or S_ISLNK(status.st_mode)):
                mode = _mode(status, staged_mode, turned_off)
                files[path] = File(mode, status, tracked=staged_mode != _UNTRACKED)
            elif status and S_ISDIR(status.st_mode):
                edits[path] = self._folder_entry(path)
            else:
                edits[path] = REMOVED

        filters = self._filters(baseline, found)
        known = self._cache["hashes"] if self._cache.get("filters") == filters else {}
        may_filter = not (files and self._has_untrusted_filters())
        hasher = Hasher(self._location.root, self._index.git, self._shelf, may_filter=may_filter)
        hashes = hasher.hashes(files, known)
        self._cache.update({"filters": filters, "hashes": hashes})
        return edits | {path: f"{file.mode} {hashes[path][1]}" for path, file in files.items()}

    def _has_untrusted_filters(self) -> bool:
        """A filter runs with the person's rights. The shelf has only those that are their own."""
        return is_exposed(self._location.root) and (
            self._index.git.look_up(*_FILTER_COMMANDS) != self._shelf.git.look_up(*_FILTER_COMMANDS)
        )

    def _filters(self, baseline: IndexCopy, found: _Findings) -> list[str]:
        new = (path for path in found.candidates if path.endswith(".gitattributes"))
        paths = [self._on_disk(path) for path in sorted({*baseline["attributes"], *new})]
        paths.append(f"{self._location.common_dir}/info/attributes")
        return [found.settings, *(stamp(status_of(path)) for path in paths)]

    def _folder_entry(self, path: str) -> str:
        """A nested repository stands as its commit if it is clean, else as its fingerprint."""
        folder = self._on_disk(path)
        nested = locate(folder) if os.path.exists(f"{folder}/.git") else None
        if nested is None or nested.root != folder:
            return REMOVED
        tree = fingerprint(nested, _within(path, self._disregard), self._own_files)
        git = Git(folder)
        commit = git.look_up("rev-parse", "--quiet", "--verify", "HEAD")
        is_clean = commit and tree == git.look_up("rev-parse", f"{commit}^{{tree}}")
        entry = commit if is_clean else tree
        if nested.object_format != self._location.object_format:
            entry = self._shelf.git.run("hash-object", "--stdin", feed=tree.encode()).decode()[:-1]
        return f"{SUBMODULE} {entry}"

    def _on_disk(self, path: str) -> str:
        return os.path.join(self._location.root, path)


def _mode(status: os.stat_result, staged: str, turned_off: Collection[str]) -> str:
    """The mode that `git add` would record."""
    if S_ISLNK(status.st_mode) or (staged == SYMLINK and "core.symlinks" in turned_off):
        return SYMLINK
    if "core.filemode" in turned_off:
        return "100755" if staged == "100755" else "100644"
    return "100755" if status.st_mode & S_IXUSR else "100644"


def _turned_off(settings: str) -> set[str]:
    """The names whose last value, in what `git config` listed, is false."""
    values: Mapping[str, str] = dict(line.partition(" ")[::2] for line in settings.splitlines())
    return {name for name, value in values.items() if value.lower() in ("false", "no", "off", "0")}


def _is_linked_worktree(folder: str) -> bool:
    pointer = f"{folder}/.git"
    if not os.path.isfile(pointer):
        return False
    git_dir = os.fsdecode(content_of(pointer)).removeprefix("gitdir: ").rstrip("\r\n")
    return os.path.exists(os.path.join(folder, git_dir, "commondir"))


def _within(folder: str, paths: Collection[str]) -> list[str]:
    """The paths that are under a folder, as seen from it."""
    prefix = os.path.join(folder, "")
    return [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]
