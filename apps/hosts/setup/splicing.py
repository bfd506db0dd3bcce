"""Adding to and removing from a JSON text, leaving every other character as it is.

A settings file is written by hand and kept in git, so loading and dumping it would undo its
author's layout. The text must be valid JSON, but for comments, which are all kept. A route lists
the keys and indexes down to a value.
"""

import json
import re
from itertools import pairwise
from typing import Any, NamedTuple

from upheld.domain.documents import STRING_OR_COMMENT, without_comments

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
    _, members, closing = _container(text, route)
    indented = re.search(r"^[ \t]+(?=\S)", text, re.MULTILINE)
    step = indented[0] if indented else "  "
    newline = "\r\n" if "\r\n" in text else "\n"
    outer = newline + step * len(route)
    inner = outer + step
    label = "" if key is None else f"{json.dumps(key)}: "
    member = inner + label + json.dumps(value, indent=step).replace("\n", inner)
    place = len(text[:closing].rstrip())  # after any comment on the last member
    if not members:
        return text[:place] + member + outer + text[closing:]
    end = members[-1].end
    return f"{text[:end]},{text[end:place]}{member}{text[place:]}"


def removed(text: str, route: Route) -> str:
    """Without the value at `route`. It undoes `appended`."""
    container = _container(text, route[:-1])
    opening, members, closing = container
    place = container.position(route[-1])
    if len(members) == 1:
        return _cut(text, opening + 1, closing)
    if place == 0:
        return _cut(text, members[0].start, members[1].start)
    return _cut(text, members[place - 1].end, members[place].end)


def _cut(text: str, start: int, end: int) -> str:
    """Of what lies between, only the comments stay, each with the space before it."""
    pieces, previous = [], start
    for found in STRING_OR_COMMENT.finditer(text, start, end):
        if found["comment"]:
            gap = text[previous : found.start()]
            pieces.append(gap[len(gap.rstrip()) :] + found[0])
        previous = found.end()
    result, newline = [text[:start]], "\r\n" if "\r\n" in text else "\n"
    for comment, following in pairwise([*pieces, text[end:]]):
        would_swallow = comment.lstrip().startswith("//") and not re.match(
            r"[ \t]*\r?\n", following
        )
        result.append(comment + newline if would_swallow else comment)
    return "".join(result) + text[end:]


def _container(text: str, route: Route) -> _Container:
    text = without_comments(text)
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
