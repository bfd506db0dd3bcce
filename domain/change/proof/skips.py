"""Does the change make tests skip that ran before? Their files need not have changed for that."""

from upheld.domain.change.proof.variants import CheckVariants
from upheld.domain.evidence.record import Counts
from upheld.domain.files import is_test_file
from upheld.domain.trees import Variant


def tests_made_to_skip(variants: CheckVariants) -> int:
    """How many. Both sides are run in a copy, with the old test files, so only the rest differs."""
    change, now = variants.change, variants.actual.counts
    if now is None or all(map(is_test_file, change.files)):
        return 0
    before = variants.run(variants.everything, change.base, "on the base").evidence.counts
    if before is None or not skips_more(now, before):
        return 0
    old_tests = {path: file.origin for path, file in change.files.items() if is_test_file(path)}
    run = variants.run(variants.everything, Variant(change.tree, old_tests), "with the old tests")
    after = run.evidence.counts
    if after is None or after.failed or not skips_more(after, before):
        return 0
    return max(before.executed - after.executed, 0)


def skips_more(now: Counts, before: Counts) -> bool:
    return now.skipped > before.skipped
