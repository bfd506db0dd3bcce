"""Outcomes from a file of any source: a delimited table, JSON Lines or a JSON array.

`rows_of` finds the four cells that matter in each row, as text whatever the format. `_outcomes`
then reads what each cell means.
"""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from io import StringIO
from itertools import chain, islice
from typing import Any, NamedTuple
from unicodedata import normalize

from upheld.domain.documents import MAX_JSON_MARKS, is_too_dense
from upheld.domain.errors import InputError
from upheld.domain.evidence.terminal import without_escapes
from upheld.domain.ranking.dates import is_day_first, read_date
from upheld.domain.ranking.outcomes import AgentOutcome

MAX_OUTCOMES = 1_000_000
MAX_AGENTS = 10_000

# The later lines of each are what people and spreadsheets write in other languages.
_SUCCESSES = (
    *("true", "t", "yes", "y", "pass", "passed", "success", "ok", "resolved", "upheld", "✓", "✔"),
    *("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "истина", "ja", "oui", "是"),
    *("通过", "通過", "成功", "合格", "正确", "正確", "真"),
)
_FAILURES = (
    *("false", "f", "no", "n", "fail", "failed", "failure", "unresolved", "refuted", "✗", "✘"),
    *("falsch", "faux", "falso", "onwaar", "ложь", "nein", "non", "否"),
    *("失败", "失敗", "未通过", "未通過", "不通过", "不通過", "不合格", "假"),
)
# A run that was never scored shows nothing of the agent, for or against.
_UNSCORED = (
    *("", "-", "?", "unknown", "n/a", "#n/a", "na", "<na>", "nan", "null", "none"),
    *("timeout", "time out", "timed out", "error", "errored", "crash", "crashed", "aborted"),
    *("skip", "skipped", "cancelled", "canceled", "pending", "running", "not run", "unscored"),
    *("未知", "超时", "超時", "出错", "异常", "跳过"),
)
_MEANINGS: dict[str, bool | None] = (
    dict.fromkeys(_SUCCESSES, True) | dict.fromkeys(_FAILURES, False) | dict.fromkeys(_UNSCORED)
)
_UNSCORED_WITH_CAUSE = re.compile(r"(?:error|timeout|timed out) ?[:(]")
_ONE_OR_ZERO = re.compile(r"([01])(?:[.,]0+)?")
_UNDECODED = re.compile("[\ud800-\udfff]")
_INVISIBLE = re.compile("[\0\u200b\ufeff]")
_SAVE_AS = "Save the file as CSV UTF-8."
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SHOWN = 40  # characters of a value that is refused


class OutcomeFile(NamedTuple):
    outcomes: list[AgentOutcome]
    unscored: dict[str, int]  # how many rows of each agent were left out


Row = tuple[int, str, str, str, str]  # its number, then agent, task, success and time

# Of a column's names, the earliest that a file has is the one read.
_NAMES = {
    "agent": ("agent", "agent_name", "agent_id", "model", "智能体", "模型"),
    "task": ("task", "task_id", "task_name", "instance_id", "任务"),
    "success": ("success", "passed", "resolved", "outcome", "result", "status", "结果", "状态"),
    "time": ("time", "timestamp", "date", "时间", "日期"),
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


def read_outcomes(content: bytes, name: str, *, timed: bool = True) -> OutcomeFile:
    """Read CSV, JSON Lines or a JSON array. Unless `timed`, the times are left unread."""
    if content.startswith(_WORKBOOKS):
        raise InputError(f"{name} is a workbook or an archive. {_SAVE_AS}")
    try:
        # Bytes of another code page do no harm until they are in an agent's name.
        text = content.decode(json.detect_encoding(content), "surrogateescape")
        return _outcomes(rows_of(text), timed)
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is cut short, or is not text. {_SAVE_AS}") from error
    except RowError as error:
        raise InputError(f"{name}, {error}") from error


def look_alikes(names: Iterable[str]) -> list[list[str]]:
    """Names that differ only in case, width, spacing or a full stop: perhaps one agent's."""
    groups: dict[str, list[str]] = {}
    for name in sorted(names):
        groups.setdefault(re.sub(r"[ _-]|\.$", "", normalize("NFKC", name).casefold()), []).append(
            name
        )
    return [group for group in groups.values() if len(group) > 1]


def _outcomes(rows: Iterable[Row], timed: bool) -> OutcomeFile:
    # Cells repeat, so each spelling is read once, and equal names share one string.
    agent_of, task_of, success_of = cache(_agent), cache(_task), cache(_success)
    outcomes: list[AgentOutcome] = []
    agents = set()
    unscored = Counter[str]()
    dated = []
    for number, agent, task, success, time in rows:
        try:
            name, succeeded = agent_of(agent), success_of(success)
        except InputError as error:
            if not (agent + task + success).strip():
                continue
            raise RowError(number, error) from error
        agents.add(name)
        if len(agents) > MAX_AGENTS:
            raise RowError(number, f"this is over the limit of {MAX_AGENTS:,} agents.")
        if len(outcomes) == MAX_OUTCOMES:
            raise RowError(number, f"this is over the limit of {MAX_OUTCOMES:,} outcomes.")
        if succeeded is None:
            unscored[name] += 1
        else:
            if timed and time.strip():
                dated.append((len(outcomes), number, time))
            outcomes.append(AgentOutcome(name, task_of(task), succeeded))

    # Any date in the column may be the one that shows whether the day comes first.
    day_first = is_day_first({time for _, _, time in dated})
    date_of = cache(read_date)
    for index, number, time in dated:
        try:
            outcomes[index] = AgentOutcome(*outcomes[index][:3], date_of(time, day_first))
        except InputError as error:
            raise RowError(number, error) from error
    return OutcomeFile(outcomes, dict(unscored))


def _agent(cell: str) -> str:
    if not (name := _tidied(cell)):
        raise InputError("the agent is empty. Name one in every row.")
    if _UNDECODED.search(name):
        raise InputError(f"the agent's name is not in UTF-8. {_SAVE_AS}")
    return name


def _task(cell: str) -> str | None:
    return _tidied(cell) or None


def _tidied(cell: str) -> str:
    """Names that look the same are the same, or one agent's record would be split in two."""
    visible = _INVISIBLE.sub("", without_escapes(cell))
    return normalize("NFC", " ".join(visible.split()))


def _success(cell: str) -> bool | None:
    word = normalize("NFKC", _tidied(cell)).casefold()
    if (spaced := re.sub(r"(?<=\w)[_-](?=\w)", " ", word)) in _MEANINGS:
        return _MEANINGS[spaced]
    if digit := _ONE_OR_ZERO.fullmatch(word):
        return digit[1] == "1"
    if _UNSCORED_WITH_CAUSE.match(spaced):
        return None
    found = repr(cell.strip()[:_SHOWN])
    raise InputError(
        f"success is {found}. Write true or false, yes or no, pass or fail, 1 or 0,"
        " or unknown to leave the row out."
    )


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
