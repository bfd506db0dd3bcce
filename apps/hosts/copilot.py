"""GitHub Copilot CLI.

It also runs Claude Code's project settings, and then sends a near copy of Claude Code's payload.
So a field is looked up in either spelling, `toolName` or `tool_name`.

- The last message and the model are only in the transcript, which is written a little late.
- A command's exit code ends its text, and no id pairs a tool's two events.
- A subagent has a session id of its own, and its stop is reported twice.
"""

import os
import re
import time
from contextlib import suppress
from datetime import datetime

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
    newest_line_anywhere,
    newest_lines,
    notice_of,
    patched_paths,
    refusal_of,
    saved_output,
    table,
    text,
    will_change,
)

NAME = "copilot"

_FILE_TOOLS = ("create", "edit", "write", "apply_patch", "str_replace_editor")
# Any other tool, such as an MCP server's, may write anything.
_WRITE_NOTHING = frozenset(
    """agent ask_user glob grep list_bash read read_bash report_intent rg skill sql stop_bash task
    update_todo view web_fetch web_search""".split()  # noqa: SIM905
)
_ENDING = r"\n?<shellId: \S+ completed with exit code (\d{1,9})>\s*\Z"
_SAVED = r"Output too large to read at once[^\n]*? Saved to: ([^\n]+)"
_ENDING_CHARS = 200
_LOOKS_AT_TRANSCRIPT, _SECONDS_BETWEEN_LOOKS = 100, 0.05


def _session_of(payload: Payload) -> str:
    fields = _in_one_spelling(payload)
    return text(fields, "parentagentid") or text(fields, "sessionid")


def _sandbox_of(payload: Payload, root: str) -> Confinement | None:
    transcript = text(_in_one_spelling(payload), "transcriptpath")
    has_applied = newest_line_anywhere(transcript, '"sandboxApplied":"true"', bool)
    is_on = has_applied or HOST.places.turn_on(root, "sandbox", "enabled")
    return Confinement() if is_on else None


def _events_of(payload: Payload, folder: str, memory: SessionMemory) -> list[events.Event]:
    fields = _in_one_spelling(payload)
    kind, subagent = text(fields, "agenttype"), text(fields, "agentid")
    agent = Agent(_session_of(payload), f"{NAME}/{kind}" if kind else NAME, subagent)
    match text(fields, "hookeventname").lower():
        case "sessionstart" | "subagentstart":
            return [events.SessionStarts(agent)]
        case "userpromptsubmitted" | "userpromptsubmit" if not subagent:
            prompt = text(fields, "prompt")
            is_report = prompt.lstrip().startswith("<system_notification>")
            return [events.TurnBegins(agent, not (is_report or memory.is_our_refusal(prompt)))]
        case "pretooluse":
            return _tool_starts(fields, agent, folder)
        case "posttooluse" | "posttoolusefailure":
            return _tool_ended(fields, agent)
        case "precompact":
            return [events.WillCompact(agent)]
        case "agentstop" | "stop" if not subagent:
            message, model = _last_message(fields, memory)
            return [events.Stops(agent._replace(model=model), message, seconds=SECONDS_FOR_CHECKS)]
        case "subagentstop" if subagent:
            message = text(fields, "response") or text(fields, "lastassistantmessage")
            return [events.Stops(agent, message)]
    return []


def _reply_to(payload: Payload, answer: Answer) -> Reply:
    """Only a line of progress reaches the person."""
    output = filled(additionalContext=briefing_of(answer))
    if refusal := refusal_of(answer):
        is_tool = text(payload, "hook_event_name").lower() == "pretooluse"
        denial = {"permissionDecision": "deny", "permissionDecisionReason": refusal}
        output |= denial if is_tool else {"decision": "block", "reason": refusal}
    notice = notice_of(answer)
    return Reply(({"type": "progress", "message": notice} if notice else {}, output))


def _in_one_spelling(payload: Payload) -> Payload:
    return {name.replace("_", "").lower(): value for name, value in payload.items()}


def _tool_starts(fields: Payload, agent: Agent, folder: str) -> list[events.Event]:
    tool, arguments = text(fields, "toolname").lower(), _arguments(fields)
    if tool in _FILE_TOOLS:
        patch = text(fields, "toolargs") or text(fields, "toolinput") or text(arguments, "input")
        named = (text(arguments, "path"), text(arguments, "file_path"), *patched_paths(patch))
        return [] if arguments.get("command") == "view" else will_change(agent, folder, *named)
    if tool in _WRITE_NOTHING:
        return []
    return [events.CommandStarts(agent, _call_id(fields), _command(fields), folder)]


def _tool_ended(fields: Payload, agent: Agent) -> list[events.Event]:
    if text(fields, "toolname").lower() in {*_FILE_TOOLS, *_WRITE_NOTHING}:
        return []
    command, told = (
        _command(fields),
        text(_in_one_spelling(table(fields, "toolresult")), "textresultforllm"),
    )
    ending = re.search(_ENDING, told[-_ENDING_CHARS:])
    result = None
    if ending and (code := exit_code(int(ending[1]))) is not None:
        inline, saved = told[: -len(ending[0])], re.match(_SAVED, told)
        output = (saved and saved_output(saved[1].strip())) or (inline.encode(), not saved)
        result = CommandResult(code, *output)
    goes_on = command is not None and not ending and "shellId" in told[-_ENDING_CHARS:]
    return [events.CommandEnded(agent, _call_id(fields), command, result, goes_on)]


def _arguments(fields: Payload) -> Payload:
    return table(fields, "toolargs") or table(fields, "toolinput")


def _command(fields: Payload) -> str | None:
    is_shell = text(fields, "toolname").lower() == "bash"
    return text(_arguments(fields), "command") if is_shell else None


def _call_id(fields: Payload) -> str:
    return call_id_of(
        text(fields, "agentid"), text(fields, "toolname").lower(), _command(fields) or ""
    )


def _last_message(fields: Payload, memory: SessionMemory) -> tuple[str, str]:
    """The main agent's, with its model. Empty if the transcript has only an earlier message."""
    transcript = text(fields, "transcriptpath")
    is_up_to_date = _wait_for_transcript(transcript, _moment(fields.get("timestamp")))
    for line in newest_lines(transcript, '"assistant.message"'):
        said = table(line, "data")
        is_subagents = line.get("agentId") or said.get("parentToolCallId")
        if line.get("type") == "assistant.message" and not is_subagents:
            message_id = text(said, "messageId")
            is_earlier = said.get("toolRequests") or message_id == memory.get("judged")
            memory.put("judged", message_id or None)
            is_last = is_up_to_date or not is_earlier
            return text(said, "content") if is_last else "", text(said, "model")
    return "", ""


def _wait_for_transcript(transcript: str, stopped: float | None) -> bool:
    """Whether it has reached the moment of the stop, which it does with a line for this hook."""
    if stopped is None or not os.path.isdir(os.path.dirname(transcript)):
        return False
    for _ in range(_LOOKS_AT_TRANSCRIPT):
        if newest := next(newest_lines(transcript, '"type"'), None):
            if (written := _moment(newest.get("timestamp"))) is None:
                return False
            if written >= stopped:
                return True
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return False


def _moment(timestamp: object) -> float | None:
    """In milliseconds, from either of the ways in which Copilot writes a time."""
    if isinstance(timestamp, int | float):
        return timestamp
    with suppress(ValueError, OverflowError):
        return round(datetime.fromisoformat(str(timestamp)).timestamp() * 1000)
    return None


HOST = Host(
    name=NAME,
    title="Copilot CLI",
    program="copilot",
    places=Places(
        local=".github/hooks/upheld.local.json",
        shared=".github/hooks/upheld.json",
        user_folder=".copilot",
        user_name="hooks/upheld.json",
        moved_by="COPILOT_HOME",
        trust="config.json",
    ),
    session_of=_session_of,
    events_of=_events_of,
    reply_to=_reply_to,
    sandbox_of=_sandbox_of,
    subscriptions={
        "sessionStart": Subscription(),
        "subagentStart": Subscription(),
        "userPromptSubmitted": TO_A_PROMPT,
        "preToolUse": Subscription(),
        "postToolUse": Subscription(),
        "postToolUseFailure": Subscription(),
        "agentStop": TO_A_STOP,
        "subagentStop": Subscription(),
        "preCompact": Subscription(),
    },
    is_flat=True,
    names_events=False,
    least_version="1.0.102",
    caveat="Copilot CLI runs a project's hooks only in a trusted folder.",
)
