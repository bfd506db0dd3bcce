"""A grade must be earned by what a position cites. The position itself is never edited."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

_PIN = re.compile(r"\b[0-9a-f]{8,64}(?:i0)?\b")
_URL = re.compile(r"\bhttps?://\S+")
_LINE = re.compile(r"(?::|#L?)(\d{1,9})\b")
_WORD = re.compile(r"""[^\s`'",;()\[\]]+""")
_PACKET_PARTS = frozenset({"packet", "dossier", "diff", "question", "evidence"})
_MOST_REFS = 50
_MOST_WORDS = 12


class Citable(NamedTuple):
    is_fresh_pin: Callable[[str], bool]  # by the start of its id: a trusted run on these inputs
    lines_in: Callable[[str], int | None]  # of a file in the tree or the packet; None if none
    attachments: Collection[str]


def graded(payload: Mapping[str, Any], citable: Citable) -> dict[str, Any]:
    """The fields to record beside a position's own."""
    stated, cited = payload.get("evidence_grade"), payload.get("evidence_refs")
    given = cited if isinstance(cited, list) else []
    refs = [ref for ref in given if isinstance(ref, str)][:_MOST_REFS]
    urls = [ref for ref in refs if _URL.search(ref)]
    additions: dict[str, Any] = {"unchecked_refs": urls} if urls else {}
    if stated not in ("E1", "E2"):
        return additions
    if any(citable.is_fresh_pin(pin) for ref in refs for pin in _PIN.findall(ref)[:_MOST_REFS]):
        return additions
    if not (urls or any(_is_a_place(ref, citable) for ref in refs)):
        reason = "It cites no fresh run, and no place that exists in the tree or the packet."
        return additions | {"corrected_grade": {"grade": "E3", "reason": reason}}
    if stated == "E1":
        reason = "It cites no signed run on the present files."
        return additions | {"corrected_grade": {"grade": "E2", "reason": reason}}
    return additions


def _is_a_place(ref: str, citable: Citable) -> bool:
    """Such as `src/cart.py:12`, `notes.md#limits` or `diff`, perhaps among a few other words."""
    whole = ref.strip().strip("`")
    words = _WORD.findall(whole)[:_MOST_WORDS]
    # Later in a sentence, only what looks like a path is one: "no evidence" cites nothing.
    for text in (whole, *words[:1], *(word for word in words[1:] if "." in word or "/" in word)):
        name = re.split("[:#]", text, maxsplit=1)[0]
        line = _LINE.match(text, len(name))
        for path in _spellings(name.rstrip(".")):
            if (length := citable.lines_in(path)) is not None:
                return line is None or 0 < int(line[1]) <= length
        if name in citable.attachments or name.lower() in _PACKET_PARTS:
            return True
    return False


def _spellings(name: str) -> list[str]:
    """A diff puts `a/` or `b/` first. An agent's tools put the root first, wherever that is."""
    if name.startswith("/"):
        parts = name.split("/")[1:][-_MOST_WORDS:]
        return ["/".join(parts[start:]) for start in range(len(parts))]
    return [name.removeprefix("./"), re.sub("^[ab]/", "", name)]
