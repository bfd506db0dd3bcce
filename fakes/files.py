"""Files in a dictionary."""

import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import sha256

from upheld.domain.errors import InputError


class FakeFiles:
    """`contents` maps each path to its bytes. A folder exists while a file lies in it."""

    def __init__(self, contents: Mapping[str, bytes | str] | None = None) -> None:
        self.contents: dict[str, bytes] = {}
        self._writes: Counter[str] = Counter()
        for path, content in (contents or {}).items():
            self.write(path, content)

    def read(self, path: str, limit: int) -> bytes | None:
        if self.names(path):
            raise InputError(f"Cannot read {path}: it is not a regular file.")
        content = self.contents.get(posixpath.normpath(path))
        if content is not None and len(content) > limit:
            raise InputError(f"Cannot read {path}: it is larger than the limit of {limit:,} bytes.")
        return content

    def write(self, path: str, content: bytes | str) -> None:
        key = posixpath.normpath(path)
        if self.names(path):
            raise InputError(f"Cannot write {path}: it is not a regular file.")
        if any(key.startswith(f"{file}/") for file in self.contents):
            raise InputError(f"Cannot write {path}: Not a directory.")
        self.contents[key] = content.encode() if isinstance(content, str) else content
        self._writes[key] += 1

    def remove(self, path: str) -> None:
        """Delete the file, which must exist."""
        del self.contents[posixpath.normpath(path)]

    def is_plain_place(self, path: str) -> bool:
        return not self.names(path) and not any(path.startswith(f"{f}/") for f in self.contents)

    def set_executable(self, path: str, executable: bool) -> None:
        """Files in memory have no mode."""

    def stamp(self, path: str) -> str | None:
        key = posixpath.normpath(path)
        if key not in self.contents:
            return None
        # The digest notices a test that assigns to `contents` directly.
        return f"{self._writes[key]}:{sha256(self.contents[key]).hexdigest()}"

    def names(self, folder: str) -> Sequence[str]:
        key = posixpath.normpath(folder)
        prefix = "" if key == "." else posixpath.join(key, "")
        below = (path.removeprefix(prefix) for path in self.contents if path.startswith(prefix))
        return sorted({path.partition("/")[0] for path in below} - {"", ".."})
