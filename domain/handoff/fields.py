"""The rule for each kind of field, shared by readers and writers.

A `*_field` function returns the normal form (H-13) or raises InputError. Its message never quotes
the value, which a stranger may have written.
"""

import re
from typing import Any, NamedTuple

from upheld.domain.errors import InputError
from upheld.domain.handoff.values import whole_number

HASH_PREFIX = "sha256:"
MIN_NONCE, MAX_NONCE = 16, 64

_PIN_ID = re.compile(r"[0-9a-f]{64}i0")
_HASH = re.compile(r"(?ai:sha256):[0-9a-f]{64}")
_IDENTITY = re.compile(r"idq1[0-9a-z]+")


class Mismatch(NamedTuple):
    """The first item that differs. `index` counts in the sorted set (F-20)."""

    index: int  # type: ignore[assignment]  # the protocol's name hides `tuple.index`
    expected: str
    actual: str


def normal_id(text: str) -> str:
    return encodable(text.strip().lower())


def normal_identity(text: Any) -> str | None:
    """An `idq1` identity. No checksum is demanded: the protocol's own examples have none."""
    identity = text.strip().lower() if isinstance(text, str) else ""
    return identity if _IDENTITY.fullmatch(identity) else None


def encodable(text: str) -> str:
    """The text with any lone surrogate spelt out: JSON has them, and no terminal or file does."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def id_field(value: Any, name: str) -> str:
    if isinstance(value, str) and _PIN_ID.fullmatch(pin_id := value.strip().lower()):
        return pin_id
    raise InputError(f"`{name}` must be a pin id: 64 hex digits and `i0`.")


def hash_field(value: Any, name: str) -> str:
    if isinstance(value, str) and _HASH.fullmatch(value):
        return value.lower()
    raise InputError(f"`{name}` must be `{HASH_PREFIX}` and 64 lower-case hex digits.")


def identity_field(value: Any, name: str) -> str:
    if identity := normal_identity(value):
        return identity
    raise InputError(f"`{name}` must be one identity: `idq1`, then letters and digits.")


def nonce_field(value: Any) -> str:
    if isinstance(value, str) and MIN_NONCE <= len(value) <= MAX_NONCE:
        return value
    raise InputError(f"`nonce` must be text of {MIN_NONCE} to {MAX_NONCE} characters.")


def integer_field(value: Any, name: str, most: int) -> int:
    number = whole_number(value)
    if number is not None and 0 <= number <= most:
        return number
    raise InputError(f"`{name}` must be an integer from 0 to {most}.")


def object_field(value: Any, name: str) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    raise InputError(f"`{name}` must be an object.")


def mismatch_field(fields: dict[str, Any], size: int) -> Mismatch:
    """A mismatch within a set of `size` items (F-20, H-8.5)."""
    return Mismatch(
        integer_field(fields.get("index"), "mismatch.index", size - 1),
        hash_field(fields.get("expected"), "mismatch.expected"),
        hash_field(fields.get("actual"), "mismatch.actual"),
    )
