"""Codex CLI. Its events and answers have Claude Code's shape, and its tools do not.

- A command's exit code is only in the transcript.
- Files are written by `apply_patch`, which may also be typed in the shell.
- Its sandbox keeps `.git` read-only for commands, so `upheld run` cannot record there. Hooks run
  outside the sandbox, and record the agent's own runs.
"""

import re

from upheld.domain.confinement import Confinement, Reach
from upheld.domain.journal import events
from upheld.domain.journal.events import Agent
from upheld.domain.shell.result import CommandResult
from upheld.hosts import claude_code
from upheld.hosts.host import TO_A_PROMPT, TO_A_STOP, Host, Places, Subscription
from upheld.hosts.memory import SessionMemory
from upheld.hosts.payloads import (
    SECONDS_FOR_CHECKS,
    Payload,
    exit_code,
    newest_line_anywhere,
    newest_lines,
    patched_paths,
    table,
    text,
    texts,
    will_change,
)

NAME = "codex"

_CUT = r"(?m)^Warning: truncated output|…\d+ \w+ truncated…|\.\.\. \d+ bytes omitted"


def _session_of(payload: Payload) -> str:
    return text(payload, "session_id")


def _sandbox_of(payload: Payload, root: str) -> Confinement | None:
    """Each turn's policy is in the transcript. Without one, it is taken to be the default."""
    turn = newest_line_anywhere(
        text(payload, "transcript_path"),
        '"sandbox_policy"',
        lambda line: line.get("type") == "turn_context",
    )
    policy = table(table(turn, "payload"), "sandbox_policy")
    # An external sandbox holds the whole client, and its hooks with it.
    if policy.get("type") in ("danger-full-access", "external-sandbox"):
        return None
    reach = Reach(texts(policy, "writable_roots"), network=policy.get("network_access") is True)
    return Confinement(
        read_only=(".codex/", ".agents", ".aws"),
        reach=reach,
        writes_project=policy.get("type") != "read-only",
    )


def _events_of(payload: Payload, folder: str, memory: SessionMemory) -> list[events.Event]:
    kind = text(payload, "agent_type")
    agent = Agent(
        session=_session_of(payload),
        name=f"{NAME}/{kind}" if kind else NAME,
        subagent=text(payload, "agent_id"),
        model=text(payload, "model"),
    )
    message = text(payload, "last_assistant_message")
    match payload.get("hook_event_name"):
        case "SessionStart" | "SubagentStart":
            return [events.SessionStarts(agent)]
        case "UserPromptSubmit" if not agent.subagent:
            return [events.TurnBegins(agent, not memory.is_our_refusal(text(payload, "prompt")))]
        case "PreToolUse":
            return _tool_starts(payload, agent, folder)
        case "PostToolUse" if payload.get("tool_name") != "apply_patch":
            return [_tool_ended(payload, agent)]
        case "PreCompact":
            return [events.WillCompact(agent)]
        case "Stop":
            return [events.Stops(agent, message, seconds=SECONDS_FOR_CHECKS)]
        case "SubagentStop" if agent.subagent:
            return [events.Stops(agent, message)]
    return []


def _tool_starts(payload: Payload, agent: Agent, folder: str) -> list[events.Event]:
    tool, call_id = text(payload, "tool_name"), text(payload, "tool_use_id")
    command = text(table(payload, "tool_input"), "command")
    # Typed in the shell, a patch gets no end of its own.
    if tool == "apply_patch" or (tool == "Bash" and command.startswith("apply_patch")):
        return will_change(agent, folder, *patched_paths(command))
    if tool == "Bash" or tool.startswith("mcp__"):
        return [events.CommandStarts(agent, call_id, command if tool == "Bash" else None, folder)]
    return []


def _tool_ended(payload: Payload, agent: Agent) -> events.CommandEnded:
    call_id = text(payload, "tool_use_id")
    if payload.get("tool_name") != "Bash":
        return events.CommandEnded(agent, call_id, None)
    command = text(table(payload, "tool_input"), "command")
    return events.CommandEnded(agent, call_id, command, _result(payload, call_id))


def _result(payload: Payload, call_id: str) -> CommandResult | None:
    """Without the transcript there is only the output, whose summary may still tell."""
    for line in newest_lines(text(payload, "transcript_path"), call_id) if call_id else ():
        item = table(table(line, "payload"), "item")
        if (item.get("type"), item.get("id")) == (
            "CommandExecution",
            call_id,
        ) and "exit_code" in item:
            if (code := exit_code(item["exit_code"])) is None:
                return None
            output, seconds = text(item, "aggregated_output"), table(item, "duration").get("secs")
            duration_ms = 1000 * seconds if isinstance(seconds, int) else 0
            is_whole = not re.search(_CUT, output)
            return CommandResult(code, output.encode(), is_whole, duration_ms=duration_ms)
    output = text(payload, "tool_response")
    return CommandResult(None, output.encode(), not re.search(_CUT, output))


HOST = Host(
    name=NAME,
    title="Codex CLI",
    program="codex",
    places=Places(
        local=".codex/hooks.json",
        shared=".codex/hooks.json",
        user_folder=".codex",
        user_name="hooks.json",
        moved_by="CODEX_HOME",
        trust="config.toml",
    ),
    session_of=_session_of,
    events_of=_events_of,
    reply_to=claude_code.HOST.reply_to,
    sandbox_of=_sandbox_of,
    subscriptions={
        "SessionStart": Subscription(),
        "SubagentStart": Subscription(),
        "UserPromptSubmit": TO_A_PROMPT,
        "PreToolUse": Subscription(tools="^(Bash|apply_patch|mcp__.*)$"),
        "PostToolUse": Subscription(tools="^(Bash|mcp__.*)$"),
        "Stop": TO_A_STOP,
        "SubagentStop": Subscription(),
        "PreCompact": Subscription(),
    },
    least_version="0.177.3",
    caveat="Codex skips a hook until you trust it. Start `codex` here, and approve the new hooks.",
)
