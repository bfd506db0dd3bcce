"""Do the new tests run at all? One that is skipped or never collected leaves a check green."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from upheld.domain.canonical import escaped
from upheld.domain.change.proof.changed_tests import ChangedTests
from upheld.domain.change.proof.expectations import MAX_NAMED, WITH_OLD_TESTS
from upheld.domain.change.proof.model import NoAnswerError
from upheld.domain.change.proof.variants import CheckVariants, fails
from upheld.domain.evidence.record import Evidence
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.wording import titled

_RUN_FROM_SOURCE = (".py", ".js", ".mjs", ".cjs", ".rb", ".go", ".rs")


def ask_unrun(
    tests: ChangedTests, variants_of_checks: Sequence[CheckVariants]
) -> Iterator[Finding]:
    """Runners do not name the tests that pass, so their counts with and without are compared."""
    with suppress(NoAnswerError):
        if (
            (extra := tests.extra)
            and variants_of_checks
            and not any(map(_may_run_more, variants_of_checks))
        ):
            for test in extra[:MAX_NAMED]:
                name = escaped(titled(test.name))
                yield Finding(
                    kind=FindingKind.FILE_UNTESTED,
                    file=escaped(test.path),
                    line=test.line,
                    test=escaped(test.title),
                    reason=f"{name} is new, but no check runs more tests than without it.",
                )


def _may_run_more(variants: CheckVariants) -> bool:
    change, tests = variants.change, variants.change.changed_tests
    if fails(variants.actual) or _executed(variants.actual) is None or change.inseparable:
        return True
    may_be_built = not all(path.endswith(_RUN_FROM_SOURCE) for path in tests.new_files)
    if (
        may_be_built and variants.experiments.ignored()
    ):  # the built tests would outlive their source
        return True
    if not tests.new_files or (wanted := variants.select(tests.new_files)) is None:
        return False
    if set(tests.new_files) == set(tests.old_files):  # the runner finds these, as it did before
        selection, now = variants.agreeing(wanted)
    else:  # a runner may take a file by name that it would not find by itself
        selection, now = variants.everything, variants.actual
    before = variants.run(selection, change.without_tests, WITH_OLD_TESTS).evidence
    return fails(before) or _executed(before) != _executed(now)


def _executed(evidence: Evidence) -> int | None:
    counts = evidence.counts
    return counts.executed if counts and counts.unit == "tests" else None
