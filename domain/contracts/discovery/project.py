"""What discovery reads, and what each ecosystem answers."""

import json
import posixpath
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, Protocol

from attrs import field, frozen
from pathspec import GitIgnoreSpec

from upheld.domain.documents import parse_toml

_MAX_FOLDERS = 500  # looked into by one search
_NOT_THE_PRODUCT = frozenset(
    {"__pycache__", "node_modules", "site-packages", "third_party", "vendor", "venv"}
    | {"build", "dist", "target"}
    | {"doc", "docs", "example", "examples", "fixtures", "testdata"}
)


class Project(Protocol):
    """A work tree's files. Paths start from its root."""

    def names(self, folder: str) -> Sequence[str]:
        """What is directly in the folder, where "." is the root. Empty if it is no folder."""

    def text(self, path: str) -> str | None:
        """The file's content, or None if there is none to read."""


@frozen
class Proposal:
    """A check that an ecosystem offers for one folder."""

    kind: Literal["tests", "lint", "types", "build"]
    run: str
    writes: tuple[str, ...] = ()  # patterns as in a .gitignore in that folder
    env: Mapping[str, str] = field(factory=dict)


@frozen
class Folder:
    """One folder of a project. A file that is missing or malformed reads as empty."""

    project: Project
    path: str = "."

    def names(self, folder: str = ".") -> Sequence[str]:
        return self.project.names(self._from_root(folder))

    def has(self, *names: str) -> bool:
        """Whether any of `names` is directly in this folder."""
        return not set(names).isdisjoint(self.names())

    def text(self, path: str) -> str:
        return (self.project.text(self._from_root(path)) or "").removeprefix("\ufeff")

    def toml(self, path: str, *keys: str) -> Mapping[str, Any] | None:
        """The table that `keys` lead to, if there is one."""
        return _table(parse_toml, self.text(path), keys)

    def json(self, path: str, *keys: str) -> Mapping[str, Any] | None:
        """The object that `keys` lead to, if there is one."""
        return _table(json.loads, self.text(path), keys)

    def ignores(self, path: str) -> bool:
        """Whether the .gitignore here, or the root's, covers `path`."""
        return _covers(self.text(".gitignore"), path) or _covers(
            Folder(self.project).text(".gitignore"), posixpath.join(self.path, path)
        )

    def subfolders(self) -> list["Folder"]:
        return [
            Folder(self.project, self._from_root(name))
            for name in self.names()
            if _may_hold_source(name) and self.names(name) and not self.ignores(f"{name}/")
        ]

    def walk(self, start: str = ".") -> Iterator[str]:
        """The paths below `start`, nearest first, leaving out dependencies and build output."""
        waiting = deque([start])
        for _ in range(_MAX_FOLDERS):
            if not waiting:
                return
            folder = waiting.popleft()
            names = self.names(folder)
            if "pyvenv.cfg" in names:
                continue
            for name in filter(_may_hold_source, names):
                path = posixpath.normpath(posixpath.join(folder, name))
                yield path
                if "." not in name:
                    waiting.append(path)

    def _from_root(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.path, path))


def _may_hold_source(name: str) -> bool:
    return name.isprintable() and not name.startswith(".") and name not in _NOT_THE_PRODUCT


def _table(parse: Callable[[str], Any], text: str, keys: Sequence[str]) -> Mapping[str, Any] | None:
    try:
        value = parse(text)
    except (ValueError, RecursionError):
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else None


def _covers(gitignore: str, path: str) -> bool:
    try:
        return GitIgnoreSpec.from_lines(gitignore.splitlines()).match_file(path)
    except ValueError:
        return False
