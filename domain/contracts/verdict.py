"""The verdict on one check: does the record hold a fresh pass?"""

import shlex
from collections.abc import Callable, Sequence
from datetime import datetime

from attrs import evolve, frozen

from upheld.domain.contracts.inputs import NO_INPUTS
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.blocked import refusal_in, what_to_allow
from upheld.domain.evidence.history import History, Run
from upheld.domain.evidence.outcome import Outcome
from upheld.domain.evidence.record import Evidence
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, duration, listed

_CLOCK_SKEW = 300  # seconds by which another machine's clock may run ahead


@frozen(kw_only=True)
class CheckVerdict:
    name: str
    verdict: Verdict
    reason: str
    advice: str = ""
    ran: bool = False  # by the call that gave this verdict
    flaky: bool = False  # runs on these same inputs have both passed and failed
    notes: tuple[str, ...] = ()
    pin: str | None = None  # the run that decided, if one did
    evidence: Evidence | None = None

    @property
    def is_settled(self) -> bool:
        """Whether fresh evidence decides it, so that running it again should teach nothing."""
        return self.verdict is not Verdict.UNKNOWN


@frozen
class Earlier:
    """The check's last run on other inputs."""

    run: Run
    changed: Sequence[str]  # since then; empty if its tree is no longer kept


def judge_check(
    check: Check,
    inputs: str,
    history: History,
    now: datetime,
    earlier: Callable[[], Earlier | None],
) -> CheckVerdict:
    """Judge by `history`, the runs on these `inputs`. `earlier` only explains a lack of them.

    A pass needs all of:

    1. inputs that select some file, or nothing could ever make it stale;
    2. a run by a trusted key, in these surroundings unless it was made elsewhere, with no altered
       pin, unrecorded run or failure elsewhere after it;
    3. that the newest such run is within `max_age`;
    4. that it was read under this contract's `junit` and `writes`, not laxer ones;
    5. that it passed.
    """
    run = history.newest
    run_it = f"Run `upheld run {shlex.quote(check.name)}`."

    def unknown(reason: str, advice: str = run_it) -> CheckVerdict:
        return CheckVerdict(name=check.name, verdict=Verdict.UNKNOWN, reason=reason, advice=advice)

    if inputs == NO_INPUTS:  # 1
        return unknown(f"Its `inputs` match no file: {listed(check.inputs)}.", "Correct them.")
    if run is None and history.unreadable:  # 2
        reason = f"A record that may decide it, {history.unreadable[:12]}, was altered or removed."
        return unknown(reason, f"See `upheld audit`. {run_it}")
    if run is None and history.untrusted:
        reason = f"It ran only under keys that are not trusted: {listed(history.untrusted)}."
        return unknown(reason, f"{run_it} Or see `upheld trust list`.")
    if run is None:
        return unknown(
            _why_stale(*history.stale) if history.stale else _why_no_run(check, earlier())
        )
    if doubt := _later_run(history, now):
        return unknown(doubt)
    if expiry := _expiry(check, run, now):  # 3
        return unknown(expiry)
    if run.evidence.junit != check.junit:  # 4
        return unknown("Stale: its `junit` has changed since it ran.")
    if run.evidence.writes not in ((), check.writes):
        return unknown(
            f"It rewrote {listed(run.evidence.changed)} under other `writes` than these."
        )
    return _decided_by(check, run, outcome_unless_blocked(run), history)  # 5


def _decided_by(check: Check, run: Run, outcome: Outcome, history: History) -> CheckVerdict:
    verdicts = [other.outcome.verdict for other in history.runs]
    passes, failures = verdicts.count(Verdict.PASS), verdicts.count(Verdict.FAIL)
    flaky = bool(passes and failures)
    notes = []
    if history.untrusted:
        notes.append(f"Not counted: runs by {counted(len(history.untrusted), 'untrusted key')}.")
    advice = outcome.advice
    if outcome.verdict is Verdict.FAIL:
        advice += " If the cause lies outside the project, use `upheld verify --rerun`."
    return CheckVerdict(
        name=check.name,
        verdict=outcome.verdict,
        reason=outcome.reason,
        advice=advice,
        flaky=flaky,
        notes=tuple(notes),
        pin=run.pin.id,
        evidence=run.evidence,
    )


def as_theirs(verdict: CheckVerdict, run: Run) -> CheckVerdict:
    """For a run in another clone, whose surroundings nobody here can compare."""
    return evolve(verdict, reason=f"{verdict.reason} It was run elsewhere, by {run.pin.creator}.")


def outcome_unless_blocked(run: Run) -> Outcome:
    """A run that fails for being confined says nothing of the work."""
    if not (run.failed_in_confinement and (refusal := refusal_in(run.evidence))):
        return run.outcome
    reason = f"{run.outcome.reason} It was confined, and ran into that."
    return Outcome(Verdict.UNKNOWN, reason, what_to_allow(refusal))


def _later_run(history: History, now: datetime) -> str | None:
    if history.overtaken:
        return "A run after its last pass has not been recorded, and may have failed."
    if failure := history.unseen_failure(now):
        return f"Stale: since it passed, it has failed elsewhere: {failure.pin.id[:12]}."
    return None


def _expiry(check: Check, run: Run, now: datetime) -> str | None:
    if check.max_age is None:
        return None
    age = (now - run.time).total_seconds()
    if age < -_CLOCK_SKEW:
        return f"Its last run is dated {run.pin.time}, in the future, so its age is unknown."
    if age > check.max_age:
        return f"Stale: it ran {duration(age)} ago, and `max_age` is {duration(check.max_age)}."
    return None


def _why_stale(run: Run, changed: Sequence[str]) -> str:
    result = {Verdict.FAIL: "failed", Verdict.UNKNOWN: "ran"}.get(run.outcome.verdict, "passed")
    return f"Stale: it {result} on these files, with a difference in {listed(changed, 4)}."


def _why_no_run(check: Check, earlier: Earlier | None) -> str:
    if earlier is None:
        return "There is no evidence: it has not been run."
    if check.needs and not earlier.changed:
        builds = listed([need.name for need in check.needs])
        return f"Stale: it has not run since {builds} passed on the current files."
    outcome = earlier.run.outcome
    what = listed(earlier.changed) or "its inputs"
    if outcome.verdict is Verdict.UNKNOWN:
        return f"Stale: {what} changed since its last run. {outcome.reason}"
    return f"Stale: {what} changed since it {'passed' if outcome.verdict.holds else 'failed'}."
