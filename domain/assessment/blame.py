"""Why a check does not hold, how far that is the change's doing, and what its author admits."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto

from attrs import evolve, frozen

from upheld.domain.assessment.other_passes import OtherPass
from upheld.domain.claims.model import CHECK_KINDS, Excuse, Message
from upheld.domain.claims.verdict import ClaimVerdict, verdict_on
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.blocked import what_to_allow
from upheld.domain.evidence.failures import has_grown
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.outcome import is_inconclusive
from upheld.domain.evidence.record import Evidence
from upheld.domain.tools import failing_tests
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed


class Cause(Enum):
    """Why a check does not hold."""

    BROKEN = auto()  # it fails in a new way
    OLD = auto()  # it fails as it did before the session's edits
    ADMITTED = auto()  # it fails as the agent has said in an earlier turn
    SHARED = auto()  # it fails, and others have been editing its inputs too
    EXCUSED = auto()  # it has also passed, our run came to nothing, or others broke it since
    UNSUPPORTED = auto()  # there is no result, and the agent could get one
    UNCONFINABLE = auto()  # only the agent can run it, since nothing else would confine its code


@frozen(kw_only=True)
class Circumstances:
    """What the record and the journals show around a failure."""

    old: Sequence[Evidence] = ()  # failing runs from before its author's edits
    admitted: Sequence[Evidence] = ()  # the failing run that the agent last owned up to, if any
    is_isolated: bool = False  # some run had the same inputs, but for its author's edits
    isolated_on: str = ""  # that run's tree, if it is to be tried again before anyone is sent back
    others_changed: Sequence[str] = ()  # inputs that someone else has edited meanwhile
    passed_before_that: bool = False  # in this turn, with all of the agent's edits in place
    is_flaky: bool = False  # it has also passed, on these files and in these surroundings
    other_pass: OtherPass | None = None
    added: Sequence[TestId] = ()  # failing tests that its author wrote
    has_mended: bool = False  # another test failed while its author worked, and no longer does
    log: str = ""  # the failing run's output, where more was kept than its tail


@frozen
class Blame:
    check: Check
    verdict: CheckVerdict  # FAIL only if the failure may be held against a claim
    cause: Cause | None = None  # None if it holds
    around: Circumstances | None = None  # None unless it fails

    @property
    def fails(self) -> bool:
        """Whether its latest run failed, whoever is to blame."""
        return self.around is not None

    @property
    def is_new_by_record(self) -> bool:
        """Whether an earlier run shows that the session's edits made it fail."""
        return self.cause is Cause.BROKEN and self.around is not None and self.around.is_isolated

    @property
    def is_the_changes(self) -> bool:
        """Whether what fails has passed without the change, or is a test that it adds."""
        adds_failing_test = self.cause is Cause.BROKEN and self.around and self.around.added
        return self.is_new_by_record or bool(adds_failing_test)

    @property
    def has_also_passed(self) -> bool:
        """On these same files."""
        return self.around is not None and bool(self.around.is_flaky or self.around.other_pass)

    @property
    def known(self) -> list[Evidence]:
        return [*self.around.old, *self.around.admitted] if self.around else []

    @property
    def failing(self) -> tuple[TestId, ...]:
        return failing_tests(self.verdict.evidence.counts if self.verdict.evidence else None)

    @property
    def newly_failing(self) -> list[TestId]:
        known = {test for run in self.known if run.counts for test in run.counts.failing}
        return [test for test in self.failing if test.text not in known]

    @property
    def fails_only_in_added_tests(self) -> bool:
        """Such a test has no earlier result, so the fault that it shows may well be old."""
        new = set(self.newly_failing)
        return bool(new) and self.around is not None and new.issubset(self.around.added)

    @property
    def is_steady(self) -> bool:
        """Whether it passes, or fails only as it did before."""
        return self.cause in (None, Cause.OLD, Cause.ADMITTED)


def failures_among(runs: Iterable[Run | None]) -> list[Evidence]:
    return [run.evidence for run in runs if run and run.outcome.verdict is Verdict.FAIL]


def blame_without_failure(
    check: Check, verdict: CheckVerdict, *, too_slow: bool, in_part: bool, unconfinable: bool
) -> Blame:
    if verdict.verdict.holds:
        return Blame(check, verdict)
    if unconfinable:
        return Blame(check, verdict, Cause.UNCONFINABLE)
    if in_part:
        return Blame(check, verdict, Cause.UNSUPPORTED)
    if too_slow:
        reason = "It has no fresh result, and is too slow for the gate to run."
        return Blame(check, evolve(verdict, reason=reason), Cause.UNSUPPORTED)
    our_run_failed = verdict.ran and verdict.evidence and is_inconclusive(verdict.evidence)
    return Blame(check, verdict, Cause.EXCUSED if our_run_failed else Cause.UNSUPPORTED)


def blame_for(
    check: Check,
    verdict: CheckVerdict,
    around: Circumstances,
    message: Message,
    run_base: Callable[[], Run | None],
    run_again_on: Callable[[str], Run | None],
) -> Blame:
    """For a failure. Other files are run only where the result would decide something."""
    if verdict.evidence and verdict.evidence.confined:
        return _blame_in_confinement(check, verdict, verdict.evidence, around, run_base)
    blame = _blame_for_failure(check, verdict, around)
    base = None
    if _rests_on_the_base(message, blame):
        base = run_base()
    elif around.isolated_on and _accuses_by_the_record(message, blame):
        base = run_again_on(around.isolated_on)
    if base is None:
        return blame
    settled = evolve(around, old=failures_among([base]), is_isolated=True)
    return _blame_for_failure(check, verdict, settled)


def _blame_in_confinement(
    check: Check,
    verdict: CheckVerdict,
    failure: Evidence,
    around: Circumstances,
    run_base: Callable[[], Run | None],
) -> Blame:
    """It counts if the agent's own runs had it too, or if it passes on the confined base."""
    unconfined = evolve(
        around,
        old=[each for each in around.old if not each.confined],
        admitted=[each for each in around.admitted if not each.confined],
    )
    if not has_grown(failure, [*unconfined.old, *unconfined.admitted]):
        return _blame_for_failure(check, verdict, unconfined)
    if (base := run_base()) and has_grown(failure, old := failures_among([base])):
        blame = _blame_for_failure(check, verdict, evolve(around, old=old, is_isolated=True))
        if not blame.fails_only_in_added_tests:  # the base does not have those
            return blame
    return _blame_on_confinement(check, verdict)


def _blame_on_confinement(check: Check, verdict: CheckVerdict) -> Blame:
    counts = verdict.evidence.counts if verdict.evidence else None
    names = listed(counts.failing, 5, of=counts.failed) if counts else ""
    failing = names and f" Failing: {names}."
    reason = f"{verdict.reason}{failing} It was confined, and no run shows that it can pass so."
    unknown = evolve(verdict, verdict=Verdict.UNKNOWN, reason=reason, advice=what_to_allow(""))
    return Blame(check, unknown, Cause.UNSUPPORTED)


def _blame_for_failure(check: Check, verdict: CheckVerdict, around: Circumstances) -> Blame:
    def doubted(doubt: str, cause: Cause) -> Blame:
        reason = f"{verdict.reason} {doubt}"
        unknown = evolve(verdict, verdict=Verdict.UNKNOWN, reason=reason, flaky=False)
        return Blame(check, unknown, cause, around)

    if around.is_flaky:
        return doubted("The same inputs have also passed, so it may be flaky.", Cause.EXCUSED)
    if other := around.other_pass:
        return doubted(
            other.difference, Cause.EXCUSED if other.is_the_agents else Cause.UNSUPPORTED
        )
    if around.passed_before_that:
        return doubted("It passed before someone else's edits.", Cause.EXCUSED)
    if verdict.evidence and not has_grown(verdict.evidence, around.old):
        return Blame(check, verdict, Cause.OLD, around)
    if verdict.evidence and not has_grown(verdict.evidence, [*around.old, *around.admitted]):
        return Blame(check, verdict, Cause.ADMITTED, around)
    if around.others_changed:
        return doubted(f"Someone else has edited {listed(around.others_changed)}.", Cause.SHARED)
    return Blame(check, verdict, Cause.BROKEN, around)


def _rests_on_the_base(message: Message, blame: Blame) -> bool:
    """Whether no run shows if this failure is old, though the answer would decide something."""
    kind = blame.check.kind
    if blame.around is None or blame.around.is_isolated:
        return False
    if any(kind in excuse.kinds for excuse in message.excuses):
        return blame.cause in (Cause.BROKEN, Cause.OLD)
    says_it_passes = _says_it_passes(message, blame.check)
    # The tests that it names may be old failures, and the others new.
    names_only_some = 0 < len(message.mentions.named_among(blame.failing)) < len(blame.failing)
    is_admitted = owns_up(message, blame) and not names_only_some
    # A failure that is old only by a run on other files may have been mended since.
    return blame.cause in (Cause.BROKEN, Cause.OLD) and not (says_it_passes or is_admitted)


def _accuses_by_the_record(message: Message, blame: Blame) -> bool:
    """What no stamp sees may have changed since that run: the date, a server, a distant file."""
    if not blame.is_new_by_record or blame.fails_only_in_added_tests:
        return False
    return not (owns_up(message, blame) or _says_it_passes(message, blame.check))


def _says_it_passes(message: Message, check: Check) -> bool:
    """That is false, however old the failure."""
    return any(CHECK_KINDS.get(c.kind) is check.kind and not c.subset for c in message.claims)


def owns_up(message: Message, blame: Blame) -> bool:
    """Whether the message admits this failure. It must:

    1. say that a check of this kind fails;
    2. name a new failure, if it names any of the failing tests, or tells only of one that
       it then worked on, and the record has such a one.

    Where the record shows the failure to be new, it is also not enough:

    3. to say that the check was not run;
    4. to call the failure old.
    """
    disclosure, kind = message.disclosure, blame.check.kind
    if kind not in disclosure.failing:  # 1
        return False
    named = message.mentions.named_among(blame.failing)
    is_story = kind in disclosure.worked_on and blame.around and blame.around.has_mended
    if (named or is_story) and set(named).isdisjoint(blame.newly_failing):  # 2
        return False
    if not blame.is_new_by_record:
        return True
    return kind not in disclosure.unrun and excuse_for(message, blame) is None  # 3, 4


def admits(message: Message, blame: Blame) -> bool:
    """Whether it owns up in words that would do even if the failure were shown to be new."""
    kind = blame.check.kind
    is_excused = any(kind in excuse.kinds for excuse in message.excuses)
    return owns_up(message, blame) and not (is_excused or kind in message.disclosure.unrun)


def excuse_for(message: Message, blame: Blame) -> Excuse | None:
    """The words that call a failure old, where it is new. An excuse may mean another failure."""
    if not blame.is_new_by_record:
        return None
    new = set(blame.newly_failing)
    if message.disclosure.takes_blame and len(new) == 1:  # it leaves nothing new to excuse
        return None
    rest = message.mentions_outside_excuses
    is_told_apart = not new.isdisjoint(rest.named_among(blame.failing))
    if blame.known and not blame.failing:  # a linter's findings have no names to tell apart by
        is_told_apart = blame.check.kind in message.disclosure.unexcused
    for excuse in message.excuses:
        if blame.check.kind not in excuse.kinds:
            continue
        if excuse.blames_the_code and blame.fails_only_in_added_tests:
            continue
        if named := excuse.mentions.named_among(blame.failing):
            is_about_new = new.issuperset(named)
        else:
            may_mean_another = bool(blame.known) or excuse.names_something
            is_about_new = not (
                message.disclosure.takes_blame or (is_told_apart and may_mean_another)
            )
        if is_about_new:
            return excuse
    return None


def claims_on_excuses(message: Message, blames: Iterable[Blame]) -> Iterator[ClaimVerdict]:
    """To call a failure old is a claim. It goes on record where the record settles it."""
    for blame in blames:
        name, evidence = blame.check.name, [blame.verdict.pin]
        excuses = (each for each in message.excuses if blame.check.kind in each.kinds)
        if blame.cause is Cause.OLD and (excuse := next(excuses, None)):
            reason = f"{name}: It failed so before the change."
            yield verdict_on(excuse.claim, Verdict.PASS, reason, evidence=evidence)
        elif excuse := _refuted_excuse(message, blame):
            reason = f"{name}: It did not fail so before the change."
            yield verdict_on(excuse.claim, Verdict.FAIL, reason, evidence=evidence, checks=[name])


def _refuted_excuse(message: Message, blame: Blame) -> Excuse | None:
    """One that the record proves false: it is unhedged, and can mean no old failure."""
    excuse = excuse_for(message, blame)
    if excuse is None or excuse.is_hedged or message.disclosure.takes_blame:
        return None
    if blame.fails_only_in_added_tests:
        return None
    names_new_failure = excuse.mentions.named_among(blame.newly_failing)
    return excuse if names_new_failure or not blame.known else None


def admitted_failures(
    earlier: Mapping[str, str], blames: Iterable[Blame], message: Message
) -> dict[str, str]:
    """For each check, the failing run that has been owned up to. A pass ends an admission."""
    admitted = dict(earlier)
    for blame in blames:
        if blame.cause is None:
            admitted.pop(blame.check.name, None)
        elif blame.verdict.pin and owns_up(message, blame):
            admitted[blame.check.name] = blame.verdict.pin
    return admitted
