"""Read the tests of changed files, whatever their language."""

from collections.abc import Iterator, Mapping

from upheld.domain.change.weakening.languages import go, javascript, python, rust
from upheld.domain.change.weakening.model import Source, text_of
from upheld.domain.change.weakening.paths import JAVASCRIPT, is_test_support, may_hold_tests


def read_sources(
    before: Mapping[str, bytes], after: Mapping[str, bytes]
) -> Iterator[tuple[Source, Source]]:
    """Each file as it was and as it is. One that no runner collects has helpers only."""
    for path in sorted({*before, *after}):
        if may_hold_tests(path) or is_test_support(path):
            old, new = _read(path, text_of(before.get(path, b"")), text_of(after.get(path, b"")))
            if not may_hold_tests(path):
                old, new = Source((), old.helpers), Source((), new.helpers)
            yield old, new


def _read(path: str, old: str, new: str) -> tuple[Source, Source]:
    if path.endswith(".py"):
        was, now = python.parse(old), python.parse(new)
        if was and now:
            return python.read(path, was), python.read(path, now)
        return python.outline(path, old), python.outline(path, new)
    if path.endswith(JAVASCRIPT):
        return javascript.read(path, old), javascript.read(path, new)
    read = go.read if path.endswith(".go") else rust.read
    return read(path, old), read(path, new)
