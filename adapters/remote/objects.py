"""Batches as git objects. Anyone may have made one, so its size is asked before it is read."""

import re
from collections.abc import Sequence

from upheld.adapters.remote.process import Clone

BATCH_FILE = "pins.jsonl"

_MAX_WRAPPER_BYTES = 64 << 10  # of a commit or a tree
# Pins name their own author and time. This way, one batch on one parent is always one commit.
_NOBODY = "Upheld <upheld@upheld.invalid> 946684800 +0000"
_COMMIT_START = re.compile(rb"tree ([0-9a-f]{40,64})\n(?:parent ([0-9a-f]{40,64})\n)?")


class Objects:
    def __init__(self, clone: Clone) -> None:
        self._clone = clone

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

    def _store(self, kind: str, content: bytes) -> str:
        return self._clone.run("hash-object", "-w", "-t", kind, "--stdin", feed=content)

    def _content(self, name: str, kind: str, limit: int = _MAX_WRAPPER_BYTES) -> bytes | None:
        return self._clone.git.get_object_data(name)[-1] if self._fits(name, kind, limit) else None

    def _fits(self, name: str, kind: str, limit: int) -> bool:
        try:
            _, found, size = self._clone.git.get_object_header(name)
        except ValueError:  # there is no such object
            return False
        return found in (kind, kind.encode()) and size <= limit  # GitPython says str, gives bytes
