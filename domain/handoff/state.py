"""The state of a handoff, as a pure function of a set of pins (H-8 to H-11).

1. The reports of each pin are merged. Offers and acks that reuse a nonce are void.
2. Each fact about the offer supports a state: a flaw INVALID, and a doubt UNKNOWN.
3. If there is no such fact, each valid ack supports PARTIAL, BROKEN or SETTLED.
4. The handoff's state is the join of them all, which is the greatest in a total order (H-9.rule).
   So neither the order of the facts nor their repetition counts.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import reduce
from typing import NamedTuple

from attrs import frozen

from upheld.domain.errors import InputError
from upheld.domain.handoff.digests import content_hash
from upheld.domain.handoff.fields import normal_id
from upheld.domain.handoff.manifest import HANDOFF, Ack, Offer, read_ack, read_offer
from upheld.domain.handoff.reported_pins import (
    MergedPin,
    PinVersion,
    ReportedPin,
    by_pin,
    merged_pin,
    was_parsed_too_deeply,
)
from upheld.domain.wording import counted, listed

_REUSED = "Its creator used the nonce in another {}, and nothing shows that this one came first."


class HandoffState(StrEnum):
    """The six states, from the least to the greatest."""

    OPEN = "OPEN"
    PARTIAL = "PARTIAL"
    BROKEN = "BROKEN"
    SETTLED = "SETTLED"
    UNKNOWN = "UNKNOWN"
    INVALID = "INVALID"


_RANK = {state: rank for rank, state in enumerate(HandoffState)}


def join(a: HandoffState, b: HandoffState) -> HandoffState:
    return max(a, b, key=_RANK.__getitem__)


def state_of_all(parts: Collection[HandoffState]) -> HandoffState:
    """The state of a handoff in several parts, which is settled only when every part is."""
    for state in (HandoffState.INVALID, HandoffState.BROKEN, HandoffState.UNKNOWN):
        if state in parts:
            return state
    states = set(parts)
    return states.pop() if len(states) == 1 else HandoffState.PARTIAL


@frozen
class Ignored:
    """An ack that does not count, and why."""

    pin_id: str
    reason: str


class Derivation(NamedTuple):
    """A state, and the audit behind it. Every tuple is sorted by pin id."""

    state: HandoffState
    reason: str
    offer: Offer | None = None  # set when it is well-formed, even if it does not stand
    acks: tuple[Ack, ...] = ()  # the valid ones
    ignored: tuple[Ignored, ...] = ()
    contradictions: tuple[str, ...] = ()  # acks that report a mismatch in a settled handoff
    unseen: tuple[str, ...] = ()
    unhashable: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()


class _Fact(NamedTuple):
    state: HandoffState
    reason: str


def derive(offer_id: str, reported_pins: Iterable[ReportedPin]) -> Derivation:
    """The state of one offer. No payload makes this raise, and no order of reports changes it."""
    offer_id = normal_id(offer_id)
    seen = by_pin(reported_pins)
    records = {
        pin_id: merged_pin(pin_id, group)
        for pin_id, group in seen.items()
        if pin_id == offer_id or any(each.path == HANDOFF for each in group)
    }
    reused = _nonce_reusers(records.values())
    offer, facts = _judge_offer(records.get(offer_id), reused)
    answers = [records[pin_id] for pin_id in sorted(_answers(offer_id, records.values()))]
    unseen, unhashable, changed = _audit_items(offer, seen)

    if offer is None or facts:
        acks: list[Ack] = []
        state, reason = _joined(facts)
        ignored = [Ignored(each.pin_id, f"Its offer is {state}.") for each in answers]
    else:
        acks, ignored = _judge_acks(answers, offer, reused)
        facts = [_fact_of(ack, offer) for ack in acks] or [_unanswered(unhashable)]
        state, reason = _joined(facts)

    contradictions = tuple(
        ack.pin_id for ack in acks if ack.mismatch and state is HandoffState.SETTLED
    )
    return Derivation(
        state=state,
        reason=reason,
        offer=offer,
        acks=tuple(acks),
        ignored=tuple(ignored),
        contradictions=contradictions,
        unseen=unseen,
        unhashable=unhashable,
        changed=changed,
    )


def _joined(facts: Sequence[_Fact]) -> _Fact:
    state = reduce(join, (fact.state for fact in facts))
    return next(fact for fact in facts if fact.state is state)


def _judge_offer(pin: MergedPin | None, reused: Container[str]) -> tuple[Offer | None, list[_Fact]]:
    """The offer, if it is well-formed, and all that keeps it from standing."""
    if pin is None:
        return None, [_Fact(HandoffState.UNKNOWN, "The offer has not been seen.")]
    offer, flaws = None, list(_flaws(pin, reused, "offer"))
    if pin.paths and HANDOFF not in pin.paths:
        flaws.append(f"It is not on the path {HANDOFF}.")
    if version := pin.version:
        try:
            offer = read_offer(pin.pin_id, version.value)
        except InputError as error:
            flaws.append(str(error))
        if offer and version.creator not in (None, offer.predecessor):
            flaws.append(f"Its creator is {version.creator}, not {offer.predecessor} as it says.")
    facts = [_Fact(HandoffState.INVALID, flaw) for flaw in flaws]
    return offer, facts + [_Fact(HandoffState.UNKNOWN, doubt) for doubt in _doubts(pin)]


def _flaws(pin: MergedPin, reused: Container[str], kind: str) -> Iterator[str]:
    """What voids a record whatever it says."""
    if pin.revoked:
        yield "It was revoked."
    if pin.modified:
        yield "It was modified after it was published."
    if pin.version and pin.pin_id in reused:
        yield _REUSED.format(kind)


def _doubts(pin: MergedPin) -> Iterator[str]:
    """What keeps a record from being believed, though another source might settle it."""
    if not pin.confirmed:
        yield "It is not confirmed."
    if not pin.versions:
        yield "Its payload is not available, or cannot be read as JSON."
    elif pin.version is None:
        yield "Its reports disagree on its creator, path or payload."
    elif pin.version.creator is None:
        yield "Its creator is not an `idq1` identity."
    if not pin.paths:
        yield "Its path is not known."


def _answers(offer_id: str, pins: Iterable[MergedPin]) -> set[str]:
    """The pins that present themselves as acks of this offer."""
    return {
        pin.pin_id
        for pin in pins
        for version in pin.versions
        if _is_record(version, "ack")
        and isinstance(named := version.value.get("offer"), str)
        and normal_id(named) == offer_id
    }


def _judge_acks(
    answers: Iterable[MergedPin], offer: Offer, reused: Container[str]
) -> tuple[list[Ack], list[Ignored]]:
    acks, ignored = [], []
    for pin in answers:
        try:
            acks.append(_valid_ack(pin, offer, reused))
        except InputError as error:
            ignored.append(Ignored(pin.pin_id, str(error)))
    return acks, ignored


def _valid_ack(pin: MergedPin, offer: Offer, reused: Container[str]) -> Ack:
    if objections := [*_doubts(pin), *_flaws(pin, reused, "ack")]:
        raise InputError(objections[0])
    (version,) = pin.versions
    if version.creator != offer.successor:
        raise InputError(f"Its creator is {version.creator}, not the successor {offer.successor}.")
    return read_ack(pin.pin_id, version.value, offer)


def _fact_of(ack: Ack, offer: Offer) -> _Fact:
    if ack.mismatch:
        item = offer.items[ack.mismatch.index]
        place = f"index {ack.mismatch.index}, item {item.pin_id}"
        return _Fact(HandoffState.BROKEN, f"The successor found a mismatch at {place}.")
    state = HandoffState.SETTLED if ack.checked == len(offer.items) else HandoffState.PARTIAL
    share = f"{ack.checked} of {counted(len(offer.items), 'offered item')}"
    return _Fact(state, f"The successor checked {share} and found no mismatch.")


def _unanswered(unhashable: Sequence[str]) -> _Fact:
    if unhashable:
        items = counted(len(unhashable), "item")
        return _Fact(
            HandoffState.UNKNOWN,
            f"There is no valid ack, and {items} cannot be hashed: {listed(unhashable, 3)}. "
            "A payload is missing, is not JSON, or had a JSON string inside it parsed.",
        )
    return _Fact(HandoffState.OPEN, "The offer stands, and has no valid ack.")


def _audit_items(
    offer: Offer | None, seen: Mapping[str, Sequence[ReportedPin]]
) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """The items that are unseen, unhashable, and different from what was declared."""
    unseen, unhashable, changed = [], [], []
    for pin_id, declared in offer.items if offer else ():
        if pin_id not in seen:
            unseen.append(pin_id)
            continue
        pin = merged_pin(pin_id, seen[pin_id])
        hashes = _hashes(pin)
        if not hashes or (
            hashes != {declared}
            and pin.link is None  # a signed pin is as its maker wrote it
            and any(was_parsed_too_deeply(each.value, declared) for each in pin.versions)
        ):
            unhashable.append(pin_id)
        elif hashes != {declared}:
            changed.append(pin_id)
    return tuple(unseen), tuple(unhashable), tuple(changed)


def _hashes(pin: MergedPin) -> set[str]:
    """The cHash of each version of a pin, or none if any of them has none."""
    try:
        return {content_hash(version.value) for version in pin.versions}
    except InputError:
        return set()


def _nonce_reusers(pins: Iterable[MergedPin]) -> set[str]:
    """The pins that share kind, creator and nonce, but for one shown to be first (F-12, F-21)."""
    users: dict[tuple[str, str, str], dict[str, MergedPin]] = defaultdict(dict)
    for pin in pins:
        for version in pin.versions if pin.confirmed else ():
            if version.creator and (_is_record(version, "offer") or _is_record(version, "ack")):
                kind, nonce = version.value["kind"], version.value.get("nonce")
                if isinstance(nonce, str):
                    users[kind, version.creator, nonce][pin.pin_id] = pin
    losers: set[str] = set()
    for twins in users.values():
        losers |= twins.keys() - {_first(list(twins.values()))}
    return losers


def _first(twins: Sequence[MergedPin]) -> str | None:
    """The pin that precedes all the others. There is at most one, so one pass finds it."""
    earliest = twins[0]
    for twin in twins:
        if _precedes(twin, earliest):
            earliest = twin
    stands = all(twin is earliest or _precedes(earliest, twin) for twin in twins)
    return earliest.pin_id if stands else None


def _precedes(a: MergedPin, b: MergedPin) -> bool:
    if a.height is not None and b.height is not None and a.height != b.height:
        return a.height < b.height
    if a.link is None or b.link is None:
        return False
    (writer, seq), (other_writer, other_seq) = a.link, b.link
    return writer == other_writer and seq < other_seq


def _is_record(version: PinVersion, kind: str) -> bool:
    """Whether a pin presents itself as an offer or an ack, well-formed or not (H-1)."""
    value = version.value
    return version.path == HANDOFF and isinstance(value, dict) and value.get("kind") == kind
