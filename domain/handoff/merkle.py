"""The Merkle tree of RFC 6962, section 2.1, over leaves that are already hashed."""

from collections.abc import Sequence
from hashlib import sha256


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def root(hashes: Sequence[bytes]) -> bytes:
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
