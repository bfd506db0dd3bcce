"""What a report says beside the code: findings, failures and reviewers' comments."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from upheld.domain.assessment.assess import Assessment
from upheld.domain.evidence.record import Failure
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import counted, listed, quoted
from upheld.engine.report.debates import Debate
from upheld.engine.report.listing import Remark

OF_SEVERAL_FILES = (FindingKind.OUT_OF_SCOPE, FindingKind.PROTECTED, FindingKind.NOT_CHECKED)
_MOST_IN_A_FILE = 50

FailingFiles = Mapping[str, Mapping[str, str]]  # by check and failing test, its file


def remarks_by_file(
    assessment: Assessment, failing_files: FailingFiles, reviews: Iterable[Debate]
) -> dict[str, list[Remark]]:
    found = defaultdict(list)
    for index, finding in enumerate(assessment.findings):
        for path, remark in _on_code(index, finding, assessment, failing_files):
            found[path].append(remark)
    for comment in (each for review in reviews if review.stands for each in review.comments):
        if any(quoted(comment.text) in each.text for each in found[comment.file]):
            continue  # the review's own finding has it
        text = f"From {listed(comment.by)}, in a review: {comment.text}"
        found[comment.file].append(Remark(text=text, line=comment.line))
    return {path: remarks[:_MOST_IN_A_FILE] for path, remarks in found.items()}


def failures_behind(finding: Finding, assessment: Assessment) -> list[Failure]:
    """Each test that fails in the check that a finding is about, with what is known of it."""
    if not finding.kind.is_result_of_a_check or finding.kind is FindingKind.CHECK_UNVERIFIED:
        return []
    runs = (check.evidence for check in assessment.checks if check.name == finding.subject)
    if not (counts := next((run.counts for run in runs if run), None)):
        return []
    explained = {each.id: each for each in counts.failures}
    return [explained.get(test, Failure(test)) for test in counts.failing]


def line_of(failure: Failure) -> int:
    return int(failure.place.rpartition(":")[2])


def _on_code(
    index: int, finding: Finding, assessment: Assessment, failing_files: FailingFiles
) -> Iterator[tuple[str, Remark]]:
    def remark(text: str, line: int | None, test: str = "") -> Remark:
        return Remark(text=text, verdict=finding.verdict, finding=index, line=line, test=test)

    by_place = defaultdict(list)
    for failure in failures_behind(finding, assessment):
        if file := failing_files.get(finding.subject, {}).get(failure.id):
            by_place[file, line_of(failure)].append(failure)
    for (file, line), failures in by_place.items():
        text = f"{counted(len(failures), 'test')} {'fail' if failures[1:] else 'fails'} here."
        yield file, remark(text if failures[1:] else f"{text} {failures[0].assertion}", line)
    paths = finding.names if finding.kind in OF_SEVERAL_FILES else [finding.file]
    for path in filter(None, paths):
        yield path, remark(finding.reason, finding.line, finding.test or "")
