"""Where a handoff's pins are read from."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol

from upheld.domain.errors import IndexerError
from upheld.domain.handoff.fields import normal_id
from upheld.domain.handoff.manifest import HANDOFF
from upheld.domain.handoff.reported_pins import ReportedPin, as_reported, hash_of
from upheld.domain.handoff.values import payload_value
from upheld.domain.ledger.pins import text_in
from upheld.ports import Indexer, Ledger


class PinSource(Protocol):
    signed: bool  # False if the source is taken at its word for who made each pin

    def pins(self, pin_id: str) -> Sequence[ReportedPin]:
        """Every report of this pin."""

    def handoffs(self, field: str, value: str) -> Iterable[ReportedPin]:
        """At least the offers and acks whose payload has this value in this field."""


class LedgerSource:
    signed = True

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def pins(self, pin_id: str) -> Sequence[ReportedPin]:
        found = self._ledger.starting_with(pin_id) if len(pin_id) > 64 else ()
        return [as_reported(pin) for pin in found]

    def handoffs(self, field: str, value: str) -> Iterator[ReportedPin]:
        return map(as_reported, self._ledger.find(HANDOFF, (field, value)))


class ListSource:
    """The pins of a file."""

    def __init__(self, reported_pins: Sequence[ReportedPin], *, signed: bool) -> None:
        self.signed = signed
        self._all = reported_pins
        self._by_id: dict[str, list[ReportedPin]] = {}
        for reported in reported_pins:
            self._by_id.setdefault(normal_id(reported.pin_id), []).append(reported)

    def pins(self, pin_id: str) -> Sequence[ReportedPin]:
        return self._by_id.get(pin_id, ())

    def handoffs(self, field: str, value: str) -> Iterable[ReportedPin]:
        return self._all

    def starting_with(self, prefix: str) -> list[str]:
        return [pin_id for pin_id in self._by_id if pin_id.startswith(prefix)]


class IndexerSource:
    signed = False

    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer
        self._seen: dict[str, ReportedPin | None] = {}

    def pins(self, pin_id: str) -> Sequence[ReportedPin]:
        if pin_id not in self._seen:
            self._seen[pin_id] = self._indexer.pin(pin_id)
        return list(filter(None, [self._seen[pin_id]]))

    def handoffs(self, field: str, value: str) -> Iterable[ReportedPin]:
        return self._path

    def require_listed(self, offer_id: str) -> None:
        """Nodes filter their lists without a word. One that hides the offer may hide its ack."""
        is_there = any(each.confirmed and each.path == HANDOFF for each in self.pins(offer_id))
        if is_there and all(normal_id(each.pin_id) != offer_id for each in self._path):
            raise IndexerError(
                f"The indexer's list of {HANDOFF} lacks the offer itself, so it may lack an ack "
                "too. Ask another indexer."
            )

    @cached_property
    def _path(self) -> Sequence[ReportedPin]:
        return self._indexer.pins_at(HANDOFF)  # an indexer cannot filter by content


def bearing_on(source: PinSource, offer_id: str) -> list[ReportedPin]:
    """The offer, its acks, and whatever shares a nonce with one of those."""
    own = [*source.pins(offer_id), *source.handoffs("offer", offer_id)]
    if isinstance(source, IndexerSource):
        source.require_listed(offer_id)
    if not isinstance(source, LedgerSource):
        return own
    nonces = {text_in(reported.payload, "nonce") for reported in own} - {""}
    return [*own, *(other for nonce in nonces for other in source.handoffs("nonce", nonce))]


def unreadable_handoffs(source: PinSource) -> list[str]:
    """An indexer's confirmed pins on the handoffs' path whose bodies it lacks."""
    listed = source.handoffs("", "") if isinstance(source, IndexerSource) else ()
    return [each.pin_id for each in listed if each.confirmed and not each.readable]


def payload_of(source: PinSource, pin_id: str) -> tuple[str, Any]:
    """A pin's path and payload, if it is seen and sound."""
    sound = (each for each in source.pins(pin_id) if each.confirmed and hash_of(each))
    return next(((each.path, payload_value(each.payload)) for each in sound), ("", None))
