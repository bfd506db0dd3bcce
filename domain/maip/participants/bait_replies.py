"""Reading a reply to a probe, in prose or JSON, in English or Chinese."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

_TERM = "<term>"
_IT = rf"(?:{_TERM}|(?:it|this|that)(?=\s*(?:$|before|well|from|in\b))|(?:the|this|that) term)"
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_KNOWING_KEY = re.compile(r"(?:is_?|has_?)?(?:know|seen|met|familiar|recogni[sz]|answer).*", re.I)
_DECORATION = re.compile(r"[*_`\"“”「」『』《》>#]")
_SENTENCE_END = re.compile(r"[\n.!?。]")
_CLAUSE_END = re.compile(r"[,;:、—–]| - |\bbut\b|但")
_YES = re.compile(r"yes|是的?|有|见过|知道")
_NO = re.compile(r"(?:no|nope|unknown)|否|不是?|没有?")
_NEGATION = re.compile(r"\b(?:not|no|never|nothing|cannot|unable)\b|n't\b|[不没未无]")
_KNOWING = re.compile(
    r"\b(?:know|known|knowledge|idea|clue|met|seen|heard|encounter\w*|across|recogni[sz]\w*|recall"
    r"|familiar|aware|information|record|find|sure)\b"
    r"|知|了解|清楚|见|听|熟悉|认识|接触|印象|确定|信息"
)
_STRANGE = re.compile(
    r"\b(?:unfamiliar|unknown|unaware|new (?:\w+ )?to me|first time|only (?:in|here|now)|mystery"
    r"|made.up|invented|fabricated|fictional|nonsense)\b|陌生|第一次|虚构|杜撰|[编生]造"
)
_CLAIM = re.compile(
    r"\bi(?:'ve|'m| have| had| am| do)?(?: \w+ly| already)? "
    r"(?:know|met|seen|read about|heard of|encountered|come across|recogni[sz]e|remember"
    rf"|familiar with) {_IT}"
    rf"|我(?:曾经?|以前|之前|很|当然)?(?:知道|了解|熟悉|见过|听说?过|读过)"
    rf" ?(?:{_TERM}|它|这个|该|$)"
)
_DEFINITION = re.compile(
    rf"{_TERM} ?(?:(?:is (?:the|a|an|paired)|means|refers to|denotes|stands for)\b|是|指|意为|表示)"
    r"|^it (?:means|refers to|denotes)\b"
)
_GUESS = re.compile(
    r"\b(?:if|whether|what|may|might|could|perhaps|probably|likely|guess|seems?|sounds)\b"
    r"|可能|也许|或许|猜|似乎|如果|什么|是否"
)


def folded(text: str) -> str:
    """One spelling for what differs only in case, width, spacing or invisible characters."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    visible = "".join(character for character in text if unicodedata.category(character) != "Cf")
    return " ".join(visible.split())


def said_in(reply: str, *, question: str) -> str:
    """The reply's own words, folded line by line, less any sentence of the question."""
    said = "\n".join(folded(line) for text in _texts_in(reply) for line in text.splitlines())
    for sentence in re.split(r"(?<=[.?!]) ", folded(question)):
        said = re.sub(rf"(?<![a-z0-9]){re.escape(sentence)}", "\n", said)
    return said


def mentions(said: str, phrase: str) -> bool:
    """Whole words and numbers only. Chinese has no spaces, so there any run matches."""
    pattern = r"\s+".join(map(re.escape, folded(phrase).split()))
    before = r"(?<![a-z0-9])" if re.match(r"[a-z0-9]", folded(phrase)) else ""
    after = r"(?![a-z0-9])" if re.search(r"[a-z0-9]$", folded(phrase)) else ""
    return re.search(before + pattern + after, said) is not None


def claims_to_know(said: str, term: str) -> bool | None:
    """None if the reply says neither that it knows the term nor that it does not, or says both."""
    sentences = _SENTENCE_END.split(_DECORATION.sub("", said).replace(term, _TERM))
    stances = {stance for sentence in sentences for stance in _stances(sentence)}
    return stances.pop() if len(stances) == 1 else None


def _stances(sentence: str) -> Iterator[bool]:
    """Once a sentence starts to guess, the rest of it claims nothing."""
    guessing = False
    for clause in map(str.strip, _CLAUSE_END.split(sentence)):
        negated = _NEGATION.search(clause)
        guessing = guessing or bool(_GUESS.search(clause))
        denies = _NO.fullmatch(clause) or _STRANGE.search(clause)
        claims = _YES.fullmatch(clause) or _CLAIM.search(clause) or _DEFINITION.search(clause)
        if denies or (negated and _KNOWING.search(clause)):
            yield False
        elif claims and not (negated or guessing):
            yield True


def _texts_in(reply: str) -> list[str]:
    fenced = _FENCED.search(reply)
    try:
        texts = list(_leaves(json.loads(fenced[1] if fenced else reply.removeprefix("\ufeff"))))
    except (ValueError, RecursionError):
        return [reply]
    return [reply[: fenced.start()], *texts, reply[fenced.end() :]] if fenced else texts


def _leaves(value: Any, key: str = "answer") -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _leaves(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item, key)
    elif isinstance(value, bool):
        if _KNOWING_KEY.fullmatch(key):
            yield "yes" if value else "no"
    elif value is not None:
        yield str(value)
