"""The shapes that a field of a message may be asked to have."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple


class Shape(NamedTuple):
    fits: Callable[[Any], bool]
    wanted: str
    clause: str | None = None  # where it is not the clause of the message's type


def is_text(value: Any) -> bool:
    return isinstance(value, str) and value != "" and not value.isspace()


def is_texts(value: Any) -> bool:
    return type(value) is list and all(map(is_text, value))


def is_number(value: Any) -> bool:
    """JSON's `true` is no number, although Python's is."""
    return type(value) is float or type(value) is int


def one_of(choices: Iterable[str]) -> Shape:
    known = tuple(choices)
    return Shape(known.__contains__, f"one of {', '.join(known)}")


def between(least: float, most: float) -> Shape:
    return Shape(
        lambda value: is_number(value) and least <= value <= most,
        f"a number from {least:,} to {most:,}",
    )


def whole(least: int) -> Shape:
    return Shape(
        lambda value: type(value) is int and value >= least, f"a whole number, {least} or more"
    )


def object_with(**fields: Shape) -> Shape:
    def fits(value: Any) -> bool:
        return type(value) is dict and all(
            shape.fits(value.get(name)) for name, shape in fields.items()
        )

    described = "; ".join(f"`{name}`: {shape.wanted}" for name, shape in fields.items())
    return Shape(fits, f"an object ({described})")


def list_of(item: Shape) -> Shape:
    return Shape(
        lambda value: type(value) is list and all(map(item.fits, value)),
        f"a list, each item {item.wanted}",
    )


def mapping_to(item: Shape) -> Shape:
    return Shape(
        lambda value: type(value) is dict and all(map(item.fits, value.values())),
        f"an object, each value {item.wanted}",
    )


def under(clause: str, shape: Shape) -> Shape:
    return shape._replace(clause=clause)


TEXT = Shape(is_text, "text that is not empty")
ANY_TEXT = Shape(lambda value: isinstance(value, str), "text")
TEXTS = Shape(is_texts, "a list of texts, none of them empty")
SOME_TEXTS = Shape(lambda value: is_texts(value) and bool(value), "a list of one text or more")
FLAG = Shape(lambda value: type(value) is bool, "true or false")
SHARE = between(0, 1)
