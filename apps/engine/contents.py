"""Reading a project's files: from git, many at a time, or from disk."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from attrs import frozen

from upheld.domain.errors import InputError
from upheld.ports.files import Files
from upheld.ports.workspace import Workspace

_MAX_TEXT_BYTES = 4 << 20


class Versions(NamedTuple):
    """None stands for no file."""

    before: bytes | None
    after: bytes | None


def changes_since(workspace: Workspace, base: str, tree: str) -> list[str]:
    """The paths that differ from `base`, less those that only `base` changed after the fork."""
    tree = workspace.completed(tree)
    changed = [change.path for change in workspace.diff(workspace.tree_of(base), tree)]
    if changed and base != "HEAD" and (fork := workspace.fork_point(base)):
        ours = {change.path for change in workspace.diff(workspace.tree_of(fork), tree)}
        return [path for path in changed if path in ours]
    return changed


def origins_since(workspace: Workspace, base: str, tree: str) -> dict[str, str]:
    """The same paths, each with the tree at the fork, which has its earlier content."""
    fork = base if base == "HEAD" else workspace.fork_point(base) or base
    return dict.fromkeys(changes_since(workspace, base, tree), workspace.tree_of(fork))


def versions_of(workspace: Workspace, origins: Mapping[str, str], tree: str) -> dict[str, Versions]:
    """Each path in its origin and in `tree`. One whose content is not kept is left out."""
    places = {(each, path) for path, origin in origins.items() for each in (origin, tree)}
    found = workspace.read_many(places)
    return {
        path: Versions(found[origin, path], found[tree, path])
        for path, origin in origins.items()
        if (origin, path) in found and (tree, path) in found
    }


def contents_of(
    workspace: Workspace, tree: str, paths: Collection[str]
) -> Mapping[str, bytes | None]:
    """None for a path that the tree lacks. One whose content is not kept is left out."""
    found = workspace.read_many([(tree, path) for path in paths])
    return {path: content for (_, path), content in found.items()}


@frozen
class ProjectFiles:
    """The files on disk, for readers to whom one that cannot be read is not there."""

    files: Files

    def names(self, folder: str) -> Sequence[str]:
        with suppress(InputError):
            return self.files.names(folder)
        return ()

    def text(self, path: str) -> str | None:
        with suppress(InputError):
            if (content := self.files.read(path, _MAX_TEXT_BYTES)) is not None:
                return content.decode("utf-8-sig", errors="replace")
        return None
