"""A case as a debate: positions, challenges and rebuttals. A blind position is never read."""

from collections.abc import Sequence
from statistics import mode
from typing import Any

from attrs import frozen

from upheld.domain.errors import UpheldError
from upheld.domain.ledger.pins import MALFORMED
from upheld.domain.maip.pins import OPENING
from upheld.domain.maip.states import CaseState
from upheld.domain.review.dossier import tree_in
from upheld.domain.review.panel import is_unanimous_fail
from upheld.domain.trust.keys import Purpose
from upheld.domain.verdicts import Verdict
from upheld.engine.context import Context
from upheld.engine.maip.status import status_of
from upheld.engine.report.records import Credit, Records
from upheld.engine.stored_case import StoredCase


@frozen(kw_only=True)
class Position:
    """A position as it was filed. A rebuttal may revise it."""

    agent: str
    role: str
    verdict: str
    confidence: float
    grade: str
    rationale: str
    reservations: tuple[str, ...]


@frozen(kw_only=True)
class Rebuttal:
    response: str
    grounds: str
    revised_verdict: str | None


@frozen(kw_only=True)
class Challenge:
    agent: str
    target: str
    kind: str
    claim: str
    grounds: str
    rebuttal: Rebuttal | None


@frozen(kw_only=True)
class Round:
    number: int
    positions: tuple[Position, ...]
    challenges: tuple[Challenge, ...]


@frozen(kw_only=True)
class Debate:
    case: str
    credit: Credit
    problem: str = ""  # why it cannot be shown
    question: str = ""
    state: CaseState | None = None
    verdict: str | None = None  # the panel's, or a ruling's while it stands
    ruling: str = ""
    ruling_doubted: bool = False  # its key is not trusted for rulings
    blind: int = 0  # positions that are filed, and not yet broadcast
    rounds: tuple[Round, ...] = ()
    next: str = ""
    time: str = ""  # of its opening
    tree: str | None = None  # the one that was reviewed, if this clone has the packet
    dissenters: tuple[str, ...] = ()  # those whose last vote is not the most common one

    @property
    def is_ruled(self) -> bool:
        return bool(self.ruling) and not self.ruling_doubted


def debate(context: Context, records: Records, case: str) -> Debate:
    try:
        return _debate(StoredCase(context, case), records)
    except UpheldError as error:
        return Debate(case=case, credit=Credit.UNREADABLE, problem=str(error))
    except MALFORMED:  # anyone who can sync can open a case
        return Debate(case=case, credit=Credit.UNREADABLE, problem="Its records are malformed.")


def _debate(stored: StoredCase, records: Records) -> Debate:
    status, messages = status_of(stored), stored.visible()
    ruling = stored.case.ruling if stored.has_standing_ruling else None
    doubted = bool(ruling) and not stored.rulings_by(records.trust.believed(Purpose.RULINGS))
    decided = not doubted if ruling else status.state is CaseState.S5_CONVERGED
    numbers = dict.fromkeys(each["round"] for each in messages if each["msg_type"] == "POSITION")
    verdict = status.verdict if decided else None
    if not ruling and is_unanimous_fail(stored.case):  # it never converges, and is over
        verdict = Verdict.FAIL
    openings = records.ledger.find(OPENING, ("case", stored.id))
    return Debate(
        time=min(pin.time for pin in openings),
        tree=tree_in(stored.dossier() or ""),
        dissenters=() if stored.unbroadcast() else _dissenters(stored),
        case=stored.id,
        credit=records.credit(stored.orchestrator, Purpose.CLAIMS),
        question=str(status.question),
        state=status.state,
        verdict=verdict,
        ruling=ruling["decision"] if ruling else "",
        ruling_doubted=doubted,
        blind=len(stored.commitments()) if stored.unbroadcast() else 0,
        rounds=tuple(_round(number, messages) for number in numbers),
        next=status.next,
    )


def _dissenters(stored: StoredCase) -> tuple[str, ...]:
    positions = stored.case.round.positions if stored.case.round else {}
    votes = {agent: p.verdict for agent, p in positions.items() if p.verdict != Verdict.UNKNOWN}
    usual = mode(votes.values()) if votes else None
    return tuple(sorted(agent for agent, vote in votes.items() if vote != usual))


def _round(number: int, messages: Sequence[dict[str, Any]]) -> Round:
    def sent(msg_type: str) -> list[dict[str, Any]]:
        return [m for m in messages if (m["msg_type"], m["round"]) == (msg_type, number)]

    answers = {m["payload"]["in_reply_to_challenge"]: _rebuttal(m) for m in sent("REBUTTAL")}
    return Round(
        number=number,
        positions=tuple(map(_position, sent("POSITION"))),
        challenges=tuple(_challenge(m, answers.get(m["msg_id"])) for m in sent("CHALLENGE")),
    )


def _position(message: dict[str, Any]) -> Position:
    payload = message["payload"]
    return Position(
        agent=message["from"]["agent_id"],
        role=message["from"]["role"],
        verdict=payload["verdict"],
        confidence=float(payload["confidence"]),
        grade=(payload.get("corrected_grade") or {}).get("grade", payload["evidence_grade"]),
        rationale=payload.get("rationale") or "",
        reservations=tuple(payload.get("reservations") or ()),
    )


def _challenge(message: dict[str, Any], rebuttal: Rebuttal | None) -> Challenge:
    payload = message["payload"]
    return Challenge(
        agent=message["from"]["agent_id"],
        target=payload["target_agent"],
        kind=payload["challenge_type"],
        claim=payload["target_claim"],
        grounds=payload["grounds"],
        rebuttal=rebuttal,
    )


def _rebuttal(message: dict[str, Any]) -> Rebuttal:
    payload = message["payload"]
    return Rebuttal(
        response=payload["response"],
        grounds=payload.get("grounds") or "",
        revised_verdict=payload.get("revised_verdict"),
    )
