"""Whether a value that was read back from a private file has the type that its class declares."""

from collections.abc import Mapping
from types import UnionType
from typing import Any, get_args, get_origin

_LARGEST_NUMBER = 2**53


def has_shape(value: Any, declared: Any) -> bool:
    """`declared` is a plain type, a union, a collection of one type, or a class with fields."""
    if declared in (int, float):
        return type(value) in (int, declared) and abs(value) <= _LARGEST_NUMBER
    if declared is Any or type(value) is declared is str:
        return True
    container, parts = get_origin(declared), get_args(declared)
    if container is UnionType:
        return any(has_shape(value, part) for part in parts)
    if container in (dict, Mapping):
        return isinstance(value, dict) and all(has_shape(v, parts[1]) for v in value.values())
    if container:
        is_collection = isinstance(value, list | tuple | set)
        return is_collection and all(has_shape(each, parts[0]) for each in value)
    fields = getattr(declared, "__annotations__", {})
    return isinstance(value, declared) and all(
        has_shape(getattr(value, name), kind) for name, kind in fields.items()
    )
