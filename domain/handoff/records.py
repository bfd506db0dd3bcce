"""Offers and acks, read from payloads that anyone may have written."""

from typing import Any, NamedTuple

from upheld.domain.errors import InputError
from upheld.domain.handoff.accounts import Version
from upheld.domain.handoff.digests import Item, items_field, set_digest
from upheld.domain.handoff.fields import (
    Mismatch,
    encodable,
    hash_field,
    id_field,
    identity_field,
    integer_field,
    mismatch_field,
    nonce_field,
    object_field,
)
from upheld.domain.handoff.writing import HANDOFF


class Offer(NamedTuple):
    pin_id: str
    predecessor: str
    successor: str
    items: tuple[Item, ...]  # normalised
    set_digest: str
    nonce: str
    task: str | None
    prev: str | None
    note: str | None


class Ack(NamedTuple):
    pin_id: str
    offer: str
    successor: str
    set_digest: str
    checked: int
    mismatch: Mismatch | None
    nonce: str


def is_record(version: Version, kind: str) -> bool:
    """Whether a pin presents itself as an offer or an ack, well-formed or not (H-1)."""
    value = version.value
    return version.path == HANDOFF and isinstance(value, dict) and value.get("kind") == kind


def read_offer(pin_id: str, value: Any) -> Offer:
    """The offer in a payload (F-1 to F-13). Raises InputError with the first rule it breaks."""
    payload = object_field(value, "payload")
    if payload.get("kind") != "offer":
        raise InputError("`kind` must be `offer`.")
    handoff = object_field(payload.get("handoff"), "handoff")
    note = payload.get("note")
    offer = Offer(
        pin_id=pin_id,
        predecessor=identity_field(handoff.get("predecessor"), "handoff.predecessor"),
        successor=identity_field(handoff.get("successor"), "handoff.successor"),
        items=tuple(items_field(payload.get("items"))),
        set_digest=hash_field(payload.get("setDigest"), "setDigest"),
        nonce=nonce_field(payload.get("nonce")),
        task=_optional_id(handoff.get("task")),
        prev=_optional_id(handoff.get("prev")),
        note=encodable(note) if isinstance(note, str) else None,
    )
    if (actual := set_digest(offer.items)) != offer.set_digest:
        raise InputError(f"`setDigest` is {offer.set_digest}, but the items give {actual}.")
    return offer


def read_ack(pin_id: str, payload: dict[str, Any], offer: Offer) -> Ack:
    """An ack of `offer` (F-16 to F-21, H-8.2 to H-8.5). Raises InputError as `read_offer` does."""
    size = len(offer.items)
    if "mismatch" not in payload:
        raise InputError("`mismatch` is missing. It must be null or an object.")
    mismatch = payload["mismatch"]
    if mismatch is not None:
        mismatch = mismatch_field(object_field(mismatch, "mismatch"), size)
    ack = Ack(
        pin_id=pin_id,
        offer=id_field(payload.get("offer"), "offer"),
        successor=identity_field(payload.get("successor"), "successor"),
        set_digest=hash_field(payload.get("setDigest"), "setDigest"),
        checked=integer_field(payload.get("checked"), "checked", size),
        mismatch=mismatch,
        nonce=nonce_field(payload.get("nonce")),
    )
    if ack.successor != offer.successor:
        raise InputError(f"`successor` is {ack.successor}, but the offer names {offer.successor}.")
    if ack.set_digest != offer.set_digest:
        raise InputError(f"`setDigest` is {ack.set_digest}, but the offer has {offer.set_digest}.")
    return ack


def _optional_id(value: Any) -> str | None:
    """A grouping key never affects the state (F-5, F-6), so a malformed one is absent."""
    try:
        return id_field(value, "")
    except InputError:
        return None
