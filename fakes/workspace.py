"""A repository in memory, with the tree ids that git would give."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha1

from pathspec import GitIgnoreSpec

from upheld.domain import tool_artifacts
from upheld.domain.errors import InputError, TreeGoneError
from upheld.domain.trees import ChangedPath, Checkout, Entry
from upheld.fakes.files import FakeFiles

_LARGEST_KEPT = 4 * 1024 * 1024
_FILE_MODE = "100644"
_NAMESPACES = ("", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/")  # in git's order
_CHECKOUT = Checkout(repository="0" * 32, worktree="")


class FakeWorkspace:
    """The work tree that `files` holds. It has plain files only, and one branch, `main`."""

    def __init__(self, files: FakeFiles, checkout: Checkout = _CHECKOUT) -> None:
        self._files = files
        self._checkout = checkout
        self._trees: dict[str, dict[str, str]] = {_tree_id({}): {}}  # id: {path: blob id}
        self._blobs: dict[str, bytes] = {}
        self._commits: dict[str, str] = {}  # id: tree, oldest first
        self._refs: dict[str, str] = {}  # full name: commit

    def commit(self, ref: str | None = None) -> str:
        """Commit all that is not ignored, as `git add -A` would, and tag the commit `ref`."""
        contents = self._tracked_and(self._untracked())
        tree = self._keep(contents)
        self._blobs |= {_object_id("blob", content): content for content in contents.values()}
        commit = _object_id("commit", f"{tree} {self._refs.get('HEAD')}".encode())
        self._commits[commit] = tree
        self._refs["HEAD"] = self._refs["refs/heads/main"] = commit
        if ref:
            self._refs[f"refs/tags/{ref}"] = commit
        return commit

    def push(self, remote: str = "origin") -> None:
        """Bring the remote-tracking ref of `main` up to HEAD."""
        if "HEAD" not in self._refs:
            raise InputError("There is nothing to push. Commit first.")
        self._refs[f"refs/remotes/{remote}/main"] = self._refs["HEAD"]

    def remove_stale_bytecode(self) -> bool:
        return False  # no Python runs here

    def checkout(self) -> Checkout:
        return self._checkout

    def user_name(self) -> str | None:
        return "test"

    def names(self) -> tuple[str, str]:
        return "project", "main"

    def fingerprint(self, disregard: Collection[str] = ()) -> str:
        rules = {"": GitIgnoreSpec.from_lines(tool_artifacts.PATTERNS)}
        untracked = tool_artifacts.outside_marked_folders(
            (
                p
                for p in self._untracked()
                if not tool_artifacts.is_report(disregard, p) and not _is_ignored(p, rules)
            ),
            self._files.contents.__contains__,
        )
        return self._keep(self._tracked_and(untracked))

    def completed(self, tree: str) -> str:
        return tree  # this checkout leaves nothing out

    def tree_of(self, ref: str) -> str:
        commit = self._commit(ref)
        return self._commits[commit] if commit else _tree_id({})

    def commit_of(self, ref: str) -> str | None:
        name, history = ref.rstrip("^"), list(self._commits)
        named = [self._refs[space + name] for space in _NAMESPACES if space + name in self._refs]
        if not named and re.fullmatch("[0-9a-fA-F]{4,40}", name):
            named = [commit for commit in history if commit.startswith(name.lower())]
            if len(named) > 1:
                return None
        position = history.index(named[0]) - (len(ref) - len(name)) if named else -1
        return history[position] if position >= 0 else None

    def refs_containing(self, commit: str) -> Sequence[str]:
        known, history = self.commit_of(commit), list(self._commits)
        descendants = history[history.index(known) :] if known else []
        return sorted(ref for ref, tip in self._refs.items() if tip in descendants)

    def saved_trees(self) -> Sequence[str]:
        return list(dict.fromkeys(reversed(self._commits.values())))

    def fork_point(self, ref: str) -> str | None:
        return self._commit(ref)  # every commit is an ancestor of HEAD

    def commits_since(self, ref: str) -> Sequence[str]:
        start, history = self._commit(ref), list(reversed(self._commits))
        return history[: history.index(start)] if start else []

    def is_git_tree(self, tree: str) -> bool:
        return tree in self._trees

    def entries(self, tree: str) -> Sequence[Entry]:
        blobs = self._tree(tree)
        return [Entry(path, _FILE_MODE, blobs[path]) for path in sorted(blobs, key=_encoded)]

    def diff(self, old: str, new: str) -> Sequence[ChangedPath]:
        before, after = self._tree(old), self._tree(new)
        return [
            ChangedPath(
                path, "deleted" if path not in after else "modified" if path in before else "added"
            )
            for path in sorted({*before, *after}, key=_encoded)
            if before.get(path) != after.get(path)
        ]

    def read(self, tree: str, path: str) -> bytes | None:
        blob = self._tree(tree).get(path)
        if blob is None:
            return None
        if blob not in self._blobs:
            raise TreeGoneError(f"The content of {path!r} in tree {tree} is not kept.")
        return self._blobs[blob]

    def read_many(
        self, places: Collection[tuple[str, str]]
    ) -> Mapping[tuple[str, str], bytes | None]:
        found = {}
        for place in places:
            with suppress(TreeGoneError):
                found[place] = self.read(*place)
        return found

    def _commit(self, ref: str) -> str | None:
        commit = self.commit_of(ref)
        if commit is None and ref != "HEAD":
            raise InputError(f"{ref!r} names no commit. Check the spelling, or fetch it first.")
        return commit

    def _tree(self, tree: str) -> Mapping[str, str]:
        if tree not in self._trees:
            raise TreeGoneError(f"Tree {tree} is not kept in this repository.")
        return self._trees[tree]

    def _untracked(self) -> list[str]:
        contents, tracked = self._files.contents, self._tree(self.tree_of("HEAD"))
        rules = {
            path.removesuffix(".gitignore"): GitIgnoreSpec.from_lines(
                content.decode("utf-8-sig", "surrogateescape").splitlines()
            )
            for path, content in contents.items()
            if path.rpartition("/")[2] == ".gitignore"
        }
        return [
            path
            for path in contents
            if path not in tracked and ".git" not in path.split("/")
            if not _is_ignored(path, rules)
        ]

    def _tracked_and(self, untracked: Iterable[str]) -> dict[str, bytes]:
        paths = {*self._tree(self.tree_of("HEAD")), *untracked}
        return {path: content for path, content in self._files.contents.items() if path in paths}

    def _keep(self, contents: Mapping[str, bytes]) -> str:
        blobs = {path: _object_id("blob", content) for path, content in contents.items()}
        for path, content in contents.items():
            if len(content) <= _LARGEST_KEPT:
                self._blobs[blobs[path]] = content
        tree = _tree_id(blobs)
        self._trees[tree] = blobs
        return tree


def _is_ignored(path: str, rules: Mapping[str, GitIgnoreSpec]) -> bool:
    """The deepest folder's rules decide, and nothing comes back from an ignored folder."""
    folders = [path[: end + 1] for end, character in enumerate(path) if character == "/"]
    for depth, step in enumerate([*folders, path]):
        answers = (
            rules[folder].check_file(step.removeprefix(folder)).include
            for folder in reversed(["", *folders[:depth]])
            if folder in rules
        )
        if next((answer for answer in answers if answer is not None), False):
            return True
    return False


def _tree_id(blobs: Mapping[str, str]) -> str:
    rows: dict[str, tuple[str, str]] = {}
    folders: dict[str, dict[str, str]] = {}
    for path, blob in blobs.items():
        name, slash, rest = path.partition("/")
        if slash:
            folders.setdefault(name, {})[rest] = blob
        else:
            rows[name] = (f"{_FILE_MODE} {name}\0", blob)
    for name, inner in folders.items():
        rows[f"{name}/"] = (f"40000 {name}\0", _tree_id(inner))  # git sorts a folder with its slash
    ordered = (rows[name] for name in sorted(rows, key=_encoded))
    return _object_id("tree", b"".join(_encoded(head) + bytes.fromhex(id) for head, id in ordered))


def _object_id(kind: str, content: bytes) -> str:
    return sha1(f"{kind} {len(content)}\0".encode() + content, usedforsecurity=False).hexdigest()


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
