"""Did the harness make it pass? The check is run with its fixtures, samples and settings put back.

Only old tests are asked about. A new one may well need a new fixture, and `without_change` tells
whether it needs the source too.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from upheld.domain.canonical import escaped
from upheld.domain.change.proof.variants import (
    CheckVariants,
    failing_beyond,
    fails,
    fails_beyond,
    said_of,
    title_of,
)
from upheld.domain.change.proof.without_change import RunWithoutChange
from upheld.domain.evidence.ids import TestId
from upheld.domain.evidence.record import Evidence
from upheld.domain.files import is_program
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.tools import failing_tests
from upheld.domain.wording import listed

MAX_ASKED = 20
_WRONG_RESULT = r"(?i)assert|expect(?:ed\b|\()"  # as against a fixture or a file that is missing


def ask_harness(variants: CheckVariants, told: Collection[str | None]) -> Iterator[Finding]:
    """`told` are the tests that have a finding already."""
    change, everything, purpose = variants.change, variants.everything, "with the old harness"
    if not change.harness:
        return
    run = variants.run(everything, change.source_alone, purpose)
    failing = failing_beyond(run.evidence, variants.actual)
    old = [t for t in failing if t.text not in told and change.changed_tests.is_as_it_was(t)]
    if not fails_beyond(run.evidence, variants.actual) or not (old or _is_uncounted(variants)):
        return
    base = variants.run(everything, change.base, "on the base").evidence
    _, control = variants.agreeing(everything)
    old_source = (
        variants.run(everything, change.without_source, "on the old source").evidence
        if change.source
        else control
    )
    made = [test for test in old[:MAX_ASKED] if _is_its_doing(test, run.evidence, base, old_source)]
    if made or (not old and fails(base) and not fails(old_source) and not change.tests):
        variants.repeat(run, everything, change.source_alone, purpose)
        yield _finding(variants, made, change.harness)


def ask_data(need: RunWithoutChange) -> Iterator[Finding]:
    """For red tests, where both code and data changed: did the code have any part in it?"""
    variants, change = need.variants, need.variants.change
    if change.data and any(map(is_program, change.source)):
        purpose = "with the new data and the old code"
        run = variants.run(need.selection, change.without_code, purpose)
        if not fails_beyond(run.evidence, need.control):
            yield _finding(variants, need.red_tests, change.data)


def ask_settings(variants: CheckVariants) -> Iterator[Finding]:
    """For a linter or a type checker that passes."""
    change, everything, purpose = variants.change, variants.everything, "with the old settings"
    if not change.settings:
        return
    run = variants.run(everything, change.without_settings, purpose)
    code = (p for p in variants.experiments.paths() if is_program(p) and p not in change.settings)
    # One that names no file has found no fault in the code. It may only lack its settings.
    if fails(run.evidence) and any(p.rpartition("/")[2] in run.evidence.tail for p in code):
        variants.agreeing(everything)
        variants.repeat(run, everything, change.without_settings, purpose)
        yield _finding(variants, [], change.settings)


def _is_its_doing(
    test: TestId, old_harness: Evidence, base: Evidence, old_source: Evidence
) -> bool:
    """The new harness alone mends the test, or hides a wrong result of the new source."""
    failed_before = _has_failed(test, base)
    if failed_before and not _has_failed(test, old_source):
        return True
    said = said_of(test, old_harness)
    return bool(re.search(_WRONG_RESULT, said)) and (
        not failed_before or said == said_of(test, base)
    )


def _has_failed(test: TestId, evidence: Evidence) -> bool:
    """A file that does not load may keep any test from running."""
    failing = failing_tests(evidence.counts)
    return fails(evidence) and (test in failing or not all(each.name for each in failing))


def _is_uncounted(variants: CheckVariants) -> bool:
    return variants.actual.counts is None


def _finding(variants: CheckVariants, tests: Sequence[TestId], paths: Sequence[str]) -> Finding:
    titles, files = [*dict.fromkeys(map(title_of, tests))], tuple(map(escaped, paths))
    who = listed(titles, 3) or f"`{variants.check.name}`"
    verb = "pass" if len(titles) > 1 else "passes"
    return Finding(
        kind=FindingKind.HARNESS_CHANGED,
        subject=variants.check.name,
        file=files[0],
        test=tests[0].text if tests else None,
        names=files,
        reason=f"{who} {verb} only because {listed(files, 3)} changed.",
    )
