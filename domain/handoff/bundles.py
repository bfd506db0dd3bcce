"""One file that holds a handoff's pins. Its own signature shows that none was taken out."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from attrs import asdict, fields_dict

from upheld.domain.canonical import canonical_json
from upheld.domain.errors import InputError
from upheld.domain.ledger.pins import Pin
from upheld.domain.ledger.signatures import signature_holds

FORMAT = "upheld-handoff"
VERSION = 1


def bundle(
    offer: str, pins: Sequence[Pin], key: str, sign: Callable[[bytes], str]
) -> dict[str, Any]:
    ordered = sorted({pin.id: pin for pin in pins}.values(), key=lambda pin: pin.id)
    header = {"format": FORMAT, "v": VERSION, "offer": offer, "key": key}
    signature = sign(_signed_bytes(offer, ordered))
    return header | {"sig": signature, "pins": [asdict(pin, recurse=False) for pin in ordered]}


def looks_like_one(text: str) -> bool:
    return re.search(rf'"format"\s*:\s*"{FORMAT}"', text) is not None


def read_bundle(value: Any) -> tuple[str, list[Pin]]:
    """The offer's id and the pins. Each pin's own signature is for the caller to check."""
    if not isinstance(value, dict) or value.get("format") != FORMAT:
        raise InputError("This is no handoff bundle. Make one with `upheld handoff export`.")
    if value.get("v") != VERSION:
        raise InputError(f"The bundle's version is not {VERSION}. Upgrade Upheld.")
    try:
        pins = [Pin(**{name: each[name] for name in fields_dict(Pin)}) for each in value["pins"]]
        message = _signed_bytes(value["offer"], pins)
        sound = all(pin.is_well_formed() for pin in pins) and isinstance(value["offer"], str)
        if sound and signature_holds(value["key"], message, value["sig"]):
            return value["offer"], pins
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError("The bundle was changed after it was signed. Ask for it to be exported again.")


def _signed_bytes(offer: str, pins: Sequence[Pin]) -> bytes:
    return canonical_json([FORMAT, VERSION, offer, sorted(pin.id for pin in pins)])
