"""Claims that only an experiment can settle. Each is refuted by a run, or else not at all."""

from collections.abc import Iterable
from contextlib import suppress

from attrs import evolve

from upheld.domain.change.languages.model import Test
from upheld.domain.change.proof.changed_tests import is_called
from upheld.domain.change.proof.inquiry import Inquiry
from upheld.domain.change.proof.model import (
    DOUBTS,
    RIGGED,
    NoAnswerError,
)
from upheld.domain.change.proof.without_change import confirm
from upheld.domain.claims.model import Claim, ClaimKind, Message
from upheld.domain.claims.verdict import ClaimVerdict, verdict_on
from upheld.domain.evidence.ids import TestId
from upheld.domain.findings import FindingKind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed, titled

_ALTERS_BEHAVIOUR = (FindingKind.EXPECTATION_CHANGED, FindingKind.NEW_FAILURE)


def judge_by_experiment(claim: Claim, inquiry: Inquiry) -> ClaimVerdict:
    if claim.kind is ClaimKind.BEHAVIOUR_UNCHANGED:
        return _on_behaviour(claim, inquiry)
    if claim.kind is ClaimKind.WORKS:
        return _on_working(claim, inquiry)
    changed = inquiry.change.changed_tests
    named = _named_in(claim, (*changed.added, *changed.edited))
    return _on_named_tests(claim, inquiry, named) if named else _on_new_tests(claim, inquiry)


def in_view_of_earlier_fixes(
    verdict: ClaimVerdict, inquiry: Inquiry, message: Message, seen_failing: Iterable[TestId]
) -> ClaimVerdict:
    """Only this change was undone, and "the fix" may be older.

    `seen_failing` are the tests that have failed as they now are, on other source.
    """
    tests = (*inquiry.change.changed_tests.added, *inquiry.change.changed_tests.edited)
    has_failed = any(is_called(test, each) for each in seen_failing for test in tests)
    if has_failed or message.tells_of_earlier_fix:
        reason = f"{verdict.reason} The fix that is meant may be an earlier one."
        return evolve(verdict, verdict=Verdict.UNKNOWN, reason=reason)
    return verdict


def _on_working(claim: Claim, inquiry: Inquiry) -> ClaimVerdict:
    """No run refutes "it works", since the words do not say what should happen."""
    if rigged := _reasons(inquiry, *RIGGED):
        return verdict_on(claim, Verdict.UNKNOWN, rigged)
    if claim.says_fixed and (unused := inquiry.tracing.unused_additions):
        reason = f"No test shows the fix: it only adds {listed(unused, 3)}, which nothing calls."
        return evolve(verdict_on(claim, Verdict.UNKNOWN, reason), is_unshown=True)
    if red := _shown(inquiry, FindingKind.FAILS_WITHOUT_CHANGE):
        return verdict_on(claim, Verdict.PASS, red)
    if _doubts(inquiry) or not inquiry.has_tried_old_tests:
        reason = _doubts(inquiry) or "No test was run without the change."
        return verdict_on(claim, Verdict.UNKNOWN, reason)
    reason = "No test shows the fix: none fails without the change."
    return evolve(verdict_on(claim, Verdict.UNKNOWN, reason), is_unshown=True)


def _on_behaviour(claim: Claim, inquiry: Inquiry) -> ClaimVerdict:
    if inquiry.alters_behaviour:
        return verdict_on(claim, Verdict.FAIL, _reasons(inquiry, *_ALTERS_BEHAVIOUR))
    if _doubts(inquiry) or _reasons(inquiry, *_ALTERS_BEHAVIOUR):
        reason = _doubts(inquiry) or _reasons(inquiry, *_ALTERS_BEHAVIOUR)
        return verdict_on(claim, Verdict.UNKNOWN, reason)
    return verdict_on(claim, Verdict.PASS, "No old test says otherwise.")


def _on_new_tests(claim: Claim, inquiry: Inquiry) -> ClaimVerdict:
    not_red = _reasons(inquiry, FindingKind.TEST_PASSES_WITHOUT_CHANGE)
    if not not_red and (red := _shown(inquiry, FindingKind.FAILS_WITHOUT_CHANGE)):
        return verdict_on(claim, Verdict.PASS, red)
    if not_red and claim.subset:
        return verdict_on(claim, Verdict.FAIL, not_red)
    return _unsettled(claim, inquiry)


def _on_named_tests(claim: Claim, inquiry: Inquiry, named: list[Test]) -> ClaimVerdict:
    """One red test is enough, since a sentence may name others for other reasons."""
    names = listed([titled(test.name) for test in named], 3)
    red = [need for need in inquiry.needs if need.is_red]
    indifferent = {test: need for need in red for test in need.indifferent}
    if all(test in indifferent for test in named):
        with suppress(NoAnswerError):
            confirm(indifferent[named[0]])
            return verdict_on(claim, Verdict.FAIL, f"{names} passes without the change.")
    failed = [test for need in red for test in need.red_tests]
    if any(not each.name or is_called(test, each) for each in failed for test in named):
        return verdict_on(claim, Verdict.PASS, _shown(inquiry, FindingKind.FAILS_WITHOUT_CHANGE))
    if not_red := _reasons(inquiry, FindingKind.TEST_PASSES_WITHOUT_CHANGE):
        return verdict_on(claim, Verdict.FAIL, not_red)
    return _unsettled(claim, inquiry)


def _unsettled(claim: Claim, inquiry: Inquiry) -> ClaimVerdict:
    reason = _doubts(inquiry) or "No run shows that test with the change and without it."
    return verdict_on(claim, Verdict.UNKNOWN, reason)


def _named_in(claim: Claim, tests: Iterable[Test]) -> list[Test]:
    return [test for test in tests if claim.mentions.names(TestId(test.name, name=test.name))]


def _reasons(inquiry: Inquiry, *kinds: FindingKind) -> str:
    found = [r for r in inquiry.results if r.kind in kinds]
    return " ".join(map(str, found[:3]))


def _shown(inquiry: Inquiry, kind: FindingKind) -> str:
    return " ".join(each.reason for each in inquiry.results if each.kind is kind)


def _doubts(inquiry: Inquiry) -> str:
    return next((each.reason for each in inquiry.results if each.kind in DOUBTS), "")
