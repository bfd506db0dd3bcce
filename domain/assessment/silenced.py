"""A weakened test that its author does not own up to. What did it do as it was?"""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from upheld.domain.assessment.facts import Facts
from upheld.domain.change.proof.expectations import MAX_NAMED
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed, own_name, titled

_STOP_A_TEST = (FindingKind.TEST_REMOVED, FindingKind.TEST_SKIPPED)
_THIN_A_TEST = (FindingKind.ASSERTION_REMOVED, FindingKind.CASES_DROPPED)
_NARROW_A_CHECK = (FindingKind.CONFIG_NARROWED, FindingKind.SCRIPT_NARROWED)
_FAILS_AS_IT_WAS = (FindingKind.EXPECTATION_CHANGED, FindingKind.TEST_BENT)
_OWN_UP = "name it in the description (`--claim`), and say why."


def with_silenced_tests(found: Sequence[Finding], facts: Facts) -> Iterator[Finding]:
    """FAIL if it fails as it was, which is then told in the one line.

    A branch that is otherwise sound is UNKNOWN until that is tried. A turn is sent back instead.
    """
    shown = facts.proof.found if facts.proof is not None else ()
    failures = [each for each in shown if each.kind in _FAILS_AS_IT_WAS]
    are_all_named = 0 < len(failures) < MAX_NAMED and all(each.test for each in failures)
    was_tried = are_all_named or any(each.kind is FindingKind.OLD_TESTS_HOLD for each in shown)
    is_failing = any(each.blame.fails and not each.blame.is_steady for each in facts.checks)
    needs_a_trial = not (was_tried or is_failing or facts.turn)
    hidden = [each for each in found if each.is_concealed and each.kind.is_weakening]
    causes = {each: [f for f in failures if _is_silenced(f, each)] for each in hidden}
    runs_fewer = any(each.kind is FindingKind.FEWER_TESTS for each in found)
    for each in (each for each in hidden if each.kind in _NARROW_A_CHECK):
        causes[each] = [f for f in shown if _is_left_out(f, each, facts, runs_fewer=runs_fewer)]
    told = {(failure.kind, failure.test) for each in causes.values() for failure in each}
    for each in found:
        if causes.get(each):
            yield evolve(
                each,
                verdict=Verdict.FAIL,
                reason=f"{each.reason.removesuffix('.')}, and {_what_fails(each, causes[each])}.",
                advice=f"Restore the test and mend the code. If it has to go, {_OWN_UP}",
            )
        elif each in causes and each.kind in _STOP_A_TEST and needs_a_trial:
            yield evolve(
                each,
                verdict=Verdict.UNKNOWN,
                reason=f"{each.reason.removesuffix('.')}, and no run shows whether it would pass.",
                advice=f"Restore the test, or let experiments try it. Or {_OWN_UP}",
            )
        elif each.kind not in _FAILS_AS_IT_WAS or (each.kind, each.test) not in told:
            yield each


def _is_silenced(failure: Finding, weakening: Finding) -> bool:
    if weakening.kind not in (*_STOP_A_TEST, *_THIN_A_TEST):
        return False
    if failure.file not in (None, weakening.file) or not (name := own_name(weakening.test or "")):
        return False
    if failure.line and weakening.line:
        return failure.line == weakening.line
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", failure.test or ""))


def _is_left_out(shown: Finding, narrowing: Finding, facts: Facts, *, runs_fewer: bool) -> bool:
    """Whether it is of an untouched test that fails once the settings are put back."""
    if not shown.test or facts.message.mentions.names_title(shown.test):
        return False
    if shown.kind is FindingKind.HARNESS_CHANGED:
        return narrowing.file in shown.names and (runs_fewer or len(shown.names) == 1)
    return (
        shown.kind in _FAILS_AS_IT_WAS and runs_fewer and shown.file not in (None, *facts.changed)
    )


def _what_fails(weakening: Finding, failures: Sequence[Finding]) -> str:
    if weakening.kind in _NARROW_A_CHECK:
        names = [*dict.fromkeys(titled(own_name(each.test or "")) for each in failures)]
        return f"without that {listed(names, 3)} would fail"
    if all(each.kind is FindingKind.TEST_BENT for each in failures):
        return "it would still fail, as it did before"
    return "its old version fails on the new code"
