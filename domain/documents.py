"""Limits on the shape of JSON and TOML, for what a limit on bytes does not bound."""

import re
import tomllib
from typing import Any

from upheld.domain.errors import InputError

MAX_JSON_MARKS = 2_000_000
MAX_KEY_PARTS = 32

_KEY_PART = r"""[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_LONG_KEY = rf"(?:\.[ \t]*+(?:{_KEY_PART})[ \t]*+){{{MAX_KEY_PARTS}}}"


def is_too_dense(json_text: str) -> bool:
    """Three bytes of JSON can take a hundred once parsed, so values are counted beforehand."""
    return sum(map(json_text.count, ",[{")) > MAX_JSON_MARKS


def refuse_dense(json_text: str, name: str) -> None:
    if is_too_dense(json_text):
        raise InputError(
            f"{name} is over the limit of {MAX_JSON_MARKS:,} commas and opening brackets."
        )


def parse_toml(text: str) -> dict[str, Any]:
    """Raises as `tomllib` does, whose time and memory grow with the square of a key's parts."""
    if re.search(_LONG_KEY, text):
        raise ValueError(f"A dotted name is over the limit of {MAX_KEY_PARTS} parts")
    return tomllib.loads(text)
