"""What a host saw of a shell line that has ended."""

from typing import NamedTuple


class CommandResult(NamedTuple):
    exit_code: int | None  # the whole line's; None if the host does not tell
    output: bytes  # both streams
    complete: bool = True  # false if the output was cut
    suspect: bool = False  # the host guesses that a run within the line failed
    duration_ms: int = 0
