"""Outcomes from a file of any source, and the periods that a user types to select them."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from unicodedata import normalize

from upheld.domain.errors import InputError
from upheld.domain.evidence.terminal import without_escapes
from upheld.domain.ranking.dates import is_day_first, read_date
from upheld.domain.ranking.outcomes import Outcome
from upheld.domain.ranking.rows import Row, RowError, rows_of

MAX_OUTCOMES = 1_000_000
MAX_AGENTS = 10_000

# The second line of each is what spreadsheets write in other languages.
_SUCCESSES = (
    *("true", "t", "yes", "y", "pass", "passed", "success", "ok", "resolved", "upheld", "✓", "✔"),
    *("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "истина", "ja", "oui", "是"),
)
_FAILURES = (
    *("false", "f", "no", "n", "fail", "failed", "failure", "unresolved", "refuted", "✗", "✘"),
    *("falsch", "faux", "falso", "onwaar", "ложь", "nein", "non", "否"),
)
_MEANINGS = dict.fromkeys(_SUCCESSES, True) | dict.fromkeys(_FAILURES, False) | {"unknown": None}
_ONE_OR_ZERO = re.compile(r"([01])(?:[.,]0+)?")
_UNDECODED = re.compile("[\ud800-\udfff]")
_INVISIBLE = re.compile("[\0\u200b\ufeff]")
_SAVE_AS = "Save the file as CSV UTF-8."
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SHOWN = 40  # characters of a value that is refused

_SPAN = re.compile(r"(\d+(?:\.\d+)?) *([a-z]+)(?: ago)?")
_UNITS = {
    name: length
    for length, names in {
        timedelta(minutes=1): ("min", "mins", "minute", "minutes"),
        timedelta(hours=1): ("h", "hour", "hours"),
        timedelta(days=1): ("d", "day", "days"),
        timedelta(weeks=1): ("w", "week", "weeks"),
        timedelta(days=365): ("y", "year", "years"),
    }.items()
    for name in names
}


def read_outcomes(content: bytes, name: str, *, timed: bool = True) -> list[Outcome]:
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
    """Names that differ only in case, spaces, hyphens and underscores: perhaps one agent's."""
    groups: dict[str, list[str]] = {}
    for name in sorted(names):
        groups.setdefault(re.sub(r"[ _-]", "", name.casefold()), []).append(name)
    return [group for group in groups.values() if len(group) > 1]


def read_span(text: str) -> timedelta:
    if span := _SPAN.fullmatch(text.strip().lower()):
        with suppress(KeyError, OverflowError):
            if length := float(span[1]) * _UNITS[span[2]]:
                return length
    raise InputError(f"{text!r} is not a span of time. Write it like 90min, 12h, 30d or 2w.")


def read_moment(text: str, now: datetime) -> datetime:
    """A date, or a span back from now."""
    if not _SPAN.fullmatch(text.strip().lower()):
        return read_date(text)
    try:
        return now - read_span(text)
    except OverflowError as error:
        raise InputError(f"{text!r} goes back before the year 1. Give a shorter span.") from error


def _outcomes(rows: Iterable[Row], timed: bool) -> list[Outcome]:
    # Cells repeat, so each spelling is read once, and equal names share one string.
    agent_of, task_of, success_of = cache(_agent), cache(_task), cache(_success)
    outcomes: list[Outcome] = []
    agents = set()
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
        if succeeded is not None:
            if timed and time.strip():
                dated.append((len(outcomes), number, time))
            outcomes.append(Outcome(name, task_of(task), succeeded))

    # Any date in the column may be the one that shows whether the day comes first.
    day_first = is_day_first({time for _, _, time in dated})
    date_of = cache(read_date)
    for index, number, time in dated:
        try:
            outcomes[index] = Outcome(*outcomes[index][:3], date_of(time, day_first))
        except InputError as error:
            raise RowError(number, error) from error
    return outcomes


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
    word = cell.strip().casefold()
    if word in _MEANINGS:
        return _MEANINGS[word]
    if digit := _ONE_OR_ZERO.fullmatch(word):
        return digit[1] == "1"
    found = repr(cell.strip()[:_SHOWN]) if word else "empty"
    raise InputError(
        f"success is {found}. Write true or false, yes or no, pass or fail, 1 or 0,"
        " or unknown to leave the row out."
    )
