"""CHALLENGE and REBUTTAL: the open half of a round (4.2.4, 5.3, 6.1, 7.2, 7.3)."""

from typing import Any

from upheld.domain.maip.findings import Fault, refusal, shown
from upheld.domain.maip.fold.record import Record
from upheld.domain.maip.fold.rounds import Challenge, Round
from upheld.domain.maip.messages.envelope import Message
from upheld.domain.maip.steps.positions import check_stand
from upheld.domain.maip.steps.praise import is_plain_praise
from upheld.domain.maip.vocabulary import SHORTEST_CLAIM
from upheld.domain.wording import listed

_QUOTATION_MARKS = "\"'“”‘’「」『』 "


def admit_challenge(record: Record, message: Message) -> None:
    current = record.open_round(message)
    payload = message.payload
    if not current.challenges and current.is_blind(message.time):
        raise refusal(
            "S3",
            "6.1",
            f"Positions are blind until {current.deadline.isoformat()}, or until all are in. "
            f"Wait for {listed(current.absent()) or 'the first'}.",
        )
    _check_target(current, message)
    if is_plain_praise(payload["grounds"]):
        sentence = "The grounds only approve. Raise a point that evidence could settle."
        raise refusal("L1", "7.2", sentence)
    if message.role == "CHAL" and message.agent != current.challenger:
        sentence = f"This round's CHAL is {shown(current.challenger)}. Challenge in your own role."
        if current.panel is not None:
            raise refusal("S3", "7.3", sentence)
        record.remark(message, "S3", "7.3", sentence)

    if not current.challenges:
        _note_early_broadcast(record, current, message)
    if not current.open_challenges:
        record.move("challenge")
    current.open_challenges += 1
    current.challenges[message.msg_id] = Challenge(
        message.msg_id,
        message.agent,
        payload["target_agent"],
        payload["target_msg_id"],
        payload,
        message.time + current.time_to_rebut,
    )


def admit_rebuttal(record: Record, message: Message) -> None:
    current = record.open_round(message)
    payload = message.payload
    challenge = current.challenges.get(payload["in_reply_to_challenge"])
    if challenge is None:
        named = shown(payload["in_reply_to_challenge"])
        raise refusal("L1", "4.2.4", f"This round has no valid challenge {named} to answer.")
    if challenge.target_agent != message.agent:
        sentence = f"Only {shown(challenge.target_agent)}, who was challenged, may answer."
        raise refusal("L1", "4.2.4", sentence)
    position = current.positions[message.agent]
    revised_verdict, confidence = payload.get("revised_verdict"), payload.get("revised_confidence")
    verdict = revised_verdict or position.verdict
    confidence = position.confidence if confidence is None else confidence
    check_stand(position.payload, verdict, confidence, bool(revised_verdict and record.reserved))

    if message.time > challenge.deadline:
        sentence = f"The answer was due by {challenge.deadline.isoformat()}, so it does not count."
        record.remark(message, "S4", "5.3", sentence)
        return
    record.note_backdating(message, challenge.deadline)
    position.verdict, position.confidence = verdict, confidence
    if challenge.response is None:
        current.open_challenges -= 1
        if not current.open_challenges:
            record.move("settle")
    challenge.response = payload["response"]


def _check_target(current: Round, message: Message) -> None:
    payload = message.payload
    target = current.positions.get(payload["target_agent"])
    if target is None or target.msg_id != payload["target_msg_id"]:
        raise refusal(
            "L1",
            "7.2",
            f"{shown(payload['target_agent'])} has no position {shown(payload['target_msg_id'])} "
            "in this round. Name one that was broadcast.",
        )
    if target.agent == message.agent:
        raise refusal("L1", "7.2", "A party cannot challenge itself. Name another's position.")
    if not _quotes(payload["target_claim"], target.payload):
        sentence = f"The position does not say {shown(payload['target_claim'])}. Quote it exactly."
        raise refusal("L1", "7.2", sentence)


def _quotes(claim: str, position: dict[str, Any]) -> bool:
    """Word for word, though line breaks and enclosing quotation marks may differ."""
    rationale = position.get("rationale")
    if isinstance(rationale, str) and claim in rationale:
        return True
    claim = " ".join(claim.split()).strip(_QUOTATION_MARKS)
    unread: list[Any] = [position] if len(claim) >= SHORTEST_CLAIM else []
    while unread:
        match unread.pop():
            case str(text) if claim in " ".join(text.split()):
                return True
            case list(items):
                unread += items
            case dict(fields):
                unread += fields.values()
    return False


def _note_early_broadcast(record: Record, current: Round, message: Message) -> None:
    """Without a list of participants, only the deadline shows that every position was in."""
    if current.panel is None and message.time < current.deadline:
        sentence = (
            f"Challenges began before the blind period's end, {current.deadline.isoformat()}. "
            "Wait until then, or list the `participants` in the CALL."
        )
        fault = Fault("S3", "6.1", sentence)
        record.last_remarks.append(
            fault.found("violation" if record.strict else "warning", message.msg_id, message.agent)
        )
