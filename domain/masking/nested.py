"""Masking a whole result, so that a field which is added later is not forgotten."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import attrs

Result = TypeVar("Result")


def masked_throughout(result: Result, mask: Callable[[str], str]) -> Result:
    """A copy in which every plain string, at any depth, has been through `mask`. Keys stay."""
    mask = cache(mask)

    def masked(value: Any) -> Any:
        kind = type(value)
        if kind is str:
            return mask(value)
        if kind in (tuple, list):
            return kind(map(masked, value))
        if isinstance(value, tuple):  # a NamedTuple
            return kind(*map(masked, value))
        if isinstance(value, dict):
            return {key: masked(each) for key, each in value.items()}
        if attrs.has(kind):
            fields = (field for field in attrs.fields(kind) if field.init)
            return kind(**{field.alias: masked(getattr(value, field.name)) for field in fields})
        return value

    return cast(Result, masked(result))
