"""Proof that one item is in a set, for a verifier who has only the set's digest (N-1)."""

import re
from collections.abc import Iterable
from typing import Any

from upheld.domain.errors import InputError
from upheld.domain.handoff import digests, merkle
from upheld.domain.handoff.digests import MAX_ITEMS, Item
from upheld.domain.handoff.fields import (
    HASH_PREFIX,
    hash_field,
    id_field,
    integer_field,
    object_field,
)
from upheld.domain.handoff.values import whole_number

PROOF_VERSION = 1
_NODE = re.compile(r"[0-9a-f]{64}")


def prove(items: Iterable[Item], pin_id: str) -> dict[str, Any]:
    members = digests.normalised(items)
    set_digest = digests.set_digest(members)
    pin_id = id_field(pin_id, "item")
    ids = [item.pin_id for item in members]
    if pin_id not in ids:
        raise InputError(f"{pin_id} is not an item of this set.")
    index = ids.index(pin_id)
    return {
        "v": PROOF_VERSION,
        "setDigest": set_digest,
        "item": members[index].as_json(),
        "index": index,
        "size": len(members),
        "path": [node.hex() for node in merkle.audit_path(digests.leaf_hashes(members), index)],
    }


def proof_holds(proof: Any, set_digest: str | None = None) -> bool:
    """Whether the proof's item is in the set that it names, which must be `set_digest` if given.

    The root does not commit to `index` and `size`: they only say how the path turns.
    """
    try:
        fields = object_field(proof, "proof")
        named = hash_field(fields.get("setDigest"), "setDigest")
        wanted = named if set_digest is None else hash_field(set_digest, "setDigest")
        return _digest_reached(fields) == named == wanted
    except InputError:
        return False


def _digest_reached(proof: dict[str, Any]) -> str | None:
    path = proof.get("path")
    if whole_number(proof.get("v")) != PROOF_VERSION or not isinstance(path, list):
        return None
    if not all(isinstance(node, str) and _NODE.fullmatch(node) for node in path):
        return None
    (leaf,) = digests.leaf_hashes(digests.items_field([proof.get("item")]))
    index = integer_field(proof.get("index"), "index", MAX_ITEMS)
    size = integer_field(proof.get("size"), "size", MAX_ITEMS)
    root = merkle.root_by_path(leaf, index, size, [bytes.fromhex(node) for node in path])
    return None if root is None else HASH_PREFIX + root.hex()
