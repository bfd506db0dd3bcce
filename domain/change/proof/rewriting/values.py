"""What stands in a rewritten test, in any language."""

from hashlib import sha256

WRONG_TEXT = "not what is expected"


def wrong_number(right: float) -> float:
    """Beyond any sensible tolerance, and whole if the right one is."""
    return abs(right) * 7 + 7919


def alias_of(name: str) -> str:
    """It shares no word with the name, but for what a runner collects by."""
    return f"test_{sha256(name.encode(errors='replace')).hexdigest()[:8]}"
