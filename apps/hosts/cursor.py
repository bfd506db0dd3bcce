"""Cursor. This is written from its documentation, and has not been tried with the real client.

A stop does not carry the last message, so that is kept from `afterAgentResponse`. Cursor may also
run Claude Code's settings, and has no limit on refusals there.
"""

import os

from upheld.domain.confinement import Confinement
from upheld.domain.journal import events
from upheld.domain.journal.events import Agent, Answer
from upheld.domain.shell.result import CommandResult
from upheld.hosts.host import TO_A_PROMPT, TO_A_STOP, Host, Places, Subscription
from upheld.hosts.memory import SessionMemory
from upheld.hosts.payloads import (
    SECONDS_FOR_CHECKS,
    Payload,
    Reply,
    briefing_of,
    exit_code,
    filled,
    refusal_of,
    table,
    text,
    will_change,
)

NAME = "cursor"

_FILE_TOOLS = ("Write", "Delete")


def _session_of(payload: Payload) -> str:
    return text(payload, "parent_conversation_id") or text(payload, "conversation_id")


def _sandbox_of(payload: Payload, root: str) -> Confinement | None:
    """No event says whether its sandbox is on, and by default it is."""
    return Confinement()


def _events_of(payload: Payload, folder: str, memory: SessionMemory) -> list[events.Event]:
    agent = Agent(_session_of(payload), NAME, model=text(payload, "model"))
    is_complete = payload.get("status", "completed") == "completed"
    match text(payload, "hook_event_name").lower():
        case "sessionstart":
            return [events.SessionStarts(agent)]
        case "beforesubmitprompt" | "userpromptsubmit":
            memory.put("message", "")
            return [events.TurnBegins(agent, not memory.is_our_refusal(text(payload, "prompt")))]
        case "pretooluse":
            return _tool_starts(payload, agent, folder)
        case "posttooluse" | "posttoolusefailure" if payload.get("tool_name") not in _FILE_TOOLS:
            return [_tool_ended(payload, agent)]
        case "afteragentresponse":
            memory.put("message", text(payload, "text"))
        case "precompact":
            return [events.WillCompact(agent)]
        case "stop" if is_complete:
            return [events.Stops(agent, memory.get("message", ""), seconds=SECONDS_FOR_CHECKS)]
        case "subagentstop" if is_complete:
            kind = text(payload, "subagent_type") or "subagent"
            own_id = text(payload, "subagent_id") or kind
            speaker = agent._replace(name=f"{NAME}/{kind}", subagent=own_id)
            return [events.Stops(speaker, text(payload, "summary"))]
    return []


def _reply_to(payload: Payload, answer: Answer) -> Reply:
    """A stop has no way to tell the person anything. `upheld status` has the receipt."""
    name, refusal = text(payload, "hook_event_name").lower(), refusal_of(answer)
    if name == "pretooluse":
        denial = {"permission": "deny", "agent_message": refusal, "user_message": refusal}
        return Reply((denial if refusal else {},))
    return Reply((filled(followup_message=refusal, additional_context=briefing_of(answer)),))


def _tool_starts(payload: Payload, agent: Agent, folder: str) -> list[events.Event]:
    tool, arguments = text(payload, "tool_name"), table(payload, "tool_input")
    if tool in _FILE_TOOLS:
        return will_change(agent, folder, text(arguments, "file_path") or text(arguments, "path"))
    if tool != "Shell" and not tool.startswith("MCP"):
        return []
    within = os.path.join(folder, text(arguments, "working_directory") or text(arguments, "cwd"))
    call_id = text(payload, "tool_use_id")
    return [events.CommandStarts(agent, call_id, _command(payload), os.path.normpath(within))]


def _tool_ended(payload: Payload, agent: Agent) -> events.CommandEnded:
    told, result = table(payload, "tool_output"), None
    if (code := exit_code(told.get("exitCode"))) is not None:
        output = "\n".join(
            filter(None, (text(told, name) for name in ("output", "stdout", "stderr")))
        )
        result = CommandResult(code, output.encode())
    return events.CommandEnded(agent, text(payload, "tool_use_id"), _command(payload), result)


def _command(payload: Payload) -> str | None:
    is_shell = payload.get("tool_name") == "Shell"
    return text(table(payload, "tool_input"), "command") if is_shell else None


_TO_RUNS = Subscription(tools="^(Shell|MCP.*)$")

HOST = Host(
    name=NAME,
    title="Cursor",
    program="cursor",
    places=Places(
        local=".cursor/hooks.json",
        shared=".cursor/hooks.json",
        user_folder=".cursor",
        user_name="hooks.json",
    ),
    session_of=_session_of,
    events_of=_events_of,
    reply_to=_reply_to,
    sandbox_of=_sandbox_of,
    subscriptions={
        "sessionStart": Subscription(),
        "beforeSubmitPrompt": TO_A_PROMPT,
        "preToolUse": Subscription(tools="^(Shell|Write|Delete|MCP.*)$"),
        "postToolUse": _TO_RUNS,
        "postToolUseFailure": _TO_RUNS,
        "afterAgentResponse": Subscription(),
        "stop": TO_A_STOP,
        "subagentStop": Subscription(),
        "preCompact": Subscription(),
    },
    is_flat=True,
    caveat="These hooks have not been tried with Cursor itself. It cannot show the receipt, "
    "so read that with `upheld status`.",
)
