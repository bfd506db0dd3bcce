"""An assessment as JSON, under the keys that the manual shows."""

from typing import Any

from upheld.domain.assessment.assess import Assessment
from upheld.domain.change.proof.model import InFavour, Proof
from upheld.domain.change.trace.execution import ChangedStatement, Execution
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.findings import Finding
from upheld.domain.gate.receipt import Receipt
from upheld.engine.verify import Report

Data = dict[str, Any]

_OF_AN_ASSESSMENT = ("verdict", "headline", "tree", "findings", "notes", "checks", "claims")
_KEYS: dict[type, tuple[str, ...]] = {
    Finding: ("kind", "verdict", "file", "line", "test", "reason", "advice"),
    CheckVerdict: (
        *("name", "verdict", "ran", "reason", "advice", "flaky", "notes", "pin", "evidence"),
    ),
    ClaimVerdict: ("kind", "text", "verdict", "reason", "evidence", "checks"),
    Proof: ("verdict", "findings", "shown", "doubts", "notes", "runs", "execution"),
    Execution: ("statements", "is_of_likely_tests"),
    ChangedStatement: ("file", "line", "last_line", "ran"),
    InFavour: ("fact", "text", "names"),
    Report: (*_OF_AN_ASSESSMENT, "proof", "accepted", "base", "sentence", "next_step"),
    Receipt: (
        *(*_OF_AN_ASSESSMENT, "proof", "lines", "unchecked", "changed"),
        *("agent", "session", "time", "sent_back", "is_current"),
    ),
}


def data_of(value: object) -> Data | None:
    """One level of it, for `json` to go on from. None if it is no part of an assessment."""
    if (keys := _KEYS.get(type(value))) is None:
        return None
    data = {key: getattr(value, key) for key in keys}
    return data | {"bounds": _bounds(value)} if isinstance(value, Assessment) else data


def _bounds(assessment: Assessment) -> list[Data]:
    return [
        {
            "name": each.subject,
            "verdict": each.verdict,
            "reason": each.reason,
            "advice": each.advice,
            "paths": each.names,
        }
        for each in assessment.bounds
    ]
