"""What one run shows, taken alone."""

import re

from attrs import frozen

from upheld.domain.evidence.record import Counts, Evidence, Kind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import duration, listed

_SENT_FROM_OUTSIDE = frozenset({"SIGHUP", "SIGINT", "SIGKILL", "SIGTERM"})
_SHELL_COULD_NOT_RUN = (126, 127)
_SHELL_COMPLAINT = re.compile(
    r"^[\w./\[\]-]+: .*(?:not found|Permission denied|No such file or directory)$", re.MULTILINE
)


@frozen
class Outcome:
    verdict: Verdict
    reason: str
    advice: str = ""


def outcome_of(evidence: Evidence) -> Outcome:
    """A run must have reached its end, and left its inputs alone, before its result counts."""
    return (
        _unfinished(evidence) or _disturbed(evidence) or _replayed(evidence) or result_of(evidence)
    )


def is_inconclusive(evidence: Evidence) -> bool:
    """Whether the run came to nothing for a reason that says nothing about the work."""
    return bool(_unfinished(evidence) or _disturbed(evidence) or _replayed(evidence))


def result_of(evidence: Evidence) -> Outcome:
    """What the exit code and the runner's summary say. Either can refute a pass."""
    ending, counts = evidence.ending, evidence.counts
    hidden = ending.exit_code is None and not ending.signal  # in records of 0.1.0 alone
    how = f"Ended by {ending.signal}" if ending.signal else f"Exit {ending.exit_code}"
    if hidden:
        how = "By its summary"
    if hidden and not counts:
        return Outcome(Verdict.UNKNOWN, "Neither its exit code nor a summary was seen.")
    is_bare = counts is None or ((counts.unfinished or counts.unreadable) and not counts.executed)
    facts = f"{how}: {tally(counts)}" if counts and not is_bare else how
    # Some runners exit with an error when they find no test. That says nothing of the work.
    is_excused = counts and counts.found_none and not (counts.executed or counts.unfinished)
    if (ending.exit_code != 0 and not hidden and not is_excused) or (counts and counts.failed):
        return Outcome(Verdict.FAIL, f"{facts}.", "Fix the cause, then verify again.")
    if (evidence.junit and is_bare) or (counts and counts.unreadable):
        reason = f"{facts}, but it wrote no readable JUnit report to {evidence.junit}."
        advice = "Correct the check's `junit`, or its `run`. One damaged report spoils the rest."
        return Outcome(Verdict.UNKNOWN, reason, advice)
    if counts and counts.unfinished:
        lack = "gave no counts" if is_bare else "never finished its summary"
        advice = "Find what ends it early. If it reports in another form, give the check a `junit`."
        return Outcome(Verdict.UNKNOWN, f"The test runner {lack}. {facts}.", advice)
    if counts and not counts.executed:
        advice = "Make the command find the tests, and skip fewer."
        return Outcome(Verdict.UNKNOWN, f"No test ran. {facts}.", advice)
    if counts and counts.unit == "packages":
        # Upheld can run a check again with -v, but not any other command.
        verdict = Verdict.UNKNOWN if evidence.check else Verdict.CONDITIONAL
        return Outcome(verdict, f"{facts}. Without -v, skipped tests do not show.", "Add -v.")
    is_uncounted = counts is None and evidence.kind == Kind.TESTS
    return Outcome(
        Verdict.PASS, f"{facts}. No tests were counted." if is_uncounted else f"{facts}."
    )


def _replayed(evidence: Evidence) -> Outcome | None:
    """A cache sees only the inputs that it was told of. Failures are not kept in one."""
    if not evidence.replayed or result_of(evidence).verdict is Verdict.FAIL:
        return None
    reason = "It replayed results from a cache, which may not have seen the change."
    advice = "Run it without its cache: -count=1 for Go, `cleanTest` for Gradle, --force for Turbo."
    return Outcome(Verdict.UNKNOWN, reason, advice)


def tally(counts: Counts) -> str:
    unit = "" if counts.unit == "tests" else f" {counts.unit}"
    others = {"failed": counts.failed, "skipped": counts.skipped, "deselected": counts.deselected}
    rest = "".join(f", {number} {word}" for word, number in others.items() if number)
    flaky = f" ({counts.flaky} flaky, on a retry)" if counts.flaky else ""
    return f"{counts.passed}{unit} passed{flaky}{rest}"


def _unfinished(evidence: Evidence) -> Outcome | None:
    ending = evidence.ending
    if ending.timed_out:
        reason = f"It timed out after {duration(evidence.timeout or ending.duration_ms / 1000)}."
        return Outcome(Verdict.UNKNOWN, reason, "Find what hangs, or raise the check's `timeout`.")
    if ending.signal in _SENT_FROM_OUTSIDE:
        return Outcome(Verdict.UNKNOWN, f"It was stopped by {ending.signal}.", "Run it again.")
    if cause := failure_to_start(evidence):
        advice = "Install what it needs, or correct the check's `run` and `cwd`."
        return Outcome(Verdict.UNKNOWN, f"It could not start: {cause.rstrip('.')}.", advice)
    return None


def failure_to_start(evidence: Evidence) -> str | None:
    """It is recorded, since a verdict rests on it. So it quotes only what names a program."""
    ending = evidence.ending
    if ending.error or evidence.counts or not ending.exit_code:
        return ending.error
    last_line = evidence.tail.strip().rpartition("\n")[2]
    # `python -m pytest` without pytest exits 1, as a failing suite does.
    if module_missing := re.match(r"\S*python[\d.]*: No module named \S+", last_line):
        return module_missing[0]
    if ending.exit_code in _SHELL_COULD_NOT_RUN:
        complaints = _SHELL_COMPLAINT.findall(evidence.tail)  # npm and make print more after it
        return complaints[-1] if complaints else f"exit {ending.exit_code}"
    return None


def _disturbed(evidence: Evidence) -> Outcome | None:
    if not evidence.changed:
        return None
    reason = f"Its own inputs changed while it ran: {listed(evidence.changed)}."
    if not evidence.writes:
        advice = (
            "Ignore these files in git, or list them in the check's `writes`. Then run it again."
        )
        return Outcome(Verdict.UNKNOWN, reason, advice)
    if not result_of(evidence).verdict.holds:
        return Outcome(Verdict.UNKNOWN, f"It did not pass. {reason}", "Run it again on the result.")
    return None
