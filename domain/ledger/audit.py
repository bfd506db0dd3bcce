"""Checking the record itself: every signature, and every link of every chain.

Only an intact pin or a head is believed about a chain's shape. A broken pin is reported once,
and then set in the place it most likely had, so that it is not also reported as missing.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

from attrs import Factory, define, evolve, frozen

from upheld.domain.ledger.pins import Head, Pin

_LONGEST_LISTED_RUN = 1000  # a longer run of missing pins is one problem
_MOST_SWAPS_TRIED = 64  # further broken pins are called altered, which is also true

_Kind: TypeAlias = Literal["altered", "missing", "reordered", "forked"]


@frozen
class AuditProblem:
    kind: _Kind
    pin: str | None  # None for a missing pin that nothing names
    writer: str
    seq: int
    message: str


@frozen
class Audit:
    pins: int
    problems: tuple[AuditProblem, ...]
    partial: tuple[str, ...]  # imported writers with gaps, which is no problem

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok


class _Link(NamedTuple):
    """What is kept of an intact pin."""

    id: str
    order: int


@define
class _Chain:
    """What is known of one writer, by seq."""

    writer: str
    owed: int = 0  # pins up to this seq were written here, so they must be here
    links: dict[int, list[_Link]] = Factory(dict)
    named: dict[int, set[str]] = Factory(dict)  # ids that a successor or the head gives
    broken: set[int] = Factory(set)

    def is_vacant(self, seq: int) -> bool:
        return seq > 0 and seq not in self.links and seq not in self.broken

    def problem(self, kind: _Kind, pin: str | None, seq: int, finding: str) -> AuditProblem:
        place = f"number {seq} of writer {self.writer}"
        subject = f"Record {pin}, {place}," if pin else f"Record {place}"
        return AuditProblem(kind, pin, self.writer, seq, f"{subject} {finding}.")


class _Chains(dict[tuple[str, str], _Chain]):
    """Chains by key and writer id, since anyone can use another's writer id."""

    def __missing__(self, owner: tuple[str, str]) -> _Chain:
        return self.setdefault(owner, _Chain(owner[1]))

    def add(self, pin: Pin) -> None:
        chain = self[pin.key, pin.writer]
        chain.links.setdefault(pin.seq, []).append(_Link(pin.id, pin.order))
        if pin.prev is not None:
            chain.named.setdefault(pin.seq - 1, set()).add(pin.prev)


def audit(pins: Iterable[Pin], heads: Sequence[Head]) -> Audit:
    """Audit pins in any order. Read `heads` first if others may be writing."""
    chains = _Chains()
    for head in heads:
        chain = chains[head.key, head.writer]
        chain.owed = head.seq
        chain.named[head.seq] = {head.id}

    count, broken = 0, []
    for pin in pins:
        count += 1
        if pin.is_well_formed() and pin.is_intact():
            chains.add(pin)
        else:
            broken.append(_legible(pin))

    problems = list(_broken(sorted(broken, key=lambda pin: (pin.seq, pin.id)), chains))
    for chain in chains.values():
        problems += [*_missing(chain), *_forks(chain), *_out_of_order(chain)]
    problems.sort(key=lambda problem: (problem.writer, problem.seq, problem.message))
    partial = {
        chain.writer
        for chain in chains.values()
        if any(gap[-1] > chain.owed for gap in _gaps(chain))
    }
    return Audit(count, tuple(problems), tuple(sorted(partial)))


def _legible(pin: Pin) -> Pin:
    """A broken pin whose fields can at least be compared and sorted."""
    if pin.is_well_formed():
        return pin
    seq = pin.seq if type(pin.seq) is int else 0
    texts: dict[str, Any] = {
        name: str(getattr(pin, name)) for name in ("id", "key", "writer", "prev")
    }
    return evolve(pin, seq=seq, order=0, sig="", **texts)


def _broken(pins: list[Pin], chains: _Chains) -> Iterator[AuditProblem]:
    suspects, altered = pins[:_MOST_SWAPS_TRIED], []
    for index, pin in enumerate(pins):
        if index < len(suspects) and (original := _unswapped(pin, suspects)):
            chains.add(original)
            finding = (
                f"was moved from order {original.order} to number {pin.seq}, order {pin.order}"
            )
            yield chains[pin.key, pin.writer].problem("reordered", pin.id, original.seq, finding)
        else:
            altered.append(pin)
    for pin, chain, seq in _placed(altered, chains):
        yield chain.problem("altered", pin.id, seq, "no longer fits its id and signature")


def _unswapped(pin: Pin, others: list[Pin]) -> Pin | None:
    """The pin as it was signed, if another broken pin has its seq, its order or both."""
    guesses = (
        evolve(pin, seq=seq, order=order)
        for other in others
        for seq, order in {(other.seq, pin.order), (pin.seq, other.order), (other.seq, other.order)}
    )
    return next((guess for guess in guesses if guess.is_intact()), None)


def _placed(altered: list[Pin], chains: _Chains) -> Iterator[tuple[Pin, _Chain, int]]:
    """Each altered pin's place: where it is named, else after its `prev`, else where it says."""
    if not altered:
        return
    named: dict[str, list[tuple[_Chain, int]]] = defaultdict(list)
    after: dict[str | None, list[tuple[_Chain, int]]] = defaultdict(list)
    for chain in sorted(chains.values(), key=lambda chain: (-chain.owed, chain.writer)):
        for seq, ids in chain.named.items():
            for pin_id in ids:
                named[pin_id].append((chain, seq))
        for seq, links in chain.links.items():
            for link in links:
                after[link.id].append((chain, seq + 1))

    for pin in _surest_first(altered, set(named)):
        claimed = (chains[pin.key, pin.writer], pin.seq)
        places = [*named[pin.id], *after[pin.prev]]
        chain, seq = next((place for place in places if place[0].is_vacant(place[1])), claimed)
        chain.broken.add(seq)
        after[pin.id].append((chain, seq + 1))
        if pin.prev is not None:
            named[pin.prev].append((chain, seq - 1))
        yield pin, chain, seq


def _surest_first(altered: list[Pin], named: set[str]) -> Iterator[Pin]:
    """Named pins, each followed by the altered pins that it leads back to; then the rest."""
    waiting: dict[str | None, list[Pin]] = defaultdict(list)
    for pin in reversed(altered):
        waiting[pin.id].append(pin)
    for start in sorted(altered, key=lambda pin: pin.id not in named):
        pin_id: str | None = start.id
        while waiting[pin_id]:
            pin = waiting[pin_id].pop()
            yield pin
            pin_id = pin.prev


def _gaps(chain: _Chain) -> Iterator[range]:
    """The runs of seqs with no pin, up to the head or the last intact pin."""
    end = max([chain.owed, *chain.links]) + 1
    filled = sorted(seq for seq in {*chain.links, *chain.broken} if 0 < seq < end)
    return (range(low + 1, high) for low, high in pairwise([0, *filled, end]) if high > low + 1)


def _missing(chain: _Chain) -> Iterator[AuditProblem]:
    for gap in _gaps(chain):
        run = range(gap.start, min(gap.stop, chain.owed + 1))
        finding = "is missing"
        if len(run) > _LONGEST_LISTED_RUN:
            run, finding = run[-1:], f"is missing, as are the {len(run) - 1} before it"
        for seq in run:
            pin_id = min(chain.named[seq]) if seq in chain.named else None
            yield chain.problem("missing", pin_id, seq, finding)


def _forks(chain: _Chain) -> Iterator[AuditProblem]:
    """One problem where branches part, however long they then run side by side."""
    present = {seq: {link.id for link in links} for seq, links in chain.links.items()}
    rivals = {seq: ids | chain.named.get(seq, set()) for seq, ids in present.items()}
    for seq, ids in rivals.items():
        if len(ids) > 1 and len(rivals.get(seq - 1, ())) < 2:
            stray = max(present[seq] - chain.named.get(seq, set()) or present[seq])
            others = ", ".join(sorted(ids - {stray}))
            yield chain.problem("forked", stray, seq, f"was signed for the same place as {others}")


def _out_of_order(chain: _Chain) -> Iterator[AuditProblem]:
    """Pins that were signed with an order no greater than their predecessor's."""
    for seq, links in chain.links.items():
        before = chain.links.get(seq - 1, [])
        if len(links) == len(before) == 1 and chain.named.get(seq - 1) == {before[0].id}:
            (link,), (previous,) = links, before
            if link.order <= previous.order:
                finding = f"has order {link.order}, but follows order {previous.order}"
                yield chain.problem("reordered", link.id, seq, finding)
