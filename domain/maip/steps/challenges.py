"""CHALLENGE and REBUTTAL: the open half of a round (4.2.4, 5.3, 6.1, 7.2, 7.3)."""

import re
from functools import lru_cache
from typing import Any

from upheld.domain.maip.findings import Fault, refusal, shown
from upheld.domain.maip.fold.memory import CaseMemory
from upheld.domain.maip.fold.round import CaseRound, FiledChallenge
from upheld.domain.maip.messages.envelope import Envelope
from upheld.domain.maip.steps.positions import check_stand
from upheld.domain.wording import listed

_QUOTATION_MARKS = "\"'“”‘’「」『』 "


def admit_challenge(memory: CaseMemory, message: Envelope) -> None:
    current = memory.open_round(message)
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
        memory.remark(message, "S3", "7.3", sentence)

    if not current.challenges:
        _note_early_broadcast(memory, current, message)
    if not current.open_challenges:
        memory.move("challenge")
    current.open_challenges += 1
    current.challenges[message.msg_id] = FiledChallenge(
        message.msg_id,
        message.agent,
        payload["target_agent"],
        payload["target_msg_id"],
        payload,
        message.time + current.time_to_rebut,
    )


def admit_rebuttal(memory: CaseMemory, message: Envelope) -> None:
    current = memory.open_round(message)
    payload = message.payload
    challenge = current.challenges.get(payload["in_reply_to_challenge"])
    if challenge is None:
        named = shown(payload["in_reply_to_challenge"])
        raise refusal("L1", "4.2.4", f"This round has no valid challenge {named} to answer.")
    if challenge.target_agent != message.agent:
        sentence = f"Only {shown(challenge.target_agent)}, who was challenged, may answer."
        raise refusal("L1", "4.2.4", sentence)
    position = current.positions[message.agent]
    revised_verdict = payload.get("revised_verdict")
    revised_confidence = payload.get("revised_confidence")
    verdict = revised_verdict or position.verdict
    confidence = position.confidence if revised_confidence is None else revised_confidence
    check_stand(position.payload, verdict, confidence, bool(revised_verdict and memory.reserved))

    if message.time > challenge.deadline:
        sentence = f"The answer was due by {challenge.deadline.isoformat()}, so it does not count."
        memory.remark(message, "S4", "5.3", sentence)
        return
    memory.note_backdating(message, challenge.deadline)
    position.verdict, position.confidence = verdict, confidence
    if challenge.response is None:
        current.open_challenges -= 1
        if not current.open_challenges:
            memory.move("settle")
    challenge.rebuttal = payload


def _check_target(current: CaseRound, message: Envelope) -> None:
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
    """Whether the position says this, word for word but for line breaks and outer quotes."""
    rationale = position.get("rationale")
    if isinstance(rationale, str) and claim in rationale:
        return True
    claim = " ".join(claim.split()).strip(_QUOTATION_MARKS)
    unread: list[Any] = [position]
    while unread:
        match unread.pop():
            case str(text) if claim in " ".join(text.split()):
                return True
            case list(items):
                unread += items
            case dict(fields):
                unread += fields.values()
    return False


def _note_early_broadcast(memory: CaseMemory, current: CaseRound, message: Envelope) -> None:
    """Warn of a challenge before the deadline, if no list shows that all positions were in."""
    if current.panel is None and message.time < current.deadline:
        sentence = (
            f"Challenges began before the blind period's end, {current.deadline.isoformat()}. "
            "Wait until then, or list the `participants` in the CALL."
        )
        fault = Fault("S3", "6.1", sentence)
        memory.last_remarks.append(
            fault.found("violation" if memory.strict else "warning", message.msg_id, message.agent)
        )


# The words by which `is_plain_praise` tells approval from grounds.
_APPROVING_WORDS = """agree agreed amazing appreciate awesome beautiful bravo brilliant compelling
    concur congratulations convincing endorse enjoyed excellent exemplary fantastic impressed
    impressive insightful kudos lgtm love lovely nice nicely pleasure splendid superb terrific thank
    thanks thorough thoughtful wonderful""".split()  # noqa: SIM905
# These praise only in some company: a "known-good input" or an "outstanding invoice" is no praise.
_MILD_WORDS = ("fine", "good", "great", "outstanding", "perfect", "reasonable", "solid")
_OTHER_CUES = ("well", "right", "correct", "objection", "objections", "concerns")
_MILD = "|".join(_MILD_WORDS)
_APPROVING_PHRASES = (
    rf"\b(?:{_MILD})(?:[\s,]+(?:and )?\w+)? (?:work|job|stuff|analysis|points?|position|argument"
    r"|reasoning|review|assessment|framework|summary|answer|write.?up)\b"
    rf"|(?:^|\b(?:is|are|all|very|really|quite|looks?|seems?|sounds?) )(?:{_MILD})\b(?!-)"
    r"|\b(?:looks?|seems?|sounds?) (?:right|correct)\b|\bno (?:objections?|concerns)\b"
    r"|\bwell[ -](?:done|said|put|written|argued|reasoned|supported|evidenced|structured|presented"
    r"|researched|organi[sz]ed|thought)"
)
_APPROVAL_IN_CHINESE = (
    "同意(?!书)|赞同|赞成|认同|支持你|[很挺真常]好|不错|[很真太]棒|出色|优秀|精彩|完美|感谢|谢谢|辛苦"
    "|(?:没有?|无)(?:任何)?异议"
)
_BARE_ASSENT = r"\W*(?:ok(?:ay)?|yes|none|n/a|\+1|[好对是]的?|行|可以|无|没有|没问题)\W*"
_STOCK_PHRASES = (
    r"\b(?:no|nothing|not any|without)(?: \w+)? (?:to add|to say|to change|to object|objections?"
    r"|concerns?|issues?|problems?|complaints?|comments?|notes?|reservations?|questions?|doubts?)"
    r"|\bcould(?: not|n.t) (?:agree more|be better)|\bnot bad|\bwell[ -](?:supported|evidenced)"
    r"|\b(?:but|though|however)\W+(?:(?:i|we|you|would|maybe|perhaps|please|suggest|could|should"
    r"|might|do) )*(?:(?:re)?consider|(?:re)?think)(?:ing)?"
    r"(?: (?:it|this|about|over|again|a|bit|little|some|more|further))*\s*(?:[.!]|$)"
    r"|不错|(?:没有?|无)(?:任何|什么|其他)?(?:问题|异议|意见|补充)|无可挑剔"
    r"|(?:但是?|不过)(?:建议|请|可以)?再(?:考虑|想|斟酌)"
)
_SUBSTANCE = (
    r"[\d?？]|n['’]t\b|\b(?:no|not|nor|none|nothing|never|neither|cannot|only|but|yet|however"
    r"|although|though|whereas|while|unless|except|without|instead|than|if|whether|why|where"
    r"|cite|show|name|provide|give|explain|prove|check|confirm|verify|add|attach|rerun|narrow"
    r"|must|should)\b"
    r"|\b(?:miss|lack|omit|absent|fail|contradict|conflict|differ|disagree|mismatch|wrong|false"
    r"|error|incorrect|inconsisten|incomplete|insufficient|invalid|un\w+ed\b|unclear|stale|skip"
    r"|predat|older|earlier|outdated|expire|assum|ignor|exclud|broke|break|gap|flaw|need|requir|outside|beyond)"
    r"|\b(?:crash|leak|overflow|races?\b|mock|delet|bugs?\b|inject|violat|hard.?cod|hardly|bypass)"
    r"|可是|[不未没无缺仅只但却否请错误漏]|矛盾|然而|为何|如何"
)
_AS_SPACES = bytes(code if chr(code).isalpha() else ord(" ") for code in range(256))
_APPROVING = frozenset(word.encode() for word in _APPROVING_WORDS)
_CUES = frozenset(word.encode() for word in (*_MILD_WORDS, *_OTHER_CUES))


@lru_cache(maxsize=256)
def is_plain_praise(grounds: str) -> bool:
    """Whether grounds, in English or Chinese, only praise (7.2).

    A program cannot judge whether grounds can be refuted. It can see that they approve of something
    and, stock phrases aside, neither doubt nor ask for anything. In doubt, a challenge stands.
    """
    text = grounds.lower()
    if re.fullmatch(_BARE_ASSENT, text):
        return True
    return _approves(text) and not re.search(_SUBSTANCE, re.sub(_STOCK_PHRASES, " ", text))


def _approves(text: str) -> bool:
    words = text.encode("ascii", "replace").translate(_AS_SPACES).split()
    if not _APPROVING.isdisjoint(words):
        return True
    if not _CUES.isdisjoint(words) and re.search(_APPROVING_PHRASES, text):
        return True
    return not text.isascii() and bool(re.search(_APPROVAL_IN_CHINESE, text))
