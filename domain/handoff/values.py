"""JSON as Node reads it: every number is a double, and `NaN` is not JSON."""

import json
from collections.abc import Mapping
from typing import Any

from upheld.domain.documents import MAX_DEPTH, not_json, refuse_constant, refuse_dense
from upheld.domain.errors import InputError

_SAFE_INTEGER = 2**53 - 1
_SAFE_DIGITS = 15
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep, which is the limit."


def parse_json(text: str, name: str) -> Any:
    """The value of a JSON text. `name` is what an InputError calls it."""
    return as_doubles(decoded(text, name), name)


def payload_value(payload: Any) -> Any:
    """The value of a payload, which may come as its JSON text (H-13). Inner strings stay (H-14)."""
    read = parse_json if isinstance(payload, str) else as_doubles
    return read(payload, "The payload")


def decoded(text: str, name: str, first_line: int = 1) -> Any:
    """As `parse_json`, but any depth that the parser survives is let through."""
    refuse_dense(text, name)
    try:
        return json.loads(text, parse_int=_integer, parse_constant=refuse_constant)
    except json.JSONDecodeError as error:
        raise not_json(error, name, first_line) from None
    except ValueError as error:
        raise InputError(f"{name} is not JSON: {error}.") from None
    except RecursionError:
        raise InputError(f"{name} {_TOO_DEEP}") from None


def as_doubles(value: Any, name: str, depth: int = 0) -> Any:
    """A copy with one form for each number: an int where a double holds it safely, else a float."""
    if isinstance(value, str | bool) or value is None:
        return value
    if isinstance(value, int | float):
        return _double(value)
    if depth >= MAX_DEPTH:
        raise InputError(f"{name} {_TOO_DEEP}")
    if isinstance(value, list | tuple):
        return [as_doubles(each, name, depth + 1) for each in value]
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: as_doubles(each, name, depth + 1) for key, each in value.items()}
    raise InputError(f"{name} is not a JSON value.")


def whole_number(value: Any) -> int | None:
    """The integer that a JSON value stands for: `3.0` is one, and `true` is not."""
    if type(value) is float and value.is_integer():
        return int(value)
    return value if type(value) is int else None


def _double(number: float) -> float:
    try:
        double = float(number)
    except OverflowError:
        return float("inf" if number > 0 else "-inf")
    return int(double) if double.is_integer() and abs(double) <= _SAFE_INTEGER else double


def _integer(digits: str) -> float:
    # `int` refuses thousands of digits, which Node reads as Infinity.
    return int(digits) if len(digits) <= _SAFE_DIGITS else _double(float(digits))
