"""Pins as a source reports them: the ledger, an export, a file of pins or an indexer.

A pin may be reported several times, and the reports may disagree. They are merged into one account
of it, which does not depend on their order.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from io import StringIO
from typing import Any, NamedTuple, TypeVar

from upheld.domain.documents import refuse_dense
from upheld.domain.errors import InputError
from upheld.domain.handoff.digests import content_hash
from upheld.domain.handoff.fields import normal_id, normal_identity
from upheld.domain.handoff.values import decoded, payload_value, whole_number
from upheld.domain.ledger.pins import Pin

_FILE = "The pins file"
_KNOWN_STRING = "protocolContent"  # the text's own example
_MOST_FIELDS_TRIED = 8
_LAYOUTS: tuple[dict[str, Any], ...] = ({"separators": (",", ":")}, {}, {"indent": 2})

_Fact = TypeVar("_Fact")


class ReportedPin(NamedTuple):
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


def as_reported(pin: Pin) -> ReportedPin:
    """A signed pin, which is confirmed if its id and signature hold."""
    try:
        creator = pin.creator
    except (ValueError, TypeError):
        creator = ""
    # A signed string is a value, and must not be taken for the text of another.
    payload = json.dumps(pin.payload) if isinstance(pin.payload, str) else pin.payload
    return ReportedPin(
        pin_id=_text(pin.id),
        creator=creator,
        path=_text(pin.path),
        payload=payload,
        confirmed=pin.is_intact(),
        writer=_text(pin.writer) or None,
        seq=whole_number(pin.seq),
    )


def hash_of(reported: ReportedPin) -> str | None:
    """The pin's cHash, or None if it cannot be hashed."""
    try:
        return content_hash(payload_value(reported.payload)) if reported.readable else None
    except InputError:
        return None


def was_parsed_too_deeply(value: Any, declared: str) -> bool:
    """Whether a payload misses its cHash because a JSON string in it arrived as an object (H-14).

    Writing the object out again may show that, but the result is never taken for the pin's hash.
    """
    if not isinstance(value, dict):
        return False
    inner = [name for name, part in value.items() if isinstance(part, dict | list)]
    return _KNOWN_STRING in inner or any(
        content_hash(value | {name: json.dumps(value[name], ensure_ascii=False, **layout)})
        == declared
        for name in inner[:_MOST_FIELDS_TRIED]
        for layout in _LAYOUTS
    )


def reported_in(text: str) -> list[ReportedPin]:
    """The pins of a JSON array, or of JSON Lines. A bad payload is left for the derivation."""
    refuse_dense(text, _FILE)
    if text.lstrip().startswith("["):
        entries = enumerate(decoded(text, _FILE), 1)
        return [_read_entry(entry, f"Entry {number}") for number, entry in entries]
    # Not `splitlines`: it also splits at characters that JSON allows inside a string.
    lines = enumerate(StringIO(text, newline=None), 1)
    return [
        _read_entry(decoded(line.rstrip("\n"), _FILE, number), f"Line {number}")
        for number, line in lines
        if line.strip()
    ]


def _read_entry(entry: Any, place: str) -> ReportedPin:
    if not isinstance(entry, dict) or not _text(entry.get("pinId")).strip():
        raise InputError(
            f"{place} of the pins file is not a pin. "
            "Each is an object with pinId, creator, confirmed, modified, path and payload."
        )
    return ReportedPin(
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


class PinVersion(NamedTuple):
    """What one readable report says that the pin is."""

    creator: str | None
    path: str
    value: Any


class MergedPin(NamedTuple):
    """All that the reports of one pin say of it."""

    pin_id: str
    paths: frozenset[str]
    versions: tuple[PinVersion, ...]  # none if unreadable, several if the reports disagree
    confirmed: bool
    modified: bool
    revoked: bool
    height: int | None
    link: tuple[str, int] | None  # its writer, and its place in that writer's chain

    @property
    def version(self) -> PinVersion | None:
        """The version that every report agrees on."""
        return self.versions[0] if len(self.versions) == 1 else None


def by_pin(reported_pins: Iterable[ReportedPin]) -> dict[str, list[ReportedPin]]:
    groups = defaultdict(list)
    for reported in reported_pins:
        groups[normal_id(reported.pin_id)].append(reported)
    return dict(groups)


def merged_pin(pin_id: str, reported_pins: Sequence[ReportedPin]) -> MergedPin:
    # A forged copy of a signed pin is unconfirmed, and must not put the real one in dispute.
    believed = [each for each in reported_pins if each.confirmed] or reported_pins
    links = {(each.writer, each.seq) for each in believed if each.writer and each.seq is not None}
    return MergedPin(
        pin_id=pin_id,
        paths=frozenset(each.path for each in believed if each.path),
        versions=_versions(believed),
        confirmed=believed[0].confirmed,
        modified=any(each.modified for each in reported_pins),
        revoked=any(each.revoked for each in reported_pins),
        height=_undisputed({each.height for each in believed if each.height is not None}),
        link=_undisputed(links),
    )


def _versions(reported_pins: Iterable[ReportedPin]) -> tuple[PinVersion, ...]:
    distinct = {}
    for reported in reported_pins:
        if not reported.readable:
            continue
        try:
            value = payload_value(reported.payload)
        except InputError:
            continue
        version = PinVersion(normal_identity(reported.creator), reported.path, value)
        # Compared as text, since Python takes `true` for 1, and NaN for unlike itself.
        distinct[json.dumps(version, sort_keys=True)] = version
    return tuple(distinct.values())


def _undisputed(facts: Collection[_Fact]) -> _Fact | None:
    return next(iter(facts)) if len(facts) == 1 else None
