"""Findings, failures and unrun lines: as GitHub's workflow commands, and as SARIF 2.1.0."""

import json
from collections.abc import Iterator
from importlib.metadata import version
from itertools import groupby
from typing import Any
from urllib.parse import quote

from attrs import frozen

from upheld.domain.change.trace.execution import Execution
from upheld.domain.contracts.model import CONTRACT_FILE
from upheld.domain.findings import Finding
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import printable
from upheld.engine.report.overview import Overview
from upheld.engine.report.remarks import OF_SEVERAL_FILES, failures_behind, line_of

_UNRUN = "lines_not_run"
_IN_A_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_A_PROPERTY = _IN_A_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
# Brackets could make a link, and braces a placeholder.
_IN_SARIF = str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


@frozen(kw_only=True)
class _Annotation:
    rule: str
    meaning: str
    level: str  # as GitHub names it
    text: str
    file: str | None
    line: int | None
    last_line: int | None = None


def as_workflow_commands(overview: Overview) -> str:
    lines = []
    for each in _annotations(overview):
        place = {"file": each.file, "line": each.line, "endLine": each.last_line}
        named = ",".join(
            f"{name}={printable(str(value)).translate(_IN_A_PROPERTY)}"
            for name, value in (place | {"title": f"Upheld: {each.rule}"}).items()
            if value
        )
        lines.append(f"::{each.level} {named}::{printable(each.text).translate(_IN_A_MESSAGE)}\n")
    return "".join(lines)


def as_sarif(overview: Overview) -> str:
    annotations = list(_annotations(overview))
    rules = [
        {"id": rule, "shortDescription": {"text": meaning}}
        for rule, meaning in sorted({(each.rule, each.meaning) for each in annotations})
    ]
    driver = {"name": "Upheld", "version": version("upheld"), "rules": rules}
    run = {"tool": {"driver": driver}, "results": [*map(_result, annotations)]}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(annotation: _Annotation) -> dict[str, Any]:
    """Code scanning drops a result with no place, so such a one is put on the contract."""
    end = {"endLine": annotation.last_line} if annotation.last_line else {}
    place = {
        "artifactLocation": {"uri": quote(annotation.file or CONTRACT_FILE)},
        "region": {"startLine": annotation.line or 1, **end},
    }
    return {
        "ruleId": annotation.rule,
        "level": "note" if annotation.level == "notice" else annotation.level,
        "message": {"text": annotation.text.translate(_IN_SARIF)},
        "locations": [{"physicalLocation": place}],
    }


def _annotations(overview: Overview) -> Iterator[_Annotation]:
    """The worst first, since GitHub shows only the first ten of each level."""
    if (assessment := overview.verification) is None:
        return
    for finding in assessment.findings:
        files = overview.failing_files.get(finding.subject, {})
        if failures := failures_behind(finding, assessment):
            for failure in failures:
                text, file = f"{failure.id} fails. {failure.assertion}", files.get(failure.id)
                yield _of(finding, text.strip(), file, line_of(failure) if file else None)
        else:
            paths = finding.names if finding.kind in OF_SEVERAL_FILES else [finding.file]
            yield from (_of(finding, finding.reason, path, finding.line) for path in paths)
    if assessment.proof is not None:
        yield from _unrun(assessment.proof.execution)


def _of(finding: Finding, text: str, file: str | None, line: int | None) -> _Annotation:
    level = "error" if finding.verdict is Verdict.FAIL else "warning"
    kind = finding.kind
    return _Annotation(
        rule=kind, meaning=kind.meaning, level=level, text=text, file=file, line=line
    )


def _unrun(execution: Execution) -> Iterator[_Annotation]:
    """One for each stretch of neighbouring lines."""
    unrun = (each for each in execution.statements if not each.ran)
    lines = sorted({(s.file, line) for s in unrun for line in range(s.line, s.last_line + 1)})
    no_test = "None of the likely tests" if execution.is_of_likely_tests else "No test"
    for (file, _), group in groupby(enumerate(lines), lambda at: (at[1][0], at[1][1] - at[0])):
        stretch = [line for _, (_, line) in group]
        yield _Annotation(
            rule=_UNRUN,
            meaning="No test ran some changed lines",
            level="notice",
            text=f"{no_test} ran {'these lines' if stretch[1:] else 'this line'}.",
            file=file,
            line=stretch[0],
            last_line=stretch[-1],
        )
