"""Findings as a few lines for a person. One cause gets one line."""

from collections.abc import Iterator, Sequence

from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import listed

_WEAKENINGS_NAMED = 12
_PLACES_NAMED = 5
# Their sentence names one thing, and reads as well with a list in its place.
_LISTED = (
    FindingKind.CODE_UNRUN,
    FindingKind.FILE_UNTESTED,
    FindingKind.NOT_CHECKED,
    FindingKind.OTHER_COPY_TESTED,
)


def lines_of(findings: Sequence[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line for line, _ in grouped(findings)))


def grouped(findings: Sequence[Finding]) -> Iterator[tuple[str, Finding]]:
    """Each line, with the first of the findings that it tells of."""
    by_cause: dict[object, list[Finding]] = {}
    for finding in findings:
        if not any(_tells_of(other, finding) for other in findings):
            by_cause.setdefault(_cause_of(finding), []).append(finding)
    for alike in by_cause.values():
        yield _line(alike), alike[0]


def _cause_of(finding: Finding) -> object:
    if finding.kind.is_weakening:
        return "weakening"
    is_listed = finding.kind in _LISTED and finding.names and finding.file
    return (finding.kind, finding.work_tree) if is_listed else finding


def _line(alike: Sequence[Finding]) -> str:
    first = alike[0]
    if first.kind.is_weakening:
        phrases = [f"{each.place}: " * bool(each.file) + each.reason[:-1] for each in alike]
        return f"The tests were weakened. {listed(phrases, _WEAKENINGS_NAMED)}."
    if len(alike) == 1:
        return first.with_advice if first.is_note else str(first)
    things = [f"{each.names[0]} ({each.place})" if each.line else each.place for each in alike]
    return first.reason.replace(first.names[0], listed(things, _PLACES_NAMED), 1)


def _tells_of(other: Finding, finding: Finding) -> bool:
    """Whether the line on a claim, or on rewritten files, has said how a check stands."""
    if not finding.kind.is_result_of_a_check or finding.subject not in other.names:
        return False
    if other.work_tree != finding.work_tree:
        return False
    if finding.kind is FindingKind.CHECK_UNVERIFIED:
        return other.kind.is_of_a_claim or other.kind is FindingKind.FILES_REWRITTEN
    return other.kind is FindingKind.CLAIM_REFUTED
