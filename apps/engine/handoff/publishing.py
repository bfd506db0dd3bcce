"""Payloads for a wallet to put on a chain. Upheld holds no wallet."""

from collections.abc import Sequence
from typing import Any

from upheld.domain.errors import InputError
from upheld.domain.handoff.digests import Item
from upheld.domain.handoff.sightings import hash_of
from upheld.domain.handoff.states import State
from upheld.domain.handoff.writing import offer_payload
from upheld.domain.wording import listed
from upheld.engine.context import Context
from upheld.engine.handoff.acking import Recomputation, ack_of, offers_to_take
from upheld.engine.handoff.auditing import chain_of
from upheld.engine.handoff.sources import LedgerSource, Source


def offer_to_publish(
    context: Context,
    source: Source,
    parties: tuple[str, str],
    pin_ids: Sequence[str],
    task: str | None,
    prev: str | None,
) -> dict[str, Any]:
    items = []
    for pin_id in pin_ids:
        c_hash = next(
            (hash_of(p) for p in source.pins(pin_id) if p.confirmed and not p.revoked), None
        )
        if c_hash is None:
            raise InputError(
                f"Pin {pin_id} is unseen, unconfirmed, revoked or not JSON. Leave it out."
            )
        items.append(Item(pin_id, c_hash))
    return offer_payload(*parties, items, context.entropy.token(16), task=task, prev=prev)


def ack_to_publish(context: Context, source: Source, offer_id: str) -> dict[str, Any]:
    chain = chain_of(source, offer_id)
    [offer] = offers_to_take({offer_id: chain[offer_id]})
    if not any(each.confirmed for each in source.pins(offer_id)):
        raise InputError("The offer is not confirmed yet, so an ack would be ignored (F-16). Wait.")
    if (state := chain[offer_id].state) in (State.SETTLED, State.BROKEN):
        raise InputError(f"The offer is already {state}, and one ack ends a handoff (H-4).")
    recomputation = Recomputation(source, context if isinstance(source, LedgerSource) else None)
    differences = recomputation.differences(offer)
    if unseen := [each.pin_id for each in differences if each.kind == "unseen"]:
        raise InputError(f"Some items cannot be read yet: {listed(unseen, 3)}. Try again later.")
    return ack_of(context, offer, differences)
