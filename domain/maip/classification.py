"""A case that puts an event in one of the three values (1.1).

The case proposes a class, and the panel votes on that proposal as on any question. Blame and a new
type are reserved for a human (10.1), so there the panel only advises.
"""

from typing import NamedTuple

from upheld.domain.maip.vocabulary import RESERVED_MATTERS


class ValueClass(NamedTuple):
    test: str  # what the verifiers are asked to judge
    reserves: str | None = None


VALUE_CLASSES = {
    "A": ValueClass("it is common support (A): a burden that nobody chose, which society bears"),
    "B": ValueClass("it is a contribution (B): chosen effort, with a result that can be verified"),
    "N": ValueClass(
        "it is a negative contribution (N): a known subject caused it, could have avoided it, "
        "and can repair it. All four must hold",
        "R-1",
    ),
    "NEW": ValueClass("it fits none of A, B and N, and is of a new type", "R-2"),
}


def scope_of(value_class: str) -> str:
    return f"Classify the event. Judge whether {VALUE_CLASSES[value_class].test}."


def reserved_by(value_class: str) -> list[str]:
    matter = VALUE_CLASSES[value_class].reserves
    return [f"{matter}: {RESERVED_MATTERS[matter]}"] if matter else []
