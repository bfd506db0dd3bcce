"""Comparing the tests of a tree with what they were."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from upheld.domain.canonical import escaped
from upheld.domain.change.weakening.paths import bears_on_tests, is_too_large, may_matter
from upheld.domain.contracts.model import Check
from upheld.domain.errors import TreeGoneError
from upheld.engine.context import Context


class Comparison(NamedTuple):
    weakened: Mapping[tuple[str, str, str], str]  # a phrase for each kind, path and detail
    changed: Sequence[str]  # test files that were added or changed
    unread: Sequence[str]  # paths that could not be compared, being too large or not here


def compare_tests(
    context: Context, checks: Sequence[Check], origins: Mapping[str, str], tree: str
) -> Comparison:
    """`origins` gives, for each changed path, the tree that has its earlier content."""
    before, after, unread = {}, {}, []
    for path, origin in origins.items():
        if not bears_on_tests(path, checks):
            continue
        try:
            old, new = context.workspace.read(origin, path), context.workspace.read(tree, path)
        except TreeGoneError:
            unread.append(escaped(path))
            continue
        if old == new:
            continue
        versions = (old or b"", new or b"")
        if any(is_too_large(path, content) for content in versions):
            if any(may_matter(path, content) for content in versions):
                unread.append(escaped(path))
            continue
        if old is not None:
            before[path] = old
        if new is not None:
            after[path] = new
    if not before and not after:
        return Comparison({}, (), unread)
    from upheld.domain.change.weakening.finding import (  # slow to import
        changed_tests,
        find_weakening,
    )

    weakened = {
        (each.kind.value, each.path, each.detail): escaped(
            f"{each.path}: {each.detail.rstrip('.')}"
        )
        for each in find_weakening(before, after, checks)
    }
    return Comparison(weakened, changed_tests(before, after), unread)
