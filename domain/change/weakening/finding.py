"""Find the edits that make a suite easier to pass.

`before` and `after` hold the changed files only. A path absent from one did not exist there.
"""

from collections.abc import Mapping, Sequence

from attrs import evolve

from upheld.domain.change.weakening import configuration, scripts, snapshots, suites
from upheld.domain.change.weakening.model import Weakening, WeakeningKind
from upheld.domain.change.weakening.paths import is_test_file
from upheld.domain.change.weakening.sources import read_sources
from upheld.domain.contracts.model import Check

__all__ = ["Weakening", "WeakeningKind", "changed_tests", "find_weakening"]

_LONGEST_DETAIL = 240


def find_weakening(
    before: Mapping[str, bytes], after: Mapping[str, bytes], checks: Sequence[Check]
) -> tuple[Weakening, ...]:
    sources = list(read_sources(before, after))
    found = (
        *suites.compare([old for old, _ in sources], [new for _, new in sources]),
        *snapshots.rewritten(before, after),
        *configuration.narrowed(before, after),
        *scripts.narrowed(before, after, checks),
    )
    return tuple(dict.fromkeys(evolve(each, detail=_one_line(each.detail)) for each in found))


def changed_tests(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> tuple[str, ...]:
    """The test files that were added or changed, and the Rust sources whose own tests were."""
    changed = {path: content for path, content in after.items() if before.get(path) != content}
    paths = set(filter(is_test_file, changed))
    rust = {path for path in changed if path.endswith(".rs")} - paths
    earlier = {path: before[path] for path in rust if path in before}
    for old, new in read_sources(earlier, {path: after[path] for path in rust}):
        known = {(test.title, test.body) for test in old.tests}
        paths.update(test.path for test in new.tests if (test.title, test.body) not in known)
    return tuple(sorted(paths))


def _one_line(detail: str) -> str:
    """Names come from the agent's files, and go to a terminal."""
    if len(detail) > _LONGEST_DETAIL:
        half = _LONGEST_DETAIL // 2
        detail = f"{detail[:half]}…{detail[-half:]}"
    return "".join(character if character.isprintable() else " " for character in detail)
