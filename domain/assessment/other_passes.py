"""Passes on the very files on which a check now fails. They keep that failure from accusing."""

from collections.abc import Callable, Iterable

from attrs import frozen

from upheld.domain.claims.reading.commands import read_command
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Evidence, Kind
from upheld.domain.verdicts import Grade
from upheld.domain.wording import listed


@frozen
class OtherPass:
    difference: str  # a sentence
    is_the_agents: bool


def other_pass(
    failure: Evidence,
    passes: Iterable[Run],
    differences: Callable[[Run], list[str]],
    is_the_agents: Callable[[Run], bool],
) -> OtherPass | None:
    """An agent that saw the failure itself knows better than its earlier pass."""
    for run in passes if failure.grade is not Grade.E2 else ():
        if run.evidence.invocation != failure.invocation:
            if _asks_as_much(run.evidence, failure):
                said = f"On these same files it passed as `{run.evidence.command}`."
                return OtherPass(said, is_the_agents(run))
        elif unlike := differences(run):
            said = f"On these same files it has passed, with a difference in {listed(unlike, 4)}."
            return OtherPass(said, is_the_agents(run))
    return None


def _asks_as_much(passed: Evidence, failure: Evidence) -> bool:
    """Whether another command was the same check, under another interpreter or variable."""
    one, other = read_command(passed.command), read_command(failure.command)
    if one is None or (passed.cwd, passed.kind) != (failure.cwd, failure.kind):
        return False
    if one.narrowed and not (other and one.narrowed == other.narrowed):
        return False
    if failure.kind != Kind.TESTS or not (passed.counts and failure.counts):
        return other is not None and one.tool == other.tool
    ran, wanted = passed.counts, failure.counts
    return ran.runner == wanted.runner and ran.executed >= wanted.executed
