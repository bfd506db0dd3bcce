"""The pins that stand for what is handed over: files, notes, and the list of what should be."""

from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import Any

from upheld.domain.canonical import can_be_os_name, escaped
from upheld.domain.errors import InputError
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.ledger.pins import text_in
from upheld.domain.masking.masker import Masker
from upheld.domain.private_text import Recall, recalled
from upheld.domain.trees import Entry

FILE = "/upheld/file"
NOTE = "/upheld/note"
EXPECTATION = "/upheld/expectation"
SESSION = "/upheld/session"
COVER = "/upheld/cover"  # goes with an offer: its sender's name, and any files that it carries

MAX_NOTE_CHARS = 20_000
_EXPECTED = ("files", "checks", "pins")


def file_payload(path: str, content: bytes | None) -> dict[str, Any]:
    """The pin of a file. With no content, it says that the file should be absent."""
    return {
        "file": escaped(path),
        "sha256": None if content is None else sha256(content).hexdigest(),
    }


def entry_payload(path: str, entry: Entry | None) -> dict[str, Any]:
    """A link, a submodule or a deletion, as git's tree has it. Nothing is followed."""
    content = None if entry is None else f"{entry.mode} {entry.id}".encode()
    return file_payload(path, content) | {"entry": True}


def note_text(text: str, masker: Masker) -> str:
    if not text.strip() or len(text) > MAX_NOTE_CHARS:
        raise InputError(f"A note takes from 1 to {MAX_NOTE_CHARS:,} characters. Hand over a file.")
    return masker.mask(escaped(text.strip()))


def text_of_note(payload: Any, recall: Recall) -> str:
    """A note to someone is in its pin. One for a work tree is private, and empty elsewhere."""
    private = recalled(text_in(payload, "text_digest"), recall)
    return text_in(private or payload, "text")


def is_in_tree(path: str) -> bool:
    """Whether a path, which may come from another's pin, stays inside the work tree."""
    return can_be_os_name(path) and {"", ".", "..", ".git"}.isdisjoint(path.split("/"))


def missing_from(
    expectation: Any, delivered: Iterable[tuple[str, str, Any]]
) -> tuple[str, ...] | None:
    """What the list names and no delivered `(pin id, path, payload)` stands for.

    None if the list is empty, or any of it cannot be read: then it shows nothing to be complete.
    """
    if not _is_expectation(expectation):
        return None
    present: set[tuple[str, str]] = set()
    for pin_id, path, payload in delivered:
        present.add(("pins", pin_id))
        if path == EVIDENCE and (check := text_in(payload, "check")):
            present.add(("checks", check))
        if path == FILE and text_in(payload, "sha256"):
            present.add(("files", text_in(payload, "file")))
    return tuple(
        f"{kind.removesuffix('s')} {name}"
        for kind in _EXPECTED
        for name in expectation.get(kind, ())
        if (kind, name) not in present
    )


def _is_expectation(value: Any) -> bool:
    if not isinstance(value, Mapping) or not any(value.values()):
        return False
    return all(
        kind in _EXPECTED and isinstance(names, list) and all(isinstance(n, str) for n in names)
        for kind, names in value.items()
    )
