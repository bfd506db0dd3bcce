"""What went wrong in a failing run, and whether any of it was not already known."""

import re
from collections.abc import Sequence

from attrs import frozen

from upheld.domain.evidence.record import TAIL_CHARS, TAIL_LINES, Counts, Evidence

# How compilers and linters point at a place: `a.py:3:1: text`, `a.ts(3,1): text`, `--> a.rs:3`.
_DIAGNOSTIC = re.compile(r"\s*(?:--> )?([^\s:(]+)[:(]\d+(.*)")
# How other programs announce a failure.
_ANNOUNCEMENT = (
    r"\b(?:FAIL(?:ED|URE)?|ERROR|not ok|panicked)\b|[✗✘✕✖●]|^\s*\d+\) |^E  |(?:Error|\berror)[:\[ ]"
)
_LINE_CHARS = 500


@frozen
class _Failures:
    names: frozenset[str]
    total: int | None
    all_named: bool


def has_grown(now: Evidence, known: Sequence[Evidence]) -> bool:
    """Whether `now` fails in a way that none of the `known` failing runs did.

    Names decide where the known runs gave them all, and totals where they did not.
    """
    if not known:
        return True
    current, earlier = _failures(now), [_failures(evidence) for evidence in known]
    names = frozenset().union(*(failures.names for failures in earlier))
    if all(failures.all_named for failures in earlier) and current.names - names:
        return True
    totals = [failures.total for failures in earlier if failures.total is not None]
    if current.total is None or not totals:
        # Tests that used to be counted, and now do not even load, have got worse.
        return bool(totals) and not _counts(now) and any(map(_counts, known))
    return current.total > max(*totals, len(names))


def recurs(now: Evidence, old: Evidence) -> bool:
    """Whether `now` could be the `old` failure. Where that counted tests, `has_grown` tells."""
    if _counts(old) or _counts(now):
        return bool(_counts(old))
    was, found = (
        {re.sub(r"\d+", "", line) for line in telling_lines(run.tail)} for run in (old, now)
    )
    return found <= was


def explained(counts: Counts | None, most: int) -> list[str]:
    """A line for each of the first failing tests of which more than the name is known."""
    return [
        each.id + (each.place and f" ({each.place})") + (each.assertion and f": {each.assertion}")
        for each in (counts.failures[:most] if counts else ())
    ]


def telling_lines(output: str) -> list[str]:
    lines = (line[:_LINE_CHARS] for line in output.splitlines())
    return [line for line in lines if re.search(_ANNOUNCEMENT, line) or _is_diagnostic(line)]


def _is_diagnostic(line: str) -> bool:
    place = _DIAGNOSTIC.match(line)
    return place is not None and "." in place[1]  # a file, and not the hour of a log line


def _counts(evidence: Evidence) -> Counts | None:
    """A run that crashed before any test failed has told no more than one that counts nothing."""
    counts = evidence.counts
    return None if counts and counts.unfinished and not counts.failed else counts


def _failures(evidence: Evidence) -> _Failures:
    if counts := _counts(evidence):
        names = frozenset(counts.failing)
        return _Failures(names, counts.failed, len(names) >= counts.failed)
    lines = evidence.tail.splitlines()
    # Numbers are left out, because an edit above an old fault moves it.
    places = [re.sub(r"\d+", "", m[1] + m[2]) for m in map(_DIAGNOSTIC.match, lines) if m]
    whole = bool(places) and len(lines) < TAIL_LINES and len(evidence.tail) < TAIL_CHARS
    return _Failures(frozenset(places), len(places) if whole else None, whole)
