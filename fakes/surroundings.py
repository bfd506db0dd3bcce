"""Surroundings that a test sets by hand."""

import re
from collections.abc import Collection, Sequence

from upheld.domain.canonical import digest
from upheld.domain.surroundings.relevance import kind_of_ignored
from upheld.domain.surroundings.stamp import Part, PartKind
from upheld.fakes.clock import FakeClock
from upheld.fakes.files import FakeFiles


class FakeSurroundings:
    """Empty at first. Each method that changes it is dated by the clock."""

    def __init__(self, files: FakeFiles, clock: FakeClock) -> None:
        self._files = files
        self._clock = clock
        self._parts: dict[str, Part] = {}
        self._edited_at: dict[str, float] = {}

    def put_program(self, name: str, version: str) -> None:
        self._put(PartKind.PROGRAM, name, version)

    def install(self, folder: str, *packages: str) -> None:
        self._put(PartKind.PACKAGES, f"{folder}/", " ".join(sorted(packages)))
        self.edit_within(folder)

    def edit_within(self, folder: str) -> None:
        """Change an installed package's file, and not the installer's list."""
        self._edited_at[f"{folder}/"] = self._clock.now().timestamp()

    def put_ignored(self, path: str, content: str | None) -> None:
        """None removes it."""
        if kind := kind_of_ignored(path):
            self._put(kind, path, content)

    def touch(self, path: str) -> None:
        """Write a file of the tree, and leave it as it was."""
        self._put(PartKind.BYTES, path, "")

    def programs(self, names: Collection[str], folder: str, search_path: str) -> Sequence[Part]:
        return [part for part in self._of(PartKind.PROGRAM) if part.name in names]

    def ignored(self) -> Sequence[Part]:
        return self._of(*set(PartKind) - {PartKind.PROGRAM, PartKind.BYTES})

    def touched(self, also: Collection[str]) -> Sequence[Part]:
        return self._of(PartKind.BYTES)

    def has_changed(self, folder: str, since: float) -> bool:
        return self._edited_at.get(folder, 0) > since

    def files_naming(self, word: str) -> Sequence[str]:
        pattern = re.compile(rb"\b%b\b" % re.escape(word.encode()))
        return [path for path, content in self._files.contents.items() if pattern.search(content)]

    def _of(self, *kinds: PartKind) -> list[Part]:
        return [part for part in self._parts.values() if part.kind in kinds]

    def _put(self, kind: PartKind, name: str, content: str | None) -> None:
        now, is_deep = self._clock.now().timestamp(), kind is PartKind.PACKAGES
        part = Part(kind, name, digest(content) if content else "", now, is_deep)
        self._parts[part.key] = part
        if content is None:
            del self._parts[part.key]
