"""How a Bash call ended. No event has an exit code, and `PostToolUse` does not mean exit 0."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from upheld.domain.shell.observed_runs import ShellResult
from upheld.hooks.call import Call

_MAX_OUTPUT_BYTES = 64 << 20
_INLINE_CHARS = 30_000  # of a success, the client keeps only so much of the start
_CUT = re.compile(r"^\.\.\. \[\d+ (characters|lines) truncated\] \.\.\.$", re.MULTILINE)
_SIGNALLED = 128  # from here on, a shell's status may stand for a signal


def goes_on(call: Call) -> bool:
    """Whether the command was sent to the background, on purpose or at its timeout."""
    response = call.table("tool_response")
    return "backgroundTaskId" in response or "timedOutAfterMs" in response


def result_of(call: Call) -> ShellResult | None:
    """None for a command that did not reach its own end."""
    duration = call.event.get("duration_ms")
    duration_ms = round(duration) if isinstance(duration, int | float) else 0
    if call.text("hook_event_name") == "PostToolUseFailure":
        ended = re.match(r"Exit code (\d+)\n?", error := call.text("error"))
        if not ended or call.event.get("is_interrupt") or int(ended[1]) > _SIGNALLED:
            return None
        return ShellResult(
            exit_code=int(ended[1]),
            output=error[ended.end() :].encode(),
            complete=not _CUT.search(error),
            suspect=False,
            duration_ms=duration_ms,
        )
    response = call.table("tool_response")
    if not response or response.get("interrupted") or goes_on(call):
        return None
    output, complete = _output(response)
    explained_away = "returnCodeInterpretation" in response or "exitMeaning" in response
    return ShellResult(
        exit_code=None if explained_away else 0,
        output=output,
        complete=complete,
        suspect=bool(response.get("hiddenRunFailure")),
        duration_ms=duration_ms,
    )


def _output(response: Mapping[str, Any]) -> tuple[bytes, bool]:
    path = response.get("persistedOutputPath")
    if isinstance(path, str):
        with suppress(OSError), open(path, "rb") as file:
            output = file.read(_MAX_OUTPUT_BYTES)
            return output, not file.read(1)
    text = "\n".join(str(response.get(stream) or "") for stream in ("stdout", "stderr"))
    return text.encode(errors="replace"), not path and len(text) < _INLINE_CHARS
