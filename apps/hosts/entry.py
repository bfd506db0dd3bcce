"""`upheld hook`: one payload on standard input, and the host's own kind of reply.

This runs on every tool call. What cannot matter is dropped before the gate or any host's module is
imported, so the little that this takes to know of the hosts is here.
"""

import json
import os
import sys
import time

from upheld.domain.shell.read_only import plainly_reads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from upheld.domain.confinement import Confinement
    from upheld.domain.journal.events import Answer, Event
    from upheld.engine.facade import Engine
    from upheld.engine.record.dispatch import Gate
    from upheld.hosts.host import Host
    from upheld.hosts.memory import SessionMemory
    from upheld.hosts.payloads import Reply

    Payload = Mapping[str, Any]

MAX_EVENT_BYTES = 64 << 20
_SMALL_EVENT_BYTES = 1 << 20  # too few to be dense, so the limit on that need not be imported
_FILE_CLOCK_TICK = 0.01  # seconds, at most
HOST_NAMES = ("claude-code", "codex", "gemini", "copilot", "opencode", "cursor")
_SHELL_TOOLS = ("Bash", "bash", "run_shell_command", "Shell")
_SAME_EVENT = {
    "agentstop": "stop",
    "afteragent": "stop",
    "session.created": "sessionstart",
    "userpromptsubmitted": "userpromptsubmit",
    "beforesubmitprompt": "userpromptsubmit",
}
_STOPS = ("stop", "subagentstop", "taskcompleted")
_HEED_THE_SANDBOX = (*_STOPS, "sessionstart", "subagentstart")


def main(arguments: "list[str] | None" = None) -> int:
    """Never raises, and never refuses by accident. `arguments` are those after `hook`."""
    arguments = sys.argv[2:] if arguments is None else arguments
    options = dict(zip(arguments[::2], arguments[1::2], strict=False))
    host, payload = options.get("--host", ""), {}
    try:
        payload = {"hook_event_name": options.get("--event")} | json.loads(_read_payload())
        host = _host_of(payload, host)
        if _kind_of(payload) in _STOPS:
            _unwind_on_sigterm()
        reply = reply_to(payload, host=host)
        return _print(reply) if reply else 0
    except (Exception, KeyboardInterrupt) as error:
        print(json.dumps(failure_output(error, host, payload)), flush=True)
        return 0


def reply_to(
    payload: "Payload", *, host: str = "", engine: "Engine | None" = None
) -> "Reply | None":
    """What `upheld hook` answers to a host's payload. None if it does not concern Upheld.

    `host` is as for `--host`. Without an `engine`, the payload's folder says which work tree.
    """
    host = _host_of(payload, host)
    return None if _cannot_matter(payload) else _reply_to(host, payload, engine)


def _read_payload() -> bytes:
    data = sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)
    if len(data) > MAX_EVENT_BYTES:
        raise ValueError(f"The event is over the limit of {MAX_EVENT_BYTES >> 20} MiB.")
    if len(data) > _SMALL_EVENT_BYTES:
        from upheld.domain.documents import refuse_dense

        refuse_dense(data.decode("latin-1"), "The event")
    return data


def _host_of(payload: "Payload", named: str) -> str:
    """Other hosts run Claude Code's settings too, whose lines name no host."""
    if "cursor_version" in payload:
        return "cursor"
    if named:
        if named not in HOST_NAMES:
            from upheld.domain.errors import InputError

            raise InputError(f"No host is called {named!r}. Choose from: {', '.join(HOST_NAMES)}.")
        return named
    if "COPILOT_CLI" in os.environ and "timestamp" in payload:
        return "copilot"
    is_codex = os.path.basename(str(payload.get("transcript_path"))).startswith("rollout-")
    return "codex" if is_codex else "claude-code"


def _cannot_matter(payload: "Payload") -> bool:
    # This client is a reviewer, and the review judges it.
    if "UPHELD_PHASE" in os.environ or "GEMINI_CLI_UPHELD_PHASE" in os.environ:
        return True
    tool = payload.get("tool_name") or payload.get("toolName")
    arguments = payload.get("tool_input") or payload.get("toolArgs")
    if tool not in _SHELL_TOOLS or not isinstance(arguments, dict):
        return False
    return plainly_reads(str(arguments.get("command", "")))


def _reply_to(host_name: str, payload: "Payload", engine: "Engine | None") -> "Reply | None":
    from upheld.adapters.work_trees import watched_root

    # Cursor starts a user's hooks in its own folder, and may leave `cwd` empty.
    named = [payload.get("cwd"), *(payload.get("workspace_roots") or ())]
    folders = [str(each) for each in named if each]
    if engine:
        places = [(each, engine.gate.root) for each in folders or [engine.gate.root]]
    else:
        watched = ((each, watched_root(each)) for each in folders or [os.getcwd()])
        places = [(each, root) for each, root in watched if root]
    if not places:
        return None
    folder, root = places[0]
    from upheld.hosts.payloads import refusal_of

    host = _load(host_name)
    memory = _memory_of(root, host.session_of(payload), engine)
    source = "an engine" if engine else " ".join(sys.orig_argv)
    with memory.answering(_kind_of(payload), source=source) as is_ours:
        found = host.events_of(payload, folder, memory) if is_ours else []
        if not found:
            return None
        if _kind_of(payload) in _HEED_THE_SANDBOX and (box := host.sandbox_of(payload, root)):
            found = _sandboxed(found, box)
        answer = _handle(found, engine.gate if engine else _gate_at(root))
    if _kind_of(payload) == "stop":
        memory.note_refusal(refusal_of(answer))
    elif _kind_of(payload) == "sessionstart":
        memory.forget_old_sessions()
    elif _kind_of(payload) == "userpromptsubmit":
        time.sleep(_FILE_CLOCK_TICK)  # or an edit that follows at once is dated before the turn
    return host.reply_to(payload, answer)


def _kind_of(payload: "Payload") -> str:
    """The same for an event, whichever of its names a settings file knows it by."""
    name = str(payload.get("hook_event_name")).lower()
    return _SAME_EVENT.get(name, name)


def _memory_of(root: str, session: str, engine: "Engine | None") -> "SessionMemory":
    """An engine shares it with the installed hooks, unless its work tree is on no disk."""
    from upheld.adapters.work_trees import store_of, watched_root
    from upheld.hosts.memory import SessionMemory

    if engine is None or watched_root(root) == root:
        return SessionMemory(store_of(root), session)
    from upheld.hosts.memory_off_disk import MemoryOffDisk

    return MemoryOffDisk(engine, session)


def _gate_at(root: str) -> "Gate":
    from upheld.wiring import real_gate

    return real_gate(root, guarded_files)


def _handle(found: "list[Event]", gate: "Gate") -> "Answer":
    """One payload may be several events, as a patch of several files is."""
    briefing = list[str]()
    for event in found:
        answer = gate.handle(event)
        briefing += answer.briefing
        if answer.refusal:
            break
    return answer._replace(briefing=tuple(briefing))


def _load(host_name: str) -> "Host":
    """One host, without the registry, which loads them all."""
    module = f"upheld.hosts.{host_name.replace('-', '_')}"
    __import__(module)
    host: Host = sys.modules[module].HOST
    return host


def guarded_files(root: str) -> list[str]:
    """The registry's, which is loaded only if the gate asks."""
    from upheld.hosts import registry

    return registry.guarded_files(root)


def _sandboxed(found: "list[Event]", sandbox: "Confinement") -> "list[Event]":
    from upheld.hosts.registry import with_settings_read_only

    sandbox = with_settings_read_only(sandbox)
    return [
        each._replace(agent=each.agent._replace(is_sandboxed=True, sandbox=sandbox))
        for each in found
    ]


def _print(reply: "Reply") -> int:
    for output in filter(None, reply.outputs):
        print(json.dumps(output), flush=True)
    if reply.error:
        print(reply.error, file=sys.stderr, flush=True)
    return reply.exit_code


def failure_output(error: BaseException, host: str, payload: "Payload") -> "dict[str, Any]":
    """It imports nothing, since an import may be what failed."""
    cause = ascii(f"{type(error).__name__}: {error}"[:500])[1:-1]
    is_stop = not payload or _kind_of(payload) in _STOPS
    lost = "nothing was verified" if is_stop else "this step was not recorded"
    notice = f"Upheld failed, so {lost}. {cause} See `upheld doctor`."
    shapes = {"copilot": {"type": "progress", "message": notice}, "opencode": {"notice": notice}}
    return shapes.get(host, {"systemMessage": notice})


def _unwind_on_sigterm() -> None:
    """Leave by an exception, so that a running check's process group is ended too."""
    import signal

    def unwind(*_: object) -> None:
        raise KeyboardInterrupt("the client ended the hook.")

    signal.signal(signal.SIGTERM, unwind)
