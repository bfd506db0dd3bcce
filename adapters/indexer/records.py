"""What an indexer's pins and pages say. A field of the wrong type is refused, never guessed at."""

import base64
import re
from typing import Any, NamedTuple, TypeVar

from upheld.adapters.indexer.replies import quoted
from upheld.domain.errors import IndexerError
from upheld.domain.handoff.fields import normal_id
from upheld.domain.handoff.sightings import Sighting

PIN_ID = re.compile(r"[0-9a-f]{64}i[0-9]{1,10}")

_MODIFIED = 1
_REVOKED = -1

T = TypeVar("T")


class Page(NamedTuple):
    listed: list[Sighting]  # none readable: lists hold only summaries, which may be cut
    next_cursor: str


def page_in(data: Any) -> Page:
    next_cursor = _field(data, "nextCursor", str)
    if "list" not in data:
        raise IndexerError("its reply has no `list`")
    return Page([_without_body(row) for row in _nullable(data, "list", list)], next_cursor)


def sighting_in(record: Any) -> Sighting:
    sighting = _without_body(record)
    try:
        body = base64.b64decode(_nullable(record, "contentBody", str), validate=True)
    except ValueError:
        return sighting
    is_whole = len(body) == _field(record, "contentLength", int)
    # A modify replaces the body, and the stated length may still be that of the first.
    is_replacement = sighting.modified and bool(body)
    if not (is_whole or is_replacement):
        return sighting
    return sighting._replace(payload=_text_of(body), readable=True)


def _without_body(record: Any) -> Sighting:
    pin_id = normal_id(_field(record, "id", str))
    if not PIN_ID.fullmatch(pin_id):
        raise IndexerError(f"it gave {quoted(pin_id)} as a pin's id")
    status = _field(record, "status", int)
    height = _field(record, "genesisHeight", int)
    history = _nullable(record, "modify_history", list)
    return Sighting(
        pin_id=pin_id,
        creator=_nullable(record, "globalMetaId", str),
        path=_field(record, "path", str),
        payload=None,
        confirmed=height > 0,
        modified=status == _MODIFIED or bool(history),  # the status holds only the latest event
        revoked=status == _REVOKED,
        readable=False,
        height=height if height > 0 else None,
    )


def _text_of(body: bytes) -> str:
    """Anyone can publish bytes that are no text. That is a malformed pin, not a failed read."""
    try:
        return body.decode()
    except UnicodeDecodeError:
        return ""


def _field(record: Any, name: str, kind: type[T]) -> T:
    value = record.get(name) if isinstance(record, dict) else None
    if type(value) is not kind:
        raise IndexerError(f"its reply has no usable `{name}`")
    return value


def _nullable(record: dict[str, Any], name: str, kind: type[T]) -> T:
    """Go writes an empty list, or empty bytes, as null."""
    return kind() if record.get(name) is None else _field(record, name, kind)
