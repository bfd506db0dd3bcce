"""What reviewers say of particular lines, gathered as the comments of a code review."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from attrs import evolve, frozen

from upheld.domain.maip.fold.round import FiledPosition
from upheld.domain.verdicts import Verdict

_MOST_OF_ONE_REVIEWER = 30


@frozen(kw_only=True)
class Comment:
    file: str
    line: int | None
    text: str
    by: tuple[str, ...]


def comments_of(positions: Iterable[FiledPosition], changed: Collection[str] = ()) -> list[Comment]:
    """By file and line. The same words on one place are one comment, however they are spelt."""
    merged: dict[tuple[str, int, str], Comment] = {}
    for position in positions:
        said = [*_listed_in(position.payload)] or [*_cited_against(position)]
        for cited, line, text in said[:_MOST_OF_ONE_REVIEWER]:
            file = _path_of(cited, changed)
            key = (file, line, _bare(text))
            first = merged.get(key) or Comment(file=file, line=line or None, text=text, by=())
            merged[key] = evolve(first, by=tuple(sorted({*first.by, position.agent})))
    return [merged[key] for key in sorted(merged)]


def _path_of(cited: str, changed: Collection[str]) -> str:
    """Reviewers also give a changed file's absolute path, or its name in the diff."""
    path = cited.strip("` ").removeprefix("./")
    if path in changed or not path.startswith(("/", "a/", "b/")):
        return path
    return max((each for each in changed if path.endswith(f"/{each}")), key=len, default=path)


def _bare(text: str) -> str:
    """Without case, spacing, backticks or a full stop. Other marks may be code, so they stay."""
    return " ".join(text.casefold().replace("`", "").split()).rstrip(".。")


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
