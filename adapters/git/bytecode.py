"""Python's bytecode cache trusts a source's size, and its date in whole seconds."""

import os
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

_HEADER = struct.Struct("<4xIII")  # flags, and then the source's date and size
_BY_DATE, _NEVER_CHECKED = 0, 1


def remove_misleading(sources: Iterable[str]) -> bool:
    """Delete the bytecode that Python would load, though its source was written since."""
    has_removed = False
    for source, compiled in _compiled_from(sources):
        with suppress(OSError, struct.error):
            if _is_misleading(compiled, os.stat(source)):
                os.unlink(compiled)
                has_removed = True
    return has_removed


def _compiled_from(sources: Iterable[str]) -> Iterator[tuple[str, str]]:
    by_folder = defaultdict(set)
    for folder, name in map(os.path.split, sources):
        by_folder[folder].add(name)
    prefix = os.environ.get("PYTHONPYCACHEPREFIX")
    for folder, names in by_folder.items():
        cache = f"{prefix}{folder}" if prefix else f"{folder}/__pycache__"
        with suppress(OSError):
            for name in os.listdir(cache):
                if name.endswith(".pyc") and (source := f"{name.partition('.')[0]}.py") in names:
                    yield f"{folder}/{source}", f"{cache}/{name}"


def _is_misleading(compiled: str, source: os.stat_result) -> bool:
    """No tool can set back the date of a file's last change, as it can that of its content."""
    if os.stat(compiled).st_mtime_ns > source.st_ctime_ns or not os.path.isfile(compiled):
        return False
    with open(compiled, "rb") as file:
        flags, *noted = _HEADER.unpack(file.read(_HEADER.size))
    now = [int(source.st_mtime) & 0xFFFFFFFF, source.st_size & 0xFFFFFFFF]
    return bool(flags == _NEVER_CHECKED or (flags == _BY_DATE and noted == now))
