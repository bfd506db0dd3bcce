"""Work trees, as git sees them.

Paths are relative to the root and use `/`. Bytes that are not UTF-8 stand in them as surrogates,
so pass a path through `canonical.escaped` before it enters a pin or a message.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from attrs import frozen


class Entry(NamedTuple):
    """A file, link or submodule in a tree. A tuple, because a tree has very many."""

    path: str
    mode: str  # 100644, 100755, 120000 or 160000
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class ChangedPath(NamedTuple):
    """A path that differs between two trees. A rename is a deletion and an addition."""

    path: str
    status: Literal["added", "modified", "deleted"]


@frozen
class Checkout:
    """Names one work tree of one clone, and gives away no path."""

    repository: str  # random; shared by a clone's worktrees, kept by a move, new in a new clone
    worktree: str  # empty for the main one


class Variant(NamedTuple):
    """A tree with some of its files put back or rewritten, as an experiment needs it."""

    tree: str
    undone: Mapping[str, str] = {}  # paths, each as the tree given here has it or lacks it
    rewritten: Mapping[str, bytes] = {}  # paths, with the content that they get instead
    is_clean: bool = False  # without ignored files, but for the installed dependencies
