"""OpenCode. It has no command hooks, so `setup/opencode_plugin.js` starts the hook.

The plugin names the handler that was called, and passes on its `input` and `output`. It adds what
it has seen of the session: its root, its kind of agent, its model and its last message.
"""

import os

from upheld.domain.journal import events
from upheld.domain.journal.events import Agent, Answer
from upheld.domain.shell.result import CommandResult
from upheld.hosts.host import Host, Places
from upheld.hosts.memory import SessionMemory
from upheld.hosts.payloads import (
    SECONDS_FOR_CHECKS,
    Payload,
    Reply,
    briefing_of,
    exit_code,
    filled,
    notice_of,
    patched_paths,
    refusal_of,
    table,
    text,
    will_change,
)

NAME = "opencode"

_FILE_TOOLS = ("write", "edit", "multiedit", "patch", "apply_patch")
# Any other tool, such as an MCP server's, may write anything.
_WRITE_NOTHING = frozenset(
    """codesearch glob grep invalid list lsp question read skill task todoread todowrite webfetch
    websearch""".split()  # noqa: SIM905
)


def _session_of(payload: Payload) -> str:
    return text(payload, "session_id")


def _events_of(payload: Payload, folder: str, memory: SessionMemory) -> list[events.Event]:
    subagent, kind = text(payload, "agent_id"), text(payload, "agent_type")
    name = f"{NAME}/{kind or 'subagent'}" if subagent else NAME
    agent = Agent(_session_of(payload), name, subagent, text(payload, "model"))
    match payload.get("hook_event_name"):
        case "session.created":
            return [events.SessionStarts(agent)]
        case "chat.message" if not subagent:
            return [events.TurnBegins(agent, not memory.is_our_refusal(text(payload, "prompt")))]
        case "tool.execute.before":
            return _tool_starts(table(payload, "input"), table(payload, "output"), agent, folder)
        case "tool.execute.after":
            return _tool_ended(table(payload, "input"), table(payload, "output"), agent)
        case "experimental.session.compacting":
            return [events.WillCompact(agent)]
        case "stop":
            return [events.Stops(agent, text(payload, "message"), seconds=SECONDS_FOR_CHECKS)]
    return []


def _reply_to(payload: Payload, answer: Answer) -> Reply:
    output = filled(
        refusal=refusal_of(answer), briefing=briefing_of(answer), notice=notice_of(answer)
    )
    return Reply((output,))


def _tool_starts(call: Payload, given: Payload, agent: Agent, folder: str) -> list[events.Event]:
    tool, arguments = text(call, "tool"), table(given, "args")
    if tool in _FILE_TOOLS:
        paths = (text(arguments, "filePath"), *patched_paths(text(arguments, "patchText")))
        return will_change(agent, folder, *paths)
    if tool in _WRITE_NOTHING:
        return []
    command = text(arguments, "command") if tool == "bash" else None
    within = os.path.normpath(os.path.join(folder, text(arguments, "workdir")))
    return [events.CommandStarts(agent, text(call, "callID"), command, within)]


def _tool_ended(call: Payload, told: Payload, agent: Agent) -> list[events.Event]:
    tool, facts = text(call, "tool"), table(told, "metadata")
    if tool in {*_FILE_TOOLS, *_WRITE_NOTHING}:
        return []
    command = text(table(call, "args"), "command") if tool == "bash" else None
    result = None
    if (code := exit_code(facts.get("exit"))) is not None:
        # Once output is cut, even the file that it is saved in may lack its end.
        result = CommandResult(code, text(told, "output").encode(), not facts.get("truncated"))
    return [events.CommandEnded(agent, text(call, "callID"), command, result)]


HOST = Host(
    name=NAME,
    title="OpenCode",
    program="opencode",
    places=Places(
        local=".opencode/plugins/upheld.local.js",
        shared=".opencode/plugins/upheld.js",
        user_folder=".config",
        user_name="opencode/plugins/upheld.js",
        moved_by="XDG_CONFIG_HOME",
    ),
    session_of=_session_of,
    events_of=_events_of,
    reply_to=_reply_to,
    sandbox_of=lambda payload, root: None,
    least_version="1.19.5",
)
