"""For each host: which events start the hook, and how its settings say so."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from upheld.hosts.places import DEFAULT_HOST, PLACES, Places
from upheld.hosts.setup.launch import launch_line

Entries = dict[str, dict[str, Any]]  # for each event, what to add to its list


class Subscription(NamedTuple):
    seconds: int = 60
    tools: str | None = None  # a pattern; tools that only read start no process


class Host(NamedTuple):
    name: str
    title: str
    program: str
    events: Mapping[str, Subscription] = {}  # none if it takes a plugin instead
    is_flat: bool = False  # an event lists its handlers, and not groups of them
    is_loose: bool = False  # its settings may hold comments, and more than events under `hooks`
    ticks_per_second: int = 1  # the unit of its `timeout`
    names_events: bool = True  # its payloads say which event they are
    caveat: str = ""  # what the person must know, once the hooks are installed

    @property
    def places(self) -> Places:
        return PLACES[self.name]

    def entries(self, *, portable: bool, for_user: bool = False) -> Entries:
        return {
            event: self._entry(
                wanted, launch_line(self.options(event, for_user), portable=portable)
            )
            for event, wanted in self.events.items()
        }

    def options(self, event: str, for_user: bool) -> list[str]:
        """Lines from two files must differ, so that the hook can tell one event that came twice."""
        if self.name == DEFAULT_HOST:  # it runs identical lines once
            return []
        return [
            *("--host", self.name),
            *(() if self.names_events else ("--event", event)),
            *(("--from", "user") if for_user else ()),
        ]

    def _entry(self, wanted: Subscription, line: str) -> dict[str, Any]:
        handler = {
            "type": "command",
            "command": line,
            "timeout": wanted.seconds * self.ticks_per_second,
        }
        matcher = {"matcher": wanted.tools} if wanted.tools else {}
        return matcher | (handler if self.is_flat else {"hooks": [handler]})


_STOP = Subscription(seconds=600)
_CLAUDE_RUNS = Subscription(tools="^(Bash|PowerShell|mcp__.*)$")

CLAUDE_CODE = Host(
    DEFAULT_HOST,
    "Claude Code",
    "claude",
    {
        "SessionStart": Subscription(),
        "SubagentStart": Subscription(),
        "UserPromptSubmit": Subscription(seconds=30),
        "PreToolUse": Subscription(
            tools="^(Bash|PowerShell|Monitor|Write|Edit|MultiEdit|NotebookEdit|mcp__.*)$"
        ),
        "PostToolUse": _CLAUDE_RUNS,
        "PostToolUseFailure": _CLAUDE_RUNS,
        "Stop": _STOP,
        "SubagentStop": Subscription(),
        "TaskCompleted": Subscription(),
        "PreCompact": Subscription(),
    },
)
_CODEX = Host(
    "codex",
    "Codex CLI",
    "codex",
    {
        "SessionStart": Subscription(),
        "SubagentStart": Subscription(),
        "UserPromptSubmit": Subscription(seconds=30),
        "PreToolUse": Subscription(tools="^(Bash|apply_patch|mcp__.*)$"),
        "PostToolUse": Subscription(tools="^(Bash|mcp__.*)$"),
        "Stop": _STOP,
        "SubagentStop": Subscription(),
        "PreCompact": Subscription(),
    },
    caveat="Codex skips a hook until you trust it. Start `codex` here, and approve the new hooks.",
)
_GEMINI = Host(
    "gemini",
    "Gemini CLI",
    "gemini",
    {
        "SessionStart": Subscription(),
        "BeforeAgent": Subscription(seconds=30),
        "BeforeTool": Subscription(
            tools="^(run_shell_command|write_file|replace|invoke_agent|complete_task|mcp_.*)$"
        ),
        "AfterTool": Subscription(tools="^(run_shell_command|invoke_agent|mcp_.*)$"),
        "AfterAgent": _STOP,
    },
    is_loose=True,
    ticks_per_second=1000,
    caveat="Gemini CLI runs a project's hooks only in a trusted folder, and from its root.",
)
_COPILOT = Host(
    "copilot",
    "Copilot CLI",
    "copilot",
    {
        "sessionStart": Subscription(),
        "subagentStart": Subscription(),
        "userPromptSubmitted": Subscription(seconds=30),
        "preToolUse": Subscription(),
        "postToolUse": Subscription(),
        "postToolUseFailure": Subscription(),
        "agentStop": _STOP,
        "subagentStop": Subscription(),
        "preCompact": Subscription(),
    },
    is_flat=True,
    names_events=False,
    caveat="Copilot CLI runs a project's hooks only in a trusted folder.",
)
_CURSOR_RUNS = Subscription(tools="^(Shell|MCP.*)$")
_CURSOR = Host(
    "cursor",
    "Cursor",
    "cursor",
    {
        "sessionStart": Subscription(),
        "beforeSubmitPrompt": Subscription(seconds=30),
        "preToolUse": Subscription(tools="^(Shell|Write|Delete|MCP.*)$"),
        "postToolUse": _CURSOR_RUNS,
        "postToolUseFailure": _CURSOR_RUNS,
        "afterAgentResponse": Subscription(),
        "stop": _STOP,
        "subagentStop": Subscription(),
        "preCompact": Subscription(),
    },
    is_flat=True,
    caveat="These hooks have not been tried with Cursor itself. It cannot show the receipt, "
    "so read that with `upheld status`.",
)
_OPENCODE = Host("opencode", "OpenCode", "opencode")

HOSTS = {host.name: host for host in (CLAUDE_CODE, _CODEX, _GEMINI, _COPILOT, _OPENCODE, _CURSOR)}
