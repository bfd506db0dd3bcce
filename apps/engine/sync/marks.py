"""How far each chain on a remote has been read. Losing this costs only reading them again."""

import json

from attrs import Factory, astuple, frozen

from upheld.domain.canonical import digest, escaped
from upheld.domain.sync import End
from upheld.ports import Ledger


@frozen
class Mark:
    commit: str | None = None
    end: End = Factory(End)


def recall_marks(ledger: Ledger, address: str) -> dict[str, Mark]:
    """By ref. A ledger that was restored may lack what it once read, and then reads it again."""
    stored = json.loads(ledger.recall(_name(address)) or b"{}")
    marks = {ref: Mark(commit, End(*end)) for ref, (commit, end) in stored.items()}
    return {
        ref: mark
        for ref, mark in marks.items()
        if mark.end.id is None or ledger.starting_with(mark.end.id)
    }


def keep_marks(ledger: Ledger, address: str, marks: dict[str, Mark]) -> None:
    content = json.dumps({ref: astuple(mark) for ref, mark in marks.items()}).encode()
    ledger.revise(_name(address), lambda _: content)


def _name(address: str) -> str:
    return f"sync/1/{digest(escaped(address))}"
