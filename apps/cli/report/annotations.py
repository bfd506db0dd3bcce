"""Failing tests and findings on their lines: as GitHub's workflow commands, and as SARIF 2.1.0."""

import json
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from attrs import evolve

from upheld.domain.contracts.model import CONTRACT_FILE
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import printable
from upheld.engine.report.overview import Overview

_OF_SEVERAL_FILES = (FindingKind.OUT_OF_SCOPE, FindingKind.PROTECTED, FindingKind.NOT_CHECKED)
_IN_A_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_A_PROPERTY = _IN_A_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
# Brackets could make a link, and braces a placeholder.
_IN_SARIF = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def as_workflow_commands(overview: Overview) -> str:
    lines = []
    for each in _placed(overview):
        properties = {"file": each.file, "line": each.line, "title": f"Upheld: {each.kind}"}
        named = ",".join(
            f"{name}={printable(str(value)).translate(_IN_A_PROPERTY)}"
            for name, value in properties.items()
            if value
        )
        lines.append(
            f"::{_level(each)} {named}::{printable(each.reason).translate(_IN_A_MESSAGE)}\n"
        )
    return "".join(lines)


def as_sarif(overview: Overview) -> str:
    findings = list(_placed(overview))
    rules = [
        {"id": kind, "shortDescription": {"text": kind.meaning}}
        for kind in sorted({each.kind for each in findings})
    ]
    driver = {"name": "Upheld", "version": version("upheld"), "rules": rules}
    run = {"tool": {"driver": driver}, "results": [*map(_result, findings)]}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(finding: Finding) -> dict[str, Any]:
    """Code scanning drops a result with no place, so such a one is put on the contract."""
    place = {
        "artifactLocation": {"uri": quote(finding.file or CONTRACT_FILE)},
        "region": {"startLine": finding.line or 1},
    }
    return {
        "ruleId": finding.kind,
        "level": _level(finding),
        "message": {"text": finding.reason.translate(_IN_SARIF)},
        "locations": [{"physicalLocation": place}],
    }


def _level(finding: Finding) -> str:
    return "error" if finding.verdict is Verdict.FAIL else "warning"


def _placed(overview: Overview) -> Iterator[Finding]:
    """Each finding, once for every place that it has. GitHub shows only the first ten."""
    if (assessment := overview.verification) is None:
        return
    checks = {check.name: check for check in assessment.checks}
    for finding in assessment.findings:
        check = checks.get(finding.subject) if finding.kind.is_result_of_a_check else None
        if (
            check
            and check.verdict is Verdict.FAIL
            and (tests := [*_failing(finding, check, overview.failing_files)])
        ):
            yield from tests
        elif finding.kind in _OF_SEVERAL_FILES:
            yield from (evolve(finding, file=path) for path in finding.names)
        else:
            yield finding


def _failing(
    finding: Finding, check: CheckVerdict, files: Mapping[str, Mapping[str, str]]
) -> Iterator[Finding]:
    if (evidence := check.evidence) is None or evidence.counts is None:
        return
    for failure in evidence.counts.failures:
        file = files.get(check.name, {}).get(failure.id)
        yield evolve(
            finding,
            reason=f"{failure.id} fails. {failure.assertion}".strip(),
            file=file,
            line=int(failure.place.rpartition(":")[2]) if file else None,
        )
