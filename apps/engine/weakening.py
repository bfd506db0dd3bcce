"""Comparing the tests of a tree with what they were."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from upheld.domain.canonical import escaped
from upheld.domain.contracts.model import Check
from upheld.domain.errors import TreeGoneError
from upheld.domain.weakening.paths import bears_on_tests
from upheld.engine.context import Context


class Comparison(NamedTuple):
    weakened: Mapping[tuple[str, str, str], str]  # a phrase for each kind, path and detail
    changed: Sequence[str]  # test files that were added or changed


def compare_tests(
    context: Context, checks: Sequence[Check], origins: Mapping[str, str], tree: str
) -> Comparison:
    """`origins` gives, for each changed path, the tree that has its earlier content."""
    before, after = {}, {}
    for path, origin in origins.items():
        if not bears_on_tests(path, checks):
            continue
        with suppress(TreeGoneError):
            old, new = context.workspace.read(origin, path), context.workspace.read(tree, path)
            if old is not None and old != new:
                before[path] = old
            if new is not None and old != new:
                after[path] = new
    if not before and not after:
        return Comparison({}, ())
    from upheld.domain.weakening.finding import changed_tests, find_weakening  # slow to import

    weakened = {
        (each.kind.value, each.path, each.detail): escaped(
            f"{each.path}: {each.detail.rstrip('.')}"
        )
        for each in find_weakening(before, after, checks)
    }
    return Comparison(weakened, changed_tests(before, after))
