"""Dates and periods as people and spreadsheets write them. A time with no zone is in UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from upheld.domain.errors import InputError
from upheld.domain.wording import span_seconds

_NUMERIC = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_CLOCK = re.compile(
    r"(?:[\s,]+|T)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r"\s*(?P<half>[AP]M)?\s*(?:UTC|GMT)?(?P<zone>Z|[-+][\d:]+)?$"
)
_ORDINAL = re.compile(r"(?<=\d)(?:ST|ND|RD|TH)\b")
_WEEKDAY = re.compile(r"^(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*")
_SPELLINGS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_NUMBER_AND_WORD = re.compile(r"\d+(?:\.\d+)? *[a-z]+(?: ago)?", re.IGNORECASE)
_MONTHS = 12
_LONGEST = 64

_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# A count is told by its digits: a spreadsheet's days, Unix seconds or Unix milliseconds.
_COUNTS = {
    5: (datetime(1899, 12, 30, tzinfo=UTC), timedelta(days=1)),
    10: (_UNIX_EPOCH, timedelta(seconds=1)),
    13: (_UNIX_EPOCH, timedelta(milliseconds=1)),
}
_COUNT = re.compile(r"(\d+)(?:[.,]\d+)?")


def read_span(text: str) -> timedelta:
    with suppress(OverflowError):
        if length := timedelta(seconds=span_seconds(text) or 0):
            return length
    raise InputError(f"{text!r} is not a span of time. Write it like 15m, 12h, 30d or 2w.")


def read_moment(text: str, now: datetime) -> datetime:
    """A date, or a span back from now. A bare number is a date, so here a span needs its unit."""
    if not _NUMBER_AND_WORD.fullmatch(text.strip()):
        return read_date(text)
    try:
        return now - read_span(text)
    except OverflowError as error:
        raise InputError(f"{text!r} goes back before the year 1. Give a shorter span.") from error


def is_day_first(texts: Iterable[str]) -> bool | None:
    """What a column's dates show of their order. None if they show neither, or both."""
    orders = {_own_order(found) for text in texts if (found := _NUMERIC.match(text.strip()))}
    orders.discard(None)
    return orders.pop() if len(orders) == 1 else None


def read_date(text: str, day_first: bool | None = None) -> datetime:
    text = text.strip()
    if len(text) <= _LONGEST:
        with suppress(ValueError, OverflowError):
            moment = _moment(text.upper(), day_first)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    raise InputError(
        f"{text[:_LONGEST]!r} is not a date. Write it like 2026-03-01 or 2026-03-01 14:30."
    )


def _moment(text: str, day_first: bool | None) -> datetime:
    if (count := _COUNT.fullmatch(text)) and len(count[1]) in _COUNTS:
        epoch, unit = _COUNTS[len(count[1])]
        return epoch + unit * float(text.replace(",", "."))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if clock := _CLOCK.search(text):
        return datetime.combine(_day(text[: clock.start()], day_first), _time_of_day(clock))
    return datetime.combine(_day(text, day_first), time())


def _time_of_day(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = datetime.strptime(f"{hour} {clock['half']}", "%I %p").hour
    return time.fromisoformat(f"{hour:02}{clock['rest']}{clock['zone'] or ''}")


def _day(text: str, day_first: bool | None) -> date:
    if numeric := _NUMERIC.fullmatch(text):
        return _numeric_day(numeric, day_first)
    bare = _ORDINAL.sub("", _WEEKDAY.sub("", text))
    words = " ".join(re.findall(r"[A-Z]+|\d+", bare))
    for spelling in _SPELLINGS:
        with suppress(ValueError):
            return datetime.strptime(words, spelling).date()
    raise ValueError(text)


def _numeric_day(numeric: re.Match[str], day_first: bool | None) -> date:
    first, _, second, year = numeric.groups()
    if (own := _own_order(numeric)) is not None:
        day_first = own
    elif day_first is None and int(first) != int(second):
        raise InputError(
            f"{numeric[0]!r} is ambiguous: the day or the month could come first."
            " Write the year first, like 2026-03-01."
        )
    day, month = (first, second) if day_first else (second, first)
    spelling = "%d %m %y" if len(year) == 2 else "%d %m %Y"
    return datetime.strptime(f"{day} {month} {year}", spelling).date()


def _own_order(numeric: re.Match[str]) -> bool | None:
    first, separator, second, _ = numeric.groups()
    if int(second) > _MONTHS:
        return False
    # Where dates are written with dots, the day comes first.
    return True if int(first) > _MONTHS or separator == "." else None
