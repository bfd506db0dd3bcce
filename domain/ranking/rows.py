"""Find the cells that matter in a delimited table, in JSON Lines or in a JSON array."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import chain, islice
from typing import Any

from upheld.domain.documents import MAX_JSON_MARKS, is_too_dense
from upheld.domain.errors import InputError

Row = tuple[int, str, str, str, str]  # its number, then agent, task, success and time

# Of a column's names, the earliest that a file has is the one read.
_NAMES = {
    "agent": ("agent", "agent_name", "agent_id", "model"),
    "task": ("task", "task_id", "task_name", "instance_id"),
    "success": ("success", "passed", "resolved", "outcome", "result"),
    "time": ("time", "timestamp", "date"),
}
_REQUIRED = ("agent", "success")
_ABSENT = -1  # the index of the empty cell that is put at the end of every row
_SEPARATORS = ",;\t|"
_MAX_LINE_CHARS = 1_000_000
_HEADER_WITHIN = 100  # lines
_FENCE = re.compile(r"^```\w*", re.MULTILINE)
_JSON_ARRAY = re.compile(r"\s*\[\s*(?:[{\]\[]|$)")
_JSON_LINES = re.compile(r"\s*(?:(?:#|//).*\n\s*)*\{")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)  # a cell is text, in every format


class RowError(InputError):
    def __init__(self, number: int, problem: object) -> None:
        super().__init__(f"row {number}: {problem}")


def rows_of(text: str) -> Iterable[Row]:
    """The rows that hold anything, numbered as a spreadsheet or an editor shows them."""
    if _FENCE.match(text.lstrip()):  # pasted from a chat
        text = _FENCE.sub("", text)
    if _JSON_ARRAY.match(text):
        return _from_objects(enumerate(_parsed(text, 1), 1))
    if _JSON_LINES.match(text):
        return _from_objects(_json_lines(text))
    return _from_table(text) if text.strip(_SEPARATORS + " \r\n") else ()


def _from_table(text: str) -> Iterator[Row]:
    lines = _lines(text)
    number, header_line, separator = _find_header(lines)
    # Only a quote that was never closed can swallow the empty line that is added here.
    source = chain([header_line], lines, ["\n"])
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    cells = header = next(reader)
    agent, task, success, time = _columns(header, number)
    width = len(header)
    try:
        for cells in reader:
            number += 1
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    advice = f"Quote any value that holds {separator!r}."
                    raise RowError(number, f"it has more cells than the header. {advice}")
                if not cells:
                    continue
                cells += [""] * (width - len(cells))
            # Files that were joined end to end repeat the header.
            if cells[agent] != header[agent] or cells[success] != header[success]:
                cells.append("")
                yield number, cells[agent], cells[task], cells[success], cells[time]
    except csv.Error as error:
        raise RowError(number + 1, f"{error}. Look for a quote that is not closed.") from error
    if cells:
        raise RowError(number, "a quote is opened and never closed.")


def _lines(text: str) -> Iterator[str]:
    for number, line in enumerate(StringIO(text, newline=""), 1):
        if len(line) > _MAX_LINE_CHARS:
            raise RowError(number, f"this is over the limit of {_MAX_LINE_CHARS:,} characters.")
        yield line


def _find_header(lines: Iterable[str]) -> tuple[int, str, str]:
    """The first line that names the required columns, with its number and its separator."""
    closest, most_found = (1, list[str]()), 0
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                names = {_plain(cell) for cell in cells}
                found = [column for column in _NAMES if names.intersection(_NAMES[column])]
                if set(found).issuperset(_REQUIRED):
                    return number, line, separator
                if len(found) > most_found:
                    closest, most_found = (number, found), len(found)
    number, found = closest
    raise _lacking(number, [column for column in _REQUIRED if column not in found])


def _columns(header: Sequence[str], number: int) -> list[int]:
    names = [_plain(cell) for cell in header]
    indexes = {}
    for column, choices in _NAMES.items():
        if name := next((choice for choice in choices if choice in names), None):
            if names.count(name) > 1:
                raise RowError(number, f"`{name}` is named twice. Rename or remove one.")
            indexes[column] = names.index(name)
    if missing := [column for column in _REQUIRED if column not in indexes]:
        raise _lacking(number, missing)
    return [indexes.get(column, _ABSENT) for column in _NAMES]


def _lacking(number: int, columns: Sequence[str]) -> RowError:
    names = " or ".join(f"`{column}`" for column in columns)
    advice = "Give CSV or JSON Lines that names `agent`, `success` and, if you have it, `task`."
    return RowError(number, f"nothing is named {names}. {advice}")


def _plain(name: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


def _json_lines(text: str) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(StringIO(text, newline=None), 1):
        line = line.strip().removeprefix("\ufeff").removesuffix(",")
        if line and not line.startswith(("#", "//")):
            yield number, _parsed(line, number)


def _parsed(text: str, first_line: int) -> Any:
    advice = "Write one whole object on each line, or one array of objects."
    if is_too_dense(text):
        limit = f"{MAX_JSON_MARKS:,} commas and opening brackets"
        raise RowError(first_line, f"this is over the limit of {limit}. Write one object a line.")
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        number = first_line + error.lineno - 1
        raise RowError(number, f"this is not JSON ({error.msg}). {advice}") from error
    except RecursionError as error:
        raise RowError(first_line, f"this is nested too deeply. {advice}") from error


def _from_objects(objects: Iterable[tuple[int, object]]) -> Iterator[Row]:
    layouts: dict[tuple[str, ...], list[int]] = {}
    for number, each in objects:
        if not isinstance(each, dict):
            raise RowError(number, "this is not an object with `agent` and `success`.")
        keys, values = tuple(each), [*each.values(), None]
        if keys not in layouts:
            layouts[keys] = _columns(keys, number)
        agent, task, success, time = [_cell(values[index], number) for index in layouts[keys]]
        yield number, agent, task, success, time


def _cell(value: object, number: int) -> str:
    if isinstance(value, dict | list):
        raise RowError(number, "an agent, task, success or time must be a single value.")
    return "" if value is None else str(value)
