"""The Workspace port on a real repository. One instance may serve several threads."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from upheld.adapters.git.absent import SUBMODULE, absent_entries
from upheld.adapters.git.bytecode import remove_misleading
from upheld.adapters.git.fingerprint import fingerprint, last_hashed
from upheld.adapters.git.index import PrivateIndex
from upheld.adapters.git.location import Location, locate
from upheld.adapters.git.process import Git, GitFailedError, records
from upheld.adapters.git.store import Store
from upheld.domain.errors import InputError, TreeGoneError, WorkspaceError

# These bring in attrs, which a fingerprint should not have to wait for.
if TYPE_CHECKING:
    from upheld.domain.trees import ChangedPath, Checkout, Entry

_MOST_SELECTED = 100
_REFLOG_ENTRIES = 15
_MOST_READ_BY_NAME = 200  # for more files, it is quicker to list their trees
# After `TREE:`, git takes these for the end of a line, or for a name that `git describe` gave.
_MISREAD = r"[\n\r]|-g[0-9a-fA-F]+$"
_STATUSES: dict[str, Literal["added", "modified", "deleted"]] = {
    "A": "added",
    "D": "deleted",
    "M": "modified",
    "T": "modified",
}


class GitWorkspace:
    """The work tree that holds the folder `start`.

    No file counts whose absolute path begins with one of `own_files`, nor any of `logs`
    that is untracked.
    """

    def __init__(
        self, start: str, *, own_files: Collection[str] = (), logs: Collection[str] = ()
    ) -> None:
        self._start = start
        self._own_files = tuple(own_files)
        self._logs = tuple(logs)

    @property
    def root(self) -> str:
        return self._location.root

    @property
    def common_dir(self) -> str:
        return self._location.common_dir

    def checkout(self) -> Checkout:
        from upheld.domain.trees import Checkout

        with _system_errors():
            return Checkout(Store(self._location).token(), self._location.worktree)

    def user_name(self) -> str | None:
        return os.environ.get("GIT_AUTHOR_NAME") or self._git.look_up("config", "user.name") or None

    def names(self) -> tuple[str, str]:
        branch = self._git.run("branch", "--show-current")
        return os.path.basename(self.root), os.fsdecode(branch).strip()

    @property
    def own_files(self) -> list[str]:
        return [
            os.path.join(os.path.realpath(folder), name)
            for folder, name in map(os.path.split, self._own_files)
        ]

    def fingerprint(self, disregard: Collection[str] = ()) -> str:
        with _system_errors():
            return fingerprint(self._location, [*disregard, *self._logs], self.own_files)

    def last_hashed(self) -> tuple[Mapping[str, str], str | None]:
        with _system_errors():
            return last_hashed(self._location)

    def remove_stale_bytecode(self) -> bool:
        paths = records(self._git.run("ls-files", "-z", "-co", "--exclude-standard"))
        return remove_misleading(f"{self.root}/{path}" for path in paths if path.endswith(".py"))

    def tree_of(self, ref: str) -> str:
        commit = self._commit(ref)
        if commit is None:
            return self._git.run("hash-object", "-t", "tree", "--stdin").decode().strip()
        return self._git.run("rev-parse", f"{commit}^{{tree}}").decode().strip()

    def commit_of(self, ref: str) -> str | None:
        # A search such as `:/words` finds only commits, and would take a suffix for more words.
        return self._resolve(ref if ref.startswith(":/") else f"{ref}^{{commit}}")

    def refs_containing(self, commit: str) -> Sequence[str]:
        known = self.commit_of(commit)
        if known is None:
            return []
        listing = ("for-each-ref", "--format=%(refname)", "--contains", known)
        with self._git.start(*listing, "refs/heads", "refs/remotes", "refs/tags") as call:
            beyond_head = self._git.run("rev-list", "-1", "--ignore-missing", known, "^HEAD", "--")
            refs = os.fsdecode(call.output()).split("\n")[:-1]
        return refs if beyond_head else ["HEAD", *refs]

    def saved_trees(self) -> Sequence[str]:
        stashes = self._reflog("refs/stash")
        # A stash's other parents hold what was staged, and the untracked files.
        parts = (stash + parent for stash in stashes for parent in ("", "^2", "^3"))
        listing = ("rev-list", "--no-walk=unsorted", "--ignore-missing", "--format=%T")
        lines = self._git.run(*listing, "HEAD", *parts, *self._reflog("HEAD"), "--").decode()
        return list(dict.fromkeys(filter(_is_object_id, lines.splitlines())))

    def _reflog(self, ref: str) -> list[str]:
        with suppress(GitFailedError):  # there is no such ref
            return (
                self._git.run("rev-list", "-g", f"-{_REFLOG_ENTRIES}", ref, "--").decode().split()
            )
        return []

    def fork_point(self, ref: str) -> str | None:
        theirs, ours = self._commit(ref), self._commit("HEAD")
        shared = self._git.look_up("merge-base", theirs, ours) if theirs and ours else None
        if theirs and ours and shared is None:
            self._refuse_if_shallow(ref)
        return shared

    def commits_since(self, ref: str) -> Sequence[str]:
        theirs, ours = self._commit(ref), self._commit("HEAD")
        if not (theirs and ours):
            return []
        return self._git.run("rev-list", ours, f"^{theirs}", "--").decode().split()

    def is_git_tree(self, tree: str) -> bool:
        if tree == self.tree_of("HEAD"):
            return True
        try:
            entries = self.entries(tree)
        except TreeGoneError:
            return False
        if self.completed(tree) != tree:
            return False
        return all(self._names_commit(entry) for entry in entries if entry.mode == SUBMODULE)

    def completed(self, tree: str) -> str:
        with _system_errors():
            if not (absent := absent_entries(self.root)):
                return tree
            store = Store(self._location)
            with store.shelf() as shelf:
                index = PrivateIndex(self._location, shelf, ())
                return index.tree_from(tree, store.reader(), absent)

    def entries(self, tree: str) -> Sequence[Entry]:
        return self._list(tree, "-r")

    def diff(self, old: str, new: str) -> Sequence[ChangedPath]:
        from upheld.domain.trees import ChangedPath

        options = ("-r", "-z", "--name-status", "--no-renames", "--ignore-submodules=none")
        fields = records(self._ask_about([old, new], "diff-tree", *options, old, new, "--"))
        pairs = zip(fields[::2], fields[1::2], strict=True)
        return [ChangedPath(path, _STATUSES[letter]) for letter, path in pairs]

    def uncommitted(self, tree: str) -> list[str]:
        """The paths in which a tree differs from HEAD, from one git process."""
        options = ("-r", "-z", "--name-only", "--no-renames")
        return records(self._ask_about([tree], "diff-tree", *options, "HEAD", tree, "--"))

    def read(self, tree: str, path: str) -> bytes | None:
        contents = self._read_in(tree, [path])
        if path not in contents:
            raise TreeGoneError(f"The content of {path!r} in tree {tree} is not kept.")
        return contents[path]

    def read_many(
        self, places: Collection[tuple[str, str]]
    ) -> Mapping[tuple[str, str], bytes | None]:
        found: dict[tuple[str, str], bytes | None] = {}
        if 0 < len(places) <= _MOST_READ_BY_NAME:
            found.update(self._read_by_name(places))
        lacking: dict[str, list[str]] = {}
        for tree, path in sorted({*places} - found.keys()):
            lacking.setdefault(tree, []).append(path)
        for tree, paths in lacking.items():
            with suppress(TreeGoneError):
                found |= {(tree, p): content for p, content in self._read_in(tree, paths).items()}
        return found

    def _read_in(self, tree: str, paths: Collection[str]) -> Mapping[str, bytes | None]:
        wanted = {path for path in paths if _is_plain_path(path)}
        # Git matches each entry against each path, so for many it is quicker to list them all.
        selection = sorted(wanted) if len(wanted) <= _MOST_SELECTED else []
        listed = self._list(tree, "-r", "--", *selection) if wanted else []
        files = [entry for entry in listed if entry.path in wanted and entry.mode != SUBMODULE]
        try:
            blobs = Store(self._location).blobs([entry.id for entry in files])
        except GitFailedError:  # a partial clone could not fetch one, and git gave up on all
            blobs = {}
        absent = set(paths).difference(entry.path for entry in files)
        kept = {entry.path: blobs[entry.id] for entry in files if entry.id in blobs}
        return {**dict.fromkeys(absent), **kept}

    def _read_by_name(self, places: Collection[tuple[str, str]]) -> dict[tuple[str, str], bytes]:
        """One call of git, however many the trees. It cannot say why it leaves one out."""
        names = {
            f"{tree}:{path}": (tree, path)
            for tree, path in places
            if _is_object_id(tree) and _is_plain_path(path) and not re.search(_MISREAD, path)
        }
        try:
            with _system_errors():
                blobs = Store(self._location).blobs(names)
        except GitFailedError:
            return {}
        return {names[name]: content for name, content in blobs.items()}

    @cached_property
    def _location(self) -> Location:
        with _system_errors():
            return locate(self._start)

    @property
    def _git(self) -> Git:
        return Git(self.root)

    def _commit(self, ref: str) -> str | None:
        """The commit that `ref` names. None only for HEAD before the first commit."""
        commit = self.commit_of(ref)
        if commit is None and ref != "HEAD":
            self._refuse_if_shallow(ref)
            raise InputError(f"{ref!r} names no commit in {self.root}. {self._advice_on(ref)}")
        return commit

    def _advice_on(self, missing_ref: str) -> str:
        """A clone, above all in CI, often has a branch only under its remote's name."""
        for remote in (self._git.look_up("remote") or "").splitlines():
            if self.commit_of(f"{remote}/{missing_ref}"):
                return f"Did you mean '{remote}/{missing_ref}'?"
        return "Check the spelling, or fetch it first."

    def _refuse_if_shallow(self, ref: str) -> None:
        if os.path.exists(os.path.join(self.common_dir, "shallow")):
            raise InputError(
                f"This is a shallow clone, without the history that joins {ref!r} to HEAD. Run "
                "`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or check "
                "out with `fetch-depth: 0`."
            )

    def _names_commit(self, nested: Entry) -> bool:
        """A nested repository with edits stands as a tree, where git would put a commit."""
        if nested.id == self._resolve(f":0:{nested.path}"):
            return True
        folder = os.path.join(self.root, nested.path)
        is_here = os.path.exists(os.path.join(folder, ".git"))
        return is_here and GitWorkspace(folder).commit_of(nested.id) == nested.id

    def _resolve(self, name: str) -> str | None:
        git = self._git
        if "\0" in name or name.startswith(("-", "^")):
            return None
        try:
            return git.run("rev-parse", "--verify", name).decode().strip()
        except (GitFailedError, UnicodeEncodeError):
            return None

    def _list(self, tree: str, *arguments: str) -> list[Entry]:
        from upheld.domain.trees import Entry

        entries = []
        for record in records(self._ask_about([tree], "ls-tree", "-z", tree, *arguments)):
            facts, path = record.split("\t", 1)
            mode, _, object_id = facts.split()
            entries.append(Entry(path, mode, object_id))
        return entries

    def _ask_about(self, trees: Sequence[str], *command: str) -> bytes:
        with _system_errors():
            git = Store(self._location).reader()
        gone = TreeGoneError(f"Tree {' or '.join(trees)} is not kept in this repository.")
        # Ids arrive in other people's pins, and must not reach git as options or refs.
        if not all(map(_is_object_id, trees)):
            raise gone
        try:
            return git.run(*command)
        except GitFailedError as error:
            raise gone from error


def _is_object_id(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", text))


def _is_plain_path(path: str) -> bool:
    return "\0" not in path and {"", ".", ".."}.isdisjoint(path.split("/"))


@contextmanager
def _system_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkspaceError(
            f"Cannot use {error.filename or 'the repository'}: {error.strerror}. "
            "Upheld must be able to read the work tree and to write in git's directory."
        ) from error
