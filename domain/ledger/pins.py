"""Pins: the signed records that every verdict is computed from."""

from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import Any

from attrs import evolve, frozen

from upheld.domain.canonical import canonical_json
from upheld.domain.ledger.signatures import creator_of, signature_holds

PIN_VERSION = 1
SIGNED_FIELDS = ("v", "path", "payload", "key", "writer", "seq", "prev", "order", "time")
ORDER_CEILING = 2**52  # a greater order is damage, and following it would run out of numbers

# What reading a payload may raise, since a signature says nothing of its shape.
MALFORMED = (AttributeError, KeyError, TypeError, ValueError)


@frozen(kw_only=True)
class Pin:
    """A record as it was stored or received. Believe none of it before `is_intact`."""

    id: str
    v: int
    path: str
    payload: Any
    key: str
    writer: str
    seq: int
    prev: str | None
    order: int
    time: str
    sig: str

    @property
    def creator(self) -> str:
        return creator_of(self.key)

    def says(self, field: str, text: str) -> bool:
        """Whether a top-level field of the payload holds `text`."""
        return isinstance(self.payload, Mapping) and self.payload.get(field) == text

    def signed_bytes(self) -> bytes:
        return canonical_json({name: getattr(self, name) for name in SIGNED_FIELDS})

    def is_well_formed(self) -> bool:
        """Whether the fields around the payload have their declared types, in JSON's range."""
        prev = "" if self.prev is None else self.prev
        texts = (self.id, self.path, self.key, self.writer, prev, self.time, self.sig)
        return all(type(text) is str and text.isprintable() for text in texts) and all(
            type(number) is int and abs(number) < 2**53 for number in (self.v, self.seq, self.order)
        )

    def is_intact(self) -> bool:
        """Whether the id and the signature both fit the fields."""
        try:
            message = self.signed_bytes()
        except (ValueError, RecursionError):
            return False
        return self.id == _id_of(message) and signature_holds(self.key, message, self.sig)


@frozen
class Head:
    """The last pin of a writer's chain."""

    writer: str
    seq: int
    id: str
    key: str


@frozen
class Tip:
    """Where a key's next pin goes."""

    head: Head | None  # None when the key must start a new writer
    order: int  # the greatest among trusted pins, or 0


def text_in(payload: Any, field: str) -> str:
    """A text field of a payload that may have any shape."""
    value = payload.get(field) if isinstance(payload, Mapping) else None
    return value if isinstance(value, str) else ""


def seal(
    path: str,
    payload: Mapping[str, Any],
    *,
    key: str,
    time: str,
    tip: Tip,
    new_writer: Callable[[], str],
    sign: Callable[[bytes], str],
) -> Pin:
    """The signed pin that follows `tip`."""
    head = tip.head
    unsigned = Pin(
        id="",
        v=PIN_VERSION,
        path=path,
        payload=payload,
        key=key,
        writer=head.writer if head else new_writer(),
        seq=head.seq + 1 if head else 1,
        prev=head.id if head else None,
        order=tip.order + 1,
        time=time,
        sig="",
    )
    message = unsigned.signed_bytes()
    return evolve(unsigned, id=_id_of(message), sig=sign(message))


def _id_of(message: bytes) -> str:
    return sha256(message).hexdigest() + "i0"
