"""Reading a project's files: from git, in as few calls as the workspace allows, or from disk."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, cast

from upheld.domain.errors import InputError, TreeGoneError

if TYPE_CHECKING:
    from upheld.ports.files import Files
    from upheld.ports.workspace import BatchReader, PartialCheckout, ScatteredReader, Workspace

_MAX_TEXT_BYTES = 4 << 20
_MOST_SCATTERED = 100  # for more files, it is quicker to list their trees


class Versions(NamedTuple):
    """None stands for no file."""

    before: bytes | None
    after: bytes | None


def as_committed(workspace: "Workspace", tree: str) -> str:
    """The tree to compare with a commit. What a checkout merely leaves out is no change."""
    if hasattr(workspace, "completed"):
        return cast("PartialCheckout", workspace).completed(tree)
    return tree


def changes_since(workspace: "Workspace", base: str, tree: str) -> list[str]:
    """The paths that differ from `base`, less those that only `base` changed after the fork."""
    tree = as_committed(workspace, tree)
    changed = [change.path for change in workspace.diff(workspace.tree_of(base), tree)]
    if changed and base != "HEAD" and (fork := workspace.fork_point(base)):
        ours = {change.path for change in workspace.diff(workspace.tree_of(fork), tree)}
        return [path for path in changed if path in ours]
    return changed


def origins_since(workspace: "Workspace", base: str, tree: str) -> dict[str, str]:
    """The same paths, each with the tree at the fork, which has its earlier content."""
    fork = base if base == "HEAD" else workspace.fork_point(base) or base
    return dict.fromkeys(changes_since(workspace, base, tree), workspace.tree_of(fork))


def versions_of(
    workspace: "Workspace", origins: Mapping[str, str], tree: str
) -> dict[str, Versions]:
    """Each path in its origin and in `tree`. One whose content is not kept is left out."""
    places = {(each, path) for path, origin in origins.items() for each in (origin, tree)}
    found: dict[tuple[str, str], bytes | None] = {}
    if len(origins) <= _MOST_SCATTERED and hasattr(workspace, "read_scattered"):
        found.update(cast("ScatteredReader", workspace).read_scattered(places))
    lacking: dict[str, list[str]] = {}
    for each, path in sorted(places - found.keys()):
        lacking.setdefault(each, []).append(path)
    for each, paths in lacking.items():
        found |= {(each, p): content for p, content in contents_of(workspace, each, paths).items()}
    return {
        path: Versions(found[origin, path], found[tree, path])
        for path, origin in origins.items()
        if (origin, path) in found and (tree, path) in found
    }


def contents_of(
    workspace: "Workspace", tree: str, paths: Collection[str]
) -> Mapping[str, bytes | None]:
    """None for a path that the tree lacks. One whose content is not kept is left out."""
    contents: dict[str, bytes | None] = {}
    if paths and hasattr(workspace, "read_many"):
        with suppress(TreeGoneError):
            contents.update(cast("BatchReader", workspace).read_many(tree, paths))
        return contents
    for path in paths:
        with suppress(TreeGoneError):
            contents[path] = workspace.read(tree, path)
    return contents


class ProjectFiles(NamedTuple):
    """The files on disk, for readers to whom one that cannot be read is not there."""

    files: "Files"

    def names(self, folder: str) -> Sequence[str]:
        with suppress(InputError):
            return self.files.names(folder)
        return ()

    def text(self, path: str) -> str | None:
        with suppress(InputError):
            if (content := self.files.read(path, _MAX_TEXT_BYTES)) is not None:
                return content.decode("utf-8-sig", errors="replace")
        return None
