"""The state of a handoff, with all that an auditor should know beside it."""

from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from upheld.domain.errors import IndexerError
from upheld.domain.handoff.digests import content_hash
from upheld.domain.handoff.items import EXPECTATION, FILE, entry_payload, file_payload, missing_from
from upheld.domain.handoff.manifest import Offer, last_nonce, previous_nonce
from upheld.domain.handoff.state import Derivation, HandoffState, Ignored, derive, state_of_all
from upheld.domain.ledger.pins import text_in
from upheld.domain.wording import listed
from upheld.engine.handoff.sources import PinSource, bearing_on, payload_of, unreadable_handoffs

_MOST_LINKS = 100

Chain = dict[str, Derivation]  # by offer, first part first


@frozen(kw_only=True)
class Mismatched:
    """An item that an ack reports as different."""

    pin_id: str
    name: str  # a file's path, or else the pin's id
    expected: str
    actual: str

    @property
    def is_absent(self) -> bool:
        """Whether the successor has no such file."""
        absences = file_payload(self.name, None), entry_payload(self.name, None)
        return self.actual in map(content_hash, absences)


@frozen(kw_only=True)
class LinkedOffer:
    """One offer in a chain, with the state that it has by itself."""

    offer: str
    state: HandoffState


@frozen(kw_only=True)
class Handoff:
    """A handoff's state. SETTLED says that the successor has what was offered, and no more."""

    offer: str  # of a chain, the last part
    state: HandoffState
    reason: str
    signed: bool  # False if the source was taken at its word for who made each pin
    predecessor: str | None = None
    successor: str | None = None
    items: int = 0
    set_digest: str | None = None  # None for a chain, whose parts each have one
    parts: tuple[str, ...] = ()
    acks: tuple[str, ...] = ()
    mismatches: tuple[Mismatched, ...] = ()
    ignored: tuple[Ignored, ...] = ()
    contradictions: tuple[str, ...] = ()
    unseen: tuple[str, ...] = ()
    unhashable: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    missing: tuple[str, ...] | None = None  # of the expected deliveries; None with no list to go by
    chain: tuple[LinkedOffer, ...] = ()  # its parts, and the offers that `prev` leads to
    notes: tuple[str, ...] = ()  # of the offer and of its acks; they decide nothing
    after_baseline: tuple[str, ...] = ()  # items that were not yet on chain at `baselineHeight`
    uncommitted: tuple[str, ...] = ()  # of a new offer: files that a clone would lack

    def __bool__(self) -> bool:
        return self.state is HandoffState.SETTLED


def audit_handoff(source: PinSource, offer_id: str) -> Handoff:
    try:
        return _in_view_of_gaps(source, summary(source, chain_of(source, offer_id)))
    except IndexerError as error:
        return Handoff(offer=offer_id, state=HandoffState.UNKNOWN, reason=str(error), signed=False)


def _in_view_of_gaps(source: PinSource, handoff: Handoff) -> Handoff:
    """A pin that cannot be read may be an ack. No further ack could undo a full one (H-9)."""
    if not (gaps := unreadable_handoffs(source)) or handoff.state is HandoffState.INVALID:
        return handoff
    caveat = f"The indexer lacks the body of {listed(gaps, 3)}, on the same path."
    if handoff.state is HandoffState.SETTLED:
        return evolve(handoff, reason=f"{handoff.reason} {caveat}")
    return evolve(handoff, state=HandoffState.UNKNOWN, reason=f"{caveat} It may be an ack.")


def chain_of(source: PinSource, offer_id: str) -> Chain:
    """Every part of the handoff that this offer belongs to."""
    asked = _derive(source, offer_id)
    if asked.offer is None or not source.signed:  # only our own chains are known to be one handoff
        return {offer_id: asked}
    last = _last_part(source, asked.offer)
    chain = _ending_in(source, last, {offer_id: asked}) if last else {}
    if offer_id not in chain:
        lost = Derivation(
            HandoffState.UNKNOWN, "Some of its parts are not here, or do not belong to it."
        )
        return {"": lost, offer_id: asked}
    return chain


def summary(source: PinSource, chain: Chain) -> Handoff:
    parts = list(chain.values())
    offers = [part.offer for part in parts if part.offer]
    state = state_of_all([part.state for part in parts])
    mismatches = tuple(each for part in parts for each in _mismatches(source, part))
    changed = tuple(pin for part in parts for pin in part.changed)
    missing, doubt = _missing(source, offers, changed)
    return Handoff(
        offer=list(chain)[-1],
        state=state,
        reason=f"{_reason(state, parts, mismatches)} {doubt}".rstrip(),
        signed=source.signed,
        predecessor=offers[0].predecessor if offers else None,
        successor=offers[0].successor if offers else None,
        items=sum(len(offer.items) for offer in offers),
        set_digest=offers[0].set_digest if offers and len(parts) == 1 else None,
        parts=tuple(filter(None, chain)),
        acks=tuple(ack.pin_id for part in parts for ack in part.acks),
        mismatches=mismatches,
        ignored=tuple(ack for part in parts for ack in part.ignored),
        contradictions=tuple(pin for part in parts for pin in part.contradictions),
        unseen=tuple(pin for part in parts for pin in part.unseen),
        unhashable=tuple(pin for part in parts for pin in part.unhashable),
        changed=changed,
        missing=missing,
        chain=_links(source, chain),
        notes=tuple(
            note for p in parts for each in (p.offer, *p.acks) if each and (note := each.note)
        ),
        after_baseline=tuple(pin for offer in offers for pin in _after_baseline(source, offer)),
    )


def _links(source: PinSource, chain: Chain) -> tuple[LinkedOffer, ...]:
    """Oldest first. What `prev` leads to is shown, and never affects this state (F-6)."""
    found = {offer: part for offer, part in reversed(chain.items()) if offer}
    first = next(reversed(found.values())).offer
    while (
        first and first.prev and first.prev not in found and len(found) < len(chain) + _MOST_LINKS
    ):
        try:
            found[first.prev] = _derive(source, first.prev)
        except IndexerError as error:
            found[first.prev] = Derivation(HandoffState.UNKNOWN, str(error))
        first = found[first.prev].offer
    links = (LinkedOffer(offer=offer, state=part.state) for offer, part in reversed(found.items()))
    return tuple(links) if len(found) > 1 else ()


def _after_baseline(source: PinSource, offer: Offer) -> Iterator[str]:
    if (baseline := offer.baseline_height) is not None:
        for item in offer.items:
            if any((each.height or 0) > baseline for each in source.pins(item.pin_id)):
                yield item.pin_id


def name_of(source: PinSource, pin_id: str) -> str:
    """What to call an item: its file's path, or else its pin's id."""
    path, payload = payload_of(source, pin_id)
    return (path == FILE and text_in(payload, "file")) or pin_id


def _derive(source: PinSource, offer_id: str) -> Derivation:
    """One offer's state. It is derived twice, since only the offer can name its items."""
    reported_pins = bearing_on(source, offer_id)
    first = derive(offer_id, reported_pins)
    if first.offer is None:
        return first
    items = (each for item in first.offer.items for each in source.pins(item.pin_id))
    return derive(offer_id, [*reported_pins, *items])


def _last_part(source: PinSource, offer: Offer) -> str | None:
    """The id of the last part of the handoff that this offer belongs to, if it is seen."""
    nonce = last_nonce(offer.nonce)
    if nonce == offer.nonce:
        return offer.pin_id
    candidates = [
        each.pin_id
        for each in source.handoffs("nonce", nonce)
        if (each.creator, text_in(each.payload, "nonce")) == (offer.predecessor, nonce)
    ]
    return min(candidates, default=None)


def _ending_in(source: PinSource, last: str, known: Chain) -> Chain:
    """The parts, as far back as they are seen. None at all if one is out of its place."""
    chain = {last: known.get(last) or _derive(source, last)}
    part = chain[last].offer
    while part and (nonce := previous_nonce(part.nonce)):
        if part.prev is None:
            return {}
        chain[part.prev] = known.get(part.prev) or _derive(source, part.prev)
        wanted = nonce, part.predecessor, part.successor
        part = chain[part.prev].offer
        if part and (part.nonce, part.predecessor, part.successor) != wanted:
            return {}
    return dict(reversed(chain.items()))


def _reason(
    state: HandoffState, parts: Sequence[Derivation], mismatches: Sequence[Mismatched]
) -> str:
    if state is HandoffState.BROKEN and mismatches:
        names = listed([each.name for each in mismatches], 3)
        verb = "are" if len(mismatches) > 1 else "is"
        return f"The successor's {names} {verb} not what was offered."
    if len(parts) > 1 and state is HandoffState.SETTLED:
        return f"The successor checked all {len(parts)} parts and found no mismatch."
    if len(parts) > 1 and state is HandoffState.PARTIAL:
        return "The successor has checked only some of its items."
    return next(part.reason for part in parts if part.state is state)


def _mismatches(source: PinSource, part: Derivation) -> Iterator[Mismatched]:
    for ack in part.acks:
        if not (ack.mismatch and part.offer):
            continue
        for index, expected, actual in (ack.mismatch, *ack.other_mismatches):
            pin_id = part.offer.items[index].pin_id
            name = name_of(source, pin_id)
            yield Mismatched(pin_id=pin_id, name=name, expected=expected, actual=actual)


def _missing(
    source: PinSource, offers: Sequence[Offer], changed: Sequence[str]
) -> tuple[tuple[str, ...] | None, str]:
    """What the task's list expects and the offer lacks; or None, and why that cannot be told."""
    if not offers or offers[-1].task is None:
        return None, ""
    path, expectation = payload_of(source, offers[-1].task)
    if path != EXPECTATION:
        return None, "" if path else "Its task is unseen or unreadable, so no list was checked."
    ids = {item.pin_id for offer in offers for item in offer.items}.difference(changed)
    missing = missing_from(expectation, ((pin, *payload_of(source, pin)) for pin in ids))
    return missing, "Its task's list is malformed, and was not checked." if missing is None else ""
