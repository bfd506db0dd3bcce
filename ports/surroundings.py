from collections.abc import Collection, Sequence
from typing import Protocol

from upheld.domain.surroundings.stamp import Part


class Surroundings(Protocol):
    """What lies around the tree, as it is on disk now. Nothing is run to find out."""

    def programs(self, names: Collection[str], folder: str, search_path: str) -> Sequence[Part]:
        """Those of the programs that are found from that folder, and the packages that they see."""

    def ignored(self) -> Sequence[Part]:
        """What the fingerprint leaves out, less caches and logs. A folder's name ends in `/`."""

    def touched(self, also: Collection[str]) -> Sequence[Part]:
        """The files that the last fingerprint had to read, and `also` these.

        Where git has filters, a file has a digest if they alter it, or if it was asked for.
        """

    def has_changed(self, folder: str, since: float) -> bool:
        """Whether a file anywhere in a deep part was written after that time. It is slow."""

    def files_naming(self, word: str) -> Sequence[str]:
        """The files of the tree that hold the word."""
