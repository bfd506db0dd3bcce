"""Is this failure new? The check is run on the base."""

from collections.abc import Iterator

from attrs import frozen

from upheld.domain.change.proof.loaded_files import LoadedFiles
from upheld.domain.change.proof.model import (
    shown,
)
from upheld.domain.change.proof.variants import (
    CheckVariants,
    failing_beyond,
    fails,
    fails_beyond,
    title_of,
)
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.record import Kind
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.tools import failing_tests
from upheld.domain.wording import listed

MAX_NAMED = 20
_PURPOSE = "on the base"


@frozen
class BaseResult:
    run: Run
    has_new_failure: bool


def run_base(variants: CheckVariants, loading: LoadedFiles) -> BaseResult:
    """For a check that fails in the work tree."""
    name, change, files = variants.check.name, variants.change, _failing_files(variants)
    is_all_there = not any(
        change.files[path].before is None for path in change.files.keys() & files
    )
    wanted = variants.select(files) if is_all_there else None
    selection, _ = variants.agreeing(wanted or variants.everything, must_fail=True)
    base = variants.run(selection, change.base, _PURPOSE)
    has_new_failure = fails_beyond(variants.actual, base.evidence)
    if has_new_failure:
        variants.repeat(base, selection, change.base, _PURPOSE)
    if fails(base.evidence):
        variants.require_same_dependencies(f"`{name}` fails on the base too")
        if variants.check.kind is Kind.TESTS and not has_new_failure:
            loading.require_own_code(selection)
    return BaseResult(base, has_new_failure)


def on_failure(variants: CheckVariants, base: BaseResult) -> Iterator[Finding]:
    name, before = variants.check.name, base.run.evidence
    new = failing_beyond(variants.actual, before)
    if base.has_new_failure and not new:
        reason = f"`{name}` fails in a way that it does not without the change."
        yield variants.finding(FindingKind.NEW_FAILURE, None, reason)
    for test in new[:MAX_NAMED] if base.has_new_failure else ():
        known = variants.change.changed_tests.find(test)
        is_added = known in variants.change.changed_tests.added
        how = "is new, and fails" if is_added else "fails, and did not before the change"
        yield variants.finding(FindingKind.NEW_FAILURE, test, f"{title_of(test)} {how}.")
    old = tuple(test.text for test in failing_tests(variants.actual.counts) if test not in new)
    if old or not base.has_new_failure:
        what = listed(old, 3) or f"`{name}`"
        yield shown(FindingKind.FAILURE_IS_OLD, f"{what} failed before the change too.", old)


def _failing_files(variants: CheckVariants) -> list[str]:
    """Empty unless every failure is known to lie in one of them."""
    counts = variants.actual.counts
    files = [variants.file_of(test) for test in failing_tests(counts)]
    is_complete = counts is not None and len(files) >= counts.failed and all(files)
    return sorted({file for file in files if file}) if is_complete else []
