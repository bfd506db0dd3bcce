"""From stored pins to the runs that may be believed."""

from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice

from attrs import evolve, frozen

from upheld.domain.evidence.outcome import Outcome, outcome_of
from upheld.domain.evidence.record import Evidence
from upheld.domain.ledger.pins import MALFORMED, Head, Pin
from upheld.domain.private_text import Recall, recalled
from upheld.domain.verdicts import Verdict

# Each run read costs a signature check, and older ones change no verdict.
RUNS_READ = 10
# How far back from the newest pin a verdict looks for damage. `audit` reads them all.
PINS_GUARDED = 16


@frozen
class Run:
    """Evidence, and the pin that vouches for it."""

    pin: Pin
    evidence: Evidence

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.evidence)

    @property
    def failed_in_confinement(self) -> bool:
        return self.evidence.confined and self.outcome.verdict is Verdict.FAIL

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.pin.time)


@frozen
class History:
    runs: tuple[Run, ...] = ()  # newest first; a tie goes to the failure
    untrusted: tuple[str, ...] = ()  # the creators of runs that do not count
    unreadable: str | None = None  # a pin that hides all before it: it may have been a failure
    stale: tuple[Run, Sequence[str]] | None = None  # a run, and what has changed around it
    overtaken: bool = False  # a run began after the newest, and has no pin: it may have failed

    @property
    def newest(self) -> Run | None:
        return self.runs[0] if self.runs else None

    def without_confined_failures(self) -> "History":
        runs = tuple(run for run in self.runs if not run.failed_in_confinement)
        return evolve(self, runs=runs)

    def in_these_surroundings(
        self,
        changes_since: Callable[[Run], Sequence[str]],
        is_from_elsewhere: Callable[[Run], bool],
    ) -> "History":
        """Without the runs here that are stale, nor a pass elsewhere that a run here belies."""
        changes = [(run, changes_since(run)) for run in self.runs]
        fresh = [run for run, changed in changes if not changed]
        here = newest_settled(run for run in fresh if not is_from_elsewhere(run))
        if here and here.outcome.verdict is Verdict.FAIL:
            fresh = [r for r in fresh if not (is_from_elsewhere(r) and r.outcome.verdict.holds)]
        stale = next((each for each in changes if each[1]), None)
        return evolve(self, runs=tuple(fresh), stale=stale)

    def unseen_failure(self, now: datetime) -> Run | None:
        """Another writer's failure that `order` puts before the newest pass, and `time` after it.

        A writer that lacks the pass, or does not trust its key, cannot order a pin after it. A date
        in the future is disregarded, so that running again always settles the matter.
        """
        newest = self.newest
        if newest is None or not newest.outcome.verdict.holds:
            return None
        later = (
            run
            for run in self.runs
            if run.pin.writer != newest.pin.writer and newest.time < run.time <= now
        )
        last = max(later, key=lambda run: run.time, default=None)
        return last if last and last.outcome.verdict is Verdict.FAIL else None


def history_of(
    newest_first: Iterable[Pin], trusted_keys: Container[str], recall: Recall
) -> History:
    runs: list[Run] = []
    untrusted: dict[str, None] = {}
    unreadable = None
    for pin in newest_first:
        if len(runs) >= RUNS_READ and pin.order != runs[0].pin.order:
            break
        if pin.key not in trusted_keys and pin.is_intact():
            untrusted[pin.creator] = None
        elif run := read_run(pin, recall):
            runs.append(run)
        else:
            unreadable = pin.id
            runs = [run for run in runs if run.pin.order != pin.order]
            break
    runs.sort(key=lambda run: (run.pin.order, list(Verdict).index(run.outcome.verdict)))
    return History(tuple(reversed(runs)), tuple(untrusted), unreadable)


def newest_settled(newest_first: Iterable[Run]) -> Run | None:
    """The latest run that passed or failed."""
    return next((run for run in newest_first if run.outcome.verdict is not Verdict.UNKNOWN), None)


def first_with_more_tests(now: Evidence | None, earlier: Iterable[Run]) -> Run | None:
    """The first of the `earlier` runs that ran more tests than this passing one."""
    counts = now.counts if now else None
    for run in earlier if counts and not counts.failed else ():
        then = run.evidence.counts
        if counts and then and then.unit == counts.unit and then.executed > counts.executed:
            return run
    return None


def break_after(pin: Pin, heads: Iterable[Head], newest_first: Iterable[Pin]) -> str | None:
    """A later pin of the same chain that was altered or removed: it may have been a failure."""
    expected = next((h.id for h in heads if (h.key, h.writer) == (pin.key, pin.writer)), None)
    for later in islice(newest_first, PINS_GUARDED):
        if expected in (None, pin.id):
            break
        if later.id == pin.id or (later.id == expected and not later.is_intact()):
            return expected
        if later.id == expected:
            expected = later.prev
    return None


def time_reached(run: Run, now: datetime, newest_first: Iterable[Pin]) -> datetime:
    """`now`, unless the run's key has since signed a later time: the clock was set back."""
    for pin in islice(newest_first, PINS_GUARDED):
        if pin.order > run.pin.order and pin.key == run.pin.key and pin.is_intact():
            with suppress(TypeError, ValueError):
                now = max(now, datetime.fromisoformat(pin.time))
    return now


def read_run(pin: Pin, recall: Recall) -> Run | None:
    """The run in an evidence pin, unless the pin was altered or holds something else."""
    if not pin.is_intact():
        return None
    try:
        evidence = Evidence.from_payload(pin.payload)
        private = recalled(evidence.output_digest, recall)
        run = Run(pin, evidence.with_text(private) if private else evidence)
        return run if run.outcome and run.time.tzinfo else None
    except MALFORMED:
        return None
