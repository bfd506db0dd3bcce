"""Small turns of phrase that messages share."""

from collections.abc import Iterable, Sequence

from upheld.domain.canonical import escaped


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(names: Sequence[str], most: int = 8) -> str:
    """The first few names, and how many more there are."""
    shown = ", ".join(escaped(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def duration(seconds: float) -> str:
    for unit, size in (("d", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.3g} s"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """What to say after "there is no such thing"."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower(), by_lower, n=1):
        return f"Did you mean `{by_lower[close[0]]}`?"
    return f"Choose from: {listed(list(by_lower.values()), 20)}." if by_lower else "There are none."
