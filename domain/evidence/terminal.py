"""What a person would see of text that was written for a terminal."""

import re

_ESCAPE = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[ -/]*+[0-~])"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+"


def without_escapes(text: str) -> str:
    return re.sub(_ESCAPE, "", text)


def visible_line(line: str) -> str:
    """The last thing drawn on a line: a carriage return starts it again."""
    drawn = line.rstrip("\r").rpartition("\r")[2]
    return drawn if drawn.isprintable() else re.sub(_CONTROL, "", drawn)


def visible_text(data: bytes) -> str:
    lines = without_escapes(data.decode(errors="replace")).split("\n")
    return "\n".join(map(visible_line, lines))
