"""Text that a record stands for, and that stays on this machine: output, and private notes.

The record holds a digest of it, keyed by a random secret that is stored with the text. So the
digest names the text here, and elsewhere it cannot confirm a guess.
"""

import hmac
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from upheld.domain.private_state import SEALED_TEXT

Recall = Callable[[str], bytes | None]  # reads the private store


def sealed(fields: Mapping[str, Any], key: str) -> tuple[str, bytes]:
    """The digest for the record, and the value for the private store."""
    stored = f"{key}\n{json.dumps(fields)}".encode()
    return _digest(stored), stored


def recalled(digest: str, recall: Recall) -> dict[str, Any]:
    """The fields that were sealed. Empty if they are another machine's, or were damaged."""
    stored = recall(SEALED_TEXT.name(digest)) if digest else None
    if stored and _digest(stored) == digest:
        with suppress(ValueError, TypeError):
            return dict(json.loads(stored.partition(b"\n")[2]))
    return {}


def _digest(stored: bytes) -> str:
    key, _, text = stored.partition(b"\n")
    return hmac.digest(key, text, "sha256").hex()
