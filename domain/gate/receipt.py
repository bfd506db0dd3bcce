"""The receipt: the assessment of a turn, as it is kept for `status`, and as it is signed."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

from attrs import AttrsInstance, asdict, evolve, fields_dict, frozen

from upheld.domain.assessment.assess import Assessment
from upheld.domain.assessment.lines import lines_of
from upheld.domain.change.proof.model import Proof
from upheld.domain.change.trace.execution import ChangedStatement, Execution
from upheld.domain.claims.model import ClaimKind
from upheld.domain.claims.verdict import ClaimVerdict
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.errors import LedgerError
from upheld.domain.findings import Finding, FindingKind, worst_first
from upheld.domain.shapes import has_shape
from upheld.domain.verdicts import Verdict

STOP = "/upheld/stop"
RECEIPT_VERSION = 2
_FINDINGS_SIGNED = 50

Stored = Mapping[str, Any]
Value = TypeVar("Value", bound=AttrsInstance)


@frozen(kw_only=True)
class Receipt(Assessment):
    agent: str = ""
    session: str = ""
    time: str = ""
    sent_back: bool = False  # the agent was not let go on this receipt
    is_current: bool = True  # the files are still as it found them

    @property
    def lines(self) -> tuple[str, ...]:
        return lines_of(self.findings)

    def __bool__(self) -> bool:
        return self.verdict.holds and self.is_current


def stop_payload(assessment: Assessment) -> dict[str, Any]:
    """It may be synced, so it holds only the verdict, and each finding's kind and place."""
    findings = [
        {"kind": each.kind, "verdict": each.verdict, "file": each.file, "line": each.line}
        for each in assessment.findings[:_FINDINGS_SIGNED]
    ]
    return {"verdict": assessment.verdict, "findings": findings}


def stored_form(receipt: Receipt) -> bytes:
    """A check's evidence is left out, since its pin names that in the ledger."""
    kept = evolve(receipt, checks=tuple(evolve(each, evidence=None) for each in receipt.checks))
    return json.dumps({"version": RECEIPT_VERSION, **asdict(kept)}).encode()


def read_receipt(content: bytes) -> Receipt:
    with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
        stored = json.loads(content)
        receipt = _receipt(_from_version_1(stored) if stored["version"] == 1 else stored)
        if has_shape(receipt, Receipt) and has_shape(receipt, Assessment):
            return receipt
    raise LedgerError(
        "The last receipt is damaged. The next turn will replace it, and `upheld verify` judges "
        "the files now."
    )


def _receipt(stored: Stored) -> Receipt:
    proof = stored.get("proof")
    return _made(
        Receipt,
        stored,
        found=tuple(map(read_finding, stored["found"])),
        checks=tuple(_made(CheckVerdict, each) for each in stored["checks"]),
        claims=tuple(_made(ClaimVerdict, c, kind=ClaimKind(c["kind"])) for c in stored["claims"]),
        proof=proof and _proof(proof),
    )


def _proof(stored: Stored) -> Proof:
    traced = stored.get("execution", {})
    statements = tuple(ChangedStatement(**each) for each in traced.get("statements", ()))
    execution = _made(Execution, traced, statements=statements)
    return Proof(tuple(map(read_finding, stored["found"])), tuple(stored["runs"]), execution)


def read_finding(stored: Stored) -> Finding:
    return _made(Finding, stored, kind=FindingKind(stored["kind"]))


def _made(make: type[Value], stored: Stored, /, **parts: Any) -> Value:
    known = {name: stored[name] for name in fields_dict(make) if name in stored}
    known |= {name: tuple(each) for name, each in known.items() if isinstance(each, list)}
    known |= {"verdict": Verdict(known["verdict"])} if "verdict" in known else {}
    return make(**known | parts)


def _from_version_1(stored: Stored) -> Stored:
    """It kept most findings only as lines, of which the first had the receipt's verdict."""
    found = [*map(read_finding, stored["findings"])]
    if unchecked := tuple(stored["unchecked"]):
        reason = next((line for line in stored["lines"] if line.startswith("Not checked")), "")
        found.append(Finding(kind=FindingKind.NOT_CHECKED, reason=reason, names=unchecked))
    verdict, known = Verdict(stored["verdict"]), [each.reason for each in found]
    lines = [line for line in stored["lines"] if not line.startswith(tuple(known))]
    is_explained = lines or verdict in (Verdict.PASS, *(each.verdict for each in found))
    for line in lines if is_explained else [stored["headline"]]:
        found.append(Finding(kind=FindingKind.AS_RECORDED, verdict=verdict, reason=line))
        verdict = min(verdict, Verdict.CONDITIONAL, key=lambda each: each.gravity)
    found += (Finding(kind=FindingKind.EXPERIMENT_NOTE, reason=t) for t in stored["experiments"])
    summary = stored["headline"].split(" · ")[1:]
    return {**stored, "summary": summary, "found": [*map(asdict, worst_first(found))]}
