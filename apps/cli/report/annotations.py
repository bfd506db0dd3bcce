"""Failing tests and findings on their lines: as GitHub's workflow commands, and as SARIF 2.1.0."""

import json
import posixpath
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any, NamedTuple
from urllib.parse import quote

from upheld.domain.contracts.model import CONTRACT_FILE
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import printable
from upheld.engine.report.overview import Overview

_IN_A_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_A_PROPERTY = _IN_A_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class Annotation(NamedTuple):
    rule: str
    level: str  # error or warning, in both formats
    text: str
    file: str | None = None
    line: int | None = None


def as_workflow_commands(overview: Overview) -> str:
    lines = []
    for each in _annotations(overview):
        properties = {"file": each.file, "line": each.line, "title": f"Upheld: {each.rule}"}
        named = ",".join(
            f"{name}={printable(str(value)).translate(_IN_A_PROPERTY)}"
            for name, value in properties.items()
            if value
        )
        lines.append(f"::{each.level} {named}::{printable(each.text).translate(_IN_A_MESSAGE)}\n")
    return "".join(lines)


def as_sarif(overview: Overview) -> str:
    annotations = list(_annotations(overview))
    rules = [
        {"id": rule, "shortDescription": {"text": rule.replace("_", " ").capitalize()}}
        for rule in sorted({each.rule for each in annotations})
    ]
    driver = {"name": "Upheld", "version": version("upheld"), "rules": rules}
    run = {"tool": {"driver": driver}, "results": [*map(_result, annotations)]}
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(annotation: Annotation) -> dict[str, Any]:
    """Code scanning drops a result with no place, so such a one is put on the contract."""
    place = {
        "artifactLocation": {"uri": quote(annotation.file or CONTRACT_FILE)},
        "region": {"startLine": annotation.line or 1},
    }
    text = annotation.text.replace("[", "\\[").replace("]", "\\]")  # or it could be a link
    return {
        "ruleId": annotation.rule,
        "level": annotation.level,
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    }


def _annotations(overview: Overview) -> Iterator[Annotation]:
    """The worst first, since GitHub shows only the first ten of each level."""
    if (verified := overview.verification) is None:
        return
    for check in verified.checks:
        if check.verdict is Verdict.FAIL:
            yield from _failures(check)
    for bound in verified.bounds:
        yield from (Annotation(bound.name, "error", bound.reason, path) for path in bound.paths)
    for claim in verified.claims:
        if claim.verdict is Verdict.FAIL:
            yield Annotation("claim_refuted", "error", f'"{claim.text}" {claim.reason}')
    for finding in verified.findings:
        level = "error" if finding.verdict is Verdict.FAIL else "warning"
        yield Annotation(finding.kind, level, finding.reason, finding.file, finding.line)
    for each in verified.weakenings:
        yield Annotation("test_weakened", "warning", each.reason, each.file, each.line)
    placed = tuple(f"{each.file}: " for each in verified.weakenings)
    for phrase in (each for each in verified.weakened if not each.startswith(placed)):
        yield Annotation("test_weakened", "warning", phrase)


def _failures(check: CheckVerdict) -> Iterator[Annotation]:
    evidence = check.evidence
    failures = evidence.counts.failures if evidence and evidence.counts else ()
    if not failures:
        yield Annotation("check_fails", "error", f"{check.name}: {check.reason}")
    for failure in failures:
        file, _, line = failure.place.rpartition(":")
        is_placed = evidence and line.isdecimal() and not file.startswith("/")
        path = (
            posixpath.normpath(posixpath.join(evidence.cwd, file))
            if evidence and is_placed
            else None
        )
        text = f"{failure.id} fails. {failure.assertion}".strip()
        yield Annotation("test_fails", "error", text, path, int(line) if path else None)
