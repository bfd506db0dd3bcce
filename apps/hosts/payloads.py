"""What the translators share: reading a payload or a transcript, and fitting a reply."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from upheld.domain.journal import events

MAX_CHARS = 10_000  # past this, Claude Code shows a file's path instead of the text
MAX_OUTPUT_BYTES = 64 << 20
MAX_TRANSCRIPT_BYTES = 16 << 20  # only its end is read
SECONDS_FOR_CHECKS = 540  # a stop hook is given 600, and is then ended without a word
SIGNALLED = 128  # above this, a shell's status may stand for a signal

Payload = Mapping[str, Any]


class Reply(NamedTuple):
    outputs: tuple[dict[str, Any], ...] = ()  # each is printed as a line of JSON
    error: str = ""
    exit_code: int = 0


def text(payload: Payload, field: str) -> str:
    """A field's text, with any half of a surrogate pair replaced. Empty if it has none."""
    value = payload.get(field)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def texts(payload: Payload, field: str) -> tuple[str, ...]:
    """The texts in a field's list."""
    value = payload.get(field)
    items = value if isinstance(value, list) else ()
    return tuple(each for each in items if isinstance(each, str) and each.isprintable())


def table(payload: Payload, field: str) -> Payload:
    """A field's object, which some hosts send as JSON in a string. Empty if it has none."""
    value = payload.get(field)
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    return value if isinstance(value, dict) else {}


def exit_code(value: object) -> int | None:
    """None unless it shows that the command reached its own end."""
    return value if type(value) is int and 0 <= value <= SIGNALLED else None


def call_id_of(*parts: str) -> str:
    """For a host that gives a call no id. A command's text may hold a secret, so it is hashed."""
    from hashlib import sha256

    return sha256("\0".join(parts).encode()).hexdigest()[:16]


def will_change(agent: events.Agent, folder: str, *paths: str) -> list[events.Event]:
    return [
        events.FileWillChange(agent, os.path.normpath(os.path.join(folder, os.path.expanduser(p))))
        for p in dict.fromkeys(paths)
        if p
    ]


def patched_paths(patch: str) -> list[str]:
    """The files that a call of `apply_patch` adds, edits, moves or deletes."""
    named = re.findall(r"(?m)^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", patch)
    return [path.strip() for path in named]


def saved_output(path: str) -> tuple[bytes, bool] | None:
    """Output that the host put in a file, and whether that is all of it."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return file.read(MAX_OUTPUT_BYTES), not file.read(1)
    return None


def newest_lines(transcript: str, holding: str) -> Iterator[Payload]:
    """The lines of a transcript that hold some text, newest first."""
    lines = []
    if os.path.isfile(transcript):
        with suppress(OSError), open(transcript, "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - MAX_TRANSCRIPT_BYTES))
            lines = file.read(MAX_TRANSCRIPT_BYTES).split(b"\n")
    for line in reversed(lines):
        if holding.encode() in line:
            with suppress(ValueError, RecursionError):
                if isinstance(entry := json.loads(line), dict):
                    yield entry


def newest_line_anywhere(
    transcript: str, holding: str, is_wanted: Callable[[Payload], object]
) -> Payload:
    """As the first of `newest_lines` that is wanted, however long ago it was written."""
    from mmap import ACCESS_READ, mmap

    with (
        suppress(OSError, ValueError),  # there is none, or it is empty
        open(transcript if os.path.isfile(transcript) else "", "rb") as file,
        mmap(file.fileno(), 0, access=ACCESS_READ) as content,
    ):
        start = len(content)
        while (found := content.rfind(holding.encode(), 0, start)) >= 0:
            start = content.rfind(b"\n", 0, found) + 1
            content.seek(start)
            with suppress(ValueError, RecursionError):
                if isinstance(entry := json.loads(content.readline()), dict) and is_wanted(entry):
                    return entry
    return {}


def refusal_of(answer: events.Answer) -> str:
    return answer.refusal and fitted(f"Upheld: {answer.refusal}")


def briefing_of(answer: events.Answer) -> str:
    return fitted("\n\n".join(answer.briefing)) if answer.briefing else ""


def notice_of(answer: events.Answer) -> str:
    return answer.for_the_person and fitted(answer.for_the_person)


def filled(**fields: Any) -> dict[str, Any]:
    """Those of the fields that are not empty."""
    return {name: value for name, value in fields.items() if value}


def fitted(words: str) -> str:
    """Safe to show, and within a client's limit, which is in UTF-16 units."""
    from upheld.domain.wording import printable  # most replies are empty

    units = printable(words).encode("utf-16-le")
    if len(units) <= 2 * MAX_CHARS:
        return units.decode("utf-16-le")
    return units[: 2 * (MAX_CHARS - 1)].decode("utf-16-le", errors="ignore") + "…"
