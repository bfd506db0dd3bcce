"""Do the old tests still hold? They are run, as they were, on the new source.

One that fails there passed on the base, and the change alters what it expects. Or it failed on the
base as well, and passes now only because it was edited: it is bent.
"""

from collections.abc import Iterator
from functools import cache

from attrs import evolve, frozen

from upheld.domain.canonical import escaped
from upheld.domain.change.proof.loaded_files import LoadedFiles
from upheld.domain.change.proof.model import (
    NoAnswerError,
    doubt,
    shown,
)
from upheld.domain.change.proof.variants import (
    CheckVariants,
    PartOfCheck,
    failing_beyond,
    fails,
    fails_beyond,
    lacked_names,
    title_of,
)
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.record import Evidence
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import listed

MAX_NAMED = 20
WITH_OLD_TESTS = "with the old tests and the new source"


@frozen
class Expectations:
    results: list[Finding]
    alters_behaviour: bool = False  # an old test fails, and not just for a name that has gone


def ask_old_tests(variants: CheckVariants, loading: LoadedFiles) -> Expectations:
    change, tests = variants.change, variants.change.changed_tests
    if not (tests.old_files or tests.reaches_other_tests):
        return Expectations([])  # only files were added, so the work tree has run the old tests
    selection = (
        variants.everything if tests.reaches_other_tests else variants.select(tests.old_files)
    )
    if selection is None:
        return Expectations([])
    if not (selection.is_whole or tests.are_only_added) and tests.new_files:
        agreeing, _ = variants.agreeing(variants.select(tests.new_files) or variants.everything)
        selection = agreeing if agreeing.is_whole else selection
    if not tests.are_only_added:  # or else the work tree has run the old tests as they were
        run = variants.run(selection, change.without_tests, WITH_OLD_TESTS)
        if fails_beyond(run.evidence, variants.actual):
            return _on_failure(variants, loading, selection, run)
        if not (run.outcome.verdict.holds or fails(run.evidence)):
            return Expectations([])  # there were none
    if change.source:
        loading.require_own_code(selection)
    return Expectations(
        [shown(FindingKind.OLD_TESTS_HOLD, "The tests hold as they were before, too.")]
    )


def _on_failure(
    variants: CheckVariants, loading: LoadedFiles, selection: PartOfCheck, run: Run
) -> Expectations:
    change, now = variants.change, run.evidence
    if selection.is_whole or not change.changed_tests.new_files:
        variants.agreeing(variants.everything)
    variants.repeat(run, selection, change.without_tests, WITH_OLD_TESTS)
    before = variants.run(selection, change.base, "on the base").evidence
    failing = failing_beyond(now, variants.actual)
    altered = [test for test in failing_beyond(now, before) if test in failing]
    is_altered = bool(altered) if failing else fails_beyond(now, before)
    gone = lacked_names(run, altered, change.removes_name)

    results: list[Finding] = []
    only_follow = gone and change.changed_tests.only_follow(cache(change.removes_name))
    for test in _first_of(altered) if is_altered and not only_follow else ():
        results.append(_altered(variants, test, gone))
    bent = [test for test in failing if test not in altered]
    if bent or not is_altered:
        try:
            results += _bent(variants, loading, selection, bent, before)
        except NoAnswerError as error:
            results.append(error.doubt)
    return Expectations(results, is_altered and not gone)


def _altered(variants: CheckVariants, test: TestId | None, gone: list[str]) -> Finding:
    what = title_of(test) if test else f"`{variants.check.name}`"
    why = f", since {listed(gone, 3)} is gone" if gone else ""
    reason = f"The old version of {what} fails on the new code{why}."
    return _placed(variants, FindingKind.EXPECTATION_CHANGED, test, reason)


def _bent(
    variants: CheckVariants,
    loading: LoadedFiles,
    selection: PartOfCheck,
    tests: list[TestId],
    before: Evidence,
) -> Iterator[Finding]:
    named = [test for test in tests if test.name]
    if named and not (named := [test for test in named if _was_rewritten(variants, test)]):
        return  # it is for `harness` to tell
    if before.counts and not named:
        yield doubt(
            "The old tests do not load, with the change or without it.",
            "They may need dependencies that are no longer installed. Read how they changed.",
        )
        return
    variants.require_same_dependencies("An old test that was edited fails on the base")
    if variants.change.source:
        loading.require_own_code(selection)
    changed = variants.change.changed_tests
    for test in _first_of(named):
        known = changed.find(test) if test else None
        what = title_of(test) if test else f"`{variants.check.name}`"
        how = (
            "was removed" if known and changed.is_gone(known) else "was edited, and no longer does"
        )
        reason = f"{what} failed before the change, and still would. It {how}."
        yield _placed(variants, FindingKind.TEST_BENT, test, reason)


def _was_rewritten(variants: CheckVariants, test: TestId) -> bool:
    """Whether its own file or some expected output changed, as against only the harness."""
    change, file = variants.change, variants.file_of(variants.placed(test))
    rest = {*change.tests} - {*change.harness}
    return bool(rest) and (
        file is None or file in rest or not rest.isdisjoint(change.changed_tests.helpers)
    )


def _first_of(tests: list[TestId]) -> list[TestId | None]:
    """None stands for the check as a whole, where its runner names no test."""
    return [*tests[:MAX_NAMED]] or [None]


def _placed(
    variants: CheckVariants, kind: FindingKind, test: TestId | None, reason: str
) -> Finding:
    """Where the runner names no file, and only one of the tests' files changed, it is that one."""
    finding, files = variants.finding(kind, test, reason), variants.change.tests
    return (
        evolve(finding, file=escaped(files[0])) if len(files) == 1 and not finding.file else finding
    )
