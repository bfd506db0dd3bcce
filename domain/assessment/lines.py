"""Findings as a few lines for a person. One cause gets one line."""

from collections.abc import Iterator, Sequence

from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import as_folders, listed, own_name, titled

_WEAKENINGS_NAMED = 12
_PLACES_NAMED = 5
_TESTS_NAMED = 3
# Their sentence names one thing, and reads as well with a list in its place.
_LISTED = (
    FindingKind.CODE_UNRUN,
    FindingKind.FILE_UNTESTED,
    FindingKind.NOT_CHECKED,
    FindingKind.OTHER_COPY_TESTED,
)
# What is said of several tests at once.
_OF_SEVERAL = {
    FindingKind.EXPECTATION_CHANGED: "The old versions of {} fail on the new code.",
    FindingKind.TEST_BENT: "{} failed before the change, and still would as they were.",
    FindingKind.TEST_PASSES_WITHOUT_CHANGE: "{} pass without the change.",
    FindingKind.TEST_RETIRED: "Removed with the code under test: {}.",
    FindingKind.SKIP_UNUSED: "{} are newly skipped under a condition. They still run here.",
}
_EXPECTED_OUTPUT = (FindingKind.SNAPSHOT_REWRITTEN, FindingKind.GOLDEN_REWRITTEN)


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
    if finding.kind in _EXPECTED_OUTPUT:
        return FindingKind.EXPECTATION_CHANGED, finding.work_tree
    if finding.kind.is_weakening:
        return "weakening"
    if finding.kind in (*_OF_SEVERAL, FindingKind.CHECK_UNVERIFIED):
        return finding.kind, finding.work_tree
    if finding.kind.is_shortcut:
        return finding.reason, finding.work_tree
    is_listed = finding.kind in _LISTED and finding.names and finding.file
    return (finding.kind, finding.work_tree) if is_listed else finding


def _line(alike: Sequence[Finding]) -> str:
    first = alike[0]
    if len(alike) > 1 and (outputs := [each for each in alike if each.kind in _EXPECTED_OUTPUT]):
        paths = dict.fromkeys(each.file or "" for each in outputs)
        files = listed(as_folders(paths), _TESTS_NAMED)
        tests = [each for each in alike if each not in outputs]
        return f"Expected output was rewritten in {files}. {_line(tests) if tests else ''}".strip()
    if first.kind is FindingKind.SNAPSHOT_REWRITTEN:
        return f"{first.place}: {first.reason}"
    if first.kind.is_weakening:
        phrases = [f"{each.place}: " * bool(each.file) + each.reason[:-1] for each in alike]
        return f"The tests were weakened. {listed(phrases, _WEAKENINGS_NAMED)}."
    if len(alike) == 1:
        return first.with_advice if first.is_note else str(first)
    if first.kind is FindingKind.CHECK_UNVERIFIED:  # mostly one check took the others' time
        return " ".join(map(str, alike))
    if first.kind in _OF_SEVERAL:
        return _of_several_tests(alike)
    if first.kind.is_shortcut:
        return f"{first.reason} ({listed([each.place for each in alike], _PLACES_NAMED)})"
    things = [f"{each.names[0]} ({each.place})" if each.line else each.place for each in alike]
    return first.reason.replace(first.names[0], listed(things, _PLACES_NAMED), 1)


def _of_several_tests(alike: Sequence[Finding]) -> str:
    names = [
        *dict.fromkeys(titled(_short_name(each) or each.file or "the check") for each in alike)
    ]
    files = [*dict.fromkeys(each.file for each in alike if each.file)]
    where = alike[0].place if len(files) == 1 else listed(files, _TESTS_NAMED)
    sentence = _OF_SEVERAL[alike[0].kind].format(listed(names, _TESTS_NAMED))
    return f"{sentence} ({where})" if where else sentence


def _short_name(finding: Finding) -> str:
    return own_name(finding.test or "")


def _tells_of(other: Finding, finding: Finding) -> bool:
    """Whether the line on a claim, or on rewritten files, has said how a check stands.

    That on a retired test says enough of it, too.
    """
    if finding.kind is FindingKind.EXPECTATION_CHANGED:
        is_retired = other.kind is FindingKind.TEST_RETIRED and other.file == finding.file
        return is_retired and _short_name(other) == _short_name(finding)
    if not finding.kind.is_result_of_a_check or finding.subject not in other.names:
        return False
    if other.work_tree != finding.work_tree:
        return False
    if finding.kind is FindingKind.CHECK_UNVERIFIED:
        return other.kind.is_of_a_claim or other.kind is FindingKind.FILES_REWRITTEN
    return other.kind is FindingKind.CLAIM_REFUTED
