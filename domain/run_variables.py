"""Variables that make a tool really run its jobs, and tell what they did.

The tap's recorder sets them too, so this module imports next to nothing.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

_GO_SETTINGS = ("Library/Application Support/go/env", ".config/go/env")  # from the home folder


class RunVariable(NamedTuple):
    name: str
    value: str
    holds_options: bool = False  # the value is added to the user's, unless that has this option


def values_for(
    wanted: Iterable[RunVariable],
    environment: Mapping[str, str],
    text_of: Callable[[str], str | None],
) -> dict[str, str]:
    """What to set on top of the environment. `text_of` reads a file by its absolute path."""
    values: dict[str, str] = {}
    for name, value, holds_options in wanted:
        if not holds_options:
            values[name] = value
            continue
        given = values.get(name) or environment.get(name, "")
        if name == "GOFLAGS" and not given:
            given = _saved_go_flags(environment, text_of)
        if value.partition("=")[0] not in re.split(r"[= ]", given):
            values[name] = f"{given} {value}".strip()
    return values


def _saved_go_flags(environment: Mapping[str, str], text_of: Callable[[str], str | None]) -> str:
    """What `go env -w` stored, which the variable would hide."""
    if "GOENV" in environment:
        places = [environment["GOENV"]]
    elif "XDG_CONFIG_HOME" in environment:
        places = [f"{environment['XDG_CONFIG_HOME']}/go/env"]
    else:
        places = [f"{environment.get('HOME', '')}/{each}" for each in _GO_SETTINGS]
    saved = re.search(r"(?m)^GOFLAGS=(.*)", "\n".join(text_of(each) or "" for each in places))
    return saved[1] if saved else ""
