"""A command to run, and how it ended."""

from collections.abc import Mapping

from attrs import field, frozen

from upheld.domain.confinement import Confinement


@frozen
class Command:
    """A `/bin/sh` line."""

    line: str
    cwd: str = "."  # relative to the root of the work tree
    env: Mapping[str, str] = field(factory=dict)  # set on top of the caller's environment
    timeout: float | None = None  # seconds
    confinement: Confinement | None = None  # None: it may do what its caller may


@frozen(kw_only=True)
class Ending:
    """A command's end, as Node's `child_process` reports it: a code, or a signal and no code."""

    exit_code: int | None = None
    signal: str | None = None  # such as "SIGTERM"
    timed_out: bool = False
    error: str | None = None  # why it could not start; if the shell did, there is a code too
    duration_ms: int = 0
