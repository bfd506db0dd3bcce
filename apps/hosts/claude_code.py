"""Claude Code: its payloads as the gate's events, and the gate's answers as its replies."""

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
    SIGNALLED,
    Payload,
    Reply,
    briefing_of,
    filled,
    newest_line_anywhere,
    notice_of,
    refusal_of,
    saved_output,
    table,
    text,
    texts,
    will_change,
)

NAME = "claude-code"

_SHELL_FILE = "CLAUDE_ENV_FILE"
_PATH_OF_TOOL = {
    "Write": "file_path",
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "NotebookEdit": "notebook_path",
}
_SHELL_TOOLS = ("Bash", "Monitor")
_INLINE_CHARS = 30_000  # of a success, the client keeps only so much of the start
_CUT = r"(?m)^\.\.\. \[\d+ (characters|lines) truncated\] \.\.\.$"
_LONGEST_MS = 2**53  # the largest whole number that a pin can hold
_REFUSED = 2  # the exit code that the client takes for a refusal


def _session_of(payload: Payload) -> str:
    return text(payload, "session_id")


def _sandbox_of(payload: Payload, root: str) -> Confinement | None:
    """The transcript has the model's instructions on it. Its proxy for the network is not ours."""
    transcript = text(payload, "transcript_path")
    told = newest_line_anywhere(
        transcript,
        '"sandbox_instructions"',
        lambda line: table(line, "attachment").get("type") == "sandbox_instructions",
    )
    if not (
        told
        or newest_line_anywhere(transcript, '"sandboxed":true', lambda line: line.get("sandboxed"))
        or HOST.places.turn_on(root, "sandbox", "enabled")
    ):
        return None
    line = re.search(r"(?m)^Filesystem: (.*)", text(table(told, "attachment"), "content"))
    files = table({"rules": line and line[1]}, "rules")
    kept = texts(table(files, "write"), "denyWithinAllow")
    in_project = (path for path in kept if path.startswith(f"{root}/"))
    hidden = texts(table(files, "read"), "denyOnly")
    return Confinement(read_only=(".claude/", *in_project), hidden=hidden)


def _events_of(payload: Payload, folder: str, memory: SessionMemory) -> list[events.Event]:
    kind = text(payload, "agent_type")
    agent = Agent(
        session=_session_of(payload),
        name=f"{NAME}/{kind}" if kind else NAME,
        subagent=text(payload, "agent_id"),
        model=text(payload, "model"),
    )
    match payload.get("hook_event_name"):
        case "SessionStart" | "SubagentStart":
            return [events.SessionStarts(agent, sets_up_shell=bool(os.environ.get(_SHELL_FILE)))]
        case "UserPromptSubmit":
            is_report = text(payload, "prompt").lstrip().startswith("<task-notification>")
            return [events.TurnBegins(agent, by_person=not is_report)]
        case "PreToolUse":
            return _tool_starts(payload, agent, folder)
        case "PostToolUse" | "PostToolUseFailure":
            return [_tool_ended(payload, agent)]
        case "PreCompact":
            return [events.WillCompact(agent)]
        case "Stop":
            message, tasks = text(payload, "last_assistant_message"), _running_tasks(payload)
            lines = tuple(tasks) if all(tasks) else ()
            return [events.Stops(agent, message, bool(tasks), SECONDS_FOR_CHECKS, lines)]
        case "SubagentStop" if kind:  # one of no kind is the summariser of a compaction
            subagent = agent._replace(subagent=agent.subagent or kind)
            return [events.Stops(subagent, text(payload, "last_assistant_message"))]
        case "TaskCompleted":
            task = (text(payload, "task_subject"), text(payload, "task_description"))
            return [events.TaskEnds(agent, "\n\n".join(task))]
    return []


def _reply_to(payload: Payload, answer: Answer) -> Reply:
    name, refusal = payload.get("hook_event_name"), refusal_of(answer)
    if answer.shell_setup:
        _set_up_shell(answer.shell_setup)
    if refusal and name == "TaskCompleted":  # it has no JSON for a refusal
        return Reply((), refusal, _REFUSED)
    output = filled(systemMessage=notice_of(answer))  # this costs no turn of the model
    specific = filled(additionalContext=briefing_of(answer))
    if refusal and name == "PreToolUse":
        specific |= {"permissionDecision": "deny", "permissionDecisionReason": refusal}
    elif refusal:
        output |= {"decision": "block", "reason": refusal}
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": name, **specific}
    return Reply((output,))


def _set_up_shell(line: str) -> None:
    """The client runs this file before each command of the session, its subagents' too."""
    if path := os.environ.get(_SHELL_FILE):
        with open(path, "a+", encoding="utf-8", errors="surrogateescape") as file:
            file.seek(0)
            if line not in file.read():
                file.write(f"\n{line}\n")


def _tool_starts(payload: Payload, agent: Agent, folder: str) -> list[events.Event]:
    tool, tool_input = text(payload, "tool_name"), table(payload, "tool_input")
    call_id = text(payload, "tool_use_id")
    if tool in _PATH_OF_TOOL:
        return will_change(agent, folder, text(tool_input, _PATH_OF_TOOL[tool]))
    if tool in _SHELL_TOOLS:
        return [events.CommandStarts(agent, call_id, text(tool_input, "command"), folder)]
    if tool == "PowerShell" or tool.startswith("mcp__"):  # what these will write cannot be read
        return [events.CommandStarts(agent, call_id, None, folder)]
    return []


def _tool_ended(payload: Payload, agent: Agent) -> events.CommandEnded:
    call_id, response = text(payload, "tool_use_id"), table(payload, "tool_response")
    if payload.get("tool_name") != "Bash":
        return events.CommandEnded(agent, call_id, None)
    command = text(table(payload, "tool_input"), "command")
    if "backgroundTaskId" in response or "timedOutAfterMs" in response:
        return events.CommandEnded(agent, call_id, command, in_background=True)
    has_failed = payload["hook_event_name"] == "PostToolUseFailure"
    result = _failure(payload) if has_failed else _success(response)
    duration = payload.get("duration_ms")
    if result and isinstance(duration, int | float) and 0 <= duration < _LONGEST_MS:
        result = result._replace(duration_ms=round(duration))
    return events.CommandEnded(agent, call_id, command, result)


def _failure(payload: Payload) -> CommandResult | None:
    """No payload has a field for the exit code. A failure's text begins with it."""
    error = text(payload, "error")
    ended = re.match(r"Exit code (\d+)\n?", error)
    if not ended or payload.get("is_interrupt") or int(ended[1]) > SIGNALLED:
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
    path = text(response, "persistedOutputPath")
    inline = f"{text(response, 'stdout')}\n{text(response, 'stderr')}"
    return saved_output(path) or (inline.encode(), not path and len(inline) < _INLINE_CHARS)


def _running_tasks(payload: Payload) -> list[str]:
    """Each one's shell line. A subagent has none."""
    tasks = payload.get("background_tasks")
    return [
        text(task, "command")
        for task in (tasks if isinstance(tasks, list) else ())
        if isinstance(task, dict) and task.get("status", "running") in ("running", "pending")
    ]


_TO_RUNS = Subscription(tools="^(Bash|PowerShell|mcp__.*)$")

HOST = Host(
    name=NAME,
    title="Claude Code",
    program="claude",
    places=Places(
        local=".claude/settings.local.json",
        shared=".claude/settings.json",
        user_folder=".claude",
        user_name="settings.json",
        moved_by="CLAUDE_CONFIG_DIR",
        managed=(
            "/etc/claude-code/managed-settings.json",
            "/Library/Application Support/ClaudeCode/managed-settings.json",
        ),
    ),
    session_of=_session_of,
    events_of=_events_of,
    reply_to=_reply_to,
    sandbox_of=_sandbox_of,
    subscriptions={
        "SessionStart": Subscription(),
        "SubagentStart": Subscription(),
        "UserPromptSubmit": TO_A_PROMPT,
        "PreToolUse": Subscription(
            tools="^(Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|mcp__.*)$"
        ),
        "PostToolUse": _TO_RUNS,
        "PostToolUseFailure": _TO_RUNS,
        "Stop": TO_A_STOP,
        "SubagentStop": Subscription(),
        "TaskCompleted": Subscription(),
        "PreCompact": Subscription(),
    },
    must_start_in_root=True,
    least_version="2.1.358",
)
