"""Pins as a source reports them: the ledger, an export, a file of pins or an indexer."""

import json
from io import StringIO
from typing import Any, NamedTuple

from upheld.domain.documents import refuse_dense
from upheld.domain.errors import InputError
from upheld.domain.handoff.digests import content_hash
from upheld.domain.handoff.fields import normal_id, normal_identity
from upheld.domain.handoff.values import decoded, parse_json, payload_value, whole_number
from upheld.domain.ledger.pins import Pin

__all__ = [
    "Sighting",
    "hash_of",
    "normal_id",
    "normal_identity",
    "parse_json",
    "sighting_of",
    "sightings_in",
]

_FILE = "The pins file"


class Sighting(NamedTuple):
    pin_id: str
    creator: str
    path: str
    payload: Any  # a value, or its JSON text
    confirmed: bool = True
    modified: bool = False
    revoked: bool = False
    readable: bool = True  # False when the source lacks the body
    height: int | None = None
    writer: str | None = None
    seq: int | None = None


def sighting_of(pin: Pin) -> Sighting:
    """A signed pin, which is confirmed if its id and signature hold."""
    try:
        creator = pin.creator
    except (ValueError, TypeError):
        creator = ""
    # A signed string is a value, and must not be taken for the text of another.
    payload = json.dumps(pin.payload) if isinstance(pin.payload, str) else pin.payload
    return Sighting(
        pin_id=_text(pin.id),
        creator=creator,
        path=_text(pin.path),
        payload=payload,
        confirmed=pin.is_intact(),
        writer=_text(pin.writer) or None,
        seq=whole_number(pin.seq),
    )


def hash_of(sighting: Sighting) -> str | None:
    """The pin's cHash, or None if it cannot be hashed."""
    try:
        return content_hash(payload_value(sighting.payload)) if sighting.readable else None
    except InputError:
        return None


def sightings_in(text: str) -> list[Sighting]:
    """The pins of a JSON array, or of JSON Lines. A bad payload is left for the derivation."""
    refuse_dense(text, _FILE)
    if text.lstrip().startswith("["):
        entries = enumerate(decoded(text, _FILE), 1)
        return [_sighting(entry, f"Entry {number}") for number, entry in entries]
    # Not `splitlines`: it also splits at characters that JSON allows inside a string.
    lines = enumerate(StringIO(text, newline=None), 1)
    return [
        _sighting(decoded(line.rstrip("\n"), _FILE, number), f"Line {number}")
        for number, line in lines
        if line.strip()
    ]


def _sighting(entry: Any, place: str) -> Sighting:
    if not isinstance(entry, dict) or not _text(entry.get("pinId")).strip():
        raise InputError(
            f"{place} of the pins file is not a pin. "
            "Each is an object with pinId, creator, confirmed, modified, path and payload."
        )
    return Sighting(
        pin_id=entry["pinId"],
        creator=_text(entry.get("creator")),
        path=_text(entry.get("path")),
        payload=entry.get("payload"),
        confirmed=_flag(entry, "confirmed", place),
        modified=_flag(entry, "modified", place),
        revoked=_flag(entry, "revoked", place),
        readable="payload" in entry,
        height=_height(entry.get("height"), place),
    )


def _flag(entry: dict[str, Any], name: str, place: str) -> bool:
    if not isinstance(entry.get(name), bool | None):
        raise InputError(f"{place} of the pins file: `{name}` must be true or false, unquoted.")
    return bool(entry.get(name))


def _height(value: Any, place: str) -> int | None:
    height = whole_number(value)
    if height is None and value is not None:
        raise InputError(f"{place} of the pins file: `height` must be an integer, unquoted.")
    return None if height is None or height < 0 else height  # indexers write -1 for no block


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""
