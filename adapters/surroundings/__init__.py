"""The Surroundings port, by looking at the disk and asking git."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from hashlib import new as new_hash
from stat import S_ISREG

from upheld.adapters.git.blobs import LARGEST_KEPT
from upheld.adapters.git.process import Git, records
from upheld.adapters.git.workspace import GitWorkspace
from upheld.adapters.surroundings.folders import has_newer_file
from upheld.adapters.surroundings.ignored import ignored_parts
from upheld.adapters.surroundings.programs import program_parts
from upheld.domain.surroundings.stamp import Part, PartKind


class DiskSurroundings:
    def __init__(self, workspace: GitWorkspace) -> None:
        self._workspace = workspace

    def programs(self, names: Collection[str], folder: str, search_path: str) -> Sequence[Part]:
        return [*program_parts(self._workspace.root, names, folder, search_path)]

    def ignored(self) -> Sequence[Part]:
        return [*ignored_parts(self._workspace.root, self._workspace.own_files)]

    def touched(self, also: Collection[str]) -> Sequence[Part]:
        blobs, object_format = self._workspace.last_hashed()
        parts = []
        for path in {*blobs, *also}:
            with suppress(OSError):
                place = os.path.join(self._workspace.root, path)
                status, digest = os.lstat(place), ""
                if object_format and S_ISREG(status.st_mode) and status.st_size <= LARGEST_KEPT:
                    digest = _blob_id(place, object_format)
                is_as_in_tree = path not in also and digest == blobs[path]
                digest = "" if is_as_in_tree else digest
                parts.append(Part(PartKind.BYTES, path, digest, status.st_ctime))
        return parts

    def has_changed(self, folder: str, since: float) -> bool:
        return has_newer_file(os.path.join(self._workspace.root, folder), since)

    def files_naming(self, word: str) -> Sequence[str]:
        search = ("grep", "--untracked", "--no-recurse-submodules", "-zlIwF", "-e", word)
        with Git(self._workspace.root).start(*search) as call:
            return records(call.output(may_find_nothing=True))


def _blob_id(place: str, object_format: str) -> str:
    with open(place, "rb") as file:
        content = file.read()
    return new_hash(object_format, b"blob %d\0%b" % (len(content), content)).hexdigest()
