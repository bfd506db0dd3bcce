"""The few words after the verdict, which say whether to read on."""

from collections.abc import Iterator, Sequence

from upheld.domain.assessment.facts import Facts
from upheld.domain.change.trace.execution import Execution
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.outcome import tally
from upheld.domain.evidence.record import Kind
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, listed, titled

_CHECKS_NAMED = 6
_UNCHECKED = (FindingKind.NOT_CHECKED, FindingKind.NOTHING_REQUIRED, FindingKind.CONTRACT_CHANGED)
_PASSED_WORDS: dict[str, str] = {
    Kind.LINT: "clean",
    Kind.TYPES: "clean",
    Kind.TESTS: "passed (none counted)",
}


def summary_of(
    facts: Facts, checks: Sequence[CheckVerdict], found: Sequence[Finding]
) -> Iterator[str]:
    old = {each.subject for each in found if each.kind is FindingKind.OLD_FAILURE}
    if any(each.kind is FindingKind.WORK_DISCARDED for each in found):
        yield "uncommitted work was discarded"
    worst_first = sorted(checks, key=lambda check: -check.verdict.gravity)
    for check in worst_first[:_CHECKS_NAMED]:
        yield f"{check.name} {_result(check)}" + (", as before" if check.name in old else "")
    if more := len(checks[_CHECKS_NAMED:]):
        yield counted(more, "more check")
    if facts.touched and not checks:
        is_unchecked = any(each.kind in _UNCHECKED for each in found)
        yield "no check covers this change" if is_unchecked else "only prose changed"
    if on_code := _on_changed_code(facts, found):
        yield on_code
    if on_tests := _on_changed_tests(facts, found):
        yield on_tests


def _result(check: CheckVerdict) -> str:
    evidence = check.evidence
    if evidence is None or check.verdict is Verdict.UNKNOWN:
        return "not verified"
    if evidence.counts and (check.verdict.holds or evidence.counts.failed):
        return tally(evidence.counts)
    return _PASSED_WORDS.get(evidence.kind, "passed") if check.verdict.holds else "failed"


def _on_changed_code(facts: Facts, found: Sequence[Finding]) -> str:
    """It follows the checks, and claims no more than the trace or the canary shows."""
    execution, kinds = (
        facts.proof.execution if facts.proof is not None else Execution(),
        {f.kind for f in found},
    )
    if execution.in_words:
        only_tests = all(
            each.blame.check.kind is Kind.TESTS for each in facts.checks if each.is_required
        )
        who = (
            "the likely tests"
            if execution.is_of_likely_tests
            else "they"
            if only_tests
            else "tests"
        )
        return f"{who} {execution.in_words}"
    if FindingKind.FILES_LOADED in kinds and FindingKind.FILE_UNTESTED not in kinds:
        return "tests load the changed code"
    return "the changed code was not traced" if FindingKind.NOT_TRACED in kinds else ""


def _on_changed_tests(facts: Facts, found: Sequence[Finding]) -> str:
    """Whether the tests that passed are the author's own, and what is known of them."""
    red = [each for each in found if each.kind is FindingKind.FAILS_WITHOUT_CHANGE]
    if names := [titled(name) for each in red for name in each.names]:
        return f"{listed(names, 2)} {'fail' if len(names) > 1 else 'fails'} without the change"
    if red:
        return "the tests fail without the change"
    is_told = any(each.kind.is_shortcut for each in found) or (
        facts.proof is not None and facts.proof.findings
    )
    changed = facts.changed_tests
    return f"{counted(len(changed), 'test file')} changed" if changed and not is_told else ""
