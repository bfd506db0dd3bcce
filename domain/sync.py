"""Sharing pins through a remote: the format of a batch, and what makes one fit to store.

Each writer's chain of pins has a ref of its own, and travels in batches. A batch is JSON Lines, of
which the first names the format and each other is a pin. It is fit to store if every pin is intact,
comes next in that writer's chain, and contradicts no pin that is already held.
"""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

from attrs import asdict, frozen

from upheld.domain.documents import is_deeper_than
from upheld.domain.ledger.pins import PIN_VERSION, Pin

NAMESPACE = "refs/upheld/"

FaultKind: TypeAlias = Literal["junk", "newer", "rewritten", "cut", "forked", "unsent"]

FORMAT = "upheld-pins"
VERSION = 1

FULL_BATCH_BYTES = 1 << 20  # a batch ends with the pin that takes it past this
MAX_BATCH_BYTES = 32 << 20
MAX_PIN_BYTES = 30 << 20
MAX_NESTING = 100  # well short of where checking a signature would depend on the caller's stack


class ChainError(Exception):
    """What is wrong with one chain. It is reported, and holds up no other."""

    def __init__(self, kind: FaultKind, finding: str) -> None:
        super().__init__(finding)
        self.kind: FaultKind = kind


@frozen(order=True)
class Writer:
    """Who wrote a chain. Anyone can use another's writer id, so the key is part of the name."""

    key: str
    id: str

    @property
    def ref(self) -> str:
        return f"{NAMESPACE}{self.key}-{self.id}"


def writer_named(ref: str) -> Writer | None:
    match = re.fullmatch(NAMESPACE + "([0-9a-f]{64})-([0-9a-z]{1,64})", ref)
    return Writer(*match.groups()) if match else None


@frozen
class ChainEnd:
    """The last of an unbroken run of pins from a chain's start. By default, the run is empty."""

    seq: int = 0
    id: str | None = None
    order: int = 0


def followed(end: ChainEnd, pins: Iterable[Pin], writer: Writer) -> ChainEnd:
    """The new end, if each pin is the writer's own and comes next."""
    for pin in pins:
        if (pin.key, pin.writer) != (writer.key, writer.id):
            raise ChainError("junk", f"pin {pin.id[:12]} is another writer's")
        if (pin.seq, pin.prev) != (end.seq + 1, end.id) or pin.order <= end.order:
            raise ChainError("junk", f"pin {pin.id[:12]} does not follow number {end.seq}")
        end = ChainEnd(pin.seq, pin.id, pin.order)
    return end


def check_no_fork(incoming: Sequence[Pin], held: Iterable[Pin]) -> None:
    """Refuse pins that contradict those held. A gap among those held contradicts nothing."""
    by_place = {(pin.key, pin.writer, pin.seq): pin.id for pin in incoming}
    for ours in held:
        for seq, named in ((ours.seq - 1, ours.prev), (ours.seq, ours.id)):
            theirs = by_place.get((ours.key, ours.writer, seq), named)
            if theirs != named and ours.is_intact():
                raise ChainError("forked", f"its key signed two pins for number {seq}")


def line_of(pin: Pin) -> bytes:
    """A pin's line, unless those who receive it would refuse it."""
    _check(pin)
    line = _line(asdict(pin, recurse=False))
    _check_size(line)
    return line


def batch_of(lines: Sequence[bytes]) -> bytes:
    return b"".join([_line({"format": FORMAT, "v": VERSION}), *lines])


def read_batch(content: bytes) -> list[Pin]:
    """The pins, if every one is well formed and fits its id and signature."""
    first, _, rest = content.partition(b"\n")
    header = _object_in(first)
    version = header.get("v")
    if header.get("format") != FORMAT or type(version) is not int or version < 1:
        raise ChainError("junk", "it holds something that is no batch of pins")
    if version > VERSION:
        raise ChainError("newer", f"a batch has a format later than {VERSION}")
    return [_pin_in(line[0]) for line in re.finditer(rb"[^\n]+", rest)]


def _pin_in(line: bytes) -> Pin:
    _check_size(line)
    try:
        pin = Pin(**_object_in(line))
    except TypeError:
        raise ChainError("junk", "a line of a batch is no pin") from None
    _check(pin)
    return pin


def _check(pin: Pin) -> None:
    # The id does not cover the signature, so only one spelling of it may travel.
    if not (pin.is_well_formed() and re.fullmatch("[0-9a-f]{128}", pin.sig)):
        raise ChainError("junk", "a pin is malformed")
    if not isinstance(pin.payload, dict) or is_deeper_than(pin.payload, MAX_NESTING):
        raise ChainError("junk", f"a payload is no object of up to {MAX_NESTING} levels")
    if not pin.is_intact():
        raise ChainError("junk", f"pin {pin.id[:12]} does not fit its id and signature")
    if pin.v != PIN_VERSION:
        raise ChainError("newer", f"pin {pin.id[:12]} has format {pin.v}, not {PIN_VERSION}")


def _check_size(line: bytes) -> None:
    if len(line) > MAX_PIN_BYTES:
        raise ChainError("junk", f"a pin is over the limit of {MAX_PIN_BYTES:,} bytes")


def _object_in(line: bytes) -> dict[str, Any]:
    try:
        value = json.loads(line.decode())
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _line(value: dict[str, Any]) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"
