"""The table of pins: how a pin becomes a row, and how rows are found."""

import json
from typing import Any

from upheld.domain.errors import InputError
from upheld.domain.ledger.pins import Pin

# Payload fields that `find` reaches by index. A name added here is indexed at the next write.
INDEXED_FIELDS = (
    "subject",
    "invocation",
    "repository",
    "tree",
    "file",
    "checkout",
    "offer",
    "nonce",
    "case",
    "session",
)
_NAMES = ("file", "checkout", "case")  # chosen by people, so many may end alike

PINS_TABLE = """
    CREATE TABLE pins (
        id TEXT NOT NULL PRIMARY KEY,
        v INTEGER NOT NULL,
        path TEXT NOT NULL,
        payload TEXT NOT NULL,
        key TEXT NOT NULL,
        writer TEXT NOT NULL,
        seq INTEGER NOT NULL,
        prev TEXT,
        "order" INTEGER NOT NULL,
        time TEXT NOT NULL,
        sig TEXT NOT NULL
    );
"""
# Each column, with what stands in for a value of the wrong type.
_BLANKS: dict[str, Any] = {
    "id": "", "v": 0, "path": "", "payload": "", "key": "", "writer": "",
    "seq": 0, "prev": None, "order": 0, "time": "", "sig": "",
}  # fmt: skip
_COLUMNS = ", ".join(f'pins."{name}"' for name in _BLANKS)
_NEWEST_FIRST = '"order" DESC, id'

SELECT = f"SELECT {_COLUMNS} FROM pins"
INSERT = f"INSERT OR IGNORE INTO pins VALUES ({', '.join('?' * len(_BLANKS))})"

_json_text = json.JSONEncoder(separators=(",", ":")).encode


def row_of(pin: Pin) -> tuple[object, ...]:
    if not pin.is_well_formed():
        raise InputError(f"Pin {pin.id!r} has a field of the wrong type. Export it again.")
    payload = _json_text(pin.payload)
    return tuple(payload if name == "payload" else getattr(pin, name) for name in _BLANKS)


def pin_of(row: tuple[Any, ...]) -> Pin:
    """The row's pin. A row that `row_of` cannot have made loses its signature."""
    fields = dict(zip(_BLANKS, row, strict=True))
    sound = True
    for name, blank in _BLANKS.items():
        if fields[name] != blank and type(fields[name]) is not (int if blank == 0 else str):
            fields[name], sound = blank, False
    text = fields["payload"]
    try:
        fields["payload"] = json.loads(text)
        # Respelt with a repeated key, it would read one way here and another in an index.
        sound = sound and _json_text(fields["payload"]) == text
    except (ValueError, RecursionError):
        fields["payload"], sound = {}, False
    return Pin(**fields if sound else fields | {"sig": ""})


def indexes() -> list[str]:
    """Statements that create whichever indexes are missing.

    Whole ids would make the indexes larger than the pins, so most hold only an id's end. A ledger
    whose indexes hold whole ids keeps them: the names are the same, and `equals` suits both.
    """
    definitions = {
        "order": '("order")',
        "path": '(path, "order")',
        "key": f'({_end_of("key")}, "order")',
        "writer": f"({_end_of('writer')}, seq)",
    }
    for field in INDEXED_FIELDS:
        value = _value_of(field)
        indexed = value if field in _NAMES else _end_of(value)
        definitions[f"path_and_{field}"] = f'({indexed}, path, "order") WHERE {value} IS NOT NULL'
    return [
        f'CREATE INDEX IF NOT EXISTS "pins_by_{name}" ON pins {definition}'
        for name, definition in definitions.items()
    ]


def equals(value: str, parameter: str) -> str:
    """A condition that an index on the whole value can serve, and so can one on its end."""
    # Given `=`, SQLite puts the parameter in a column's place, and then misses the end's index.
    operator = "IS" if value in _BLANKS else "="
    return f"{value} {operator} {parameter} AND {_end_of(value)} = {_end_of(parameter)}"


def search(path: str | None, where: tuple[str, str] | None) -> tuple[str, list[str]]:
    """A query and its parameters. It may give more than `where` asks for, never less."""
    conditions, parameters = [], []
    if path is not None:
        conditions.append("path = ?1")
        parameters.append(path)
    if where and where[0] in INDEXED_FIELDS:
        # Both sides go through SQLite's JSON reader, which has its own way with NUL.
        parameters.append(_json_text(where[1]))
        conditions.append(equals(_value_of(where[0]), f"json_extract(?{len(parameters)}, '$')"))
    query = f"{SELECT} WHERE {' AND '.join(conditions) or 'TRUE'} ORDER BY {_NEWEST_FIRST}"
    return query, parameters


def _value_of(field: str) -> str:
    return f"(CASE WHEN json_valid(payload) THEN json_extract(payload, '$.{field}') END)"


def _end_of(expression: str) -> str:
    return f"substr({expression}, -12)"
