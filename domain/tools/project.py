"""What a tool reads of a project when `init` asks it for checks, and what it answers."""

import json
import posixpath
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Protocol

from attrs import field, frozen

from upheld.domain.documents import parse_jsonc, parse_toml
from upheld.domain.evidence.record import Kind
from upheld.domain.patterns import is_ignored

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
    """A check that a tool offers for one folder."""

    ecosystem: str  # tells two checks of one kind apart, as in `tests-node`
    kind: Kind
    run: str
    writes: tuple[str, ...] = ()  # patterns as in a .gitignore in that folder
    env: Mapping[str, str] = field(factory=dict)
    fills_gap: bool = False  # a task, which gives way to a usual command unless it is plain
    junit: str | None = None  # the reports that it writes: a path, folder or pattern from there
    source: str = "the usual command for this project's files"  # ends the words "Taken from"


@frozen
class Behind:
    """What a command line comes down to, once the project's scripts are followed."""

    commands: Sequence[str]  # those that do some work
    watches: bool  # one of them is known never to end
    builds_into: Sequence[str]  # the folders that known tools among them fill


Follower = Callable[[str, str], Behind]  # given a line, and the folder in which it starts


@frozen(eq=False)
class Folder:
    """One folder of a project. A file that is missing or malformed reads as empty."""

    _project: Project
    _follow: Follower
    path: str = "."

    def at(self, path: str) -> "Folder":
        return Folder(self._project, self._follow, self.path_of(path))

    def upwards(self) -> Iterator["Folder"]:
        """This folder, and then each one above it, as far as the root."""
        yield self
        if self.path != ".":
            yield from self.at("..").upwards()

    def holds_product(self, path: str) -> bool:
        """Whether that is a folder of the project's own code, and no example or build output."""
        is_own = all(map(_may_hold_source, path.split("/"))) and not self.ignores(f"{path}/")
        return path == "." or (is_own and bool(self.names(path)))

    def names(self, folder: str = ".") -> Sequence[str]:
        return self._project.names(self.path_of(folder))

    def has(self, *names: str) -> bool:
        """Whether any of `names` is directly in this folder."""
        return not set(names).isdisjoint(self.names())

    def text(self, path: str) -> str:
        return (self._project.text(self.path_of(path)) or "").removeprefix("\ufeff")

    def toml(self, path: str, *keys: str) -> Mapping[str, Any] | None:
        """The table that `keys` lead to, if there is one."""
        return toml_table(self.text(path), *keys)

    def json(self, path: str, *keys: str) -> Mapping[str, Any] | None:
        """The object that `keys` lead to, if there is one."""
        return _table(json.loads, self.text(path), keys)

    def jsonc(self, path: str, *keys: str) -> Mapping[str, Any] | None:
        """The same for JSON that may hold comments and trailing commas."""
        return _table(parse_jsonc, self.text(path), keys)

    def ignores(self, path: str) -> bool:
        """Whether the .gitignore here, or the root's, covers `path`."""
        at_root = Folder(self._project, self._follow).text(".gitignore")
        return is_ignored(self.text(".gitignore"), path) or is_ignored(
            at_root, posixpath.join(self.path, path)
        )

    def behind(self, line: str) -> Behind:
        return self._follow(line, self.path)

    def subfolders(self) -> list["Folder"]:
        return [
            self.at(name)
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

    def path_of(self, path: str) -> str:
        """The same path, from the root."""
        return posixpath.normpath(posixpath.join(self.path, path))


def toml_table(text: str, *keys: str) -> Mapping[str, Any] | None:
    return _table(parse_toml, text.removeprefix("\ufeff"), keys)


def strings(value: object) -> list[str]:
    """A setting that may be one string, or a list of them."""
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]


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
