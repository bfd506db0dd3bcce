"""The JSON that Claude Code understands."""

from collections.abc import Sequence
from typing import Any

from upheld.domain.wording import printable

Answer = dict[str, Any]

MAX_CHARS = 10_000  # past this, the client shows a file's path instead


def notice(texts: Sequence[str]) -> Answer:
    """For the person. It costs no turn of the model."""
    return {"systemMessage": _fit("Upheld: " + "\n".join(texts))} if texts else {}


def context(event: str, texts: Sequence[str]) -> Answer:
    """For the agent."""
    output = {"hookEventName": event, "additionalContext": _fit("\n\n".join(texts))}
    return {"hookSpecificOutput": output} if texts else {}


def block(reason: str) -> Answer:
    return {"decision": "block", "reason": _fit(f"Upheld: {reason}")} if reason else {}


def deny(reason: str) -> Answer:
    output = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": _fit(f"Upheld: {reason}"),
    }
    return {"hookSpecificOutput": output}


def _fit(text: str) -> str:
    """The client counts in UTF-16 units."""
    units = printable(text).encode("utf-16-le")
    if len(units) <= 2 * MAX_CHARS:
        return units.decode("utf-16-le")
    return units[: 2 * (MAX_CHARS - 1)].decode("utf-16-le", errors="ignore") + "…"
