"""Ending what runs in a copy, even if Upheld is killed outright.

Otherwise a test would go on writing in the copy while the next caller uses it. So a watcher joins
the process group of each command, and waits on a pipe that only Upheld holds open.
"""

import os
import shlex

# The outer brackets keep the watcher from being the command's child, which it might wait for.
_WATCHED = (
    "exec 3<&0 </dev/null; ( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); "
    "exec /bin/sh -c {line} 3<&-"
)


class Leash:
    def __init__(self) -> None:
        self.stdin, self._held = os.pipe()

    def around(self, line: str) -> str:
        """The line to run in a process group of its own, with `stdin` as its input."""
        return _WATCHED.format(line=shlex.quote(line))

    def drop(self) -> None:
        """Every command on this leash is ended, with all that it left in the background."""
        os.close(self._held)
        os.close(self.stdin)
