"""Ending a command when Upheld ends, even if it is killed outright.

A watcher joins the command's process group, and waits on a pipe that only Upheld holds open. If the
pipe closes without a word, the watcher ends the group.
"""

import os
import shlex
from collections.abc import Sequence
from contextlib import suppress

from upheld.adapters.process import GRACE_SECONDS

# The outer brackets keep the watcher from being the command's child, which it might wait for.
_WATCHED = (
    "exec 3<&0 </dev/null; ( (read -r _ <&3 || {{ {ending}; }}) >/dev/null 2>&1 & ); "
    "exec {command} 3<&-"
)
_AT_ONCE = "kill -s KILL 0"
_GENTLY = f"trap '' TERM; kill -s TERM 0; sleep {GRACE_SECONDS:.0f}; {_AT_ONCE}"


class KillOnExit:
    """With `gently`, commands get a moment to tidy up."""

    def __init__(self, *, gently: bool) -> None:
        self.stdin, self._held = os.pipe()
        self._ending = _GENTLY if gently else _AT_ONCE

    def around(self, argv: Sequence[str]) -> list[str]:
        """What to start in a process group of its own, with `stdin` as its input."""
        return ["/bin/sh", "-c", _WATCHED.format(ending=self._ending, command=shlex.join(argv))]

    def spare(self) -> None:
        """Let what one finished command left in the background go on."""
        with suppress(OSError):
            os.write(self._held, b"\n")

    def close(self) -> None:
        """End every watched command that was not spared, with all that it left running."""
        os.close(self._held)
        os.close(self.stdin)
