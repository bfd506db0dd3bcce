"""Content addresses, the digest of a set of them, and proof that an item is in that set.

An item is a pin's id and the hash of its payload (F-9). A set's digest is the root of the Merkle
tree of RFC 6962, section 2.1, over its sorted items (H-4 to H-6). A proof is the path from one item
to that root, for a verifier who has only the digest (N-1).
"""

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from upheld.domain.canonical import digest
from upheld.domain.errors import InputError
from upheld.domain.handoff.fields import (
    HASH_PREFIX,
    hash_field,
    id_field,
    integer_field,
    object_field,
)
from upheld.domain.handoff.values import as_doubles, payload_value, whole_number

MAX_ITEMS = 512

PROOF_VERSION = 1
_NODE = re.compile(r"[0-9a-f]{64}")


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
    return HASH_PREFIX + merkle_root(leaf_hashes(members)).hex()


def leaf(item: Item) -> bytes:
    """A normalised item's RFC 8785 bytes (H-5a). Its fields are plain ASCII: nothing to escape."""
    return f'{{"cHash":"{item.c_hash}","pinId":"{item.pin_id}"}}'.encode()


def leaf_hashes(members: Iterable[Item]) -> list[bytes]:
    return [leaf_hash(leaf(item)) for item in members]


def items_in(value: Any) -> list[Item]:
    """The normalised items of an items array, an offer, or a pin that holds an offer."""
    if isinstance(value, dict) and "items" not in value and "payload" in value:
        value = payload_value(value["payload"])
    return items_field(value.get("items") if isinstance(value, dict) else value)


def items_field(value: Any) -> list[Item]:
    if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
        raise InputError("`items` must be an array of objects, each with `pinId` and `cHash`.")
    return normalised(Item(entry.get("pinId"), entry.get("cHash")) for entry in value)


def prove(items: Iterable[Item], pin_id: str) -> dict[str, Any]:
    members = normalised(items)
    root = set_digest(members)
    pin_id = id_field(pin_id, "item")
    ids = [item.pin_id for item in members]
    if pin_id not in ids:
        raise InputError(f"{pin_id} is not an item of this set.")
    index = ids.index(pin_id)
    return {
        "v": PROOF_VERSION,
        "setDigest": root,
        "item": members[index].as_json(),
        "index": index,
        "size": len(members),
        "path": [node.hex() for node in audit_path(leaf_hashes(members), index)],
    }


def proof_holds(proof: Any, root: str | None = None) -> bool:
    """Whether the proof's item is in the set that it names, which must be `root` if given.

    The root does not commit to `index` and `size`: they only say how the path turns.
    """
    try:
        fields = object_field(proof, "proof")
        named = hash_field(fields.get("setDigest"), "setDigest")
        wanted = named if root is None else hash_field(root, "setDigest")
        return _digest_reached(fields) == named == wanted
    except InputError:
        return False


def _digest_reached(proof: dict[str, Any]) -> str | None:
    path = proof.get("path")
    if whole_number(proof.get("v")) != PROOF_VERSION or not isinstance(path, list):
        return None
    if not all(isinstance(node, str) and _NODE.fullmatch(node) for node in path):
        return None
    (leaf,) = leaf_hashes(items_field([proof.get("item")]))
    index = integer_field(proof.get("index"), "index", MAX_ITEMS)
    size = integer_field(proof.get("size"), "size", MAX_ITEMS)
    root = root_by_path(leaf, index, size, [bytes.fromhex(node) for node in path])
    return None if root is None else HASH_PREFIX + root.hex()


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def merkle_root(hashes: Sequence[bytes]) -> bytes:
    """The root of the tree over leaves that are already hashed."""
    if not hashes:
        return sha256().digest()
    while len(hashes) > 1:
        hashes = _parents(hashes)
    return hashes[0]


def audit_path(hashes: Sequence[bytes], index: int) -> list[bytes]:
    """The siblings on the way from a leaf up to the root."""
    path = []
    while len(hashes) > 1:
        if (sibling := index ^ 1) < len(hashes):
            path.append(hashes[sibling])
        hashes, index = _parents(hashes), index // 2
    return path


def root_by_path(node: bytes, index: int, size: int, path: Sequence[bytes]) -> bytes | None:
    """The root that an audit path leads to, or None if it does not fit that place in the tree."""
    if not 0 <= index < size:
        return None
    siblings = list(reversed(path))
    while size > 1:
        if index ^ 1 < size:
            if not siblings:
                return None
            sibling = siblings.pop()
            node = _node_hash(sibling, node) if index % 2 else _node_hash(node, sibling)
        index, size = index // 2, (size + 1) // 2
    return None if siblings else node


def _parents(level: Sequence[bytes]) -> list[bytes]:
    # Lifting an odd last node unchanged gives the RFC's split at the largest power of two.
    parents = list(map(_node_hash, level[::2], level[1::2]))
    if len(level) % 2:
        parents.append(level[-1])
    return parents


def _node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()
