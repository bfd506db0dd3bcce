"""Files on disk. Each is written aside, so that it takes its real name whole."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from upheld.domain.errors import InputError

_ABSENT = (FileNotFoundError, NotADirectoryError)


class DiskFiles:
    """`root` is asked only for a relative path, so absolute ones work outside a repository."""

    def __init__(self, root: Callable[[], str]) -> None:
        self._root = root

    def read(self, path: str, limit: int) -> bytes | None:
        with self._located(path, "read") as place:
            if (status := _status(place)) is None:
                return None
            _require_regular(status)
            with open(place, "rb") as file:
                content = file.read(limit + 1 if status.st_size <= limit else 0)
        if max(len(content), status.st_size) > limit:
            raise InputError(f"Cannot read {path}: it is larger than the limit of {limit:,} bytes.")
        return content

    def write(self, path: str, content: bytes) -> None:
        with self._located(path, "write") as place:
            target = os.path.realpath(place)  # a symbolic link stays a link
            folder = os.path.dirname(target)
            if old := _status(target):
                _require_regular(old)
            os.makedirs(folder, exist_ok=True)
            with draft_in(folder, content, 0o600 if old else 0o666) as draft:
                if old:
                    os.chmod(draft, stat.S_IMODE(old.st_mode))
                os.replace(draft, target)

    def stamp(self, path: str) -> str | None:
        with self._located(path, "read") as place:
            status = _status(place)
        if status is None or stat.S_ISDIR(status.st_mode):
            return None
        return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"

    def names(self, folder: str) -> Sequence[str]:
        with self._located(folder, "list") as place:
            try:
                return sorted(os.listdir(place))
            except _ABSENT:
                return []

    def is_plain_place(self, path: str) -> bool:
        with self._located(path, "read") as place:
            if os.path.realpath(place) != os.path.join(os.path.realpath(self._root()), path):
                return False
            try:
                return stat.S_ISREG(os.lstat(place).st_mode)
            except _ABSENT as absence:
                return isinstance(absence, FileNotFoundError)  # else a file stands in its way

    def remove(self, path: str) -> None:
        with self._located(path, "remove") as place:
            os.unlink(place)

    def set_executable(self, path: str, executable: bool) -> None:
        with self._located(path, "write") as place:
            mode = stat.S_IMODE(os.stat(place).st_mode) & ~0o111
            os.chmod(place, mode | (mode & 0o444) >> 2 if executable else mode)

    @contextmanager
    def _located(self, path: str, verb: str) -> Iterator[str]:
        """Where `path` is on disk. The system's refusals to work there become InputError."""
        if "\0" in path:
            raise InputError(f"Cannot {verb} {path!r}: a path cannot hold a null character.")
        place = path if os.path.isabs(path) else os.path.join(self._root(), path)
        try:
            yield place
        except OSError as error:
            raise InputError(f"Cannot {verb} {path}: {error.strerror or error}.") from error


@contextmanager
def draft_in(folder: str, content: bytes, mode: int) -> Iterator[str]:
    """The path of a new file that holds `content`. Rename or link it: it is gone afterwards."""
    path = os.path.join(folder, f".upheld-{os.urandom(8).hex()}.tmp")
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        yield path
    finally:
        with suppress(FileNotFoundError):
            os.unlink(path)


def _status(place: str) -> os.stat_result | None:
    try:
        return os.stat(place)
    except _ABSENT:
        return None


def _require_regular(status: os.stat_result) -> None:
    # Opening a named pipe could wait for ever, and a device must never be replaced.
    if not stat.S_ISREG(status.st_mode):
        raise OSError("it is not a regular file")
