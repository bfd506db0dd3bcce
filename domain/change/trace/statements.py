"""A source file, as the trace sees it."""

from collections.abc import Hashable

from attrs import frozen

from upheld.domain.change.trace.model import Spot


@frozen
class Function:
    """One with a name. A callback's statements belong to the function around it."""

    name: str  # as a person knows it: `total`, `Cart.add`
    line: int
    signature: Hashable = ()  # its parameters and decorators, without layout
    outer: "Function | None" = None


@frozen
class Statement:
    """One that does something when it runs. Definitions, types and docstrings are none."""

    spot: Spot
    last_line: int  # of its own text, without the statements within it
    words: Hashable  # that text, without layout or comments
    function: Function | None = None
