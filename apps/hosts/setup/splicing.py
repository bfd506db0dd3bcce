"""Adding to and removing from a JSON text, leaving every other character as it is.

A settings file is written by hand and kept in git, so loading and dumping it would undo its
author's layout. The text must be valid JSON. A route lists the keys and indexes down to a value.
"""

import json
import re
from typing import Any, NamedTuple

Route = tuple[str | int, ...]

_DECODER = json.JSONDecoder()
_BETWEEN_TOKENS = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    name: str | int
    start: int
    value_start: int
    end: int


class _Container(NamedTuple):
    opening: int
    members: list[_Member]
    closing: int

    def position(self, name: str | int) -> int:
        """Of a repeated key the last counts, as it does for a parser."""
        return max(place for place, member in enumerate(self.members) if member.name == name)


def appended(text: str, route: Route, value: Any, key: str | None = None) -> str:
    """With `value` at the end of the array at `route`, or under `key` if that is an object."""
    opening, members, closing = _container(text, route)
    indented = re.search(r"^[ \t]+(?=\S)", text, re.MULTILINE)
    step = indented[0] if indented else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    outer = newline + step * len(route)
    inner = outer + step
    label = "" if key is None else f"{json.dumps(key)}: "
    member = inner + label + json.dumps(value, indent=step).replace("\n", inner)
    if not members:
        return text[: opening + 1] + member + outer + text[closing:]
    return f"{text[: members[-1].end]},{member}{text[members[-1].end :]}"


def removed(text: str, route: Route) -> str:
    """Without the value at `route`. It undoes `appended`."""
    container = _container(text, route[:-1])
    opening, members, closing = container
    place = container.position(route[-1])
    if len(members) == 1:
        return text[: opening + 1] + text[closing:]
    if place == 0:
        return text[: members[0].start] + text[members[1].start :]
    return text[: members[place - 1].end] + text[members[place].end :]


def _container(text: str, route: Route) -> _Container:
    container = _scan(text, _next_token(text, 0))
    for name in route:
        container = _scan(text, container.members[container.position(name)].value_start)
    return container


def _scan(text: str, opening: int) -> _Container:
    members: list[_Member] = []
    start = _next_token(text, opening + 1)
    while text[start] not in "]}":
        name, value_start = len(members), start
        if text[opening] == "{":
            name, after_key = _DECODER.raw_decode(text, start)
            value_start = _next_token(text, after_key)
        _, end = _DECODER.raw_decode(text, value_start)
        members.append(_Member(name, start, value_start, end))
        start = _next_token(text, end)
    return _Container(opening, members, start)


def _next_token(text: str, start: int) -> int:
    gap = _BETWEEN_TOKENS.match(text, start)
    return gap.end() if gap else start
