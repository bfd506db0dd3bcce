"""Findings as a few lines for a person. One cause gets one line."""

from collections.abc import Iterator, Sequence

from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import listed

_WEAKENINGS_NAMED = 12


def lines_of(findings: Sequence[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line for line, _ in grouped(findings)))


def grouped(findings: Sequence[Finding]) -> Iterator[tuple[str, Finding]]:
    """Each line, with the first of the findings that it tells of."""
    weakenings = [each for each in findings if each.kind.is_weakening]
    for finding in findings:
        if not finding.kind.is_weakening:
            if not any(_tells_of(other, finding) for other in findings):
                yield finding.with_advice if finding.is_note else str(finding), finding
        elif finding is weakenings[0]:
            phrases = [
                f"{each.place}: " * bool(each.file) + each.reason[:-1] for each in weakenings
            ]
            yield f"The tests were weakened. {listed(phrases, _WEAKENINGS_NAMED)}.", finding


def _tells_of(other: Finding, finding: Finding) -> bool:
    """Whether the line on a claim, or on rewritten files, has said how a check stands."""
    if not finding.kind.is_result_of_a_check or finding.subject not in other.names:
        return False
    if other.work_tree != finding.work_tree:
        return False
    if finding.kind is FindingKind.CHECK_UNVERIFIED:
        return other.kind.is_of_a_claim or other.kind is FindingKind.FILES_REWRITTEN
    return other.kind is FindingKind.CLAIM_REFUTED
