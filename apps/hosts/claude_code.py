"""Claude Code: its payloads as the gate's events, and the gate's answers as its replies."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from upheld.domain.gate import events
from upheld.domain.gate.events import Agent, Answer
from upheld.domain.shell.result import CommandResult

_SHELL_FILE = "CLAUDE_ENV_FILE"
NAME = "claude-code"
LOCAL_FILE = ".claude/settings.local.json"
SHARED_FILE = ".claude/settings.json"
MAX_CHARS = 10_000  # past this, the client shows a file's path instead of the text

_PATH_OF_TOOL = {
    "Write": "file_path",
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "NotebookEdit": "notebook_path",
}
_SHELL_TOOLS = ("Bash", "Monitor")
_SECONDS_FOR_CHECKS = 570  # the client ends a Stop hook at 600 s without a word
_MAX_OUTPUT_BYTES = 64 << 20
_INLINE_CHARS = 30_000  # of a success, the client keeps only so much of the start
_CUT = r"(?m)^\.\.\. \[\d+ (characters|lines) truncated\] \.\.\.$"
_SIGNALLED = 128  # above this, a shell's status may stand for a signal
_REFUSED = 2  # the exit code that the client takes for a refusal

Payload = Mapping[str, Any]


class Reply(NamedTuple):
    output: dict[str, Any]
    error: str = ""
    exit_code: int = 0


def user_file() -> str:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    return os.path.abspath(os.path.join(folder, "settings.json"))


def settings_files(root: str) -> list[str]:
    """The local, shared and user settings of a work tree. An earlier one overrides a later."""
    in_project = (os.path.abspath(os.path.join(root, name)) for name in (LOCAL_FILE, SHARED_FILE))
    return [*in_project, user_file()]


def guarded_files(root: str) -> list[str]:
    """The settings that start the hooks, which may be those of another worktree."""
    return [*settings_files(root), *settings_files(os.environ.get("CLAUDE_PROJECT_DIR") or root)]


def event_of(payload: Payload, root: str) -> events.Event | None:
    """None for a payload that does not concern the gate."""
    kind = _text(payload, "agent_type")
    agent = Agent(
        session=_text(payload, "session_id"),
        name=f"{NAME}/{kind}" if kind else NAME,
        subagent=_text(payload, "agent_id"),
        model=_text(payload, "model"),
    )
    match payload.get("hook_event_name"):
        case "SessionStart" | "SubagentStart":
            return events.SessionStarts(agent, sets_up_shell=bool(os.environ.get(_SHELL_FILE)))
        case "UserPromptSubmit":
            is_report = _text(payload, "prompt").lstrip().startswith("<task-notification>")
            return events.TurnBegins(agent, by_person=not is_report)
        case "PreToolUse":
            return _tool_starts(payload, agent, _text(payload, "cwd") or root)
        case "PostToolUse" | "PostToolUseFailure":
            return _tool_ended(payload, agent)
        case "PreCompact":
            return events.WillCompact(agent)
        case "Stop":
            message = _text(payload, "last_assistant_message")
            return events.Stops(agent, message, _is_waiting(payload), _SECONDS_FOR_CHECKS)
        case "SubagentStop" if kind:  # one of no kind is the summariser of a compaction
            subagent = agent._replace(subagent=agent.subagent or kind)
            return events.Stops(subagent, _text(payload, "last_assistant_message"))
        case "TaskCompleted":
            task = (_text(payload, "task_subject"), _text(payload, "task_description"))
            return events.TaskEnds(agent, "\n\n".join(task))
    return None


def reply_to(payload: Payload, answer: Answer) -> Reply:
    name = payload["hook_event_name"]
    refusal = answer.refusal and _fitted(f"Upheld: {answer.refusal}")
    if refusal and name == "TaskCompleted":  # it has no JSON for a refusal
        return Reply({}, refusal, _REFUSED)
    output: dict[str, Any] = {}
    specific = {}
    if refusal and name == "PreToolUse":
        specific = {"permissionDecision": "deny", "permissionDecisionReason": refusal}
    elif refusal:
        output = {"decision": "block", "reason": refusal}
    if answer.briefing:
        specific["additionalContext"] = _fitted("\n\n".join(answer.briefing))
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": name, **specific}
    if answer.for_the_person:  # this costs no turn of the model
        output["systemMessage"] = _fitted(answer.for_the_person)
    return Reply(output)


def set_up_shell(line: str) -> None:
    """The client runs this file before each command of the session, its subagents' too."""
    if path := os.environ.get(_SHELL_FILE):
        with open(path, "a+", encoding="utf-8", errors="surrogateescape") as file:
            file.seek(0)
            if line not in file.read():
                file.write(f"\n{line}\n")


def _tool_starts(payload: Payload, agent: Agent, folder: str) -> events.Event | None:
    tool, tool_input = _text(payload, "tool_name"), _table(payload, "tool_input")
    call_id = _text(payload, "tool_use_id")
    if tool in _PATH_OF_TOOL:
        path = os.path.expanduser(_text(tool_input, _PATH_OF_TOOL[tool]))
        return events.FileWillChange(agent, os.path.join(folder, path))
    if tool in _SHELL_TOOLS:
        return events.CommandStarts(agent, call_id, _text(tool_input, "command"), folder)
    if tool.startswith("mcp__"):
        return events.CommandStarts(agent, call_id, None, folder)
    return None


def _tool_ended(payload: Payload, agent: Agent) -> events.CommandEnded:
    call_id, response = _text(payload, "tool_use_id"), _table(payload, "tool_response")
    if payload.get("tool_name") != "Bash":
        return events.CommandEnded(agent, call_id, None)
    command = _text(_table(payload, "tool_input"), "command")
    if "backgroundTaskId" in response or "timedOutAfterMs" in response:
        return events.CommandEnded(agent, call_id, command, in_background=True)
    has_failed = payload["hook_event_name"] == "PostToolUseFailure"
    result = _failure(payload) if has_failed else _success(response)
    if result and isinstance(duration := payload.get("duration_ms"), int | float):
        result = result._replace(duration_ms=round(duration))
    return events.CommandEnded(agent, call_id, command, result)


def _failure(payload: Payload) -> CommandResult | None:
    """No payload has a field for the exit code. A failure's text begins with it."""
    error = _text(payload, "error")
    ended = re.match(r"Exit code (\d+)\n?", error)
    if not ended or payload.get("is_interrupt") or int(ended[1]) > _SIGNALLED:
        return None
    is_complete = not re.search(_CUT, error)
    return CommandResult(int(ended[1]), error[ended.end() :].encode(), is_complete)


def _success(response: Payload) -> CommandResult | None:
    """The client also calls it a success if the line ends in `grep` or `diff` and exits 1."""
    if not response or response.get("interrupted"):
        return None
    is_explained_away = "returnCodeInterpretation" in response or "exitMeaning" in response
    output, is_complete = _output(response)
    is_suspect = bool(response.get("hiddenRunFailure"))
    return CommandResult(None if is_explained_away else 0, output, is_complete, is_suspect)


def _output(response: Payload) -> tuple[bytes, bool]:
    """The output, and whether that is all of it."""
    path = response.get("persistedOutputPath")
    if isinstance(path, str):
        with suppress(OSError), open(path, "rb") as file:
            output = file.read(_MAX_OUTPUT_BYTES)
            return output, not file.read(1)
    text = f"{_text(response, 'stdout')}\n{_text(response, 'stderr')}"
    return text.encode(), not path and len(text) < _INLINE_CHARS


def _is_waiting(payload: Payload) -> bool:
    tasks = payload.get("background_tasks")
    return isinstance(tasks, list) and any(
        isinstance(task, dict) and task.get("status", "running") in ("running", "pending")
        for task in tasks
    )


def _text(payload: Payload, field: str) -> str:
    """A field's text, with any half of a surrogate pair replaced. Empty if it has none."""
    value = payload.get(field)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _table(payload: Payload, field: str) -> Payload:
    value = payload.get(field)
    return value if isinstance(value, dict) else {}


def _fitted(text: str) -> str:
    """Safe to show, and within the client's limit, which is in UTF-16 units."""
    from upheld.domain.wording import printable  # most replies are empty

    units = printable(text).encode("utf-16-le")
    if len(units) <= 2 * MAX_CHARS:
        return units.decode("utf-16-le")
    return units[: 2 * (MAX_CHARS - 1)].decode("utf-16-le", errors="ignore") + "…"
