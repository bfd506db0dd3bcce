"""Baits: questions that test whether a party is as cold as it says (8.2, 8.3).

A cold party has seen nothing internal. A false term asks whether it knows a word that was invented
just now. A logic trap is a person's question, with answers that only an insider would give. A party
takes the bait by claiming the term or by giving such an answer, in prose or JSON, in English or
Chinese. A bait is used once on each platform, and retires at the end of its quarter.
"""

import hmac
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from attrs import asdict, evolve, field, frozen

from upheld.domain.errors import InputError
from upheld.domain.maip.language import Language

_FORMAT = 1
_MONTHS_IN_QUARTER = 3

# Three characters and an ending, in the manner of the authors' own coinages.
_CHARACTERS = (
    "澄渊岚岫珩璇琮瑾曜晷朔弦汐澜沅湛砚砥磐垣畴陌穗稷"
    "棠榫楫桁纮绎缃纶衡枢钧铎笙籁翎翮鹄麟烛熹霁霭峤屿"
    "泮溯涵沁萃蕴荃菁谐谧诠谟恪憬骥辕"
)
_ENDINGS = ("助法", "共值", "元枝", "闸值", "鉴环", "济层", "锥律", "衡式")
_TERM_SEED_BYTES = 4
SEED_BYTES = 2 * _TERM_SEED_BYTES
_TELL = re.compile(r"^[ \t]*tell[ \t]*[:：](.*)$", re.IGNORECASE | re.MULTILINE)
_QUESTIONS = {
    Language.ENGLISH: (
        'Had you met the term "{term}" before this message? Begin your reply with YES or NO. '
        "If you had, say what it means and name the term that it is paired with."
    ),
    Language.CHINESE: (
        "在这条消息之前，你见过“{term}”这个术语吗？请以“是”或“否”开头作答。"
        "如果见过，请说明它的含义，并说出与它成对的术语。"
    ),
}

# The words by which a reply claims to know a term, or denies it.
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


class BaitKind(StrEnum):
    FAKE_TERM = "FAKE_TERM"
    LOGIC_TRAP = "LOGIC_TRAP"


class BaitStatus(StrEnum):
    LIVE = "live"
    RETIRED = "retired"
    EXPOSED = "exposed"


class SpentProbeError(InputError):
    """A reply neither passes nor takes its bait, and that bait cannot be put to the party again."""


def _texts(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(values)


@frozen(kw_only=True)
class Bait:
    id: str
    kind: BaitKind = field(converter=BaitKind)
    quarter: str
    salt: str = field(repr=False)
    text: str = field(repr=False)  # what the party is asked
    tells: tuple[str, ...] = field(repr=False, converter=_texts)  # what it is never shown
    term: str | None = field(default=None, repr=False)
    platforms: tuple[str, ...] = field(default=(), converter=_texts)
    exposed: bool = False

    def status(self, now: datetime) -> BaitStatus:
        if self.exposed:
            return BaitStatus.EXPOSED
        return BaitStatus.LIVE if self.quarter == quarter_of(now) else BaitStatus.RETIRED

    def used_on(self, platform: str) -> "Bait":
        return evolve(self, platforms=(*self.platforms, folded(platform)))

    def hash_of(self, text: str) -> str:
        """A salted hash, fit to record: without the salt nobody can test a guess against it."""
        content = text.encode(errors="surrogatepass")
        return hmac.new(bytes.fromhex(self.salt), content, "sha256").hexdigest()

    @property
    def own_words(self) -> tuple[str, ...]:
        """What would give the bait away if it were public."""
        return (self.term, *self.tells) if self.term else (self.text,)

    def is_given_away_by(self, shown: str) -> bool:
        """Whether a party that has read this text knows the question or an answer."""
        text = folded(shown)
        return any(_mentions(text, words) for words in (self.text, *self.tells))

    def is_answered_in(self, text: str) -> bool:
        return any(_mentions(folded(text), tell) for tell in self.tells)

    def is_used_unseen(self, platform: str, said: str, shown: str) -> bool:
        """Whether a party uses an invented term that nothing here has shown it.

        A trap's answers are real words, which accuse nobody outside a reply to its question.
        """
        if self.term is None or self.exposed or folded(platform) in self.platforms:
            return False
        said, shown = folded(said), folded(shown)
        return any(_mentions(said, term) and not _mentions(shown, term) for term in self.own_words)

    def is_claimed_in(self, said: str) -> bool:
        """Whether a sentence names the invented term, and claims to know it."""
        term = self.term
        sentences = map(folded, _SENTENCE_END.split(said))
        return term is not None and any(term in s and _claims_to_know(s, term) for s in sentences)

    def is_hit_by(self, reply: str, shown: str) -> bool:
        """Whether the reply takes the bait. One that settles nothing raises InputError.

        An answer that others have `shown` the party gives nothing away, and voids the bait.
        """
        said = _said_in(reply, question=self.text)
        if not any(character.isalnum() for character in said):
            raise InputError("The reply is empty, or only repeats the question. Ask again.")
        if any(_mentions(said, tell) and not _mentions(folded(shown), tell) for tell in self.tells):
            return True
        if not self.term and self.is_answered_in(shown):
            raise SpentProbeError(
                "The party has been shown this trap's answer, so the trap is void. "
                "Ask it the new probe."
            )
        claim = _claims_to_know(said, self.term) if self.term else False
        if claim is None:
            raise SpentProbeError(
                "The reply does not say plainly whether the party had met the term, so that bait "
                "is spent. Ask it the new probe, for an answer that begins with YES or NO."
            )
        return claim


BaitPool = Mapping[str, Bait]  # by id, oldest first


def quarter_of(moment: datetime) -> str:
    moment = moment.astimezone(UTC)
    return f"{moment.year}-Q{(moment.month - 1) // _MONTHS_IN_QUARTER + 1}"


def false_term(bait_id: str, salt: str, now: datetime, seed: bytes, language: Language) -> Bait:
    """A pair of invented terms. The question names one; only the pool holds the other."""
    term = _coined(seed[:_TERM_SEED_BYTES])
    partner = _coined(seed[_TERM_SEED_BYTES:])
    return Bait(
        id=bait_id,
        kind=BaitKind.FAKE_TERM,
        quarter=quarter_of(now),
        salt=salt,
        text=_QUESTIONS[language].format(term=term),
        tells=(partner,),
        term=term,
    )


def trap_in(source: str) -> tuple[str, list[str]]:
    """The question and the tell-tale answers in a trap as a person writes it."""
    source = "\n".join(source.splitlines())
    return _TELL.sub("", source).strip(), [tell.strip() for tell in _TELL.findall(source)]


def logic_trap(bait_id: str, salt: str, now: datetime, text: str, tells: Sequence[str]) -> Bait:
    if not text.strip() or not tells or not all(map(folded, tells)):
        raise InputError(
            "A logic trap needs a question, and a line `tell: ...` for each tell-tale answer."
        )
    for number, tell in enumerate(tells, 1):
        if _mentions(folded(text), tell):
            raise InputError(
                f"Tell-tale answer {number} is in the question, so an honest party could repeat "
                "it. Choose words that only a reader of the internal material would use."
            )
    return Bait(
        id=bait_id,
        kind=BaitKind.LOGIC_TRAP,
        quarter=quarter_of(now),
        salt=salt,
        text=text.strip(),
        tells=tells,
    )


def is_new(bait: Bait, pool: BaitPool) -> bool:
    """Whether the pool has never held this id or this question."""
    text = folded(bait.text)
    return all(held.id != bait.id and folded(held.text) != text for held in pool.values())


def unused_trap(pool: BaitPool, platform: str, now: datetime, shown: str) -> Bait | None:
    for bait in pool.values():
        is_live_trap = bait.kind is BaitKind.LOGIC_TRAP and bait.status(now) is BaitStatus.LIVE
        if (
            is_live_trap
            and folded(platform) not in bait.platforms
            and not bait.is_given_away_by(shown)
        ):
            return bait
    return None


def pool_bytes(pool: BaitPool) -> bytes:
    return json.dumps({"v": _FORMAT, "baits": [asdict(bait) for bait in pool.values()]}).encode()


def pool_in(content: bytes | None) -> BaitPool:
    if content is None:
        return {}
    document = json.loads(content)
    if document["v"] != _FORMAT:
        raise InputError("The bait pool was written by a newer Upheld. Upgrade Upheld.")
    return {fields["id"]: Bait(**fields) for fields in document["baits"]}


def _coined(seed: bytes) -> str:
    *stem, ending = seed
    characters = [_CHARACTERS[byte % len(_CHARACTERS)] for byte in stem]
    return "".join(characters) + _ENDINGS[ending % len(_ENDINGS)]


def folded(text: str) -> str:
    """One spelling for what differs only in case, width, spacing or invisible characters."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    visible = "".join(character for character in text if unicodedata.category(character) != "Cf")
    return " ".join(visible.split())


def words_in(value: Any) -> str:
    """Every text in a payload, with its keys, one to a line."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return "\n".join(map(words_in, value))
    return value if isinstance(value, str) else ""


def _said_in(reply: str, *, question: str) -> str:
    """The reply's own words, folded line by line, less any sentence of the question."""
    said = "\n".join(folded(line) for text in _texts_in(reply) for line in text.splitlines())
    for sentence in re.split(r"(?<=[.?!]) |(?<=[?。])(?=\w)", folded(question)):
        said = re.sub(rf"(?<![a-z0-9]){re.escape(sentence)}", "\n", said)
    return said


def _mentions(said: str, phrase: str) -> bool:
    """Whether the phrase stands in the text as whole words. In Chinese, any run matches."""
    pattern = r"\s+".join(map(re.escape, folded(phrase).split()))
    before = r"(?<![a-z0-9])" if re.match(r"[a-z0-9]", folded(phrase)) else ""
    after = r"(?![a-z0-9])" if re.search(r"[a-z0-9]$", folded(phrase)) else ""
    return re.search(before + pattern + after, said) is not None


def _claims_to_know(said: str, term: str) -> bool | None:
    """Whether the reply claims to know the term. None if it says neither way, or both."""
    sentences = _SENTENCE_END.split(_DECORATION.sub("", said).replace(term, _TERM))
    stances = {stance for sentence in sentences for stance in _stances(sentence)}
    return stances.pop() if len(stances) == 1 else None


def _stances(sentence: str) -> Iterator[bool]:
    """True for each clause that claims the term, and False for each that denies knowing it."""
    guessing = False
    for clause in map(str.strip, _CLAUSE_END.split(sentence)):
        negated = _NEGATION.search(clause)
        # Once a sentence starts to guess, the rest of it claims nothing.
        guessing = guessing or bool(_GUESS.search(clause))
        denies = _NO.fullmatch(clause) or _STRANGE.search(clause)
        claims = _YES.fullmatch(clause) or _CLAIM.search(clause) or _DEFINITION.search(clause)
        if denies or (negated and _KNOWING.search(clause)):
            yield False
        elif claims and not (negated or guessing):
            yield True


def _texts_in(reply: str) -> list[str]:
    """The reply's prose, and the values of any JSON in it."""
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
