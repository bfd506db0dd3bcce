from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from upheld.domain.trees import ChangedPath, Checkout, Entry


class Workspace(Protocol):
    """The work tree and its history. It changes neither.

    Each method raises WorkspaceError outside a repository. A `tree` is an id from `fingerprint`
    or `tree_of`; one that is no longer kept raises TreeGoneError.
    """

    def checkout(self) -> Checkout:
        """Which work tree this is."""

    def user_name(self) -> str | None:
        """The name that git would put on a commit, if one is set."""

    def names(self) -> tuple[str, str]:
        """The project's name, and the branch's, which is empty if none is checked out."""

    def fingerprint(self, disregard: Collection[str] = ()) -> str:
        """The git tree id of what is on disk.

        Untracked files count, unless they are ignored, are tools' droppings, or are test reports:
        `disregard` has the paths of those, or their folders, or patterns for them.
        """

    def completed(self, tree: str) -> str:
        """The current fingerprint, with what the checkout leaves out put back as git has it.

        That is what lies outside a sparse checkout, and submodules and LFS files not yet fetched.
        Compare this with a commit, since what a checkout merely leaves out is no change.
        """

    def tree_of(self, ref: str) -> str:
        """The tree of a commit. `HEAD` before the first commit is the empty tree.

        Raises InputError if `ref` names no commit.
        """

    def commit_of(self, ref: str) -> str | None:
        """The id of the commit that a ref or an abbreviated id names, if it names one."""

    def refs_containing(self, commit: str) -> Sequence[str]:
        """The sorted full names of the refs that reach `commit`, as last fetched or pushed.

        They are `HEAD`, branches, tags and remote-tracking refs. None reaches an unknown commit.
        """

    def saved_trees(self) -> Sequence[str]:
        """Those of the commits that were checked out last, and of the latest stashes."""

    def fork_point(self, ref: str) -> str | None:
        """The newest commit that `ref` and HEAD share, if any. Raises as `tree_of` does."""

    def commits_since(self, ref: str) -> Sequence[str]:
        """Those that HEAD reaches and `ref` does not, newest first. Raises as `tree_of` does."""

    def remove_stale_bytecode(self) -> bool:
        """Delete what Python would load in place of an edited source. Whether there was any."""

    def is_git_tree(self, tree: str) -> bool:
        """Whether committing the work would give this id. False when that cannot be told."""

    def entries(self, tree: str) -> Sequence[Entry]:
        """Everything in the tree, at any depth, in git's order."""

    def diff(self, old: str, new: str) -> Sequence[ChangedPath]:
        """The paths that differ between two trees, in git's order."""

    def read(self, tree: str, path: str) -> bytes | None:
        """A file's content, or None if the tree has no such file.

        Raises TreeGoneError for a large file whose content was hashed but not kept.
        """

    def read_many(
        self, places: Collection[tuple[str, str]]
    ) -> Mapping[tuple[str, str], bytes | None]:
        """As `read`, for each tree and path. What is no longer kept is left out."""
