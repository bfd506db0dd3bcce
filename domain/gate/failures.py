"""Whether a failing run holds anything that was not already known."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from upheld.domain.evidence.record import TAIL_CHARS, TAIL_LINES, Evidence

# How compilers and linters point at a place: `a.py:3:1: text`, `a.ts(3,1): text`, `--> a.rs:3`.
_DIAGNOSTIC = re.compile(r"\s*(?:--> )?([^\s:(]+)[:(]\d+(.*)")


class _Failures(NamedTuple):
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
        return bool(totals) and not now.counts and any(evidence.counts for evidence in known)
    return current.total > max(*totals, len(names))


def _failures(evidence: Evidence) -> _Failures:
    if counts := evidence.counts:
        names = frozenset(counts.failing)
        return _Failures(names, counts.failed, len(names) >= counts.failed)
    lines = evidence.tail.splitlines()
    # Numbers are left out, because an edit above an old fault moves it.
    places = [re.sub(r"\d+", "", m[1] + m[2]) for m in map(_DIAGNOSTIC.match, lines) if m]
    whole = bool(places) and len(lines) < TAIL_LINES and len(evidence.tail) < TAIL_CHARS
    return _Failures(frozenset(places), len(places) if whole else None, whole)
