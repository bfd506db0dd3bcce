"""Checking many pins' signatures without checking the same ones on every call.

Whether a pin is intact depends on its fields alone, so the answer never goes stale. The private
store keeps a digest of every field of each pin that was found intact. An altered pin has another.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

from attrs import astuple

from upheld.domain.errors import LedgerError
from upheld.domain.ledger.pins import Pin
from upheld.domain.private_state import INTACT_PINS
from upheld.engine.context import Context

_DIGEST_BYTES = 16
_WORTH_KEEPING = 500  # fewer are checked in a moment


def intact_among(context: Context, path: str, pins: Iterable[Pin]) -> list[Pin]:
    vetted = context.private(INTACT_PINS, path)
    stored = vetted.get() or b""
    known = {stored[at : at + _DIGEST_BYTES] for at in range(0, len(stored), _DIGEST_BYTES)}
    intact, new = [], []
    for pin in pins:
        if (digest := _digest(pin)) in known:
            intact.append(pin)
        elif pin.is_intact():
            intact.append(pin)
            new.append(digest)
    if len(new) >= _WORTH_KEEPING:
        with suppress(LedgerError):  # it only saves time
            vetted.put(stored + b"".join(new))
    return intact


def _digest(pin: Pin) -> bytes:
    return sha256(json.dumps(astuple(pin, recurse=False)).encode()).digest()[:_DIGEST_BYTES]
