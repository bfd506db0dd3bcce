"""Edits that make a suite easier to pass: to its tests, its settings or the script behind it."""

import posixpath
import re
from collections.abc import Sequence

from attrs import evolve

from upheld.domain.canonical import escaped
from upheld.domain.change.languages import MAX_PARSED_BYTES, holds_test_code
from upheld.domain.change.model import Change, FileChange
from upheld.domain.change.weakening import scripts, settings, suites
from upheld.domain.contracts.model import Check
from upheld.domain.files import (
    TASK_FILES,
    is_conftest,
    is_runner_settings,
    is_snapshot,
    language_of,
)
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import listed

MAX_SNAPSHOT_BYTES = 16 << 20
_LONGEST_DETAIL = 240


def bears_on_tests(path: str, checks: Sequence[Check]) -> bool:
    """Whether a change to this file could make the suite easier to pass."""
    is_known = holds_test_code(path) or is_snapshot(path) or is_runner_settings(path)
    return is_known or _is_script(path, checks)


def find_weakenings(change: Change, checks: Sequence[Check]) -> tuple[list[Finding], list[str]]:
    """What was weakened, and the files that could not be compared."""
    relevant = {
        path: file
        for path, file in change.files.items()
        if bears_on_tests(path, checks) and (file.before != file.after or not file.is_kept)
    }
    unread = {p for p, file in relevant.items() if p in change.late or _is_beyond_reach(file)}
    change = change.within(lambda path: path in relevant and path not in unread)
    # A syntax error may hide some of a file's tests. Those that are seen may still have moved here.
    unparsed = {path for path, file in change.files.items() if _may_hide_tests(file)}
    before = {path: file.before for path, file in change.files.items() if file.before is not None}
    after = {path: file.after for path, file in change.files.items() if file.after is not None}
    found = (
        *(each for each in suites.weakened_tests(change) if each.file not in unparsed),
        *suites.rewritten_snapshots(change),
        *settings.narrowed(change),
        *scripts.narrowed(before, after, checks),
    )
    return list(dict.fromkeys(map(_as_shown, found))), sorted(unread | unparsed)


def not_compared(paths: Sequence[str]) -> Finding:
    names = tuple(map(escaped, paths))
    return Finding(
        kind=FindingKind.NOT_COMPARED,
        reason=f"Cannot tell whether tests were weakened in {listed(names)}: too large or too "
        "slow to compare, not parsed, or not here.",
        advice="Split a file of over 1 MiB, mend a syntax error, and clone without --filter.",
        names=names,
    )


def _is_beyond_reach(file: FileChange) -> bool:
    if not file.is_kept:
        return True
    if language_of(file.path) == "rs" and not file.is_collected:
        return False  # the largest are generated bindings, which have no tests
    is_plain_snapshot = is_snapshot(file.path) and not holds_test_code(file.path)
    return file.size > (MAX_SNAPSHOT_BYTES if is_plain_snapshot else MAX_PARSED_BYTES)


def _may_hide_tests(file: FileChange) -> bool:
    decides_what_runs = file.is_collected or is_conftest(file.path)
    return decides_what_runs and not all(each.is_parsed for each in file.test_files or ())


def _is_script(path: str, checks: Sequence[Check]) -> bool:
    """Whether a check may run this file, itself or through another script."""
    name = posixpath.basename(path)
    if name in TASK_FILES or name.endswith(".sh"):
        return bool(checks)
    return any(
        posixpath.normpath(posixpath.join(check.cwd, word)) == path
        for check in checks
        for word in re.findall(r"[\w./@+-]+", check.run)
    )


def _as_shown(finding: Finding) -> Finding:
    """Names come from the agent's files, and go to a terminal."""
    detail, half = finding.reason, _LONGEST_DETAIL // 2
    if len(detail) > _LONGEST_DETAIL:
        detail = f"{detail[:half]}…{detail[-half:]}"
    line = "".join(character if character.isprintable() else " " for character in detail)
    return evolve(
        finding,
        file=finding.file and escaped(finding.file),
        test=finding.test and escaped(finding.test),
        reason=f"{escaped(line).rstrip('.')}.",
    )
