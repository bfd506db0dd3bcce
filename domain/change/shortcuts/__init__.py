"""Edits that make a check pass without doing the work: those that a change brought in."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from upheld.domain.canonical import escaped
from upheld.domain.change.model import Change
from upheld.domain.change.shortcuts import in_source, in_tests
from upheld.domain.change.shortcuts.source import ShortcutCandidate, Source, SourceEdit, edit_of
from upheld.domain.files import (
    FileRole,
    is_golden,
    is_product,
    is_test_file,
    is_vendored,
    language_of,
    role_of,
)
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import listed

TestsOf = Callable[[str], Iterable[bytes]]  # the tests near a source file, before the change
Look = Callable[[Source], Iterable[ShortcutCandidate]]

MAX_FINDINGS = 50
_MOST_TEST_FILES = 20
_LANGUAGES = ("py", "js", "go", "rs")
# What these see in one version of a file is a shortcut only if the change leaves more of it.
_COUNTED: Sequence[Look] = (
    in_source.suppressions,
    in_source.empty_handlers,
    in_source.stubs,
    in_source.runner_checks,
    in_tests.mocked_subjects,
)


def may_hold_shortcut(path: str) -> bool:
    """A Rust file may hold tests whatever it is for."""
    language = language_of(path)
    is_searched = is_product(path) or role_of(path) is FileRole.TESTS or language == "rs"
    return ((language in _LANGUAGES and is_searched) or is_golden(path)) and not is_vendored(path)


def find_shortcuts(change: Change, tests_of: TestsOf) -> tuple[list[Finding], list[str]]:
    """The shortcuts, and the files that could not be searched."""
    tests_by_file = defaultdict(list)
    for pair in change.tests:
        if pair.before:
            tests_by_file[pair.before.path].append(pair)
    found: list[Finding] = []
    edits, unread = [], []
    for path in filter(may_hold_shortcut, change.files):
        file = change.files[path]
        if not file.is_kept:
            unread.append(path)
        elif is_golden(path):
            found += in_tests.rewritten_golden(file)
        elif file.before != file.after and file.is_handwritten:
            if edit := edit_of(file, tests_by_file[path]):
                edits.append(edit)
            else:
                unread.append(path)
    return [*found, *_in_code(edits, tests_of)][:MAX_FINDINGS], unread


def not_searched(paths: Sequence[str]) -> Finding:
    named = listed([*map(escaped, paths)], 3)
    reason = f"Too large or too slow to read, so not examined in full: {named}."
    return Finding(kind=FindingKind.NOT_SEARCHED, reason=reason, names=tuple(paths))


def tests_near(source: str, paths: Iterable[str]) -> list[str]:
    """The test files most likely to test a source file: those named after it, then the closest."""
    stem = posixpath.basename(source).partition(".")[0]

    def distance(path: str) -> tuple[bool, int]:
        return stem not in posixpath.basename(path), -len(posixpath.commonprefix([source, path]))

    tests = (path for path in paths if language_of(path) in _LANGUAGES and is_test_file(path))
    return sorted(tests, key=distance)[:_MOST_TEST_FILES]


def _in_code(edits: Collection[SourceEdit], tests_of: TestsOf) -> list[Finding]:
    found = [
        (edit, candidate)
        for edit in edits
        if edit.added
        for candidate in (
            *in_tests.loosened(edit),
            *in_source.discarded_errors(edit),
            *in_source.wrapped_code(edit),
            *in_source.answered_literals(edit, tests_of),
        )
    ]
    for look in _COUNTED:
        found += _newcomers(look, edits)
    findings = dict.fromkeys(
        Finding(
            kind=candidate.kind,
            subject=escaped(candidate.subject),
            file=escaped(edit.new.path),
            line=edit.new.line_at(candidate.span[0]),
            reason=escaped(candidate.reason),
        )
        for edit, candidate in found
        if not in_source.is_explained_in_new_function(edit, candidate)
    )
    return sorted(findings, key=lambda finding: (finding.file, finding.line))


def _newcomers(
    look: Look, edits: Collection[SourceEdit]
) -> Iterator[tuple[SourceEdit, ShortcutCandidate]]:
    """Those of one kind and subject are counted over all files, so one that moved is not new."""
    present = [(edit, candidate) for edit in edits for candidate in look(edit.new)]
    seen = [(edit, candidate) for edit, candidate in present if edit.adds(candidate.span)]
    if not seen:
        return
    growth = Counter((each.kind, each.subject) for _, each in present)
    growth.subtract((each.kind, each.subject) for edit in edits for each in look(edit.old))
    for edit, candidate in sorted(seen, key=lambda pair: not pair[0].is_surely_new(pair[1].span)):
        if growth[candidate.kind, candidate.subject] > 0:
            growth[candidate.kind, candidate.subject] -= 1
            yield edit, candidate
