"""The command by which a host starts Upheld's hook, and how to know it again."""

import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

Handler = dict[str, Any]

# -E and -P keep PYTHONPATH and the project's folder off sys.path. `-c` imports less than `-m`.
LAUNCH = ("-E", "-P", "-c", "from upheld.__main__ import main; raise SystemExit(main())")

_PORTABLE = "command -v upheld >/dev/null || exit 0; exec upheld hook"
_WRITTEN_BY_HAND = r"(\S*/)?(python[\d.]* (-\w+ )*-m )?upheld hook"


def launch_line(options: Sequence[str] = (), *, portable: bool) -> str:
    """One shell line, since several clients drop a separate list of `args`.

    A portable one is for files that reach other machines, and does nothing where Upheld is missing.
    The other starts this very installation, and needs no PATH.
    """
    own = "exec " + shlex.join([sys.executable, *LAUNCH, "hook"])
    return " ".join([_PORTABLE if portable else own, *options])


def words(handler: Handler) -> tuple[str, ...]:
    """The program that a handler starts, and its arguments up to the options of `hook`."""
    command = re.sub(r"(?<= hook)( --(host|event|from) [\w.-]+)+$", "", str(handler.get("command")))
    with suppress(ValueError):  # an open quote
        return tuple(shlex.split(command.removeprefix("exec ")))
    return (command,)


def is_portable(handler: Handler) -> bool:
    return words(handler) == words({"command": _PORTABLE})


def is_ours(handler: Handler) -> bool:
    """Whether it starts Upheld's hook, from any installation, and does nothing else."""
    said = words(handler)
    return (
        is_portable(handler)
        or said[1:] == (*LAUNCH, "hook")
        or re.fullmatch(_WRITTEN_BY_HAND, " ".join(said)) is not None
    )
