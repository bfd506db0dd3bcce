"""A writer's chain on a remote: its name, how far it has been read, and what may follow."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from attrs import frozen

from upheld.domain.ledger.pins import Pin

NAMESPACE = "refs/upheld/"

FaultKind: TypeAlias = Literal["junk", "newer", "rewritten", "cut", "forked", "unsent"]


class ChainError(Exception):
    """What is wrong with one chain. It is reported, and holds up no other."""

    def __init__(self, kind: FaultKind, finding: str) -> None:
        super().__init__(finding)
        self.kind: FaultKind = kind


@frozen(order=True)
class Writer:
    """Anyone can use another's writer id, so the key is part of the name."""

    key: str
    id: str

    @property
    def ref(self) -> str:
        return f"{NAMESPACE}{self.key}-{self.id}"


def writer_named(ref: str) -> Writer | None:
    match = re.fullmatch(NAMESPACE + "([0-9a-f]{64})-([0-9a-z]{1,64})", ref)
    return Writer(*match.groups()) if match else None


@frozen
class End:
    """The last of an unbroken run of pins from a chain's start. By default, the run is empty."""

    seq: int = 0
    id: str | None = None
    order: int = 0


def followed(end: End, pins: Iterable[Pin], writer: Writer) -> End:
    """The new end, if each pin is the writer's own and comes next."""
    for pin in pins:
        if (pin.key, pin.writer) != (writer.key, writer.id):
            raise ChainError("junk", f"pin {pin.id[:12]} is another writer's")
        if (pin.seq, pin.prev) != (end.seq + 1, end.id) or pin.order <= end.order:
            raise ChainError("junk", f"pin {pin.id[:12]} does not follow number {end.seq}")
        end = End(pin.seq, pin.id, pin.order)
    return end


def check_no_fork(incoming: Sequence[Pin], held: Iterable[Pin]) -> None:
    """Refuse pins that contradict those held. A gap among those held contradicts nothing."""
    by_place = {(pin.key, pin.writer, pin.seq): pin.id for pin in incoming}
    for ours in held:
        for seq, named in ((ours.seq - 1, ours.prev), (ours.seq, ours.id)):
            theirs = by_place.get((ours.key, ours.writer, seq), named)
            if theirs != named and ours.is_intact():
                raise ChainError("forked", f"its key signed two pins for number {seq}")
