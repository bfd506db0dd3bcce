"""What reviewers say of particular lines, gathered as the comments of a code review."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from attrs import frozen

from upheld.domain.maip.fold.round import FiledPosition
from upheld.domain.verdicts import Verdict

_MOST_OF_ONE_REVIEWER = 30


@frozen(kw_only=True)
class Comment:
    file: str
    line: int | None
    text: str
    by: tuple[str, ...]


def comments_of(positions: Iterable[FiledPosition]) -> list[Comment]:
    """By file and line. The same words from several reviewers are one comment."""
    authors: dict[tuple[str, int, str], list[str]] = {}
    for position in positions:
        said = [*_listed_in(position.payload)] or [*_cited_against(position)]
        for comment in dict.fromkeys(said[:_MOST_OF_ONE_REVIEWER]):
            authors.setdefault(comment, []).append(position.agent)
    return [
        Comment(file=file, line=line or None, text=text, by=tuple(sorted(names)))
        for (file, line, text), names in sorted(authors.items())
    ]


def _listed_in(payload: dict[str, Any]) -> Iterator[tuple[str, int, str]]:
    findings = payload.get("findings")
    for finding in findings if isinstance(findings, list) else ():
        match finding:
            case {"file": str(file), "text": str(text)} if text.strip():
                line = re.match(r"\d{1,9}", str(finding.get("line")))
                yield file, int(line[0]) if line else 0, text


def _cited_against(position: FiledPosition) -> Iterator[tuple[str, int, str]]:
    """One that objects and lists no finding has its reason put on the first line that it cites."""
    if position.verdict not in (Verdict.FAIL, Verdict.CONDITIONAL):
        return
    for ref in position.payload.get("evidence_refs") or ():
        if place := re.match(r"`?([^\s:`]+):(\d{1,9})\b", str(ref)):
            yield place[1], int(place[2]), str(position.payload.get("rationale", ""))
            return
