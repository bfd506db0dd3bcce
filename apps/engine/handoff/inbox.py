"""The offers that wait for this user, and taking one in a single step."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from attrs import evolve, frozen

from upheld.domain.canonical import escaped
from upheld.domain.errors import IdentityError, InputError
from upheld.domain.handoff.carried import CarriedFile, carried_under
from upheld.domain.handoff.items import COVER
from upheld.domain.handoff.manifest import HANDOFF, last_nonce
from upheld.domain.handoff.state import HandoffState
from upheld.domain.ledger.pins import Pin, text_in
from upheld.domain.ledger.signatures import creator_of
from upheld.domain.wording import quoted
from upheld.engine.context import Context
from upheld.engine.handoff.ack import Acknowledgement, acknowledge, offers_to_take
from upheld.engine.handoff.carrying import files_in, unpack
from upheld.engine.handoff.sources import LedgerSource
from upheld.engine.handoff.state import audit_handoff, chain_of

OFFERS_SEARCHED = 2000
_MOST_WAITING = 10
_LONGEST_NAME = 60


@frozen(kw_only=True)
class WaitingOffer:
    offer: str
    predecessor: str
    sender: str  # the user's name for its key, or else the name that it gives itself
    is_known: bool  # the user trusts that key
    note: str = ""

    @property
    def command(self) -> str:
        return f"upheld handoff take {self.offer[:12]}"

    def __str__(self) -> str:
        who = self.sender if self.is_known else f"{quoted(self.sender)} ({self.predecessor})"
        note = f" ({quoted(self.note)})" if self.note else ""
        return f"{who} offers you work{note}. To check and apply it, run `{self.command}`."


def last_parts(context: Context) -> Iterator[Pin]:
    """The last part of each handoff, newest first."""
    for pin in context.ledger.find(HANDOFF):
        nonce = text_in(pin.payload, "nonce")
        if pin.says("kind", "offer") and last_nonce(nonce) == nonce:
            yield pin


def waiting_offers(context: Context) -> list[WaitingOffer]:
    """Newest first. Someone who has no key has none."""
    with suppress(IdentityError), context.ledger.kept_open():
        return [*islice(_waiting(context), _MOST_WAITING)]
    return []


def only_waiting(context: Context) -> str:
    """Anyone who can push can make an offer, so a stranger's is never taken unnamed."""
    match waiting_offers(context):
        case []:
            raise InputError("No offer waits for you. Run `upheld sync`, or name a bundle.")
        case [only] if only.is_known:
            return only.offer
        case several:
            raise InputError("\n".join(["Name the offer to take.", *map(str, several)]))


def take(
    context: Context, offer: str, carried: Sequence[CarriedFile], note: str | None
) -> Acknowledgement:
    """A broken handoff is final, so where the files would still differ, nothing is done."""
    source, trial = LedgerSource(context.ledger), acknowledge(context, offer, dry_run=True)
    if trial.handoff.state in (HandoffState.SETTLED, HandoffState.BROKEN):
        return evolve(trial, dry_run=False)
    if not carried and (cover := _cover_of(context, trial.handoff.offer)):
        carried = carried_under(cover)
    brought = {escaped(each.path) for each in carried}
    lacking = [each for each in trial.differences if each.kind != "stale"]
    if rest := tuple(each for each in lacking if each.name not in brought):
        return evolve(trial, differences=rest)
    applied = unpack(context, carried, files_in(source, offers_to_take(chain_of(source, offer))))
    if (trial := acknowledge(context, offer, dry_run=True)).holds:
        trial = acknowledge(context, offer, note=note)
    return evolve(trial, applied=tuple(applied))


def _waiting(context: Context) -> Iterator[WaitingOffer]:
    user, source = context.user(), LedgerSource(context.ledger)
    for pin in islice(last_parts(context), OFFERS_SEARCHED):
        if pin.key == user.key or text_in(pin.payload.get("handoff"), "successor") != user.id:
            continue
        handoff, trust = audit_handoff(source, pin.id), context.trust()
        if handoff.state in (HandoffState.OPEN, HandoffState.PARTIAL):
            known = trust.name_of(pin.key) if trust.purposes_of(pin.key) else None
            yield WaitingOffer(
                offer=pin.id,
                predecessor=creator_of(pin.key),
                sender=known
                or text_in(_cover_of(context, pin.id), "sender")[:_LONGEST_NAME]
                or "?",
                is_known=bool(known),
                note=text_in(pin.payload, "note"),
            )


def _cover_of(context: Context, offer: str) -> Any:
    """Its payload, if the offer's own maker signed one."""
    makers = {pin.key for pin in context.ledger.starting_with(offer)}
    covers = context.ledger.find(COVER, ("offer", offer))
    return next((pin.payload for pin in covers if pin.key in makers and pin.is_intact()), None)
