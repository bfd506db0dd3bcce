"""`log` and `show`: the ledger for people."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from attrs import evolve, frozen

from upheld.domain.errors import InputError
from upheld.domain.evidence.record import LOGS
from upheld.domain.ledger.pins import Pin
from upheld.domain.pin_kinds import SUMMARIES, summary_of
from upheld.domain.trust.keys import Trust
from upheld.domain.wording import listed
from upheld.engine.context import Context
from upheld.engine.trust import trust_if_any

_Item = TypeVar("_Item")


@frozen(kw_only=True)
class LogEntry:
    pin: Pin
    intact: bool
    trusted: bool
    signer: str  # the key's name here, or else its id
    summary: str
    log: str | None = None  # a run's output beyond its tail, while the private store has it


def log(context: Context, limit: int | None, kind: str | None) -> tuple[LogEntry, ...]:
    paths = {path.rpartition("/")[2]: path for path in SUMMARIES}
    if kind is not None and kind not in paths:
        raise InputError(f"No kind of pin is called {kind!r}. Choose from: {', '.join(paths)}.")
    trust = trust_if_any(context)
    pins = context.ledger.find(paths[kind] if kind else None)
    return tuple(_entry(pin, trust) for pin in (pins if limit is None else first(limit, pins)))


def show(context: Context, prefix: str) -> LogEntry:
    pin = pin_named(context, prefix)
    output = context.ledger.recall(f"{LOGS}{pin.id}")
    return evolve(_entry(pin, trust_if_any(context)), log=output.decode() if output else None)


def first(limit: int, items: Iterable[_Item]) -> Iterator[_Item]:
    """As `islice`, which refuses a negative or a huge limit."""
    return (item for _, item in zip(range(limit), items, strict=False))


def pin_named(context: Context, prefix: str) -> Pin:
    """The one pin whose id starts so."""
    prefix = prefix.strip().lower()
    if len(prefix) < 4 or not prefix.isascii():
        raise InputError("Give at least the first four characters of a pin's id. See `upheld log`.")
    pins = context.ledger.starting_with(prefix)
    if not pins:
        raise InputError(f"No pin's id starts with {prefix!r}. See `upheld log`.")
    if len(pins) > 1:
        raise InputError(f"{prefix!r} could be any of {listed([pin.id[:16] for pin in pins])}.")
    return pins[0]


def _entry(pin: Pin, trust: Trust) -> LogEntry:
    if not pin.is_intact():
        summary = "ALTERED: its id or signature does not fit its content."
        return LogEntry(pin=pin, intact=False, trusted=False, signer="?", summary=summary)
    summary = summary_of(pin)
    signer = trust.name_of(pin.key) or pin.creator
    return LogEntry(
        pin=pin, intact=True, trusted=pin.key in trust.believed(), signer=signer, summary=summary
    )
