"""Packing the pins that a remote lacks of one writer."""

from attrs import frozen

from upheld.domain.sync import FULL_BATCH_BYTES, ChainError, Writer, batch_of, followed, line_of
from upheld.engine.sync.marks import Mark
from upheld.engine.sync.results import Sent
from upheld.ports import Ledger
from upheld.ports.remote import Connection


@frozen
class Parcel:
    mark: Mark  # where the ref will stand once this is pushed
    pins: tuple[Sent, ...]
    fault: ChainError | None  # why it stops short


def pack(
    ledger: Ledger, connection: Connection, writer: Writer, mark: Mark, last: int, *, dry_run: bool
) -> Parcel:
    """The pins after `mark`, up to number `last` or the first that others would refuse."""
    tip, end, fault = mark.commit, mark.end, None
    pins: list[Sent] = []
    lines: list[bytes] = []
    size = 0

    def close_batch() -> None:
        nonlocal tip, size
        if lines and not dry_run:
            tip = connection.commit(tip, batch_of(lines))
        lines.clear()
        size = 0

    for pin in ledger.chain(writer.key, writer.id, after=end.seq):
        try:
            line = line_of(pin)
            end = followed(end, [pin], writer)
        except ChainError as error:
            fault = _stopped(end.seq, str(error))
            break
        pins.append(Sent(pin.id, pin.path))
        lines.append(line)
        size += len(line)
        if end.seq == last:
            break
        if size >= FULL_BATCH_BYTES:
            close_batch()
    else:
        fault = _stopped(end.seq, "the next is missing")
    close_batch()
    return Parcel(Mark(tip, end), tuple(pins), fault)


def _stopped(seq: int, finding: str) -> ChainError:
    return ChainError("unsent", f"no pin after number {seq} can go: {finding}. Run `upheld audit`")
