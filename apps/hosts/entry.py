"""`upheld hook`: one payload on standard input, at most one JSON object on standard output.

This runs on every tool call. What cannot matter is dropped before the gate is imported.
"""

import json
import os
import sys

from upheld.domain.shell.read_only import plainly_reads

MAX_EVENT_BYTES = 64 << 20
_SMALL_EVENT_BYTES = 1 << 20  # too few to be dense, so the limit on that need not be imported
_STOPS = ("Stop", "SubagentStop", "TaskCompleted")


def main() -> int:
    """Never raises, and never refuses by accident."""
    name = None
    try:
        payload = json.loads(_read_payload())
        name = payload.get("hook_event_name")
        return 0 if _cannot_matter(payload) else _answer(payload)
    except (Exception, KeyboardInterrupt) as error:
        cause = ascii(f"{type(error).__name__}: {error}"[:500])[1:-1]
        lost = "nothing was verified" if name in (None, *_STOPS) else "this step was not recorded"
        notice = f"Upheld failed, so {lost}. {cause} See `upheld doctor`."
        print(json.dumps({"systemMessage": notice}), flush=True)
        return 0


def _read_payload() -> bytes:
    data = sys.stdin.buffer.read(MAX_EVENT_BYTES)
    if len(data) > _SMALL_EVENT_BYTES:
        from upheld.domain.documents import refuse_dense

        refuse_dense(data.decode("latin-1"), "The event")
    return data


def _cannot_matter(payload: "dict[str, object]") -> bool:
    if "UPHELD_PHASE" in os.environ:  # this client is a reviewer, and the review judges it
        return True
    tool_input = payload.get("tool_input")
    command = tool_input.get("command", "") if isinstance(tool_input, dict) else ""
    return payload.get("tool_name") == "Bash" and plainly_reads(str(command))


def _answer(payload: "dict[str, object]") -> int:
    from upheld.adapters.work_trees import watched_root

    root = watched_root(str(payload.get("cwd") or os.getcwd()))
    if root is None:
        return 0
    from upheld.hosts import claude_code
    from upheld.wiring import real_gate

    event = claude_code.event_of(payload, root)
    if event is None:
        return 0
    if payload.get("hook_event_name") in _STOPS:
        _unwind_on_sigterm()
    answer = real_gate(root, claude_code.guarded_files(root)).handle(event)
    if answer.shell_setup:
        claude_code.set_up_shell(answer.shell_setup)
    reply = claude_code.reply_to(payload, answer)
    if reply.output:
        print(json.dumps(reply.output), flush=True)
    if reply.error:
        print(reply.error, file=sys.stderr, flush=True)
    return reply.exit_code


def _unwind_on_sigterm() -> None:
    """Leave by an exception, so that a running check's process group is ended too."""
    import signal

    def unwind(*_: object) -> None:
        raise KeyboardInterrupt("the client ended the hook.")

    signal.signal(signal.SIGTERM, unwind)
