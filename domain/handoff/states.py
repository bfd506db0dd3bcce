"""The six states of a handoff, as a lattice (H-9.rule).

Each fact about a handoff supports one state, and the handoff's state is the join of them all.
The join is the maximum of a total order, so neither the order of facts nor their repetition counts.
"""

from enum import StrEnum


class State(StrEnum):
    """From the least to the greatest."""

    OPEN = "OPEN"
    PARTIAL = "PARTIAL"
    BROKEN = "BROKEN"
    SETTLED = "SETTLED"
    UNKNOWN = "UNKNOWN"
    INVALID = "INVALID"


_RANK = {state: rank for rank, state in enumerate(State)}


def join(a: State, b: State) -> State:
    return max(a, b, key=_RANK.__getitem__)
