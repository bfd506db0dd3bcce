"""The clone's own remotes, refs and objects, through GitPython.

A batch is a commit with one file. Anyone may have made one, so its size is asked before it is read.
GitPython's `Repo` is not used: it reads refs from their files, and knows only SHA-1.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from git import Git, GitCommandError

from upheld.adapters.git.location import Location
from upheld.adapters.git.process import NO_HOOKS
from upheld.domain.errors import RemoteError
from upheld.domain.masking.shapes import redact

BATCH_FILE = "pins.jsonl"
SETTINGS = (
    "core.bigFileThreshold=32m",  # git streams a larger blob to disk
    "core.fsmonitor=",
    *NO_HOOKS,
)
VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_NO_REPLACE_OBJECTS": "1"}

_LONGEST_COMPLAINT = 600
_MAX_WRAPPER_BYTES = 64 << 10  # of a commit or a tree
# Pins name their own author and time. This way, one batch on one parent is always one commit.
_NOBODY = "Upheld <upheld@upheld.invalid> 946684800 +0000"
_COMMIT_START = re.compile(rb"tree ([0-9a-f]{40,64})\n(?:parent ([0-9a-f]{40,64})\n)?")


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except GitCommandError as error:
        raise RemoteError(f"git failed in this clone: {complaint_in(error.stderr)}") from None


class Clone:
    def __init__(self, location: Location) -> None:
        self.location = location
        self._git = Git(location.root)
        self._git.set_persistent_git_options(c=SETTINGS)
        # GitPython passes on every variable, and inside a git hook these name another repository.
        self._git.update_environment(
            GIT_DIR=location.git_dir,
            GIT_COMMON_DIR=location.common_dir,
            GIT_OBJECT_DIRECTORY=os.path.join(location.common_dir, "objects"),
            GIT_WORK_TREE=location.root,
            **VARIABLES,
        )

    def close(self) -> None:
        """Objects are read by long-lived processes. New ones start when they are next needed."""
        self._git.clear_cache()

    @_explaining_failure()
    def remotes(self) -> list[str]:
        return str(self._git.remote()).splitlines()

    @_explaining_failure()
    def url_of(self, remote: str) -> str:
        return str(self._git.ls_remote("--get-url", "--", remote))

    def push_urls_of(self, remote: str) -> list[str]:
        urls = self._git.remote("get-url", "--push", "--all", "--", remote, with_exceptions=False)
        return str(urls).splitlines()

    @_explaining_failure()
    def refs(self, prefix: str) -> dict[str, str]:
        """The tip of each ref under `prefix`."""
        listing = self._git.for_each_ref(prefix, format="%(refname) %(objectname)")
        return dict(line.split(" ") for line in listing.splitlines())

    def try_to_move(self, tips: Mapping[str, str]) -> None:
        moves = "".join(f"update {ref} {tip}\n" for ref, tip in tips.items())
        with as_input(moves.encode()) as feed, suppress(GitCommandError):
            self._git.update_ref(stdin=True, istream=feed)

    def clear_locks(self, prefix: str) -> None:
        """No other sync is running in this clone, so each of these was left by a killed one."""
        for lock in Path(self.location.common_dir, prefix).glob("*.lock"):
            lock.unlink(missing_ok=True)

    def history(self, tip: str, since: str | None) -> Sequence[str] | None:
        commits = [tip]
        while commits[-1] != since:
            start = _COMMIT_START.match(self._content(commits[-1], "commit") or b"")
            if start is None:
                return None
            if start[2] is None:
                break
            commits.append(start[2].decode())
        return commits[::-1]

    def read(self, commit: str, limit: int) -> bytes | None:
        start = _COMMIT_START.match(self._content(commit, "commit") or b"")
        if start is None or not self._fits(start[1].decode(), "tree", _MAX_WRAPPER_BYTES):
            return None
        return self._content(f"{commit}:{BATCH_FILE}", "blob", limit)

    def commit(self, parent: str | None, batch: bytes) -> str:
        blob = bytes.fromhex(self._store("blob", batch))
        tree = self._store("tree", f"100644 {BATCH_FILE}\0".encode() + blob)
        parents = f"parent {parent}\n" if parent else ""
        text = f"tree {tree}\n{parents}author {_NOBODY}\ncommitter {_NOBODY}\n\nPins\n"
        return self._store("commit", text.encode())

    @_explaining_failure()
    def _store(self, kind: str, content: bytes) -> str:
        with as_input(content) as feed:
            return str(self._git.hash_object(w=True, t=kind, stdin=True, istream=feed))

    def _content(self, name: str, kind: str, limit: int = _MAX_WRAPPER_BYTES) -> bytes | None:
        return self._git.get_object_data(name)[-1] if self._fits(name, kind, limit) else None

    def _fits(self, name: str, kind: str, limit: int) -> bool:
        try:
            _, found, size = self._git.get_object_header(name)
        except ValueError:  # there is no such object
            return False
        return found in (kind, kind.encode()) and size <= limit  # GitPython says str, gives bytes


@contextmanager
def as_input(content: bytes) -> Iterator[IO[bytes]]:
    with TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        yield file


def without_credentials(text: str) -> str:
    """The text, with no user, password or query in any URL."""
    text = re.sub(r"://\S*@", "://", text)
    return re.sub(r"(://[^\s?]*)\?[^\s']*", r"\1", text)


def complaint_in(text: str) -> str:
    """What git said, on one short line that repeats no credential."""
    return redact(without_credentials(" ".join(text.split())))[:_LONGEST_COMPLAINT]
