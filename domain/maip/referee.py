"""The referee: one report on a whole file, in the JSON of the authors' own.

1. The header names a case and a dossier.
2. Each message is sealed and chained (`messages/seals.py`).
3. Its Ed25519 signatures hold, if it has or promises any (`transcript.py`).
4. Each message is legal where it stands (`case.py`).
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from attrs import frozen

from upheld.domain.errors import InputError
from upheld.domain.maip.case import Case
from upheld.domain.maip.findings import CaseFinding
from upheld.domain.maip.messages.payloads import PENALTIES
from upheld.domain.maip.messages.receipts import is_receipt, is_sha256, receipt_faults
from upheld.domain.maip.messages.seals import SEALS, id_of, seal_findings, sealed
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.transcript import Transcript, authorship_findings, transcript_in

BLOCKED = "BLOCKED_PENDING_FIX"

_RECOMPUTED = (
    "weighted_agreement",
    "threshold",
    "participants",
    "cold_count",
    "byzantine_tolerance_f",
    "role_coverage",
    "challenges_raised",
    "low_adversariality",
    "blocking_objections",
    "degraded_mode",
    "next_state",
)
_LEFT_IF_STATED = ("challenges_resolved", "reserved_for_adjudication")


@frozen
class RefereeReport:
    """What the referee found. A lone receipt has no case, so no state and no convergence."""

    case_id: str | None
    messages: int
    state: CaseState | None
    convergence: dict[str, Any] | None
    weights: list[dict[str, Any]]
    findings: tuple[CaseFinding, ...]

    @property
    def ok(self) -> bool:
        return not self.found("violation")

    def __bool__(self) -> bool:
        return self.ok

    def found(self, severity: str) -> list[CaseFinding]:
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


def check(document: Any, *, strict: bool = False) -> RefereeReport:
    """Rule on a parsed round file or a lone receipt. Raises InputError if it is neither."""
    if is_receipt(document):
        return _on_receipt(document)
    transcript = transcript_in(document)
    integrity = [*seal_findings(transcript.messages), *authorship_findings(document, transcript)]
    findings = [*_header_findings(transcript), *integrity]

    # A bad seal or fingerprint suspends the case only at the end (§5.2, §11.3), or one fault would
    # bury itself in consequences.
    case = _case_of(transcript, strict=strict)
    for message in transcript.messages:
        findings += case.admit(message)
    findings += case.conclude()

    convergence = case.convergence()
    if _any_violation(findings):
        convergence = convergence | {"next_state": BLOCKED}
    is_suspended = _any_violation(integrity) or any(each.code == "L3" for each in findings)
    return RefereeReport(
        case_id=transcript.case_id or None,
        messages=len(transcript.messages),
        state=CaseState.S8_SUSPENDED if is_suspended else case.state,
        convergence=convergence,
        weights=case.weights(),
        findings=tuple(findings),
    )


def _case_of(transcript: Transcript, *, strict: bool = False) -> Case:
    """An empty case for the file. What the header lacks is taken from the first message."""
    first = transcript.messages[0] if isinstance(transcript.messages[0], dict) else {}
    case_id = transcript.case_id or str(first.get("case_id"))
    return Case(case_id, transcript.ledger_sha256 or str(first.get("ledger_sha256")), strict=strict)


def _header_findings(transcript: Transcript) -> Iterator[CaseFinding]:
    if not transcript.case_id.strip():
        yield CaseFinding(
            "violation", "L1", "5.2", None, None, "The file needs a `case_id`, as text."
        )
    if not is_sha256(transcript.ledger_sha256):
        lack = "The file needs a `ledger_sha256`: the dossier's SHA-256, as 64 hex digits."
        yield CaseFinding("violation", "L1", "5.2", None, None, lack)


def _on_receipt(receipt: dict[str, Any]) -> RefereeReport:
    agent = receipt["agent_id"] if isinstance(receipt.get("agent_id"), str) else None
    findings = [
        CaseFinding("violation", "L1", "4.3", None, agent, fault)
        for fault in receipt_faults(receipt)
    ]
    if not findings:
        summary = (
            f"A receipt in which {agent} says {receipt['verdict']} of {receipt['ledger_sha256']}. "
            "Its signature has no key, and covers those three values only."
        )
        findings.append(CaseFinding("info", "L1", "4.3", None, agent, summary))
    return RefereeReport(None, 1, None, None, [], tuple(findings))


def _any_violation(findings: list[CaseFinding]) -> bool:
    return any(finding.severity == "violation" for finding in findings)


def _as_json(finding: CaseFinding) -> dict[str, Any]:
    return {name: getattr(finding, name) for name in ("code", "msg", "clause", "msg_id", "agent")}


@frozen
class FilledMessage:
    """What was written in one message: seals that it lacked or had, and a report's figures."""

    msg_id: str
    added: tuple[str, ...]
    replaced: tuple[str, ...]
    recomputed: tuple[str, ...]


@frozen
class Filled:
    document: dict[str, Any]
    changes: tuple[FilledMessage, ...]


def fill(document: Any, *, strict: bool = False) -> Filled:
    """A copy of a draft with its reports made true and its chain sealed, and all that was written.

    Raises InputError rather than go against an Ed25519 signature.
    """
    if is_receipt(document):
        raise InputError("A lone receipt has no chain to fill. Check it without --fill.")
    transcript = transcript_in(document)
    case = _case_of(transcript, strict=strict)
    messages: list[dict[str, Any]] = []
    changes = []
    for number, draft in enumerate(transcript.messages, 1):
        if not isinstance(draft, dict):
            raise InputError(f"Nothing was filled: message {number} is not a JSON object.")
        figures = _corrections(case, draft)
        corrected = draft | {"payload": draft["payload"] | figures} if figures else draft
        message = sealed(corrected, messages[-1]["hash"] if messages else None)
        case.admit(message)
        messages.append(message)
        if message != draft:
            changes.append(_change(draft, message, figures))

    filled = document | {"messages": messages}
    if changes:
        _respect_signatures(filled)
    return Filled(filled, tuple(changes))


def _corrections(case: Case, draft: dict[str, Any]) -> dict[str, Any]:
    """The figures that a report has wrong or lacks. One too malformed to tally is left alone."""
    stated, now = draft.get("payload"), _moment(draft.get("issued_at"))
    if draft.get("msg_type") != "CONVERGENCE_REPORT" or not isinstance(stated, dict):
        return {}
    penalties = stated.get("penalties") or []
    if not (now and PENALTIES.fits(penalties)) or case.round is None or case.round.reported:
        return {}
    true = case.report(now, penalties)
    wrong = [name for name in _RECOMPUTED if stated.get(name) != true[name]]
    lacking = [name for name in _LEFT_IF_STATED if name not in stated]
    return {name: true[name] for name in wrong + lacking}


def _moment(text: Any) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except (TypeError, ValueError):
        return None
    return moment if moment.tzinfo else None


def _change(
    draft: dict[str, Any], message: dict[str, Any], figures: dict[str, Any]
) -> FilledMessage:
    written = [name for name in SEALS if name not in draft or draft[name] != message[name]]
    return FilledMessage(
        msg_id=id_of(draft),
        added=tuple(name for name in written if not draft.get(name)),
        replaced=tuple(name for name in written if draft.get(name)),
        recomputed=tuple(figures),
    )


def _respect_signatures(filled: dict[str, Any]) -> None:
    for finding in authorship_findings(filled, transcript_in(filled)):
        if finding.severity == "violation":
            where = f"{finding.msg_id}: " if finding.msg_id else ""
            raise InputError(
                "Nothing was filled, because the result would not fit the file's Ed25519 "
                f"signatures. {where}{finding.msg} Export the case again."
            )
