"""The Journal port, as a folder with one file for each session. Every hook loads this."""

import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from upheld.adapters.own_files import locked, make_private
from upheld.adapters.work_trees import explaining_failures
from upheld.domain.errors import LedgerError

MAX_BYTES = 64 << 20  # of one file; each stop shortens a journal to a single line
_SUFFIX = ".jsonl"
_NAME_CHARS = 64


class _TooLargeError(LedgerError):
    pass


class FileJournal:
    """Writers take one lock. Readers need none, since a file only grows or is replaced whole."""

    def __init__(self, folder: Callable[[], str]) -> None:
        self._folder = folder

    def append(self, session: str, line: bytes) -> None:
        # The leading break parts this line from half of one that a killed writer left.
        with self._locked(), open(self._path(_file_name(session)), "ab") as file:
            file.write(b"\n" + line)

    def read(self, session: str) -> Sequence[bytes]:
        return self._lines(_file_name(session))

    def condense(self, session: str, first: Sequence[bytes], summary: bytes) -> None:
        with self._locked():
            lines = self.read(session)
            if lines[: len(first)] == list(first):
                self._replace(_file_name(session), b"\n".join([summary, *lines[len(first) :]]))

    def others(self, session: str) -> Iterator[Sequence[bytes]]:
        own = _file_name(session)
        for name in self._newest_first():
            with suppress(_TooLargeError):  # only its own session is refused
                if name != own:
                    yield self._lines(name)

    def forget(self, keep: int) -> None:
        with self._locked():
            for name in self._newest_first()[keep:]:
                os.unlink(self._path(name))

    def read_note(self) -> bytes:
        return self._content("note")

    def write_note(self, content: bytes) -> None:
        with self._locked():
            self._replace("note", content)

    def _path(self, name: str) -> str:
        return os.path.join(self._folder(), name)

    def _lines(self, name: str) -> list[bytes]:
        return [line for line in self._content(name).split(b"\n") if line]

    def _content(self, name: str) -> bytes:
        with (
            explaining_failures(self._folder()),
            suppress(FileNotFoundError),
            open(self._path(name), "rb") as file,
        ):
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise _TooLargeError(
                    f"{file.name} is over the limit of {MAX_BYTES:,} bytes. Delete it, and start "
                    "a new session."
                )
            return file.read()
        return b""

    def _replace(self, name: str, content: bytes) -> None:
        with open(self._path("draft"), "wb") as draft:
            draft.write(content)
        os.replace(draft.name, self._path(name))

    def _newest_first(self) -> list[str]:
        written = {}
        with explaining_failures(self._folder()), suppress(FileNotFoundError):
            for name in os.listdir(self._folder()):
                with suppress(FileNotFoundError):  # forgotten meanwhile
                    written[name] = os.stat(self._path(name)).st_mtime_ns
        sessions = (name for name in written if name.endswith(_SUFFIX))
        return sorted(sessions, key=written.__getitem__, reverse=True)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with explaining_failures(self._folder()):
            make_private(self._folder())
            with locked(self._path("lock")):
                yield


def _file_name(session: str) -> str:
    """A host's id may hold any text. The checksum tells apart those that are spelt alike here."""
    safe = "".join(c if c.isascii() and c.isalnum() else "-" for c in session[:_NAME_CHARS])
    return f"{safe}-{zlib.crc32(session.encode(errors='replace')):08x}{_SUFFIX}"
