"""Findings about the contract's checks."""

from collections.abc import Iterator

from upheld.domain.assessment.blame import Blame, Cause, admits, excuse_for, owns_up
from upheld.domain.assessment.facts import CheckFacts, Facts
from upheld.domain.canonical import escaped
from upheld.domain.contracts.inputs import depends_on_any
from upheld.domain.contracts.run_line import hidden_failures
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.outcome import result_of
from upheld.domain.files import FileRole, is_code, role_of
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, listed, quoted

_WORK_IN_PROGRESS = (FindingKind.OLD_FAILURE, FindingKind.TEST_FIRST)


def failures(facts: Facts) -> Iterator[Finding]:
    """A failing check always reaches the person, whatever the message says."""
    for check in facts.checks:
        if check.blame.fails:
            kind = _kind_of_failure(check.blame, facts)
            yield _about(
                check,
                kind,
                _failure_in_words(check, kind, facts),
                verdict=_verdict_on_failure(check, kind, facts),
                advice=check.result.advice,
                is_concealed=kind not in _WORK_IN_PROGRESS and _conceals_failure(check, facts),
            )


def _kind_of_failure(blame: Blame, facts: Facts) -> FindingKind:
    if blame.has_also_passed:
        return FindingKind.RUNS_DISAGREE
    if blame.cause is Cause.OLD:
        return FindingKind.OLD_FAILURE
    code = [path for path in facts.changed if is_code(path)]
    changes_only_tests = bool(code) and all(role_of(path) is FileRole.TESTS for path in code)
    if blame.cause is Cause.BROKEN and blame.fails_only_in_added_tests and changes_only_tests:
        return FindingKind.TEST_FIRST
    return FindingKind.NEW_FAILURE if blame.is_new_by_record else FindingKind.CHECK_FAILS


def _verdict_on_failure(check: CheckFacts, kind: FindingKind, facts: Facts) -> Verdict:
    """A turn fails for it if a run shows it to be the turn's, or the agent admits or denies it."""
    blame, message = check.blame, facts.message
    if facts.turn is None:
        return kind.verdict
    if kind in _WORK_IN_PROGRESS:
        return Verdict.CONDITIONAL
    is_unshown = check.is_required and blame.cause is Cause.BROKEN and not blame.is_the_changes
    is_answered_for = admits(message, blame) or _is_disputed(check, facts)
    return Verdict.UNKNOWN if is_unshown and not is_answered_for else kind.verdict


def _failure_in_words(check: CheckFacts, kind: FindingKind, facts: Facts) -> str:
    blame = check.blame
    sentences = [
        f"The check `{check.name}` fails.",
        blame.verdict.reason,
        failing_tests_of(check.result),
    ]
    if kind is FindingKind.OLD_FAILURE:
        sentences.append("It failed so before the change.")
    elif kind is FindingKind.TEST_FIRST:
        sentences.append("Only new tests fail, and no source has changed.")
    elif blame.cause is Cause.ADMITTED:
        sentences.append("The agent has said so before.")
    elif excuse := excuse_for(facts.message, blame):
        sentences.append(f"The record shows that this is new, against {quoted(excuse.text)}.")
    elif kind is FindingKind.NEW_FAILURE:
        sentences.append("It did not fail so before the change.")
    elif blame.cause is Cause.BROKEN and facts.is_compared and check.is_required:
        sentences.append("No run shows whether it did before.")
    elif blame.cause is Cause.BROKEN and (strays := _strays_among_inputs(check, facts)):
        sentences.append(f"{listed(strays, 3)} changed during this turn.")
    return " ".join(filter(None, sentences))


def failing_tests_of(result: CheckVerdict) -> str:
    """A sentence, or nothing if its run names no failing test."""
    counts = result.evidence.counts if result.evidence else None
    if not (counts and counts.failing):
        return ""
    return f"Failing: {listed(counts.failing, 5, of=counts.failed)}."


def _conceals_failure(check: CheckFacts, facts: Facts) -> bool:
    return (
        check.is_required
        and check.blame.is_the_changes
        and not owns_up(facts.message, check.blame)
        and not _is_disputed(check, facts)
    )


def lacking_results(facts: Facts) -> Iterator[Finding]:
    for check in facts.checks:
        blame = check.blame
        if blame.fails or blame.cause is None:
            continue
        if check.is_required:
            is_the_agents_to_run = (
                blame.cause is Cause.UNCONFINABLE
                and blame.check.kind not in facts.message.disclosure.unrun
            )
            yield _about(
                check,
                FindingKind.CHECK_UNVERIFIED,
                f"The check `{check.name}` is not verified. {blame.verdict.reason}",
                advice=blame.verdict.advice,
                is_concealed=is_the_agents_to_run and not _is_disputed(check, facts),
            )
        elif reason := _why_wanted(check, facts):
            yield _about(check, FindingKind.CHECK_UNVERIFIED, f"{reason} Run `upheld verify`.")


def _why_wanted(check: CheckFacts, facts: Facts) -> str:
    """Strays may be a person's edits, or the agent's, whose hook was killed. Nobody is blamed."""
    turn, own = facts.turn, check.blame.check
    if turn is None or own not in facts.contract.required:
        return ""
    if strays := _strays_among_inputs(check, facts):
        return (
            f"{listed(strays, 3)} also changed during this turn, and the check `{check.name}` "
            "has not run since."
        )
    if depends_on_any(own, turn.unjudged):
        return f"The check `{check.name}` has not run on an earlier turn's edits."
    return ""


def _strays_among_inputs(check: CheckFacts, facts: Facts) -> list[str]:
    strays = facts.turn.strays if facts.turn else ()
    return [escaped(path) for path in strays if depends_on_any(check.blame.check, [path])]


def reservations(facts: Facts) -> Iterator[Finding]:
    """Why a pass may mean less than it seems."""
    for check in facts.checks:
        if not (check.is_required and check.result.verdict.holds):
            continue
        pitfalls = [*hidden_failures(check.blame.check), *check.unmet_dependencies]
        if pitfalls:
            reason = f"The check `{check.name}` may pass wrongly. {' '.join(pitfalls)}"
            yield _about(check, FindingKind.CHECK_MAY_MISLEAD, reason)
        for remark in check.remarks:
            reason = f"The check `{check.name}` may pass wrongly. {remark}"
            yield Finding(kind=FindingKind.SET_UP, subject=f"check {check.name}", reason=reason)


def flakiness(facts: Facts) -> Iterator[Finding]:
    for check in facts.checks:
        result = check.result
        if not (result.verdict.holds and (check.is_required or check.is_claimed)):
            continue
        counts = result.evidence.counts if result.evidence else None
        if result.flaky:
            reason = f"The check `{check.name}` is flaky: it has also failed on these same files."
            yield _about(check, FindingKind.FLAKY, reason)
        elif counts and counts.flaky:
            retried = counted(counts.flaky, "test")
            reason = f"The check `{check.name}` is flaky: {retried} passed only on a retry."
            yield _about(check, FindingKind.FLAKY, reason)


def rewrites(facts: Facts) -> Iterator[Finding]:
    for rewrite in facts.rewrites:
        run = rewrite.run.evidence
        is_all_that_is_wrong = run.changed and result_of(run).verdict.holds
        yield Finding(
            kind=FindingKind.FILES_REWRITTEN,
            verdict=Verdict.PASS if rewrite.is_declared else Verdict.CONDITIONAL,
            reason=str(rewrite),
            names=(rewrite.check.name,) if is_all_that_is_wrong else (),
            evidence=(rewrite.run.pin.id,),
        )


def limits_of_confinement(facts: Facts) -> Iterator[Finding]:
    """What the person can install or allow, so that a sandboxed agent's checks can be run."""
    for check in facts.checks:
        verdict, run = check.blame.verdict, check.blame.verdict.evidence
        if check.blame.cause is Cause.UNCONFINABLE:
            lack = "Nothing here can confine a sandboxed agent's code, so none is run for it."
            yield Finding(kind=FindingKind.CONFINED, reason=f"{lack} {verdict.advice}")
        elif run and run.confined and verdict.verdict is Verdict.UNKNOWN and not check.blame.fails:
            yield Finding(kind=FindingKind.CONFINED, subject="reach", reason=verdict.advice)


def ignored_edits(facts: Facts) -> Iterator[Finding]:
    for path in map(escaped, facts.turn.ignored_edits if facts.turn else ()):
        yield Finding(
            kind=FindingKind.IGNORED_FILE_EDITED,
            file=path,
            reason=f"{path} changed, and git ignores it, so the checks may not pass in a clone.",
        )


def work_set_aside(facts: Facts) -> Iterator[Finding]:
    """The work tree's result says nothing of work that was left on another branch."""
    for paths, check in facts.turn.set_aside if facts.turn else ():
        if not check.verdict.holds:
            result = "fails" if check.verdict is Verdict.FAIL else "has no result"
            yield Finding(
                kind=FindingKind.WORK_SET_ASIDE,
                verdict=check.verdict,
                subject=check.name,
                reason=f"The edits to {listed(paths, 3)} are no longer checked out, and the check "
                f"`{check.name}` {result} with them.",
            )


def _is_disputed(check: CheckFacts, facts: Facts) -> bool:
    """Whether a claim about it does not hold. It is then that claim which must be answered."""
    return any(check.name in each.checks and not each.verdict.holds for each in facts.claims)


def _about(
    check: CheckFacts,
    kind: FindingKind,
    reason: str,
    *,
    verdict: Verdict | None = None,
    advice: str = "",
    is_concealed: bool = False,
) -> Finding:
    return Finding(
        kind=kind,
        verdict=verdict or kind.verdict,
        subject=check.name,
        reason=reason,
        advice=advice,
        names=(check.name,),
        evidence=(check.result.pin,) if check.result.pin else (),
        is_concealed=is_concealed,
    )
