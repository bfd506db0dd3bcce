"""Is it ready, and what comes next? Every view gives these same words."""

from collections.abc import Sequence

from upheld.domain.findings import Finding, FindingKind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import counted, own_name, titled

_READINESS = {
    Verdict.CONDITIONAL: "Read before you merge",
    Verdict.UNKNOWN: "Not known to be ready",
    Verdict.FAIL: "Not ready",
}
_SILENCING = {
    Verdict.UNKNOWN: "a test no longer runs, and it could not be tried",
    Verdict.FAIL: "a failing test was silenced",
}
_STEPS = {
    FindingKind.CLAIM_REFUTED: "Make the statement true, or take it out of the description.",
    FindingKind.CODE_UNRUN: "Add a test that runs it, or read that code yourself.",
    FindingKind.FILE_UNTESTED: "Add a test that loads it, or read that file yourself.",
    FindingKind.FAILS_WHEN_CLEAN: "Commit what the tests need, or have them do without it.",
}
_USUAL_STEPS = {
    Verdict.CONDITIONAL: "Read each finding. If all are as you meant them, merge.",
    Verdict.UNKNOWN: "Get the result that is lacking, and verify again.",
    Verdict.FAIL: "Mend what fails, and verify again.",
}


def sentence_for(findings: Sequence[Finding], *, has_changed: bool) -> str:
    """Ready, or not and why. `findings` are those that lower the verdict."""
    if not findings:
        if has_changed:
            return "Ready: the checks pass, and nothing was found against the change."
        return "Nothing to merge: the checks pass, and no file has changed."
    worst, others = _worst(findings), len(findings) - 1
    where = f" ({subject})" if (subject := _subject_of(worst)) else ""
    more = f", with {counted(others, 'more finding')} to read" if others else ""
    return f"{_READINESS[worst.verdict]}: {_cause_of(worst)}{where}{more}."


def step_after(findings: Sequence[Finding], *, has_changed: bool) -> str:
    if not findings:
        return "Merge it, if it does what you asked for." if has_changed else ""
    worst = _worst(findings)
    return worst.advice or _STEPS.get(worst.kind) or _USUAL_STEPS[worst.verdict]


def _worst(findings: Sequence[Finding]) -> Finding:
    return max(findings, key=lambda each: each.verdict.gravity)


def _cause_of(finding: Finding) -> str:
    if finding.kind.is_weakening and finding.verdict in _SILENCING:
        return _SILENCING[finding.verdict]
    meaning = finding.kind.meaning.partition(". ")[0]
    return meaning[:1].lower() + meaning[1:]


def _subject_of(finding: Finding) -> str:
    if finding.kind.is_result_of_a_check:
        return finding.subject
    return titled(own_name(finding.test)) if finding.test else finding.place
