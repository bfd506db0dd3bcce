"""`--fill`: make a draft's reports true, seal its chain, and own up to each thing replaced."""

from datetime import datetime
from typing import Any

from attrs import frozen

from upheld.domain.errors import InputError
from upheld.domain.maip.case import Case
from upheld.domain.maip.messages.payloads import PENALTIES
from upheld.domain.maip.messages.receipts import is_receipt
from upheld.domain.maip.messages.sealing import SEALS, id_of, sealed
from upheld.domain.maip.refereeing.authorship import authorship_findings
from upheld.domain.maip.refereeing.referee import opened
from upheld.domain.maip.refereeing.transcripts import transcript_in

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
class Change:
    """What was written in one message: seals that it lacked or had, and a report's figures."""

    msg_id: str
    added: tuple[str, ...]
    replaced: tuple[str, ...]
    recomputed: tuple[str, ...]


@frozen
class Filled:
    document: dict[str, Any]
    changes: tuple[Change, ...]


def fill(document: Any, *, strict: bool = False) -> Filled:
    """A filled copy. Raises InputError rather than go against an Ed25519 signature."""
    if is_receipt(document):
        raise InputError("A lone receipt has no chain to fill. Check it without --fill.")
    transcript = transcript_in(document)
    case = opened(transcript, strict=strict)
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


def _change(draft: dict[str, Any], message: dict[str, Any], figures: dict[str, Any]) -> Change:
    written = [name for name in SEALS if name not in draft or draft[name] != message[name]]
    return Change(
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
