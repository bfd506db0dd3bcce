"""The tap: seeing an agent's run of a check at first hand, whatever pipe its output goes to.

1. When a session starts, its shell gets a function for each program that may start a check.
2. If the arguments may be a check, the function runs the program under a recorder.
3. The recorder passes everything through, and leaves a `TappedRun` and the output in a spool.
4. The next hook works out which check that was, and signs it.

The recorder is a new process for each run, so this module imports next to nothing.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from upheld.domain.run_variables import RunVariable

SPOOL_VERSION = 2
MAX_OUTPUT_BYTES = 256 << 20  # a run that prints more is passed through, and is no evidence
MAX_FACTS_BYTES = 4 << 20  # of a `TappedRun` in the spool; a larger one is no evidence
SECONDS_TO_SIGN = 600  # a pin is dated when it is signed, so an older run would look too fresh

# How a function tells the recorder what `export -p` printed before the agent's line, and now.
EXPORTS_BEFORE, EXPORTS_NOW = "UPHELD_TAP_BEFORE", "UPHELD_TAP_NOW"

# The last is for the proxy of Claude Code's sandbox, which sets it after the taps are loaded.
_SET_BY_THE_SHELL = frozenset({"_", "OLDPWD", "PWD", "SHLVL", "GIT_CONFIG_PARAMETERS"})
_SET_BY_ACTIVATION = frozenset({"PATH", "PS1", "VIRTUAL_ENV", "VIRTUAL_ENV_PROMPT"})
_EXPORT = r"(?m)^(?:declare|export|typeset)(?: -\w+)* (\w+)"


class TapPlan(NamedTuple):
    """What to tap in one work tree."""

    programs: Sequence[str]  # as they would be typed: a name, or a path
    folders: Sequence[str]  # those of the checks, from the root
    cues: Sequence[Sequence[str]]  # a command may be a check if it has one of these runs of words
    reports: Sequence[str]  # the `junit` paths
    drain_seconds: float  # how long a run goes on after its reader has gone
    # The words of a check's own command, and the variables that turn its tools' caches off.
    uncached: Sequence[tuple[Sequence[str], Sequence[RunVariable]]] = ()
    traced: Sequence[Sequence[str]] = ()  # the cues of the checks that may run tests in Python


class TappedRun(NamedTuple):
    """One program, from its start to its own end. Paths are absolute."""

    root: str
    folder: str
    words: Sequence[str]  # as the shell expanded them
    program: str  # the file that the first word led to
    changed: Sequence[str]  # the variables that the agent's line set or unset
    digests: Mapping[str, str]  # of the value of each variable that it had
    salt: str
    tree_before: str
    tree_after: str
    reports: Mapping[str, str]  # the stamp of each that it wrote
    exit_code: int
    began: float  # in seconds since 1970
    ended: float
    search_path: str = ""  # its PATH


def value_digest(salt: str, value: str) -> str:
    from hashlib import sha256

    return sha256(f"{salt}{value}".encode(errors="surrogateescape")).hexdigest()


def exports(listing: str) -> dict[str, str]:
    """Each variable's entry in what `export -p` printed, in bash or zsh."""
    _, *parts = re.split(_EXPORT, listing + "\n")
    return dict(zip(parts[::2], parts[1::2], strict=True))


def changed_variables(before: str, now: str, *, in_own_virtualenv: bool) -> list[str]:
    """What differs between two such listings. To activate the project's virtualenv is no change."""
    changed = {name for name, _ in exports(before).items() ^ exports(now).items()}
    if in_own_virtualenv and "VIRTUAL_ENV" in changed:
        changed -= _SET_BY_ACTIVATION
    return sorted(changed - _SET_BY_THE_SHELL)
