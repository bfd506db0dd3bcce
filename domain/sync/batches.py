"""A batch: JSON Lines, of which the first names the format and each other is a pin."""

import json
import re
from collections.abc import Sequence
from typing import Any

from attrs import asdict

from upheld.domain.ledger.pins import PIN_VERSION, Pin
from upheld.domain.sync.chains import ChainError

FORMAT = "upheld-pins"
VERSION = 1

FULL_BATCH_BYTES = 1 << 20  # a batch ends with the pin that takes it past this
MAX_BATCH_BYTES = 32 << 20
MAX_PIN_BYTES = 30 << 20
MAX_NESTING = 100  # well short of where checking a signature would depend on the caller's stack


def line_of(pin: Pin) -> bytes:
    """A pin's line, unless those who receive it would refuse it."""
    _check(pin)
    line = _line(asdict(pin, recurse=False))
    _check_size(line)
    return line


def batch_of(lines: Sequence[bytes]) -> bytes:
    return b"".join([_line({"format": FORMAT, "v": VERSION}), *lines])


def read_batch(content: bytes) -> list[Pin]:
    """The pins, if every one is well formed and fits its id and signature."""
    first, _, rest = content.partition(b"\n")
    header = _object_in(first)
    version = header.get("v")
    if header.get("format") != FORMAT or type(version) is not int or version < 1:
        raise ChainError("junk", "it holds something that is no batch of pins")
    if version > VERSION:
        raise ChainError("newer", f"a batch has a format later than {VERSION}")
    return [_pin_in(line[0]) for line in re.finditer(rb"[^\n]+", rest)]


def _pin_in(line: bytes) -> Pin:
    _check_size(line)
    try:
        pin = Pin(**_object_in(line))
    except TypeError:
        raise ChainError("junk", "a line of a batch is no pin") from None
    _check(pin)
    return pin


def _check(pin: Pin) -> None:
    # The id does not cover the signature, so only one spelling of it may travel.
    if not (pin.is_well_formed() and re.fullmatch("[0-9a-f]{128}", pin.sig)):
        raise ChainError("junk", "a pin is malformed")
    if not isinstance(pin.payload, dict) or _is_too_deep(pin.payload):
        raise ChainError("junk", f"a payload is no object of up to {MAX_NESTING} levels")
    if not pin.is_intact():
        raise ChainError("junk", f"pin {pin.id[:12]} does not fit its id and signature")
    if pin.v != PIN_VERSION:
        raise ChainError("newer", f"pin {pin.id[:12]} has format {pin.v}, not {PIN_VERSION}")


def _check_size(line: bytes) -> None:
    if len(line) > MAX_PIN_BYTES:
        raise ChainError("junk", f"a pin is over the limit of {MAX_PIN_BYTES:,} bytes")


def _is_too_deep(payload: dict[str, Any]) -> bool:
    level: list[Any] = [payload]
    for _ in range(MAX_NESTING):
        members = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for group in members for each in group if isinstance(each, dict | list)]
        if not level:
            return False
    return True


def _object_in(line: bytes) -> dict[str, Any]:
    try:
        value = json.loads(line.decode())
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _line(value: dict[str, Any]) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"
