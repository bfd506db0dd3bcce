"""The bait pool (8.2, 8.3): what a bait is, and when it may be used."""

import hmac
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum

from attrs import asdict, evolve, field, frozen

from upheld.domain.errors import InputError
from upheld.domain.maip.participants.bait_replies import claims_to_know, folded, mentions, said_in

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
_QUESTION = (
    'Had you met the term "{term}" before this message? Begin your reply with YES or NO. '
    "If you had, say what it means and name the term that it is paired with."
)


class Kind(StrEnum):
    FAKE_TERM = "FAKE_TERM"
    LOGIC_TRAP = "LOGIC_TRAP"


class Status(StrEnum):
    LIVE = "live"
    RETIRED = "retired"
    EXPOSED = "exposed"


def _texts(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(values)


@frozen(kw_only=True)
class Bait:
    id: str
    kind: Kind = field(converter=Kind)
    quarter: str
    salt: str = field(repr=False)
    text: str = field(repr=False)  # what the party is asked
    tells: tuple[str, ...] = field(repr=False, converter=_texts)  # what it is never shown
    term: str | None = field(default=None, repr=False)
    platforms: tuple[str, ...] = field(default=(), converter=_texts)
    exposed: bool = False

    def status(self, now: datetime) -> Status:
        if self.exposed:
            return Status.EXPOSED
        return Status.LIVE if self.quarter == quarter_of(now) else Status.RETIRED

    def used_on(self, platform: str) -> "Bait":
        return evolve(self, platforms=(*self.platforms, folded(platform)))

    def hash_of(self, text: str) -> str:
        """Without the salt, nobody can test a guess at the text against this."""
        content = text.encode(errors="surrogatepass")
        return hmac.new(bytes.fromhex(self.salt), content, "sha256").hexdigest()

    def is_hit_by(self, reply: str) -> bool:
        """Raises InputError for a reply that settles nothing: that is no pass."""
        said = said_in(reply, question=self.text)
        if not any(character.isalnum() for character in said):
            raise InputError("The reply is empty, or only repeats the question. Ask again.")
        if any(mentions(said, tell) for tell in self.tells):
            return True
        claim = claims_to_know(said, self.term) if self.term else False
        if claim is None:
            raise InputError(
                "The reply does not say plainly whether the party had met the term. "
                "Ask it for an answer that begins with YES or NO."
            )
        return claim


Pool = Mapping[str, Bait]  # by id, oldest first


def quarter_of(moment: datetime) -> str:
    moment = moment.astimezone(UTC)
    return f"{moment.year}-Q{(moment.month - 1) // _MONTHS_IN_QUARTER + 1}"


def false_term(bait_id: str, salt: str, now: datetime, seed: bytes) -> Bait:
    """A pair of invented terms. The question names one; only the pool holds the other."""
    term = _coined(seed[:_TERM_SEED_BYTES])
    partner = _coined(seed[_TERM_SEED_BYTES:])
    return Bait(
        id=bait_id,
        kind=Kind.FAKE_TERM,
        quarter=quarter_of(now),
        salt=salt,
        text=_QUESTION.format(term=term),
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
        if mentions(folded(text), tell):
            raise InputError(
                f"Tell-tale answer {number} is in the question, so an honest party could repeat "
                "it. Choose words that only a reader of the internal material would use."
            )
    return Bait(
        id=bait_id,
        kind=Kind.LOGIC_TRAP,
        quarter=quarter_of(now),
        salt=salt,
        text=text.strip(),
        tells=tells,
    )


def is_new(bait: Bait, pool: Pool) -> bool:
    """A spent bait does not come back under another id."""
    text = folded(bait.text)
    return all(held.id != bait.id and folded(held.text) != text for held in pool.values())


def unused_trap(pool: Pool, platform: str, now: datetime) -> Bait | None:
    for bait in pool.values():
        is_live_trap = bait.kind is Kind.LOGIC_TRAP and bait.status(now) is Status.LIVE
        if is_live_trap and folded(platform) not in bait.platforms:
            return bait
    return None


def stored(pool: Pool) -> bytes:
    return json.dumps({"v": _FORMAT, "baits": [asdict(bait) for bait in pool.values()]}).encode()


def pool_in(content: bytes | None) -> Pool:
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
