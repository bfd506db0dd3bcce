"""Which events start the hook, and by what command."""

import re
import shlex
import sys
from contextlib import suppress
from typing import Any, NamedTuple

Handler = dict[str, Any]


class Subscription(NamedTuple):
    timeout: int = 60  # seconds
    tools: str | None = None


# Tools that only read start no process. An MCP tool may do anything.
_MAY_WRITE = "^(Bash|Monitor|Write|Edit|MultiEdit|NotebookEdit|mcp__.*)$"
_MAY_RUN = "^(Bash|mcp__.*)$"

EVENTS = {
    "SessionStart": Subscription(),
    "SubagentStart": Subscription(),
    "UserPromptSubmit": Subscription(timeout=30),
    "PreToolUse": Subscription(tools=_MAY_WRITE),
    "PostToolUse": Subscription(tools=_MAY_RUN),
    "PostToolUseFailure": Subscription(tools=_MAY_RUN),
    "Stop": Subscription(timeout=600),
    "SubagentStop": Subscription(),
    "TaskCompleted": Subscription(),
    "PreCompact": Subscription(),
}

# For files that reach other machines. Where Upheld is missing, it does nothing.
PORTABLE: Handler = {"command": "command -v upheld >/dev/null || exit 0; exec upheld hook"}

# -E and -P keep PYTHONPATH and the project's folder off sys.path. `-c` imports less than `-m`.
LAUNCH = ("-E", "-P", "-c", "from upheld.__main__ import main; raise SystemExit(main())")

_WRITTEN_BY_HAND = r"(\S*/)?(python[\d.]* (-\w+ )*-m )?upheld hook"


def this_installation() -> Handler:
    """One shell line that needs no PATH. Several clients drop a separate list of `args`."""
    return {"command": "exec " + shlex.join([sys.executable, *LAUNCH, "hook"])}


def groups(handler: Handler) -> dict[str, dict[str, Any]]:
    """For each event, the entry to add to its list in a settings file."""
    return {
        event: ({"matcher": tools} if tools else {})
        | {"hooks": [{"type": "command", **handler, "timeout": timeout}]}
        for event, (timeout, tools) in EVENTS.items()
    }


def words(handler: Handler) -> tuple[str, ...]:
    """The program that a handler starts, and its arguments."""
    command, args = str(handler.get("command")), handler.get("args")
    if isinstance(args, list):
        return (command, *map(str, args))
    with suppress(ValueError):  # an open quote
        return tuple(shlex.split(command.removeprefix("exec ")))
    return (command,)


def is_ours(handler: Handler) -> bool:
    """Whether it starts Upheld's hook, from any installation, and does nothing else."""
    said = words(handler)
    return (
        said == words(PORTABLE)
        or said[1:] == (*LAUNCH, "hook")
        or re.fullmatch(_WRITTEN_BY_HAND, " ".join(said)) is not None
    )
