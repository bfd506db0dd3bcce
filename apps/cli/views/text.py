"""An assessment in a terminal: what to look at, the worst first, and then what holds."""

from collections.abc import Iterator

from rich.text import Text

from upheld.cli.output import badge, plain, print_note, print_rows
from upheld.domain.assessment.assess import Assessment
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.failures import explained
from upheld.domain.evidence.record import MAX_EXPLAINED
from upheld.domain.findings import Finding
from upheld.domain.verdicts import Verdict

Row = tuple[Text | str, ...]

_TAIL_LINES = 12


def print_assessment(assessment: Assessment) -> None:
    print_rows([*_findings(assessment), *_what_holds(assessment)], indent=2)
    for note in assessment.notes:
        print_note(note)


def _findings(assessment: Assessment) -> Iterator[Row]:
    checks = {check.name: check for check in assessment.checks}
    for finding in assessment.findings:
        check = checks.get(finding.subject) if finding.kind.is_result_of_a_check else None
        lines = [plain(finding) + _source(check), *_details(check), *_advice(finding)]
        yield badge(finding.verdict), finding.kind, Text("\n").join(lines)


def _what_holds(assessment: Assessment) -> Iterator[Row]:
    for check in assessment.checks:
        if check.verdict.holds:
            lines = [plain(check.reason) + _source(check), *_details(check)]
            yield badge(check.verdict), check.name, Text("\n").join(lines)
    for claim in assessment.claims:
        if claim.verdict is Verdict.PASS:
            yield badge(claim.verdict), claim.kind, f'"{claim.text}"\n{claim.reason}'
    for finding in assessment.found:
        if finding.kind.is_in_favour:
            yield badge(finding.verdict), finding.subject or finding.kind, finding.reason


def _source(check: CheckVerdict | None) -> Text:
    if check is None or check.pin is None:
        return Text()
    return plain(f" {'Ran now' if check.ran else 'On record'}: {check.pin[:12]}.", "dim")


def _details(check: CheckVerdict | None) -> Iterator[Text]:
    if check is None:
        return
    if check.verdict is Verdict.FAIL and (evidence := check.evidence):
        if evidence.counts and evidence.counts.failing:
            yield from (plain(f"| {line}") for line in explained(evidence.counts, MAX_EXPLAINED))
        elif not check.ran:
            tail = evidence.tail.splitlines()[-_TAIL_LINES:]
            yield from (plain(f"| {line}", "dim") for line in tail)
    yield from (plain(note, "yellow") for note in check.notes)


def _advice(finding: Finding) -> Iterator[Text]:
    if finding.advice:
        yield plain(finding.advice)
