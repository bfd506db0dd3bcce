"""Offers and acks: reading those that anyone may have written, and writing our own.

A set too large for one offer goes as several parts (H-12), each naming the one before in `prev`.
A part's nonce ends in its place, as in `…-2/3`. So any part leads to the last, and a `prev` that
only points at an earlier handoff is not taken for a part of this one.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from upheld.domain.errors import InputError
from upheld.domain.handoff.digests import MAX_ITEMS, Item, items_field, normalised, set_digest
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
from upheld.domain.handoff.values import whole_number

HANDOFF = "/protocols/statehandoff"
MAX_NOTE = 256
_MAX_HEIGHT = 2**53 - 1
_OTHER_MISMATCHES = "otherMismatches"

_PLACE = re.compile(r"(?P<token>[0-9a-f]{32})-(?P<number>[1-9]\d{0,5})/(?P<parts>[1-9]\d{0,5})")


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
    baseline_height: int | None = None  # of the chain, as its maker saw it (F-11)


class Ack(NamedTuple):
    pin_id: str
    offer: str
    successor: str
    set_digest: str
    checked: int
    mismatch: Mismatch | None
    nonce: str
    note: str | None = None
    other_mismatches: tuple[Mismatch, ...] = ()  # our addition: `mismatch` holds only the first


def read_offer(pin_id: str, value: Any) -> Offer:
    """The offer in a payload (F-1 to F-13). Raises InputError with the first rule it breaks."""
    payload = object_field(value, "payload")
    if payload.get("kind") != "offer":
        raise InputError("`kind` must be `offer`.")
    handoff = object_field(payload.get("handoff"), "handoff")
    height = whole_number(payload.get("baselineHeight"))
    offer = Offer(
        pin_id=pin_id,
        predecessor=identity_field(handoff.get("predecessor"), "handoff.predecessor"),
        successor=identity_field(handoff.get("successor"), "handoff.successor"),
        items=tuple(items_field(payload.get("items"))),
        set_digest=hash_field(payload.get("setDigest"), "setDigest"),
        nonce=nonce_field(payload.get("nonce")),
        task=_optional_id(handoff.get("task")),
        prev=_optional_id(handoff.get("prev")),
        note=_optional_note(payload),
        baseline_height=None if height is None or height < 0 else height,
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
        note=_optional_note(payload),
        other_mismatches=_other_mismatches(payload.get(_OTHER_MISMATCHES), size)
        if mismatch
        else (),
    )
    if ack.successor != offer.successor:
        raise InputError(f"`successor` is {ack.successor}, but the offer names {offer.successor}.")
    if ack.set_digest != offer.set_digest:
        raise InputError(f"`setDigest` is {ack.set_digest}, but the offer has {offer.set_digest}.")
    return ack


def _optional_note(payload: dict[str, Any]) -> str | None:
    note = payload.get("note")
    return encodable(note)[:MAX_NOTE] if isinstance(note, str) else None


def _other_mismatches(value: Any, size: int) -> tuple[Mismatch, ...]:
    """They never affect the state, so a malformed list is an absent one."""
    try:
        listed = value[:size] if isinstance(value, list) else ()
        return tuple(mismatch_field(object_field(each, ""), size) for each in listed)
    except InputError:
        return ()


def _optional_id(value: Any) -> str | None:
    """A `task` or `prev`. It never affects the state (F-5, F-6), so a malformed one is absent."""
    try:
        return id_field(value, "")
    except InputError:
        return None


def offer_payload(
    predecessor: str,
    successor: str,
    items: Iterable[Item],
    nonce: str,
    *,
    task: str | None = None,
    prev: str | None = None,
    note: str | None = None,
    baseline_height: int | None = None,
) -> dict[str, Any]:
    """An offer's payload. One that breaks a field rule is never made (F-10)."""
    members = normalised(items)
    handoff = {
        "predecessor": identity_field(predecessor, "predecessor"),
        "successor": identity_field(successor, "successor"),
    }
    for name, pin_id in (("task", task), ("prev", prev)):
        if pin_id is not None:
            handoff[name] = id_field(pin_id, name)
    payload: dict[str, Any] = {
        "kind": "offer",
        "handoff": handoff,
        "items": [item.as_json() for item in members],
        "setDigest": set_digest(members),
        "nonce": nonce_field(nonce),
    }
    if baseline_height is not None:
        payload["baselineHeight"] = integer_field(baseline_height, "baselineHeight", _MAX_HEIGHT)
    return payload | _note(note)


def ack_payload(
    offer_id: str,
    successor: str,
    set_digest: str,
    checked: int,
    mismatch: Mismatch | None,
    nonce: str,
    *,
    note: str | None = None,
    other_mismatches: Sequence[Mismatch] = (),
) -> dict[str, Any]:
    others = {_OTHER_MISMATCHES: [each._asdict() for each in other_mismatches]}
    return {
        **(others if other_mismatches else {}),
        **_note(note),
        "kind": "ack",
        "offer": id_field(offer_id, "offer"),
        "successor": identity_field(successor, "successor"),
        "setDigest": hash_field(set_digest, "setDigest"),
        "checked": integer_field(checked, "checked", MAX_ITEMS),
        "mismatch": mismatch and mismatch_field(mismatch._asdict(), MAX_ITEMS)._asdict(),
        "nonce": nonce_field(nonce),
    }


def _note(text: str | None) -> dict[str, str]:
    if text is None:
        return {}
    note = encodable(text)
    if len(note) > MAX_NOTE:
        raise InputError(f"`note` has {len(note):,} characters. Shorten it to {MAX_NOTE}.")
    return {"note": note}


def parts_of(items: Sequence[Item], token: str) -> list[tuple[str, list[Item]]]:
    """Each offer's nonce and items."""
    ordered = normalised(items)
    parts = [ordered[start : start + MAX_ITEMS] for start in range(0, len(ordered), MAX_ITEMS)]
    if len(parts) == 1:
        return [(token, ordered)]
    return [(f"{token}-{n}/{len(parts)}", part) for n, part in enumerate(parts, start=1)]


def last_nonce(nonce: str) -> str:
    """The nonce of the last part of the handoff that this nonce belongs to."""
    place = _PLACE.fullmatch(nonce)
    return f"{place['token']}-{place['parts']}/{place['parts']}" if place else nonce


def previous_nonce(nonce: str) -> str | None:
    """The nonce of the part before, if there is one."""
    place = _PLACE.fullmatch(nonce)
    if place is None or place["number"] == "1":
        return None
    return f"{place['token']}-{int(place['number']) - 1}/{place['parts']}"
