"""The entries by which a host's settings start Upheld's hook, and how to know them again."""

import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from upheld.hosts.host import Host
from upheld.hosts.registry import CLAUDE_CODE

Handler = dict[str, Any]
Entries = dict[str, dict[str, Any]]  # for each event, what to add to its list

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


def entries_for(host: Host, *, portable: bool, for_user: bool = False) -> Entries:
    entries = {}
    for event, wanted in host.subscriptions.items():
        handler = {
            "type": "command",
            "command": launch_line(options_for(host, event, for_user), portable=portable),
            "timeout": wanted.seconds * host.ticks_per_second,
        }
        matcher: Handler = {"matcher": wanted.tools} if wanted.tools else {}
        entries[event] = matcher | (handler if host.is_flat else {"hooks": [handler]})
    return entries


def options_for(host: Host, event: str, for_user: bool) -> list[str]:
    """Lines from two files must differ, so that the hook can tell one event that came twice."""
    if host is CLAUDE_CODE:  # it runs identical lines once
        return []
    return [
        *("--host", host.name),
        *(() if host.names_events else ("--event", event)),
        *(("--from", "user") if for_user else ()),
    ]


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
