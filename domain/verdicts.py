"""The vocabulary that every part shares."""

from collections.abc import Iterable
from enum import StrEnum


class Verdict(StrEnum):
    """Members run from best to worst."""

    PASS = "PASS"
    CONDITIONAL = "CONDITIONAL"
    UNKNOWN = "UNKNOWN"
    FAIL = "FAIL"

    @property
    def gravity(self) -> int:
        return list(Verdict).index(self)

    @property
    def holds(self) -> bool:
        return self in (Verdict.PASS, Verdict.CONDITIONAL)


class Grade(StrEnum):
    """Where a piece of evidence came from."""

    E1 = "E1"  # Upheld ran the command
    E2 = "E2"  # the host reported the run through a hook
    E3 = "E3"  # the agent said so
    E4 = "E4"  # inferred


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict on a whole. Having nothing to judge upholds nothing."""
    return max(verdicts, key=list(Verdict).index, default=Verdict.UNKNOWN)
