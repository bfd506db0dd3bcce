"""The bytes that Ed25519 signs in a transcript. Anyone can redo a seal; nobody can redo these.

A sender signs what it wrote, before the message has a place in the chain. The orchestrator signs
the chain's head, which fixes the order and the length. The prefixes keep either signature from
passing for the other, or for a pin's.
"""

from collections.abc import Mapping
from typing import Any

from upheld.domain.maip.messages.sealing import SEALS, canonical

BLOCK_KEY = "upheld"
BLOCK_VERSION = 1

_MESSAGE_PREFIX = b"upheld/maip/message/v1\n"
_HEAD_PREFIX = b"upheld/maip/head/v1\n"


def authored_bytes(message: Mapping[str, Any]) -> bytes:
    authored = {key: value for key, value in message.items() if key not in SEALS}
    return _MESSAGE_PREFIX + canonical(authored)


def head_bytes(case_id: str, ledger_sha256: str, count: int, head_hash: str | None) -> bytes:
    """`count` is the number of messages, and `head_hash` the last one's `hash`."""
    return _HEAD_PREFIX + canonical([case_id, ledger_sha256, count, head_hash])
