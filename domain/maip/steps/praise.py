"""Telling plain praise from grounds (7.2), in English and Chinese.

A program cannot judge whether grounds can be refuted. It can see that they approve of something
and, stock phrases aside, neither doubt nor ask for anything. In doubt, a challenge stands.
"""

import re
from functools import lru_cache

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
    text = grounds.lower()
    return _approves(text) and not re.search(_SUBSTANCE, re.sub(_STOCK_PHRASES, " ", text))


def _approves(text: str) -> bool:
    words = text.encode("ascii", "replace").translate(_AS_SPACES).split()
    if not _APPROVING.isdisjoint(words):
        return True
    if not _CUES.isdisjoint(words) and re.search(_APPROVING_PHRASES, text):
        return True
    return not text.isascii() and bool(re.search(_APPROVAL_IN_CHINESE, text))
