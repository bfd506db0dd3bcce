"""What an agent said, where its program prints events in JSON in place of plain text.

Only the agent's own words are taken. A tool's result may quote anything, such as a verdict.
"""

import json
from typing import Any


def said_in(output: str) -> str:
    """The output itself, unless it is such a stream."""
    said = [words for event in _events(output) if (words := _words_of(event)) is not None]
    return "".join(said) if said else output


def _events(output: str) -> list[Any]:
    """One JSON value, or one on each line that starts like one."""
    if '"type"' not in output and '"stats"' not in output:
        return []
    for parts in ([output], [line for line in output.splitlines() if line.startswith("{")]):
        try:
            values = [json.loads(part) for part in parts]
        except (ValueError, RecursionError):
            continue
        return values[0] if len(values) == 1 and isinstance(values[0], list) else values
    return []


def _words_of(event: Any) -> str | None:
    match event:
        case {"type": "message", "role": "assistant", "content": str(piece), "delta": True}:
            return piece  # Gemini CLI, which may cut anywhere
        case (
            {"type": "result", "result": str(words)}  # Claude Code
            | {"type": "item.completed", "item": {"type": "agent_message", "text": str(words)}}
            | {"type": "message", "role": "assistant", "content": str(words)}
            | {"response": str(words), "stats": dict()}  # Gemini CLI, at its end
            | {"type": "assistant.message", "data": {"content": str(words)}}  # Copilot CLI
            | {"type": "text", "part": {"text": str(words)}}  # OpenCode
        ):
            return f"{words}\n"
    return None
