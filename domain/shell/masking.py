"""What keeps a command's failure from failing its script.

`Step.vouched` asks whether success is proved, and so doubts whatever it does not follow. This asks
the opposite: whether a failure is lost. A script that takes any care over a failure is believed.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from upheld.domain.shell.syntax import Pipeline, Script, Stage

# By convention, a function with such a name ends the script.
_FATAL_NAME = r"(?i)_*(?:die|fail|abort|fatal|err|bail|panic)\w*"


def masks_of(script: Script) -> list[str]:
    """For each pipeline, the operator that discards its failure: `||`, `;`, or none.

    It works from the end, since what becomes of a failure depends on what follows it.
    """
    ends_in_failure = any(map(_fails_on_purpose, _commands_in(script[-1:])))
    masks, mask, is_handled = [], "", False
    for pipeline in reversed(script):
        masks.append(mask)
        is_handled = is_handled or _sees_to_failure(pipeline)
        if pipeline.joint == "||":
            mask = "" if is_handled else "||"
        elif pipeline.joint == ";":
            mask = "" if ends_in_failure or _reads_status(pipeline) else ";"
            is_handled = False
    return masks[::-1]


def pipe_mask_of(script: Script, index: int) -> str:
    """The mask on all but the last stage of a pipeline, where `pipefail` is not set."""
    following = _commands_in(script[index + 1 : index + 2])
    return "" if any("PIPESTATUS" in command.source for command in following) else "|"


def _sees_to_failure(fallback: Pipeline) -> bool:
    """As `|| exit 1` does, and `|| failed=1`, which keeps it for later."""
    return any(
        _fails_on_purpose(command) or (bool(command.assignments) and not command.words)
        for command in _commands_in([fallback])
    )


def _fails_on_purpose(command: Stage) -> bool:
    program, *arguments = command.words or [""]
    if program in ("exit", "return"):
        return arguments != ["0"]
    return posixpath.basename(program) == "false" or bool(re.fullmatch(_FATAL_NAME, program))


def _reads_status(pipeline: Pipeline) -> bool:
    first = pipeline.stages[0]
    if first.words[:1] in (["echo"], ["printf"]):
        return False
    return first.words[:1] == ["wait"] or bool(re.search(r"\$\?|PIPESTATUS", first.source))


def _commands_in(script: Sequence[Pipeline]) -> Iterator[Stage]:
    for pipeline in script:
        for command in pipeline.stages:
            yield command
            for inner in (command.body or [], *command.hidden):
                yield from _commands_in(inner)
