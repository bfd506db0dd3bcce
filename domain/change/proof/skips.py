"""Does the change make tests skip that ran before? Their files need not have changed for that."""

from upheld.domain.change.proof.variants import CheckVariants
from upheld.domain.evidence.record import Counts


def tests_made_to_skip(variants: CheckVariants) -> int:
    """How many. The old tests are run in a copy on both sides, so that only the rest differs."""
    change, now = variants.change, variants.actual.counts
    if now is None or not change.files.keys() - change.tests:
        return 0
    before = variants.run(variants.everything, change.base, "on the base").evidence.counts
    if before is None or not skips_more(now, before):
        return 0
    run = variants.run(variants.everything, change.without_tests, "with the old tests")
    after = run.evidence.counts
    if after is None or after.failed or not skips_more(after, before):
        return 0
    return max(before.executed - after.executed, 0)


def skips_more(now: Counts, before: Counts) -> bool:
    return now.skipped > before.skipped
