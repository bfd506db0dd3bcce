"""The pins that stand for what is handed over: files, notes, and the list of what should be."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

from upheld.domain.canonical import escaped
from upheld.domain.errors import InputError
from upheld.domain.pins import text_in
from upheld.domain.redaction import redact

FILE = "/upheld/file"
NOTE = "/upheld/note"
EXPECTATION = "/upheld/expectation"
SESSION = "/upheld/session"

MAX_NOTE_CHARS = 20_000


def file_payload(path: str, content: bytes | None) -> dict[str, Any]:
    """No content says that the file should be absent."""
    return {
        "file": escaped(path),
        "sha256": None if content is None else sha256(content).hexdigest(),
    }


def note_text(text: str) -> str:
    if not text.strip() or len(text) > MAX_NOTE_CHARS:
        raise InputError(f"A note takes from 1 to {MAX_NOTE_CHARS:,} characters. Hand over a file.")
    return redact(escaped(text.strip()))


def is_in_tree(path: str) -> bool:
    """Paths arrive in other people's pins, and must not lead out of the work tree."""
    return "\0" not in path and {"", ".", "..", ".git"}.isdisjoint(path.split("/"))


def missing_from(expectation: Any, delivered: Iterable[tuple[str, str, Any]]) -> list[str]:
    """What the list names and no delivered `(pin id, path, payload)` stands for."""
    present: set[tuple[str, str]] = set()
    for pin_id, path, payload in delivered:
        present |= {("pins", pin_id), ("checks", text_in(payload, "check"))}
        if path == FILE and text_in(payload, "sha256"):
            present.add(("files", text_in(payload, "file")))
    lists = expectation if isinstance(expectation, Mapping) else {}
    return [
        f"{kind.removesuffix('s')} {name}"
        for kind in ("files", "checks", "pins")
        if isinstance(names := lists.get(kind), list)
        for name in map(str, names)
        if (kind, name) not in present
    ]
