"""Stored snapshots whose expected values changed."""

import re
from collections.abc import Iterator, Mapping

from upheld.domain.change.weakening.model import Weakening, WeakeningKind, text_of
from upheld.domain.change.weakening.paths import is_snapshot

# Jest, Vitest and node:test, then syrupy, keep many named snapshots in one file.
_HEADING = r"(?m)^(?:exports\[[`'\"]|# name: )(.+?)(?:[`'\"]\] =|$)"
_INSTA_HEADER = r"(?s)\A---\n.*?\n---\n"  # says where the assertion is, not what it expects


def rewritten(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> Iterator[Weakening]:
    """One that is only added or removed is silent: a removed test is reported by itself."""
    for path in sorted(filter(is_snapshot, before.keys() & after.keys())):
        old, new = _entries(before[path]), _entries(after[path])
        known = set(old.values())
        kept = set(new.values())
        for name, value in old.items():
            # Inserting a snapshot renumbers the later ones, whose values all remain.
            if new.get(name, value) != value and (value not in kept or kept <= known):
                detail = f"the snapshot {name}" if name else "the snapshot"
                yield Weakening(WeakeningKind.SNAPSHOT_REWRITTEN, path, f"{detail} was rewritten")


def _entries(content: bytes) -> dict[str, str]:
    whole, *parts = re.split(_HEADING, re.sub(_INSTA_HEADER, "", text_of(content)))
    if not parts:
        return {"": whole.strip()}
    return {name: value.strip() for name, value in zip(parts[::2], parts[1::2], strict=True)}
