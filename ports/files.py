from collections.abc import Sequence
from typing import Protocol


class Files(Protocol):
    """Files as they are on disk now, ignored ones too. Paths start from the work tree's root.

    Each method raises InputError, naming the path, when the system refuses.
    """

    def read(self, path: str, limit: int) -> bytes | None:
        """The content, or None if there is no such file. Over `limit` bytes is an InputError."""

    def write(self, path: str, content: bytes) -> None:
        """Replace or create the file, and its folders. A reader sees all of it or none."""

    def stamp(self, path: str) -> str | None:
        """A token that changes whenever the file is written, or None if there is no such file."""

    def names(self, folder: str) -> Sequence[str]:
        """What is directly in the folder, sorted. Empty if there is no such folder."""

    def is_plain_place(self, path: str) -> bool:
        """Whether it is a regular file, or could become one, with no link on the way to it."""

    def remove(self, path: str) -> None:
        """Delete the file, which must exist."""

    def set_executable(self, path: str, executable: bool) -> None:
        """Let the file be run, or no longer."""
