"""Find the edits that make a suite easier to pass.

`before` and `after` hold the changed files only. A path absent from one did not exist there.
"""

from collections.abc import Mapping, Sequence

from attrs import evolve, frozen

from upheld.domain.change.weakening import configuration, scripts, suites
from upheld.domain.change.weakening.languages import read_versions
from upheld.domain.change.weakening.model import TestFile
from upheld.domain.change.weakening.paths import is_test_support, may_hold_tests, may_matter
from upheld.domain.contracts.model import Check
from upheld.domain.files import JAVASCRIPT, is_test_file, text_of
from upheld.domain.findings import Finding

Contents = Mapping[str, bytes]

_LONGEST_DETAIL = 240


@frozen
class SuiteChange:
    weakenings: tuple[Finding, ...]
    changed: tuple[str, ...]  # test files that were added or changed, and sources whose tests were
    unparsed: tuple[str, ...]  # files that were not compared, since a syntax error may hide a test


def compare_suites(before: Contents, after: Contents, checks: Sequence[Check]) -> SuiteChange:
    files = _read_tests(before, after)
    unparsed = [path for path, (old, new) in files.items() if not (old.is_parsed and new.is_parsed)]
    found = (
        *(each for each in suites.weakened_tests(files.values()) if each.file not in unparsed),
        *suites.rewritten_snapshots(before, after),
        *configuration.narrowed(before, after),
        *scripts.narrowed(before, after, checks),
    )
    weakenings = dict.fromkeys(evolve(each, reason=_one_line(each.reason)) for each in found)
    changed = [
        path
        for path in sorted(after)
        if before.get(path) != after[path]
        and (is_test_file(path) or (path in files and _has_other_tests(*files[path])))
    ]
    return SuiteChange(tuple(weakenings), tuple(changed), tuple(unparsed))


def changed_tests(before: Contents, after: Contents) -> tuple[str, ...]:
    return compare_suites(before, after, ()).changed


def _read_tests(before: Contents, after: Contents) -> dict[str, tuple[TestFile, TestFile]]:
    """Each file as it was and as it is. One that no runner collects has helpers only."""
    versions = {
        path: (before.get(path, b""), after.get(path, b""))
        for path in sorted({*before, *after})
        if may_hold_tests(path) or is_test_support(path)
    }
    with_tests = {
        path
        for path, contents in versions.items()
        if may_hold_tests(path) and any(may_matter(path, content) for content in contents)
    }
    # Helpers matter only to the changed tests of their language. No other grammar is loaded.
    languages = set(map(_language_of, with_tests))
    files = {}
    for path, (old_content, new_content) in versions.items():
        if _language_of(path) not in languages:
            continue
        old, new = read_versions(path, text_of(old_content), text_of(new_content))
        if path not in with_tests:
            old, new = (TestFile(helpers=v.helpers, tables=v.tables) for v in (old, new))
        files[path] = old, new
    return files


def _language_of(path: str) -> str:
    suffix = "js" if path.endswith(JAVASCRIPT) else path.rpartition(".")[2]
    return "java" if suffix == "kt" else suffix  # they call each other's helpers


def _has_other_tests(old: TestFile, new: TestFile) -> bool:
    known = {(test.title, test.body) for test in old.tests}
    return any((test.title, test.body) not in known for test in new.tests)


def _one_line(detail: str) -> str:
    """Names come from the agent's files, and go to a terminal."""
    if len(detail) > _LONGEST_DETAIL:
        half = _LONGEST_DETAIL // 2
        detail = f"{detail[:half]}…{detail[-half:]}"
    return "".join(character if character.isprintable() else " " for character in detail)
