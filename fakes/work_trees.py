"""A machine with no links, on which the engine's work tree is `/project`."""

import posixpath
from collections.abc import Mapping, Sequence
from typing import Any

_ROOT = "/project"


class FakeWorkTrees:
    def __init__(self) -> None:
        self.programs = {"sh": "/bin/sh"}  # those on the PATH
        self.changed: dict[str, float] = {}  # by path; any other file is ancient
        self.unwatched: list[str] = []  # the roots of work trees that have no contract
        self._others: dict[str, Mapping[str, Any]] = {}

    def add(self, root: str, ports: Mapping[str, Any]) -> None:
        """Put another work tree at `root`."""
        self._others[root] = ports

    def root(self) -> str:
        return _ROOT

    def home(self) -> str:
        return "/home"

    def real_path(self, path: str) -> str:
        return posixpath.normpath(path)

    def program_file(self, name: str) -> str | None:
        return self.programs.get(name)

    def changed_at(self, path: str) -> float:
        return self.changed.get(path, 0)

    def root_around(self, path: str) -> str | None:
        root = self.repository_around(path)
        return None if root in self.unwatched else root

    def repository_around(self, path: str) -> str | None:
        inside, roots = self.real_path(path) + "/", (_ROOT, *self._others, *self.unwatched)
        return max((root for root in roots if inside.startswith(root + "/")), key=len, default=None)

    def guarded(self) -> Sequence[str]:
        return ["/home/.config/upheld", f"{_ROOT}/.git/upheld"]

    def ports_at(self, root: str) -> Mapping[str, Any]:
        return self._others[root]
