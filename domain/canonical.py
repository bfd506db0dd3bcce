"""One spelling for each value, so that Python and Node hash and sign the same bytes."""

import re
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

import rfc8785


def canonical_json(value: Any) -> bytes:
    """The RFC 8785 bytes of a JSON value. Raises ValueError for a value that has none."""
    return rfc8785.dumps(value)


def digest(value: Any) -> str:
    """The SHA-256 of a JSON value's canonical bytes, in hex."""
    return sha256(canonical_json(value)).hexdigest()


def timestamp(moment: datetime) -> str:
    """A time as JavaScript's `toISOString()` writes it."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def escaped(name: str) -> str:
    r"""A name from the operating system, fit for JSON: bytes that are not UTF-8 become `\xNN`."""
    try:
        return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
    except UnicodeEncodeError:  # half of a surrogate pair, which JSON can spell and no name holds
        return name.encode(errors="backslashreplace").decode()


def can_be_os_name(text: str) -> bool:
    """Whether the operating system could take `text` as a path or an argument."""
    try:
        return b"\0" not in text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return False


def unescaped(name: str) -> str:
    """The operating system's name again."""
    return re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), name)
