"""Payloads of offers and acks. One that breaks a field rule is never made (F-10)."""

from collections.abc import Iterable
from typing import Any

from upheld.domain.errors import InputError
from upheld.domain.handoff import digests, fields
from upheld.domain.handoff.digests import MAX_ITEMS, Item

HANDOFF = "/protocols/statehandoff"
MAX_NOTE = 256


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
        "predecessor": fields.identity_field(predecessor, "predecessor"),
        "successor": fields.identity_field(successor, "successor"),
    }
    for name, pin_id in (("task", task), ("prev", prev)):
        if pin_id is not None:
            handoff[name] = fields.id_field(pin_id, name)
    payload = {
        "kind": "offer",
        "handoff": handoff,
        "items": [item.as_json() for item in members],
        "setDigest": digests.set_digest(members),
        "nonce": fields.nonce_field(nonce),
    }
    return payload if note is None else {**payload, "note": _note(note)}


def ack_payload(
    offer_id: str,
    successor: str,
    set_digest: str,
    checked: int,
    mismatch: fields.Mismatch | None,
    nonce: str,
) -> dict[str, Any]:
    return {
        "kind": "ack",
        "offer": fields.id_field(offer_id, "offer"),
        "successor": fields.identity_field(successor, "successor"),
        "setDigest": fields.hash_field(set_digest, "setDigest"),
        "checked": fields.integer_field(checked, "checked", MAX_ITEMS),
        "mismatch": mismatch and fields.mismatch_field(mismatch._asdict(), MAX_ITEMS)._asdict(),
        "nonce": fields.nonce_field(nonce),
    }


def _note(text: str) -> str:
    note = fields.encodable(text)
    if len(note) > MAX_NOTE:
        raise InputError(f"`note` has {len(note):,} characters. Shorten it to {MAX_NOTE}.")
    return note
