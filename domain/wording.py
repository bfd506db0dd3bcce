"""Small turns of phrase that messages share, and spans of time as people write them."""

import re
from collections.abc import Collection, Iterable, Sequence
from posixpath import commonpath, dirname

from upheld.domain.canonical import escaped

# Control characters could move the cursor, and bidirectional ones reorder what is read.
_CONTROLS = {
    code: ascii(chr(code)).strip("'")
    for code in (*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A))
    if chr(code) not in "\n\t"
}
_CHARS_QUOTED = 200
_SECONDS_IN = {
    name: seconds
    for seconds, names in {
        1: ("", "s", "sec", "secs", "second", "seconds"),
        60: ("m", "min", "mins", "minute", "minutes"),
        3_600: ("h", "hour", "hours"),
        86_400: ("d", "day", "days"),
        7 * 86_400: ("w", "week", "weeks"),
        365 * 86_400: ("y", "year", "years"),
    }.items()
    for name in names
}


def printable(text: str) -> str:
    """Text that a terminal will show, and not obey."""
    return escaped(text).translate(_CONTROLS)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(names: Sequence[str], most: int = 8, *, of: int = 0) -> str:
    """The first few names, and how many more there are. They may be only some `of` a number."""
    shown, total = ", ".join(escaped(name) for name in names[:most]), max(len(names), of)
    return shown if len(names) <= most else f"{shown} and {total - most:,} more"


def quoted(words: str) -> str:
    """Somebody's words, on one short line."""
    return '"' + " ".join(words.split())[:_CHARS_QUOTED] + '"'


def titled(title: str) -> str:
    """A test's title within a sentence. One of several words needs quotes to show where it ends."""
    return f'"{title}"' if " " in title else title


def own_name(title: str) -> str:
    """A test's name, without its file, its groups or the label of one of its cases."""
    return re.split(" > |::", re.sub(r"(?<=\w)\[.*\]$", "", title))[-1]


def duration(seconds: float) -> str:
    for unit, size in (("d", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.3g} s"


def size_in_words(size: int) -> str:
    for unit, bytes_in_it in (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)):
        if size >= bytes_in_it:
            return f"{size / bytes_in_it:.1f} {unit}".replace(".0 ", " ")
    return counted(size, "byte")


def span_seconds(text: str) -> float | None:
    """The length of a span such as `15m` or `2 weeks`, or None. A bare number is in seconds."""
    span = re.fullmatch(r"(\d+(?:\.\d+)?) *([a-z]*)(?: ago)?", text.strip().lower())
    if span is None or span[2] not in _SECONDS_IN:
        return None
    return float(span[1]) * _SECONDS_IN[span[2]]


def suggestion(word: str, choices: Iterable[str]) -> str:
    """What to say after "there is no such thing"."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower(), by_lower, n=1):
        return f"Did you mean `{by_lower[close[0]]}`?"
    return f"Choose from: {listed(list(by_lower.values()), 20)}." if by_lower else "There are none."


def as_folders(paths: Collection[str]) -> list[str]:
    """For a short line: several files in one top folder are told as the folder that holds them."""
    by_top: dict[str, list[str]] = {}
    for path in paths:
        by_top.setdefault(path.partition("/")[0], []).append(path)
    return [
        files[0] if len(files) == 1 else f"{commonpath([dirname(each) for each in files])}/"
        for files in by_top.values()
    ]
