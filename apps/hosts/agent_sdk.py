"""The gate as hooks of the Claude Agent SDK, whose payloads and replies are Claude Code's.

options = ClaudeAgentOptions(hooks=hooks_for(upheld.open("."), tell=print))
"""

from asyncio import wrap_future
from collections.abc import Callable
from typing import Any, cast

from upheld.engine.facade import Engine
from upheld.hosts.claude_code import HOST
from upheld.hosts.entry import failure_output, reply_to
from upheld.hosts.payloads import Payload, fitted, table, text

try:
    from claude_agent_sdk import HookContext, HookInput, HookJSONOutput, HookMatcher
    from claude_agent_sdk.types import HookEvent
except ModuleNotFoundError as error:
    error.add_note("Install Upheld again with its `agent-sdk` extra.")
    raise

__all__ = ["hooks_for"]

# The SDK calls nobody back when a session starts, or when a task is marked as complete.
_EVENTS: tuple[HookEvent, ...] = (
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Stop",
    "SubagentStop",
    "PreCompact",
)
_SECONDS = 3600  # events take turns, so any may have to wait for the checks of several stops


def hooks_for(
    engine: Engine, *, tell: Callable[[str], object]
) -> dict[HookEvent, list[HookMatcher]]:
    """The value of `ClaudeAgentOptions.hooks`.

    `tell` is given, on the host's loop, each receipt and notice that the person should see.
    """
    sessions, thread = _Sessions(engine), engine.gate.thread

    async def hook(payload: HookInput, call_id: str | None, context: HookContext) -> HookJSONOutput:
        output = await wrap_future(thread.submit(sessions.answer, payload))
        if notice := output.pop("systemMessage", ""):
            tell(notice)
        return cast(HookJSONOutput, output)

    return {
        event: [HookMatcher(HOST.subscriptions[event].tools, [hook], _SECONDS)] for event in _EVENTS
    }


class _Sessions:
    """A session is taken to start with its first prompt, and its first after a compaction."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._briefed: set[str] = set()

    def answer(self, payload: Payload) -> dict[str, Any]:
        event, session = payload.get("hook_event_name"), HOST.session_of(payload)
        if event == "PreCompact":
            self._briefed.discard(session)
        if event != "UserPromptSubmit" or session in self._briefed:
            return self._output(payload)
        self._briefed.add(session)
        outputs = (
            self._output({**payload, "hook_event_name": "SessionStart"}),
            self._output(payload),
        )
        notices = (text(each, "systemMessage") for each in outputs)
        briefs = (text(table(each, "hookSpecificOutput"), "additionalContext") for each in outputs)
        return {
            "systemMessage": "\n".join(filter(None, notices)),
            "hookSpecificOutput": {
                "hookEventName": event,
                "additionalContext": fitted("\n\n".join(filter(None, briefs))),
            },
        }

    def _output(self, payload: Payload) -> dict[str, Any]:
        """The SDK would swallow an exception, and the person would think that all was checked."""
        try:
            reply = reply_to(payload, engine=self._engine)
        except Exception as error:
            return failure_output(error, HOST.name, payload)
        return reply.outputs[0] if reply else {}
