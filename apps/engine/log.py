"""`log` and `show`: the ledger for people."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from heapq import merge
from typing import TypeVar

from attrs import evolve, frozen

from upheld.domain.change.proof.experiment import EXPERIMENT
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.errors import InputError
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.gate.receipt import STOP
from upheld.domain.handoff.items import FILE, NOTE, SESSION, text_of_note
from upheld.domain.handoff.manifest import HANDOFF
from upheld.domain.ledger.pins import MALFORMED, Pin, text_in
from upheld.domain.pin_kinds import SUMMARIES, summary_of
from upheld.domain.private_state import RUN_LOG
from upheld.domain.trust.keys import Trust
from upheld.domain.wording import listed
from upheld.engine.context import Context
from upheld.engine.masking import masker_of
from upheld.engine.trust import trust_if_any

_OF_SESSIONS = (STOP, CLAIM, SESSION)
_RUNS = (EVIDENCE, EXPERIMENT)
_Item = TypeVar("_Item")


@frozen(kw_only=True)
class LogEntry:
    pin: Pin
    intact: bool
    trusted: bool
    signer: str  # the key's name here, or else its id
    summary: str
    log: str | None = None  # a run's output, as far as this machine has it

    @property
    def creator(self) -> str | None:
        """An altered pin has none."""
        return self.pin.creator if self.intact else None


def log(
    context: Context,
    limit: int | None,
    kind: str | None,
    session: str | None = None,
    *,
    bookkeeping: bool = True,
) -> tuple[LogEntry, ...]:
    paths = {path.rpartition("/")[2]: path for path in SUMMARIES}
    if kind is not None and kind not in paths:
        raise InputError(f"No kind of record is called {kind!r}. Choose from: {', '.join(paths)}.")
    trust = trust_if_any(context)
    pins: Iterable[Pin] = context.ledger.find(paths[kind] if kind else None)
    if session is not None:
        pins = (p for p in _of_session(context, session) if not kind or p.path == paths[kind])
    if not bookkeeping:
        pins = _without_bookkeeping(context, pins)
    return tuple(
        _entry(context, pin, trust) for pin in (pins if limit is None else first(limit, pins))
    )


def show(context: Context, prefix: str) -> LogEntry:
    pin = pin_named(context, prefix)
    run = context.read_run(pin) if pin.path in _RUNS else None
    output = context.private(RUN_LOG, pin.id).get() or (run and run.evidence.tail)
    entry = _entry(context, pin, trust_if_any(context))
    return evolve(entry, log=masker_of(context).mask_values(output) if output else None)


def first(limit: int, items: Iterable[_Item]) -> Iterator[_Item]:
    """As `islice`, which refuses a negative or a huge limit."""
    return (item for _, item in zip(range(limit), items, strict=False))


def pin_named(context: Context, prefix: str) -> Pin:
    """The one pin whose id starts so."""
    prefix = prefix.strip().lower()
    if len(prefix) < 4 or not prefix.isascii():
        raise InputError(
            "Give at least the first four characters of a record's id. See `upheld log`."
        )
    pins = context.ledger.starting_with(prefix)
    if not pins:
        raise InputError(f"No record's id starts with {prefix!r}. See `upheld log`.")
    if len(pins) > 1:
        raise InputError(f"{prefix!r} could be any of {listed([pin.id[:16] for pin in pins])}.")
    return pins[0]


def _of_session(context: Context, name: str) -> list[Pin]:
    """What it said and how that was judged, with the runs on the trees at which it stopped."""
    ledger, session = context.ledger, _session_named(context, name)
    own = [pin for path in _OF_SESSIONS for pin in ledger.find(path, ("session", session))]
    trees = {text_in(pin.payload, "tree") for pin in own}
    runs = (pin for tree in trees for path in _RUNS for pin in ledger.find(path, ("tree", tree)))
    end = max(pin.order for pin in own)
    return sorted([*own, *(pin for pin in runs if pin.order <= end)], key=lambda pin: -pin.order)


def _session_named(context: Context, name: str) -> str:
    """`last`, or the newest session whose id starts so."""
    newest_first = merge(*map(context.ledger.find, _OF_SESSIONS), key=lambda pin: -pin.order)
    for session in (text_in(pin.payload, "session") for pin in newest_first):
        if session and (name == "last" or (name and session.startswith(name))):
            return session
    raise InputError(
        f"No session on record is called {name!a}. Give the start of its id, as `upheld status` "
        "shows it, or `last`."
    )


def _without_bookkeeping(context: Context, newest_first: Iterable[Pin]) -> Iterator[Pin]:
    """The hooks hand each session's state to the next, which takes most of their pins."""
    offered_by_people: set[str] = set()
    for pin in newest_first:
        if not pin.is_intact():
            yield pin
        elif pin.path == HANDOFF:
            if not is_between_sessions(context, pin):
                offered_by_people.update(_offered_in(pin))
                yield pin
        elif pin.path not in (SESSION, FILE) or pin.id in offered_by_people:
            yield pin


def is_between_sessions(context: Context, handoff: Pin) -> bool:
    """Whether an offer, or the offer that an ack answers, is one that the hooks made."""
    answered = text_in(handoff.payload, "offer")
    offers = context.ledger.starting_with(answered) if answered else [handoff]
    items = (item for offer in offers for item in _offered_in(offer))
    return any(pin.path == SESSION for item in items for pin in context.ledger.starting_with(item))


def _offered_in(offer: Pin) -> list[str]:
    with suppress(*MALFORMED):
        return [pin_id for item in offer.payload["items"] if (pin_id := text_in(item, "pinId"))]
    return []


def _entry(context: Context, pin: Pin, trust: Trust) -> LogEntry:
    if not pin.is_intact():
        summary = "ALTERED: its id or signature does not fit its content."
        return LogEntry(pin=pin, intact=False, trusted=False, signer="?", summary=summary)
    note = text_of_note(pin.payload, context.ledger.recall) if pin.path == NOTE else ""
    summary = f"Note: {note}" if note else summary_of(pin)
    signer = trust.name_of(pin.key) or pin.creator
    return LogEntry(
        pin=pin, intact=True, trusted=pin.key in trust.believed(), signer=signer, summary=summary
    )
