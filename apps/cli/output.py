"""Writing for people and for programs. Recorded text is printed as text, never as markup."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any

import attrs
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from upheld.cli.views.data import data_of
from upheld.cli.views.keys import keyed
from upheld.domain.verdicts import Verdict
from upheld.domain.wording import printable

_STYLES = {
    Verdict.PASS: "bold green",
    Verdict.CONDITIONAL: "bold cyan",
    Verdict.UNKNOWN: "bold yellow",
    Verdict.FAIL: "bold red",
}
_UNWRAPPED = 100_000


@cache
def console(*, stderr: bool = False) -> Console:
    """The console of a stream. It wraps lines only on a terminal, never in a pipe or a log."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = _UNWRAPPED
    return made


def plain(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style)


def badge(verdict: Verdict) -> Text:
    return Text(verdict, _STYLES[verdict])


def mark(ok: bool) -> Text:
    return Text("ok", _STYLES[Verdict.PASS]) if ok else Text("problem", _STYLES[Verdict.FAIL])


def say(*parts: Text | str, stderr: bool = False) -> None:
    line = Text.assemble(*(part if isinstance(part, Text) else plain(part) for part in parts))
    console(stderr=stderr).print(line, soft_wrap=True)


def print_rows(rows: Iterable[Iterable[Text | str]], indent: int = 0) -> None:
    """Aligned columns, of which the last wraps."""
    table = Table.grid(padding=(0, 2))
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    for column in table.columns:
        column.no_wrap, column.overflow = column is not table.columns[-1], "fold"
    with console().capture() as captured:
        console().print(Padding.indent(table, indent))
    for line in captured.get().splitlines() if table.rows else ():
        print(line.rstrip(" "), flush=True)


def print_error(message: str) -> None:
    say(Text("Error: ", _STYLES[Verdict.FAIL]), message, stderr=True)


def print_note(note: str, *, stderr: bool = False) -> None:
    say(plain("Note: ", "yellow"), note, stderr=stderr)


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2, default=_jsonable), flush=True)


def as_json(data: Any) -> Any:
    """What `print_json` would print, as plain values."""
    return json.loads(json.dumps(data, default=_jsonable))


def _jsonable(value: Any) -> Any:
    """What `json` cannot write itself: our values, or bytes from a row that was tampered with."""
    if data := data_of(value) or keyed(value):
        return data
    # What has no table of keys is given whole, as a run's evidence is signed whole.
    return attrs.asdict(value, recurse=False) if attrs.has(type(value)) else repr(value)
