"""Payloads of offers and acks. One that breaks a field rule is never made (F-10)."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from upheld.domain.errors import InputError
from upheld.domain.handoff import digests
from upheld.domain.handoff.digests import MAX_ITEMS, Item
from upheld.domain.handoff.fields import (
    encodable,
    hash_field,
    id_field,
    identity_field,
    integer_field,
    nonce_field,
)

HANDOFF = "/protocols/statehandoff"
MAX_NOTE = 256


class Mismatch(NamedTuple):
    """The first item that differs. `index` counts in the sorted set (F-20)."""

    index: int  # type: ignore[assignment]  # the protocol's name hides `tuple.index`
    expected: str
    actual: str


def offer_payload(
    predecessor: str,
    successor: str,
    items: Iterable[Item],
    nonce: str,
    *,
    task: str | None = None,
    prev: str | None = None,
    note: str | None = None,
) -> dict[str, Any]:
    members = digests.normalised(items)
    handoff = {
        "predecessor": identity_field(predecessor, "predecessor"),
        "successor": identity_field(successor, "successor"),
    }
    for name, pin_id in (("task", task), ("prev", prev)):
        if pin_id is not None:
            handoff[name] = id_field(pin_id, name)
    payload = {
        "kind": "offer",
        "handoff": handoff,
        "items": [item.as_json() for item in members],
        "setDigest": digests.set_digest(members),
        "nonce": nonce_field(nonce),
    }
    return payload if note is None else {**payload, "note": _note(note)}


def ack_payload(
    offer_id: str,
    successor: str,
    set_digest: str,
    checked: int,
    mismatch: Mismatch | None,
    nonce: str,
) -> dict[str, Any]:
    return {
        "kind": "ack",
        "offer": id_field(offer_id, "offer"),
        "successor": identity_field(successor, "successor"),
        "setDigest": hash_field(set_digest, "setDigest"),
        "checked": integer_field(checked, "checked", MAX_ITEMS),
        "mismatch": mismatch and mismatch_field(mismatch._asdict(), MAX_ITEMS)._asdict(),
        "nonce": nonce_field(nonce),
    }


def mismatch_field(fields: dict[str, Any], size: int) -> Mismatch:
    """A mismatch within a set of `size` items (F-20, H-8.5)."""
    return Mismatch(
        integer_field(fields.get("index"), "mismatch.index", size - 1),
        hash_field(fields.get("expected"), "mismatch.expected"),
        hash_field(fields.get("actual"), "mismatch.actual"),
    )


def _note(text: str) -> str:
    note = encodable(text)
    if len(note) > MAX_NOTE:
        raise InputError(f"`note` has {len(note):,} characters. Shorten it to {MAX_NOTE}.")
    return note
