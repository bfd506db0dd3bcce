"""What a review still says of a branch, whose files may have changed since."""

from collections.abc import Collection, Sequence

from attrs import evolve

from upheld.domain.canonical import escaped
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.maip.view import Basis, CaseView
from upheld.domain.review.comments import Comment
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import listed, quoted


def finding_of(
    view: CaseView,
    comments: Sequence[Comment],
    failing_tests: Sequence[str],
    since: Collection[str],
) -> Finding | None:
    """`since` are the files that have changed since, but for prose. None if it has said nothing."""
    found = _as_it_ended(view, failing_tests)
    if found is None:
        return None
    if comments and found.verdict is not Verdict.PASS:
        first = comments[0]
        reason = f"{found.reason} {listed(first.by)}: {quoted(first.text)}"
        found = evolve(found, reason=reason, file=escaped(first.file), line=first.line)
    if not since:
        return found
    # A fault may be mended in another file than the one that it was seen in.
    is_untouched = any(each.file not in since for each in comments)
    is_open = is_untouched and found.verdict is not Verdict.PASS
    kind = FindingKind.REVIEW_OPEN if is_open else FindingKind.REVIEW_OUTDATED
    return evolve(
        found,
        kind=kind,
        verdict=kind.verdict,
        reason=f"{found.reason} Since then, {listed(sorted(since), 3)} changed.",
        advice="Run `upheld review` again.",
        line=None,
    )


def _as_it_ended(view: CaseView, failing_tests: Sequence[str]) -> Finding | None:
    objectors = [vote.agent for vote in view.votes if vote.verdict is Verdict.FAIL]
    if view.verdict is Verdict.PASS:
        return Finding(
            kind=FindingKind.REVIEW_PASSED,
            subject=view.case,
            reason=f"The review {view.case} ended in PASS.",
        )
    if view.verdict in (Verdict.FAIL, Verdict.CONDITIONAL):
        reason = f"The review {view.case} ended in {view.verdict}."
    elif objectors and view.basis is None:
        reason = (
            f"The review {view.case} is undecided, with {len(objectors)} of {len(view.votes)} "
            "reviewers for FAIL."
        )
    else:
        return None
    if view.basis is Basis.FAILING_TEST:
        reason += f" A reviewer's test fails on the change: {listed(failing_tests, 3)}."
    elif view.basis is Basis.RULING:
        reason += f" A person ruled: {quoted(view.ruling)}"
    return Finding(
        kind=FindingKind.REVIEW_FAILED if view.verdict is Verdict.FAIL else FindingKind.REVIEW_OPEN,
        subject=view.case,
        reason=reason,
        advice=f"Read `upheld maip status {view.case}`, and mend what it found or rule on it.",
    )
