"""What one hook must tell the next, where a host does not. It is private, and decides no verdict.

- The last refusal, since several hosts hand it back as if a person had typed it.
- Which settings file's hook is answering, since an event may arrive by two.
- Whatever a translator keeps, such as the agent's last message.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from upheld.adapters.own_files import make_private, take_lock
from upheld.adapters.work_trees import explaining_failures

_VERSION = 1
_ECHO_CHARS = 200
_SECONDS_AT_WORK = 600  # no hook takes longer
_SECONDS_BETWEEN_TWINS = 20
_SECONDS_KEPT = 30 * 24 * 60 * 60


class SessionMemory:
    def __init__(self, store: str, session: str) -> None:
        self._folder = os.path.join(store, "hosts")
        self._path = os.path.join(self._folder, session.encode()[-100:].hex() + ".json")

    def get(self, name: str, default: Any = None) -> Any:
        with self._opened() as kept:
            return kept.get(name, default)

    def put(self, name: str, value: Any) -> None:
        with self._opened() as kept:
            kept[name] = value

    def note_refusal(self, refusal: str) -> None:
        self.put("refusal", " ".join(refusal.split())[:_ECHO_CHARS])

    def is_our_refusal(self, prompt: str) -> bool:
        refusal = self.get("refusal")
        return bool(refusal) and refusal in " ".join(prompt.split())

    @contextmanager
    def answering(self, kind: str, source: str) -> Iterator[bool]:
        """False if a hook from another `source` is answering this kind of event, or just has.

        The claim soon lapses, so that the other takes over if the first is uninstalled.
        """
        name = f"answers {kind}"
        with self._opened() as kept:
            holder, until = kept.get(name, (source, 0))
            is_ours = holder == source or not 0 < until - time.time() <= _SECONDS_AT_WORK
            if is_ours:
                kept[name] = (source, time.time() + _SECONDS_AT_WORK)
        try:
            yield is_ours
        finally:
            if is_ours:
                self.put(name, (source, time.time() + _SECONDS_BETWEEN_TWINS))

    def forget_old_sessions(self) -> None:
        with suppress(OSError), os.scandir(self._folder) as files:
            for file in files:
                if time.time() - file.stat().st_mtime > _SECONDS_KEPT:
                    os.unlink(file.path)

    @contextmanager
    def _opened(self) -> Iterator[dict[str, Any]]:
        """A file that a killed hook left half written reads as an empty one."""
        with explaining_failures(self._folder), self._file() as file:
            take_lock(file.fileno())
            file.seek(0)
            before, kept = file.read(), {"version": _VERSION}
            with suppress(ValueError, KeyError, TypeError):
                kept = stored if (stored := json.loads(before))["version"] == _VERSION else kept
            yield kept
            if (after := json.dumps(kept)) != before:
                file.truncate(0)
                file.write(after)

    def _file(self) -> IO[str]:
        make_private(self._folder)
        return open(self._path, "a+", encoding="ascii", errors="replace")
