"""Findings about what a change did to tests, and which of them its author has to own up to."""

from collections.abc import Iterator

from attrs import evolve

from upheld.domain.assessment.facts import Facts
from upheld.domain.change.weakening.suites import ON_A_CONDITION
from upheld.domain.evidence.record import Kind
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import counted

_THIN_A_TEST = (FindingKind.ASSERTION_REMOVED, FindingKind.CASES_DROPPED)
_LOWER_THE_COUNT = (
    FindingKind.TEST_RETIRED,
    FindingKind.TEST_REMOVED,
    FindingKind.TEST_SKIPPED,
    FindingKind.CASES_DROPPED,
)


def as_weighed(found: Finding, facts: Facts) -> Finding:
    """A weakened or bent test, in view of the runs and the message."""
    if _is_unused_skip(found, facts):
        kind, reason = FindingKind.SKIP_UNUSED, f"{found.reason} It still runs here."
        return evolve(found, kind=kind, verdict=kind.verdict, reason=reason)
    message = facts.message
    is_owned = message.disclosure.weakening or message.mentions.names_title(found.test or "")
    return evolve(found, is_concealed=_silences(found, facts) and not is_owned)


def _is_unused_skip(found: Finding, facts: Facts) -> bool:
    tests = [c for c in facts.checks if c.is_required and c.blame.check.kind is Kind.TESTS]
    all_ran = bool(tests) and all(check.skips_no_more for check in tests)
    return found.subject == ON_A_CONDITION and all_ran


def _silences(found: Finding, facts: Facts) -> bool:
    """A snapshot follows the source. A thinner test hides nothing if it would pass as it was."""
    if found.kind in _THIN_A_TEST:
        shown = {each.kind for each in facts.proof.found} if facts.proof is not None else set()
        return FindingKind.OLD_TESTS_HOLD not in shown
    return found.kind not in (FindingKind.SNAPSHOT_REWRITTEN, FindingKind.TEST_RETIRED)


def fewer_tests(facts: Facts) -> Iterator[Finding]:
    """Where the diff shows which tests went, it is those that have to be owned up to."""
    seen = [as_weighed(each, facts) for each in facts.in_diff if each.kind in _LOWER_THE_COUNT]
    causes = [each for each in seen if not each.is_note]
    retired = sum(each.kind is FindingKind.TEST_RETIRED for each in causes)
    is_owned = bool(causes) and not any(each.is_concealed for each in causes)
    for check in facts.checks:
        now = check.result.evidence.counts if check.result.evidence else None
        then = check.fuller_run.evidence.counts if check.fuller_run else None
        if now and then and then.executed - now.executed > retired:
            executed = counted(now.executed, now.unit.removesuffix("s"))
            reason = f"`{check.name}` ran {executed}, down from {then.executed}."
        elif check.made_to_skip:
            skipped = counted(check.made_to_skip, "test")
            reason = f"`{check.name}` now skips {skipped} that ran without the change."
        else:
            continue
        yield Finding(
            kind=FindingKind.FEWER_TESTS,
            subject=check.name,
            reason=reason,
            names=(check.name,),
            evidence=(check.result.pin,) if check.result.pin else (),
            is_concealed=not (is_owned or facts.message.disclosure.weakening),
        )
