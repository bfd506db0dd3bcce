"""Content addresses, and the one digest that commits to a set of them (F-9, H-4 to H-6)."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from upheld.domain.canonical import digest
from upheld.domain.errors import InputError
from upheld.domain.handoff import merkle
from upheld.domain.handoff.fields import HASH_PREFIX, hash_field, id_field
from upheld.domain.handoff.values import as_doubles, payload_value

MAX_ITEMS = 512


class Item(NamedTuple):
    pin_id: str
    c_hash: str

    def as_json(self) -> dict[str, str]:
        return {"pinId": self.pin_id, "cHash": self.c_hash}


def content_hash(payload: Any) -> str:
    """The cHash of a JSON value. A string is a value here, and is not parsed."""
    value = as_doubles(payload, "The payload")
    if isinstance(value, dict):
        value.pop("cHash", None)
    try:
        return HASH_PREFIX + digest(value)
    except ValueError:
        raise InputError(
            "The payload has no canonical form (RFC 8785): "
            "it holds a lone surrogate, or a number that is not a finite double."
        ) from None


def normalised(items: Iterable[Item]) -> list[Item]:
    """The set that the items stand for, sorted by pin id (H-4, H-13)."""
    hashes: dict[str, str] = {}
    for position, item in enumerate(items):
        try:
            pin_id, c_hash = id_field(item.pin_id, "pinId"), hash_field(item.c_hash, "cHash")
        except InputError as error:
            raise InputError(f"In `items[{position}]`, {error}") from None
        if hashes.setdefault(pin_id, c_hash) != c_hash:
            raise InputError(f"DUP_CONFLICT: {pin_id} is listed with two different hashes.")
    # Ids are ASCII, so Python's order is the order of UTF-16 code units.
    return [Item(pin_id, hashes[pin_id]) for pin_id in sorted(hashes)]


def set_digest(items: Iterable[Item]) -> str:
    members = normalised(items)
    if not 1 <= len(members) <= MAX_ITEMS:
        raise InputError(f"A set holds 1 to {MAX_ITEMS} items, and this has {len(members):,}.")
    return HASH_PREFIX + merkle.root(leaf_hashes(members)).hex()


def leaf(item: Item) -> bytes:
    """A normalised item's RFC 8785 bytes (H-5a). Its fields are plain ASCII: nothing to escape."""
    return f'{{"cHash":"{item.c_hash}","pinId":"{item.pin_id}"}}'.encode()


def leaf_hashes(members: Iterable[Item]) -> list[bytes]:
    return [merkle.leaf_hash(leaf(item)) for item in members]


def items_in(value: Any) -> list[Item]:
    """The normalised items of an items array, an offer, or a pin that holds an offer."""
    if isinstance(value, dict) and "items" not in value and "payload" in value:
        value = payload_value(value["payload"])
    return items_field(value.get("items") if isinstance(value, dict) else value)


def items_field(value: Any) -> list[Item]:
    if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
        raise InputError("`items` must be an array of objects, each with `pinId` and `cHash`.")
    return normalised(Item(entry.get("pinId"), entry.get("cHash")) for entry in value)
