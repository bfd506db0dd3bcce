"""Gemini CLI.

- A stop's own text is all that was said in the turn, refused messages included. The last message
  is taken from the transcript.
- A subagent is the tool `invoke_agent`, and its calls look like its parent's. It stops by calling
  `complete_task`.
- No id pairs a tool's two events, and `PreCompress` fires before every request, so it is not used.
"""

import os
import re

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
    call_id_of,
    exit_code,
    filled,
    newest_lines,
    notice_of,
    refusal_of,
    table,
    text,
    will_change,
)

NAME = "gemini"

_SHELL = "run_shell_command"
_ENDING = (
    r"(?:\nExit Code: (?P<code>\d{1,9}))?(?P<signal>\nSignal: \S+)?(?P<left>\nBackground PIDs: .*)?"
    r"\nProcess Group PGID: \d+\s*(?:</untrusted_context>\s*)?\Z"
)
_START = r"(?:<untrusted_context>\s*)?Output: (?:\(empty\))?"
_ENDING_CHARS = 2000


def _session_of(payload: Payload) -> str:
    return text(payload, "session_id")


def _sandbox_of(payload: Payload, root: str) -> Confinement | None:
    """In a container, the hooks are inside it too. Only a sandbox for tools leaves them outside."""
    is_on = HOST.places.turn_on(root, "security", "toolSandboxing")
    return Confinement(read_only=(".gemini/",)) if is_on else None


def _events_of(payload: Payload, folder: str, memory: SessionMemory) -> list[events.Event]:
    agent = Agent(_session_of(payload), NAME)
    match payload.get("hook_event_name"):
        case "SessionStart":
            return [events.SessionStarts(agent)]
        case "BeforeAgent":
            memory.put("subagents", [])  # one that was interrupted never ended
            return [events.TurnBegins(agent, not memory.is_our_refusal(text(payload, "prompt")))]
        case "BeforeTool":
            return _tool_starts(payload, _acting(agent, memory), folder, memory)
        case "AfterTool":
            return _tool_ended(payload, _acting(agent, memory), memory)
        case "AfterAgent":
            message, model = _last_message(payload, memory)
            return [events.Stops(agent._replace(model=model), message, seconds=SECONDS_FOR_CHECKS)]
    return []


def _reply_to(payload: Payload, answer: Answer) -> Reply:
    name = payload.get("hook_event_name")
    output = filled(systemMessage=notice_of(answer))
    if refusal := refusal_of(answer):
        output |= {"decision": "block" if name == "AfterAgent" else "deny", "reason": refusal}
    if briefing := briefing_of(answer):
        output["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": briefing}
    return Reply((output,))


def _acting(main: Agent, memory: SessionMemory) -> Agent:
    """The parent waits while subagents work. Of several at once, none can be told apart."""
    running = memory.get("subagents", [])
    if not running:
        return main
    kind = running[0] if len(set(running)) == 1 else "subagent"
    return main._replace(name=f"{NAME}/{kind}", subagent=kind)


def _tool_starts(
    payload: Payload, agent: Agent, folder: str, memory: SessionMemory
) -> list[events.Event]:
    tool, arguments = text(payload, "tool_name"), table(payload, "tool_input")
    if tool in ("write_file", "replace"):
        return will_change(agent, folder, text(arguments, "file_path"))
    if tool == _SHELL or tool.startswith("mcp_"):
        command = text(arguments, "command") if tool == _SHELL else None
        within = os.path.join(folder, text(arguments, "dir_path") if command else "")
        return [events.CommandStarts(agent, _call_id(payload), command, os.path.normpath(within))]
    if tool == "invoke_agent":
        kind = text(arguments, "agent_name") or "subagent"
        memory.put("subagents", [*memory.get("subagents", []), kind])
    elif tool == "complete_task":
        speaker = agent if agent.subagent else agent._replace(subagent="subagent")
        return [events.Stops(speaker, "\n\n".join(_texts_in(arguments)))]
    return []


def _tool_ended(payload: Payload, agent: Agent, memory: SessionMemory) -> list[events.Event]:
    tool, arguments = text(payload, "tool_name"), table(payload, "tool_input")
    if tool == "invoke_agent":
        running, kind = memory.get("subagents", []), text(arguments, "agent_name")
        running = [*(each for each in running if each != kind), *[kind] * (running.count(kind) - 1)]
        memory.put("subagents", running)
    if tool.startswith("mcp_"):
        return [events.CommandEnded(agent, _call_id(payload), None)]
    if tool != _SHELL:
        return []
    told = text(table(payload, "tool_response"), "llmContent")
    ending = re.search(_ENDING, told[-_ENDING_CHARS:])
    goes_on = bool(ending["left"]) if ending else "Command moved to background" in told[:100]
    code = exit_code(int(ending["code"] or 0)) if ending and not ending["signal"] else None
    result = None
    if ending and code is not None:
        start = re.match(_START, told)
        output = told[start.end() if start else 0 : -len(ending[0])]
        result = CommandResult(code, output.encode(), complete=start is not None)
    return [
        events.CommandEnded(agent, _call_id(payload), text(arguments, "command"), result, goes_on)
    ]


def _call_id(payload: Payload) -> str:
    arguments = table(payload, "tool_input")
    return call_id_of(
        text(payload, "tool_name"), text(arguments, "command"), text(arguments, "dir_path")
    )


def _last_message(payload: Payload, memory: SessionMemory) -> tuple[str, str]:
    """The message and the model. Without a transcript, it is what was said since the last stop."""
    whole, judged = text(payload, "prompt_response"), memory.get("chars judged", 0)
    is_same_turn = bool(memory.get("refusal")) and judged < len(whole)
    memory.put("chars judged", len(whole))
    for line in newest_lines(text(payload, "transcript_path"), '"gemini"'):
        if line.get("type") == "gemini":
            message = text(line, "content")
            if message.strip() and whole.rstrip().endswith(message.rstrip()):
                return message, text(line, "model")
            break
    return (whole[judged:] if is_same_turn else whole), ""


def _texts_in(arguments: Payload) -> list[str]:
    """Each kind of subagent has its own shape of result."""
    parts = [arguments, *(table(arguments, name) for name in arguments)]
    return [words for part in parts for name in part if (words := text(part, name))]


HOST = Host(
    name=NAME,
    title="Gemini CLI",
    program="gemini",
    places=Places(
        local=".gemini/settings.json",
        shared=".gemini/settings.json",
        user_folder=".gemini",
        user_name="settings.json",
        home_moved_by="GEMINI_CLI_HOME",
        trust="trustedFolders.json",
        trust_moved_by="GEMINI_CLI_TRUSTED_FOLDERS_PATH",
        managed=(
            "/etc/gemini-cli/settings.json",
            "/Library/Application Support/GeminiCli/settings.json",
        ),
    ),
    session_of=_session_of,
    events_of=_events_of,
    reply_to=_reply_to,
    sandbox_of=_sandbox_of,
    subscriptions={
        "SessionStart": Subscription(),
        "BeforeAgent": TO_A_PROMPT,
        "BeforeTool": Subscription(
            tools="^(run_shell_command|write_file|replace|invoke_agent|complete_task|mcp_.*)$"
        ),
        "AfterTool": Subscription(tools="^(run_shell_command|invoke_agent|mcp_.*)$"),
        "AfterAgent": TO_A_STOP,
    },
    is_loose=True,
    ticks_per_second=1000,
    must_start_in_root=True,
    least_version="0.72.0",
    caveat="Gemini CLI runs a project's hooks only in a trusted folder, and from its root.",
)
