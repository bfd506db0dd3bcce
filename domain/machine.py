"""What Upheld needs of the machine that it runs on."""

import re
from collections.abc import Mapping

from attrs import frozen

Version = tuple[int, ...]

LEAST_GIT = (2, 25)
LEAST_GIT_FOR_SYNC = (2, 29)
_WAL_RESET_MENDED: Mapping[Version, Version] = {(3, 44): (3, 44, 6), (3, 50): (3, 50, 7)}
# Network file systems, and the folders that a container or a virtual machine shares with its host.
_SHARED = (
    r"nfs\d?|cifs|smb\w*|afpfs|webdav|9p|drvfs|virtiofs|vboxsf|prl_fs|fakeowner"
    r"|fuse\.(?:sshfs|grpcfuse|osxfs|vmhgfs-fuse)"
)


@frozen
class Machine:
    git: Version
    sqlite: Version
    file_system: str  # that of the ledger's folder; empty if it is not known
    stores: Mapping[str, int]  # the bytes on disk of each store that exists, by its name

    @property
    def shares_ledger(self) -> bool:
        """SQLite's write-ahead log needs all of a file's users to be on one kernel."""
        return bool(re.fullmatch(_SHARED, self.file_system))

    @property
    def has_wal_reset_bug(self) -> bool:
        """It was mended in 3.51.3, and in the last releases of two older lines."""
        return self.sqlite < _WAL_RESET_MENDED.get(self.sqlite[:2], (3, 51, 3))


def version_in(text: str) -> Version:
    found = re.search(r"\d+(?:\.\d+){1,2}", text)
    return tuple(map(int, found[0].split("."))) if found else ()


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


def file_system_of(path: str, mounts: str) -> str:
    """By the output of `mount`, as Linux or macOS writes it. The innermost mount decides."""
    found = re.findall(r"(?m)^.+? on (/.*?) (?:type (\S+) \(|\((\w+)[,)])", mounts)
    kinds = {place.rstrip("/"): on_linux or on_mac for place, on_linux, on_mac in found}
    around = [place for place in kinds if f"{path}/".startswith(f"{place}/")]
    return kinds[max(around, key=len)] if around else ""
