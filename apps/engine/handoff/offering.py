"""Making offers, and the pins that go into them."""

from collections.abc import Iterable, Sequence
from typing import Any

from upheld.domain.canonical import escaped
from upheld.domain.errors import InputError
from upheld.domain.handoff.chains import parts_of
from upheld.domain.handoff.deliveries import FILE, file_payload
from upheld.domain.handoff.digests import Item, content_hash
from upheld.domain.handoff.writing import HANDOFF, offer_payload
from upheld.domain.ledger.pins import Pin
from upheld.engine.context import Context

MAX_FILE_BYTES = 512 << 20


def item_of(pin: Pin) -> Item:
    return Item(pin.id, content_hash(pin.payload))


def file_as_it_is(context: Context, path: str) -> dict[str, Any]:
    return file_payload(path, context.files.read(path, MAX_FILE_BYTES))


def pin_files(context: Context, payloads: Iterable[dict[str, Any]]) -> list[Pin]:
    """A file that is as it was last pinned keeps that pin."""
    key, record = context.user().key, context.recorder()
    pins = []
    for payload in payloads:
        last = next(context.ledger.find(FILE, ("file", payload["file"])), None)
        is_current = last and (last.key, last.payload) == (key, payload) and last.is_intact()
        pins.append(last if last and is_current else record(FILE, payload))
    return pins


def record_offer(
    context: Context, successor: str, items: Sequence[Item], task: str | None = None
) -> Pin:
    """Returns the last part, which stands for the whole chain."""
    if not items:
        raise InputError(
            "There is nothing to hand over. Name a file, a pin or a note, or run a check."
        )
    predecessor, record = context.user().id, context.recorder()
    parts: list[Pin] = []
    for nonce, part in parts_of(items, context.entropy.token(16)):
        prev = parts[-1].id if parts else None
        payload = offer_payload(predecessor, successor, part, nonce, task=task, prev=prev)
        parts.append(record(HANDOFF, payload))
    return parts[-1]


def worktree_key(context: Context) -> str:
    checkout = context.workspace.checkout()
    return f"{checkout.repository}/{escaped(checkout.worktree)}"
