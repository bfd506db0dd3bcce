"""The first look for shortcuts: a plain search of the added lines.

It runs at every stop, so nothing is parsed or imported until a line gives a clue.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from upheld.domain.canonical import escaped
from upheld.domain.files import JAVASCRIPT, is_golden, is_test_file, is_vendored
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import listed

Versions = Mapping[str, tuple[bytes | None, bytes | None]]  # before and after; None is no file
TestsOf = Callable[[str], Iterable[bytes]]  # the tests near a source file, before the change

MAX_FINDINGS = 50
_MOST_TEST_FILES = 20
_LONGEST_LINE = 2000  # a file with a longer one is minified or generated

_GENERATED = rb"(?i)@generated|do not edit|auto-?generated"
_CLUES = (
    rb"(?i)noqa|ignore|disable|nolint|nosec|nocheck|expect|allow\(|assert|require\.|raises|patch"
    rb"|mock|stub|spyon|setattr|except|catch|suppress|err|todo|fixme|implement|placeholder|test"
    rb"|jest|\bif\b|\bcase\b|==|=>|\d\.\d|\de-\d|places|decimal|delta|tol|\bpass\b|\b_\b|\.ok\("
    rb"|unwrap_or|lambda|func ?\(|\bfn\b|applyfunc|\b(abs|rel|eps)|= \|"
)


def may_hold_shortcut(path: str) -> bool:
    return (_is_code(path) or is_golden(path)) and not is_vendored(path)


def find_shortcuts(versions: Versions, tests_of: TestsOf) -> tuple[Finding, ...]:
    found: list[Finding] = []
    code = {}
    for path, (before, after) in sorted(versions.items()):
        old, new = before or b"", after or b""
        if old == new or not may_hold_shortcut(path):
            continue
        if is_golden(path):
            found += _rewritten(path, old, new)
        elif _is_handwritten(old) and _is_handwritten(new):
            code[path] = old, new
    if suspects := [path for path, (old, new) in code.items() if _has_clue(old, new)]:
        from upheld.domain.change.shortcuts.finding import shortcuts_in  # slow to import

        found += shortcuts_in(code, suspects, tests_of)
    return tuple(found[:MAX_FINDINGS])


def not_searched(paths: Sequence[str]) -> Finding:
    named = listed([*map(escaped, paths)], 3)
    reason = f"Too large or too slow to read, so not examined in full: {named}."
    return Finding(kind=FindingKind.NOT_SEARCHED, reason=reason, names=tuple(paths))


def tests_near(source: str, paths: Iterable[str]) -> list[str]:
    """The test files most likely to test a source file: those named after it, then the closest."""
    stem = posixpath.basename(source).partition(".")[0]

    def distance(path: str) -> tuple[bool, int]:
        return stem not in posixpath.basename(path), -len(posixpath.commonprefix([source, path]))

    return sorted(filter(is_test_file, filter(_is_code, paths)), key=distance)[:_MOST_TEST_FILES]


def _is_code(path: str) -> bool:
    return path.endswith((".py", ".go", ".rs", *JAVASCRIPT))


def _is_handwritten(content: bytes) -> bool:
    is_minified = any(len(line) > _LONGEST_LINE for line in content.split(b"\n"))
    return not is_minified and not re.search(_GENERATED, content[:500])


def _has_clue(old: bytes, new: bytes) -> bool:
    added = Counter(new.splitlines()) - Counter(old.splitlines())
    return bool(added and re.search(_CLUES, b"\n".join(added)))


def _rewritten(path: str, old: bytes, new: bytes) -> Iterator[Finding]:
    """A golden file that only gains lines, or is only laid out anew, still expects what it did."""
    words = iter(new.replace(b",", b" ").split())
    if new and not all(word in words for word in old.replace(b",", b" ").split()):
        lines = new.splitlines()
        pairs = enumerate(zip(old.splitlines(), lines, strict=False), start=1)
        yield Finding(
            kind=FindingKind.GOLDEN_REWRITTEN,
            file=escaped(path),
            line=next((number for number, (was, now) in pairs if was != now), len(lines)),
            reason="A golden file was rewritten, so its test now expects something else.",
        )
