"""Do tests need the change? The changed ones, and old ones that reach it, run on the old source."""

from collections.abc import Collection, Iterator

from attrs import frozen

from upheld.domain.canonical import escaped
from upheld.domain.change.languages.model import Test
from upheld.domain.change.proof.changed_tests import is_called
from upheld.domain.change.proof.expectations import WITH_OLD_TESTS
from upheld.domain.change.proof.loaded_files import LoadedFiles
from upheld.domain.change.proof.model import (
    NoAnswerError,
    note,
    shown,
)
from upheld.domain.change.proof.refactoring import REWORDED
from upheld.domain.change.proof.variants import (
    CheckVariants,
    PartOfCheck,
    failing_beyond,
    fails,
    fails_beyond,
    id_of,
    lacked_names,
    name_of,
)
from upheld.domain.change.trace.model import TracedTest
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.record import Evidence
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.tools import failing_tests
from upheld.domain.wording import listed, titled

MAX_NAMED = 20
_BRIEF_MS = 1000
_SMALL_SHARE = 0.05
_PURPOSE = "with the new tests and the old source"


@frozen
class RunWithoutChange:
    """Some tests' runs with the change, and without it."""

    variants: CheckVariants
    selection: PartOfCheck
    control: Evidence
    run: Run

    @property
    def is_red(self) -> bool:
        return fails_beyond(self.run.evidence, self.control)

    @property
    def red_tests(self) -> list[TestId]:
        return failing_beyond(self.run.evidence, self.control)

    @property
    def demands(self) -> list[tuple[str, Test | None]]:
        """The places that ask something new, less tests that fail with the change as well."""
        failing = failing_tests(self.control.counts)
        return [
            (path, test)
            for path, test in self.variants.change.changed_tests.demands()
            if self.variants.runs_file(path)
            and not (test and any(is_called(test, each) for each in failing))
        ]

    @property
    def indifferent(self) -> list[Test]:
        """New tests that are not among the red ones. Empty unless it is known which those are."""
        red, ran_all = self.red_tests, _ran(self.run.evidence) >= _ran(self.control)
        if not (red and ran_all and all(map(self._is_identified, red))):
            return []
        tests = (test for _, test in self.demands if test and not test.marks)
        known = filter(None, map(self.variants.change.changed_tests.find, red))
        around_red = {group for test in known for group in test.groups}
        return [
            test
            for test in tests
            if test.name not in around_red and not any(is_called(test, each) for each in red)
        ]

    def _is_identified(self, red: TestId) -> bool:
        """Some runners name an assertion in place of its test, and some names are computed."""
        change = self.variants.change
        file = self.variants.file_of(red) if red.file else None
        is_elsewhere = file is not None and file not in change.tests
        return bool(red.name) and (is_elsewhere or change.changed_tests.find(red) is not None)


def run_without_source(variants: CheckVariants) -> RunWithoutChange | None:
    """None if the check runs none of the changed tests."""
    tests = variants.change.changed_tests
    if (wanted := variants.select(tests.new_files, tests.new_names)) is None:
        return None
    # An edit beside the tests, as to a fixture, may be what asks something new.
    files = None if tests.are_only_added else wanted.in_full
    rest = variants.everything if tests.reaches_other_tests else None
    for tried in filter(None, (wanted, files, rest)):
        selection, control = variants.agreeing(tried)
        run = variants.run(selection, variants.change.without_source, _PURPOSE)
        if (need := RunWithoutChange(variants, selection, control, run)).is_red:
            break
    return need


def old_among(variants: CheckVariants, reaching: Collection[TracedTest]) -> list[TestId]:
    tests = sorted({id_of(test) for test in reaching}, key=lambda test: test.text)
    return [*filter(variants.change.changed_tests.is_as_it_was, tests)]


def are_few(tests: Collection[TestId], whole: Evidence) -> bool:
    """Whether they should take about a second at most, or a twentieth of the check."""
    share = len(tests) / max(_ran(whole), 1)
    return share * whole.ending.duration_ms <= _BRIEF_MS or share <= _SMALL_SHARE


def run_old_tests(variants: CheckVariants, selection: PartOfCheck) -> RunWithoutChange | None:
    """None if none of them needs the change. Only those that fail are then run with it."""
    old_source = variants.change.without_source
    run = variants.run(selection, old_source, _PURPOSE)
    if not fails_beyond(run.evidence, variants.actual):
        if not fails(run.evidence):
            variants.require_no_more_skips(run)
        if run.outcome.verdict.holds or fails(run.evidence):
            return None
    red = variants.select_tests(failing_beyond(run.evidence, variants.actual)[:MAX_NAMED])
    selection, control = variants.agreeing(selection if red.is_whole else red)
    run = variants.run(selection, old_source, _PURPOSE)
    need = RunWithoutChange(variants, selection, control, run)
    return need if need.is_red else None


def on_red(need: RunWithoutChange) -> Iterator[Finding]:
    yield shown_by(need)
    if others := [titled(test.name) for test in need.indifferent]:
        yield note(f"Did not fail without the change: {listed(others, 5)}.")


def shown_by(need: RunWithoutChange) -> Finding:
    red = need.red_tests
    names = tuple(dict.fromkeys(map(name_of, red)))
    what = listed([*map(titled, names)], 3) or f"`{need.variants.check.name}`"
    text = f"{what} {'fail' if len(names) > 1 else 'fails'} without the change"
    if lacked := lacked_names(need.run, red, need.variants.change.adds_name):
        text += f", but only for lack of {listed(lacked, 3)}, which it adds"
    return shown(FindingKind.FAILS_WITHOUT_CHANGE, f"{text}.", names)


def on_not_red(need: RunWithoutChange, loading: LoadedFiles) -> Iterator[Finding]:
    """Findings, once it is shown that the tests ran, and ran the copy's own source."""
    variants, change = need.variants, need.variants.change
    if not need.demands:
        yield note("The changed tests ask nothing new, so they need not fail without the change.")
        return
    _require_that_they_ran(need)
    if not loading.candidates:
        raise NoAnswerError(
            f"The changed tests pass without the change to {listed(change.source, 3)}. No canary "
            "fits such a file, so it is not known whether they read the copy's or another.",
            "Undo that change by hand, and run them.",
        )
    loading.unloaded(loading.candidates, need.selection)
    loading.require_no_equal_copy(need.selection)
    variants.repeat(need.run, need.selection, change.without_source, _PURPOSE)
    _require_no_need_of_the_rest(need)
    for path, test in need.demands[:MAX_NAMED]:
        what = escaped(titled(test.name) if test else f"What was added to {path}")
        yield Finding(
            kind=FindingKind.TEST_PASSES_WITHOUT_CHANGE,
            subject=REWORDED if test in change.changed_tests.reworded else "",
            file=escaped(path),
            line=test.line if test else None,
            test=escaped(test.title) if test else None,
            reason=f"{what} passes without the change.",
        )


def confirm(need: RunWithoutChange) -> None:
    """Raises NoAnswerError unless the `indifferent` tests surely ran, and pass a second time."""
    _require_that_they_ran(need)
    need.variants.repeat(need.run, need.selection, need.variants.change.without_source, _PURPOSE)
    _require_no_need_of_the_rest(need)


def _require_no_need_of_the_rest(need: RunWithoutChange) -> None:
    """A test may be about a setting, a page or a docstring, which that run had as they are now."""
    variants, change = need.variants, need.variants.change
    rest = sorted(change.tests_alone.undone.keys() - change.without_source.undone.keys())
    if not rest:
        return
    variants.require_same_dependencies("A changed test passes on the old source")
    run = variants.run(
        need.selection, change.tests_alone, "with the new tests and nothing else new"
    )
    if fails_beyond(run.evidence, need.run.evidence):
        raise NoAnswerError(
            "A changed test passes on the old source, but the tests fail without the change to "
            f"{listed(rest, 3)}. It may be about that part.",
            "Commit that part with its tests, then prove the rest.",
        )


def _require_that_they_ran(need: RunWithoutChange) -> None:
    """A test that was skipped looks like one that passed."""
    before, tests = need.run.evidence, [test for _, test in need.demands if test]
    if fails(need.control) and not (before.counts and before.counts.passed):
        raise NoAnswerError(
            "No test passes with the change or without it.", "Mend the failure, and try again."
        )
    marked = [titled(test.name) for test in tests if test.marks]
    if marked or _skipped(before) > _skipped(need.control) or _may_be_skipped(need):
        raise NoAnswerError(
            f"{listed(marked, 3) or 'A changed test'} may have been skipped, so it is not known "
            "whether it needs the change.",
            "Make it run on this machine.",
        )


def _may_be_skipped(need: RunWithoutChange) -> bool:
    """Runners count skips without naming them. Those that the old tests had too are not new."""
    variants, tests = need.variants, need.variants.change.changed_tests
    if not _skipped(need.control):
        return False
    if need.selection.in_full or not any(test in tests.added for _, test in need.demands):
        return True
    old = variants.select(tests.old_files) if tests.old_files else None
    if (old := need.selection if need.selection.is_whole else old) is None:
        return True
    run = variants.run(old, variants.change.without_tests, WITH_OLD_TESTS)
    return _skipped(need.control) > _skipped(run.evidence)


def _skipped(evidence: Evidence) -> int:
    return evidence.counts.skipped + evidence.counts.deselected if evidence.counts else 0


def _ran(evidence: Evidence) -> int:
    return evidence.counts.executed if evidence.counts else 0
