"""Settings that are legal, but let a check pass where its author would expect otherwise."""

import re
from collections.abc import Iterator, Sequence

from upheld.domain.contracts.model import Check
from upheld.domain.contracts.patterns import matcher
from upheld.domain.wording import listed

_QUOTED_OR_COMMENT = r"""\\.|'[^']*+'|"(?:\\.|[^"\\])*+"|(?<!\S)#[^\n]*+"""
_SEES_TO_FAILURES = r"\bset -[a-z]*e|\b(?:errexit|exit|then|do)\b|<<"
_ONLY_PREPARES = r"(?:cd|export|source|\.|echo) .*|\w+=\S*"


def hidden_failures(check: Check) -> Iterator[str]:
    """Notes on the parts of its command whose exit code the shell discards."""
    code = re.sub(_QUOTED_OR_COMMENT, " ", check.run, flags=re.DOTALL)
    commands = [line.strip() for line in re.sub(r"(&&|\|)\s+", r"\1 ", code).splitlines()]
    steps = [line for line in commands if line and not re.fullmatch(_ONLY_PREPARES, line)]
    if len(steps) > 1 and not re.search(_SEES_TO_FAILURES, code):
        yield "Only the last line of its `run` sets the exit code. Start it with `set -e`."
    if "pipefail" not in code and (pipe := re.search(r"(?<!\|)\| ?(tee|tail|head|cat)\b", code)):
        yield f"The exit code is that of `{pipe[1]}`, not of what is piped to it. Remove the pipe."


def idle_inputs(check: Check, paths: Sequence[str]) -> Iterator[str]:
    """A note on the patterns that select nothing, as a misspelt one does."""
    idle = [p for p in check.inputs if not p.startswith("!") and not any(map(matcher((p,)), paths))]
    if idle:
        where = "" if check.cwd == "." else " Patterns start at the root, not at `cwd`."
        yield f"Among its `inputs`, no file matches {listed(idle)}.{where}"
