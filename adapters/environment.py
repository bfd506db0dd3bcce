"""The Environment port: this process's variables, and the `.env` files in and above a work tree."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from upheld.adapters.git.process import Git
from upheld.adapters.process import inherited_environment
from upheld.domain.errors import WorkspaceError
from upheld.domain.masking.secrets import is_env_file
from upheld.domain.tool_artifacts import MARKERS

_MAX_FILE_BYTES = 1 << 20
_DEPTH_ALWAYS_SEARCHED = 3
_MOST_NAMES = 100_000  # deeper folders are searched until this many names have been seen
_NEVER_SEARCHED = (".git", "node_modules", "__pycache__")


class ProcessEnvironment:
    def __init__(self, root: Callable[[], str]) -> None:
        self._root = root

    def variables(self) -> Mapping[str, str]:
        return inherited_environment()

    def env_files(self) -> Sequence[bytes]:
        try:
            root = self._root()
        except WorkspaceError:
            return []
        contents = []
        for path in filter(os.path.isfile, (*_below(root), *_above(root))):  # a pipe would wait
            with suppress(OSError), open(path, "rb") as file:
                contents.append(file.read(_MAX_FILE_BYTES))
        return contents

    def is_committed(self, text: str, ref: str) -> bool:
        if "\n" in text or ref.startswith("-"):
            return False
        with suppress(WorkspaceError, UnicodeEncodeError):
            git = Git(self._root(), GIT_NO_LAZY_FETCH="1")
            # Other users can read a process's arguments, so the text goes to standard input.
            git.run("grep", "-qIF", "-f", "-", ref, "--", feed=os.fsencode(text))
            return True
        return False


def _below(root: str) -> Iterator[str]:
    """Nearest first. Git cannot be asked: it looks in no ignored folder, and in no submodule."""
    waiting, seen = deque([(root, 0)]), 0
    while waiting:
        folder, depth = waiting.popleft()
        if depth > _DEPTH_ALWAYS_SEARCHED and seen > _MOST_NAMES:
            return
        with suppress(OSError), os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
            seen += len(entries)
            if depth and not entries.keys().isdisjoint(MARKERS):
                continue
            for name, entry in entries.items():
                if entry.is_dir(follow_symlinks=False):
                    if name not in _NEVER_SEARCHED:
                        waiting.append((entry.path, depth + 1))
                elif is_env_file(name):
                    yield entry.path


def _above(folder: str) -> Iterator[str]:
    """Loaders look upwards, as from a worktree inside the main one."""
    while (parent := os.path.dirname(folder)) != folder:
        folder = parent
        yield os.path.join(folder, ".env")
