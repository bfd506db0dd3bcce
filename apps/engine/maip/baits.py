"""The bait pool in the user's vault, and the probing of a cold party with it (§8.2).

The ledger holds only ids and salted hashes: never a bait's text, nor the reply.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from attrs import evolve, field, frozen

from upheld.domain.errors import InputError
from upheld.domain.maip.bait import (
    SEED_BYTES,
    Bait,
    BaitKind,
    BaitPool,
    BaitStatus,
    SpentProbeError,
    false_term,
    folded,
    is_new,
    logic_trap,
    pool_bytes,
    pool_in,
    unused_trap,
    words_in,
)
from upheld.domain.maip.language import Language
from upheld.domain.maip.pins import RESTORE, StepError
from upheld.domain.maip.reply import redacted
from upheld.engine.context import Context
from upheld.engine.maip.case_writer import CaseWriter
from upheld.engine.maip.standing import Standings
from upheld.engine.stored_case import StoredCase
from upheld.ports import Vault

_POOL = "maip/baits"
_ID_BYTES, _SALT_BYTES = 6, 32
# Quoting the reply would give the bait away.
_USED_UNSEEN = "Outside any probe, the party used an invented term that it was never shown."
_EVIDENCE = {
    True: "The reply gives a tell-tale answer, or claims to know the invented term.",
    False: "The reply gives no tell-tale answer, and claims to know no invented term.",
}


@frozen
class Probe:
    bait_id: str
    kind: BaitKind
    text: str = field(repr=False)
    probe_hash: str


@frozen
class ProbeResult:
    hit: bool
    reply_hash: str


@frozen
class BaitListing:
    """What may be shown of a bait."""

    bait_id: str
    kind: BaitKind
    quarter: str
    status: BaitStatus
    platforms: tuple[str, ...]


class Baits:
    """The upkeep of the pool."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def add(self, question: str, tells: Sequence[str]) -> BaitListing:
        """Add a logic trap, with the answers that give a reader of internal material away."""
        context = self._context
        trap = logic_trap(*_id_and_salt(context), context.clock.now(), question, tells)

        def added(pool: BaitPool) -> Bait:
            if not is_new(trap, pool):
                raise InputError("The pool has held this question before. Write a new one.")
            return trap

        return self._listing(_put(context, added))

    def list(self) -> Sequence[BaitListing]:
        """Every bait, oldest first, without its text."""
        return tuple(map(self._listing, _pool(self._context).values()))

    def expose(self, bait_id: str) -> BaitListing:
        """Void a bait that has been mentioned in public."""
        return self._listing(_expose(self._context, bait_id))

    def _listing(self, bait: Bait) -> BaitListing:
        status = bait.status(self._context.clock.now())
        return BaitListing(bait.id, bait.kind, bait.quarter, status, bait.platforms)


def draw(
    context: Context, platform: str, shown: str = "", language: Language = Language.ENGLISH
) -> Probe:
    """A live logic trap that this platform has neither had nor been `shown`, or a false term."""
    now = context.clock.now()

    def drawn(pool: BaitPool) -> Bait:
        bait = unused_trap(pool, platform, now, shown)
        while bait is None:
            seed = bytes.fromhex(context.entropy.token(SEED_BYTES))
            coined = false_term(*_id_and_salt(context), now, seed, language)
            bait = coined if is_new(coined, pool) else None
        return bait.used_on(platform)

    bait = _put(context, drawn)
    return Probe(bait.id, bait.kind, bait.text, bait.hash_of(bait.text))


def probe_text(context: Context, bait_id: str) -> str:
    return _named(_pool(context), bait_id).text


def judge(context: Context, bait_id: str, reply: str, shown: str = "") -> ProbeResult:
    """Whether the reply takes the bait, which spends it. So does one that settles nothing."""
    bait = _named(_pool(context), bait_id)
    try:
        hit = bait.is_hit_by(reply, shown)
    except SpentProbeError:
        _expose(context, bait_id)
        raise
    if hit:
        _expose(context, bait_id)
    return ProbeResult(hit, bait.hash_of(reply))


def without_baits(context: Context, payload: dict[str, Any]) -> Any:
    """The payload with every bait's own words masked, since it will be public (§8.3)."""
    pool = _pool(context) if context.vault else {}

    def mask(text: str) -> str:
        for bait in pool.values():
            for words in bait.own_words:
                text = text.replace(words, "[bait]")
        return text

    if not pool:
        return payload
    masked = redacted(payload, mask)
    # A key, or another spelling, escapes the mask. So does a trap's answer, which may be ordinary
    # words that the reply needs. Then the bait is spent.
    public = folded(words_in(masked))
    for bait in pool.values():
        has_escaped = any(folded(words) in public for words in bait.own_words)
        if not bait.exposed and (has_escaped or bait.is_answered_in(public)):
            _expose(context, bait.id)
    return masked


@contextmanager
def watching(writer: CaseWriter, agent: str, payload: dict[str, Any]) -> Iterator[None]:
    """Around the filing of a reply: what a cold party says of a bait counts, filed or refused."""
    context, stored = writer.context, writer.stored
    is_watched = context.vault is not None and stored.enlisted()[agent]["tier"] == "COLD"
    pool = _pool(context) if is_watched else {}
    said = words_in(redacted(payload, str))
    named = [bait for bait in pool.values() if any(w in folded(said) for w in bait.own_words)]
    shown = _shown_to(stored, agent) if named else ""
    taken = [bait for bait in named if bait.is_used_unseen(agent, said, shown)]
    try:
        yield
    finally:
        for bait in taken:
            _expose(context, bait.id)
        if taken:  # one reply is one hit
            result = ProbeResult(True, taken[0].hash_of(said))
            _announce_result(writer, agent, taken[0].id, result, _USED_UNSEEN)
        elif stored.is_ours and any(bait.is_claimed_in(said) for bait in named):
            # It may know the term from its probe alone, so this is for a person to judge.
            reason = f"{agent} claims to know a bait's invented term. Review whether it is cold."
            writer.announce("SUSPEND", {"reason": reason})


def _expose(context: Context, bait_id: str) -> Bait:
    return _put(context, lambda pool: evolve(_named(pool, bait_id), exposed=True))


def _id_and_salt(context: Context) -> tuple[str, str]:
    return f"b_{context.entropy.token(_ID_BYTES)}", context.entropy.token(_SALT_BYTES)


def _named(pool: BaitPool, bait_id: str) -> Bait:
    if bait_id not in pool:
        raise InputError(f"Your pool has no bait {bait_id[:80]!r}. See `upheld maip bait list`.")
    return pool[bait_id]


def _pool(context: Context) -> BaitPool:
    return pool_in(_vault(context).recall(_POOL))


def _put(context: Context, choose: Callable[[BaitPool], Bait]) -> Bait:
    """Choose and store in one step, so that two draws at once never share a platform's turn."""
    chosen: list[Bait] = []

    def change(content: bytes | None) -> bytes:
        pool = pool_in(content)
        chosen.append(bait := choose(pool))
        return pool_bytes({**pool, bait.id: bait})

    _vault(context).revise(_POOL, change)
    return chosen[-1]


def _vault(context: Context) -> Vault:
    if context.vault is None:
        raise InputError("Baits are kept in a vault. Give the engine one with `vault=`.")
    return context.vault


def probe(writer: CaseWriter, agent: str, language: Language = Language.ENGLISH) -> str:
    """The text to put to the agent. Asking again before its reply gives the same one."""
    writer.holder_of("ORC-EXT")
    seat = writer.stored.enlisted().get(agent, {})
    if seat.get("tier") != "COLD":
        raise StepError("8.2", f"{agent} has not accepted a contract here as a cold party.")
    if pending := _unanswered(writer.stored, agent):
        return probe_text(writer.context, pending["payload"]["bait_id"])
    return _new_probe(writer, agent, language)


def _new_probe(writer: CaseWriter, agent: str, language: Language) -> str:
    key = writer.stored.enlisted()[agent]["key"]
    Standings(writer.context).of(key, hot_until=writer.stored.id).require(agent, "COLD")
    bait = draw(writer.context, agent, _shown_to(writer.stored, agent), language)
    payload: dict[str, Any] = {
        "bait_id": bait.bait_id,
        "bait_kind": bait.kind,
        "target_agent": agent,
        "probe_hash": bait.probe_hash,
    }
    if hit := dict(writer.stored.case.hits).get(agent):
        payload["restored_by"] = writer.stored.assent(RESTORE, hit)
    writer.announce("BAIT_PROBE", payload, role="ORC-EXT", to=[agent])
    return bait.text


def probe_result(
    writer: CaseWriter, agent: str, reply: str, language: Language = Language.ENGLISH
) -> None:
    """Judge the agent's reply, and announce the result. A hit suspends the case.

    A probe that is spent without a result stays on record, and a new one takes its place.
    """
    writer.holder_of("ORC-EXT")
    pending = _unanswered(writer.stored, agent)
    if pending is None:
        raise StepError("8.2", f"No probe of {agent} is waiting for a reply.")
    bait_id = pending["payload"]["bait_id"]
    try:
        result = judge(writer.context, bait_id, reply, _shown_to(writer.stored, agent))
    except SpentProbeError:
        _new_probe(writer, agent, language)
        raise
    _announce_result(writer, agent, bait_id, result, _EVIDENCE[result.hit], pending["msg_id"])


def _announce_result(
    writer: CaseWriter,
    agent: str,
    bait_id: str,
    result: ProbeResult,
    evidence: str,
    probe_id: str | None = None,
) -> None:
    payload = {
        "bait_id": bait_id,
        "target_agent": agent,
        "hit": result.hit,
        "evidence": evidence,
        "reply_hash": result.reply_hash,
    }
    key = writer.stored.enlisted()[agent]["key"]
    if result.hit and (earlier := Standings(writer.context).of(key).baits_taken):
        payload["earlier_hits"] = earlier
    writer.announce("BAIT_RESULT", payload, role="ORC-EXT", in_reply_to=probe_id)


def _shown_to(stored: StoredCase, agent: str) -> str:
    """What others wrote in the agent's packets, in this case and in its others."""
    others = (each for each in Standings(stored.context).record.cases if each.id != stored.id)
    texts: list[str] = []
    for case in (stored, *(each for each in others if agent in each.enlisted())):
        texts += [case.opening.question, case.dossier() or ""]
        for message in case.visible():
            if message["from"]["agent_id"] != agent:
                texts.append(words_in(message["payload"]))
    return "\n".join(texts)


def probes_of(stored: StoredCase, agent: str) -> list[dict[str, Any]]:
    return [each for each in stored.of_type("BAIT_PROBE") if each["to"] == [agent]]


def _unanswered(stored: StoredCase, agent: str) -> dict[str, Any] | None:
    """The latest probe of this agent, if it awaits a result."""
    answered = {result["in_reply_to"] for result in stored.of_type("BAIT_RESULT")}
    latest = probes_of(stored, agent)[-1:]
    return next((probe for probe in latest if probe["msg_id"] not in answered), None)
