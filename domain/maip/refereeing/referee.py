"""The referee: one ruling on a whole file, in the JSON of the authors' own.

1. The header names a case and a dossier.
2. Each message is sealed and chained (`sealing`).
3. Its Ed25519 signatures hold, if it has or promises any (`authorship`).
4. Each message is legal where it stands (`case`).
"""

from collections.abc import Iterator
from typing import Any

from attrs import frozen

from upheld.domain.maip.case import Case
from upheld.domain.maip.findings import Finding
from upheld.domain.maip.messages.receipts import is_fingerprint, is_receipt, receipt_faults
from upheld.domain.maip.messages.sealing import seal_findings
from upheld.domain.maip.refereeing.authorship import authorship_findings
from upheld.domain.maip.refereeing.transcripts import Transcript, transcript_in
from upheld.domain.maip.states import State

BLOCKED = "BLOCKED_PENDING_FIX"


@frozen
class Ruling:
    """On a lone receipt there is no case, so no state and no convergence."""

    case_id: str | None
    messages: int
    state: State | None
    convergence: dict[str, Any] | None
    weights: list[dict[str, Any]]
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        return not self.found("violation")

    def found(self, severity: str) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == severity]

    def to_json(self) -> dict[str, Any]:
        return {
            "case_id": self.case_id,
            "messages": self.messages,
            "convergence": self.convergence,
            "weights": self.weights,
            "violations": [_as_json(finding) for finding in self.found("violation")],
            "warnings": [_as_json(finding) for finding in self.found("warning")],
            "info": [f"{finding.msg} (§{finding.clause})" for finding in self.found("info")],
            "verdict": "PASS" if self.ok else "BLOCKED",
            "state": self.state,
        }


def check(document: Any, *, strict: bool = False) -> Ruling:
    """Rule on a parsed round file or a lone receipt. Raises InputError if it is neither."""
    if is_receipt(document):
        return _on_receipt(document)
    transcript = transcript_in(document)
    integrity = [*seal_findings(transcript.messages), *authorship_findings(document, transcript)]
    findings = [*_header_findings(transcript), *integrity]

    # A bad seal or fingerprint suspends the case only at the end (§5.2, §11.3), or one fault would
    # bury itself in consequences.
    case = opened(transcript, strict=strict)
    for message in transcript.messages:
        findings += case.admit(message)
    findings += case.conclude()

    convergence = case.convergence()
    if _any_violation(findings):
        convergence = convergence | {"next_state": BLOCKED}
    is_suspended = _any_violation(integrity) or any(each.code == "L3" for each in findings)
    return Ruling(
        case_id=transcript.case_id or None,
        messages=len(transcript.messages),
        state=State.S8_SUSPENDED if is_suspended else case.state,
        convergence=convergence,
        weights=case.weights(),
        findings=tuple(findings),
    )


def opened(transcript: Transcript, *, strict: bool = False) -> Case:
    """What the header lacks is taken from the first message, so that the lack is reported once."""
    first = transcript.messages[0] if isinstance(transcript.messages[0], dict) else {}
    case_id = transcript.case_id or str(first.get("case_id"))
    return Case(case_id, transcript.ledger_sha256 or str(first.get("ledger_sha256")), strict=strict)


def _header_findings(transcript: Transcript) -> Iterator[Finding]:
    if not transcript.case_id.strip():
        yield Finding("violation", "L1", "5.2", None, None, "The file needs a `case_id`, as text.")
    if not is_fingerprint(transcript.ledger_sha256):
        lack = "The file needs a `ledger_sha256`: the dossier's SHA-256, as 64 hex digits."
        yield Finding("violation", "L1", "5.2", None, None, lack)


def _on_receipt(receipt: dict[str, Any]) -> Ruling:
    agent = receipt["agent_id"] if isinstance(receipt.get("agent_id"), str) else None
    findings = [
        Finding("violation", "L1", "4.3", None, agent, fault) for fault in receipt_faults(receipt)
    ]
    if not findings:
        summary = (
            f"A receipt in which {agent} says {receipt['verdict']} of {receipt['ledger_sha256']}. "
            "Its signature has no key, and covers those three values only."
        )
        findings.append(Finding("info", "L1", "4.3", None, agent, summary))
    return Ruling(None, 1, None, None, [], tuple(findings))


def _any_violation(findings: list[Finding]) -> bool:
    return any(finding.severity == "violation" for finding in findings)


def _as_json(finding: Finding) -> dict[str, Any]:
    return {name: getattr(finding, name) for name in ("code", "msg", "clause", "msg_id", "agent")}
