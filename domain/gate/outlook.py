"""How one check stands at the end of a turn, and how far that is the agent's doing."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from attrs import evolve

from upheld.domain.change.bounds import BoundVerdict
from upheld.domain.contracts.judging import CheckVerdict
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.outcome import is_inconclusive
from upheld.domain.evidence.record import Evidence
from upheld.domain.gate.failures import has_grown
from upheld.domain.verdicts import Verdict, worst
from upheld.domain.wording import listed


class Cause(Enum):
    """Why a check does not hold."""

    BROKEN = auto()  # it fails in a new way
    KNOWN = auto()  # it fails as it did before the session's edits, or as was disclosed
    SHARED = auto()  # it fails, and others have been editing its inputs too
    EXCUSED = auto()  # it is flaky, our run came to nothing, or others broke it after it passed
    UNSUPPORTED = auto()  # there is no result, and the agent could get one


class Outlook(NamedTuple):
    check: Check
    verdict: CheckVerdict  # FAIL only if the failure may be held against a claim
    cause: Cause | None = None  # None if it holds
    old: frozenset[str] = frozenset()  # tests that were known to fail already
    undated: bool = False  # no run shows how it stood just before the session's edits
    log: str = ""  # the failing run's output, where more was kept than its tail


class Circumstances(NamedTuple):
    known: Sequence[Evidence]  # failing runs from before the session's edits, or disclosed since
    compared: bool  # some run had the same inputs, but for the session's edits
    log: str
    others_changed: Sequence[str]  # inputs that someone else has edited meanwhile
    passed_before_that: bool  # in this turn, with all of the agent's edits in place


def outlook_without_failure(check: Check, verdict: CheckVerdict, *, too_slow: bool) -> Outlook:
    if verdict.verdict.holds:
        return Outlook(check, verdict)
    if too_slow:
        reason = "It has no fresh result, and is too slow for the gate to run."
        return Outlook(check, evolve(verdict, reason=reason), Cause.UNSUPPORTED)
    ours = verdict.ran and verdict.evidence is not None and is_inconclusive(verdict.evidence)
    return Outlook(check, verdict, Cause.EXCUSED if ours else Cause.UNSUPPORTED)


def outlook_on_failure(check: Check, verdict: CheckVerdict, around: Circumstances) -> Outlook:
    def doubted(doubt: str, cause: Cause) -> Outlook:
        reason = f"{verdict.reason} {doubt}"
        return Outlook(
            check, evolve(verdict, verdict=Verdict.UNKNOWN, reason=reason, flaky=False), cause
        )

    if verdict.flaky:
        return doubted("The same inputs have also passed, so it may be flaky.", Cause.EXCUSED)
    if around.passed_before_that:
        return doubted("It passed before someone else's edits.", Cause.EXCUSED)
    if verdict.evidence and not has_grown(verdict.evidence, around.known):
        return Outlook(check, verdict, Cause.KNOWN, log=around.log)
    if around.others_changed:
        return doubted(f"Someone else has edited {listed(around.others_changed)}.", Cause.SHARED)
    old = (test for run in around.known if run.counts for test in run.counts.failing)
    return Outlook(check, verdict, Cause.BROKEN, frozenset(old), not around.compared, around.log)


def verdict_on_change(
    outlooks: Sequence[Outlook], bounds: Sequence[BoundVerdict], *, weakened: bool
) -> Verdict:
    """Whether a turn's change meets the contract. Old failures leave that unknown."""
    verdicts = [
        Verdict.UNKNOWN if outlook.cause is Cause.KNOWN else outlook.verdict.verdict
        for outlook in outlooks
    ]
    verdicts += (bound.verdict for bound in bounds if not bound.verdict.holds)
    return worst([worst(verdicts), Verdict.CONDITIONAL if weakened else Verdict.PASS])
