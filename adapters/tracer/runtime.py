"""What the tracer knows of one language."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

FOLDER_VARIABLE = "UPHELD_TRACE"

Plan = Mapping[str, str]  # the SHA-256 of each watched file, by path


class Runtime(NamedTuple):
    name: str  # as its logs give it
    watches: Callable[[str], bool]  # whether its silence about this path means that nothing ran
    # Given the folder, the plan and the command's variables: those to set on top.
    prepare: Callable[[str, Plan, Mapping[str, str]], Mapping[str, str]]
    # Given the folder and the watched files, it writes the log of probes that cannot write one.
    conclude: Callable[[str, Mapping[str, bytes]], None] | None = None
