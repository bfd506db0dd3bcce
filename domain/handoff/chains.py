"""A set too large for one offer goes as several (H-12), each naming the one before in `prev`.

A part's nonce ends in its place, as in `…-2/3`. So any part leads to the last, and a `prev` that
only points at an earlier handoff is not taken for a part of this one.
"""

import re
from collections.abc import Collection, Sequence

from upheld.domain.handoff.digests import MAX_ITEMS, Item, normalised
from upheld.domain.handoff.states import State

_PLACE = re.compile(r"([0-9a-f]{32})-([1-9]\d{0,5})/([1-9]\d{0,5})")


def parts_of(items: Sequence[Item], token: str) -> list[tuple[str, list[Item]]]:
    """Each offer's nonce and items."""
    ordered = normalised(items)
    parts = [ordered[start : start + MAX_ITEMS] for start in range(0, len(ordered), MAX_ITEMS)]
    if len(parts) == 1:
        return [(token, ordered)]
    return [(f"{token}-{n}/{len(parts)}", part) for n, part in enumerate(parts, start=1)]


def last_nonce(nonce: str) -> str:
    place = _PLACE.fullmatch(nonce)
    return f"{place[1]}-{place[3]}/{place[3]}" if place else nonce


def previous_nonce(nonce: str) -> str | None:
    place = _PLACE.fullmatch(nonce)
    return f"{place[1]}-{int(place[2]) - 1}/{place[3]}" if place and place[2] != "1" else None


def state_of_all(parts: Collection[State]) -> State:
    """A chain is settled only when every part is."""
    for state in (State.INVALID, State.BROKEN, State.UNKNOWN):
        if state in parts:
            return state
    states = set(parts)
    return states.pop() if len(states) == 1 else State.PARTIAL
