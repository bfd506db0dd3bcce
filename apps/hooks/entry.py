"""`upheld hook`: one event on standard input, at most one JSON object on standard output.

This runs on every tool call. What cannot matter is dropped before the engine is imported.
"""

import json
import os
import sys

from upheld.domain.shell.read_only import plainly_reads

MAX_EVENT_BYTES = 64 << 20
_SMALL_EVENT_BYTES = 1 << 20  # too few to be dense, so the limit on that need not be imported
STOPS = ("Stop", "SubagentStop", "TaskCompleted")
_REFUSED = 2  # the client takes this exit code for a refusal


def main() -> int:
    """Never raises, and never refuses by accident."""
    name = None
    try:
        event = json.loads(_read_event())
        name = event.get("hook_event_name")
        answer = _answer(event)
    except (Exception, KeyboardInterrupt) as error:
        cause = ascii(f"{type(error).__name__}: {error}"[:500])[1:-1]
        outcome = "nothing was verified" if name in (None, *STOPS) else "this step was not recorded"
        answer = {"systemMessage": f"Upheld failed, so {outcome}. {cause} See `upheld doctor`."}
    if name == "TaskCompleted" and "reason" in answer:  # it has no JSON for a refusal
        print(answer["reason"], file=sys.stderr, flush=True)
        return _REFUSED
    if answer:
        print(json.dumps(answer), flush=True)
    return 0


def _read_event() -> bytes:
    data = sys.stdin.buffer.read(MAX_EVENT_BYTES)
    if len(data) > _SMALL_EVENT_BYTES:
        from upheld.domain.documents import refuse_dense

        refuse_dense(data.decode("latin-1"), "The event")
    return data


def _answer(event: "dict[str, object]") -> "dict[str, object]":
    if "UPHELD_PHASE" in os.environ:  # this client is a reviewer, and the review judges it
        return {}
    tool = event.get("tool_input")
    command = tool.get("command", "") if isinstance(tool, dict) else ""
    if event.get("tool_name") == "Bash" and plainly_reads(str(command)):
        return {}
    from upheld.hooks.roots import watched_root

    root = watched_root(str(event.get("cwd") or os.getcwd()))
    if root is None:
        return {}
    from upheld.wiring import real_workspace

    workspace = real_workspace(root)
    with workspace.looking_ahead(event.get("hook_event_name") == "Stop"):
        from upheld.hooks.events import answer

        return answer(event, root, workspace)
