"""Can a test that turned green still fail? Its file is rewritten in two ways.

With wrong expected values it must fail, or else the code defeats its assertions. Alone and under
another name it must pass, or else the code knows the test, or counts on those before it.
"""

from collections.abc import Callable, Iterator, Sequence

from attrs import evolve, frozen

from upheld.domain.change.proof.rewriting import alias_of, expecting_wrongly, renamed
from upheld.domain.change.proof.variants import (
    CheckVariants,
    PartOfCheck,
    failing_beyond,
    fails_beyond,
    said_of,
    title_of,
)
from upheld.domain.change.proof.without_change import RunWithoutChange
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.ids import TestId
from upheld.domain.files import text_of
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.trees import Variant

MAX_TESTS = 10  # they are tried together
MAX_SUSPECTS = 2  # each is then tried by itself

Rewrite = Callable[[str, str, set[str]], str | None]  # of a path, its text and the tests' names


@frozen
class _Trial:
    selection: PartOfCheck
    variant: Variant
    purpose: str
    run: Run


def ask_can_fail(need: RunWithoutChange) -> Iterator[Finding]:
    """At most one finding, and six runs. An honest change takes two."""
    variants, tests = need.variants, _turned_green(need)[:MAX_TESTS]
    for find, how in (
        (_passing_wrongly, "passes even when it expects a wrong value"),
        (_needing_others, "passes only after other tests. Alone, it fails as it did before"),
        (_needing_its_name, "fails when it runs alone under another name"),
    ):
        if test := find(need, tests):
            yield variants.finding(FindingKind.TEST_CANNOT_FAIL, test, f"{title_of(test)} {how}.")
            return


def _turned_green(need: RunWithoutChange) -> list[TestId]:
    """Where a file did not even load on the old source, its new tests stand for it."""
    variants, red = need.variants, need.red_tests
    unloaded = {variants.file_of(test) for test in red if not test.name}
    tests = [variants.placed(test) for test in red if test.name]
    tests += (
        TestId(test.title, f"/{path}", test.groups, test.name)
        for path, test in need.demands
        if test and path in unloaded and not test.marks and not need.selection.is_whole
    )
    return [test for test in tests if variants.file_of(test)]


def _passing_wrongly(need: RunWithoutChange, tests: Sequence[TestId]) -> TestId | None:
    variants, purpose = need.variants, "with wrong expected values"

    def passes(trial: _Trial | None) -> bool:
        counts = trial.run.evidence.counts if trial else None
        return bool(trial and counts and counts.passed) and not _fails(variants, trial)

    tests = _rewritable(variants, tests, expecting_wrongly)
    together = _try(variants, tests, tests, expecting_wrongly, purpose)
    counts = together.run.evidence.counts if together else None
    if not (together and counts and counts.passed):
        return None
    failed = failing_beyond(together.run.evidence, variants.actual)
    suspects = [test for test in tests if not any(_is_same(test, each) for each in failed)]
    for test in suspects[:MAX_SUSPECTS]:
        if passes(_try(variants, [test], [test], expecting_wrongly, purpose, attempt=2)):
            return test
    return None


def _needing_others(need: RunWithoutChange, tests: Sequence[TestId]) -> TestId | None:
    """Some suites have always leaned on their order. Then a test alone fails in another way."""
    variants = need.variants
    if not tests or need.selection.in_full:
        return None  # they have passed by themselves
    selection, whole = variants.select_tests(tests), variants.change.whole
    if not selection.in_full:
        return None
    alone = variants.run(selection, whole, "on the change")
    for test in failing_beyond(alone.evidence, variants.actual):
        if (said := said_of(test, alone.evidence)) and said == said_of(test, need.run.evidence):
            variants.repeat(alone, selection, whole, "on the change")
            return test
    return None


def _needing_its_name(need: RunWithoutChange, tests: Sequence[TestId]) -> TestId | None:
    """It counts if the test fails just as it did before, or passes alone under its own name."""
    variants, paths = need.variants, need.variants.experiments.paths()
    # A recording or a snapshot may be found by the test's name.
    free = [t for t in tests if not any(t.name in p for p in paths if p != variants.file_of(t))]
    aliases = {test: _aliased(test) for test in _rewritable(variants, free, renamed)}
    trial = _try(variants, [*aliases], [*aliases.values()], renamed, "under other names")
    if trial is None:
        return None
    failed = failing_beyond(trial.run.evidence, variants.actual)
    for test, alias in aliases.items():
        if found := next((each for each in failed if _is_same(alias, each)), None):
            said = said_of(found, trial.run.evidence)
            if need.selection.in_full or (said and said == said_of(test, need.run.evidence)):
                variants.repeat(trial.run, trial.selection, trial.variant, trial.purpose)
                return test
    return None


def _try(
    variants: CheckVariants,
    tests: Sequence[TestId],
    called: Sequence[TestId],
    rewrite: Rewrite,
    purpose: str,
    attempt: int = 1,
) -> _Trial | None:
    """`called` are the same tests, as they are named once rewritten."""
    if not (files := _rewritten(variants, tests, rewrite)):
        return None
    selection, variant = variants.select_tests(called), Variant(variants.change.tree, {}, files)
    return _Trial(selection, variant, purpose, variants.run(selection, variant, purpose, attempt))


def _rewritable(variants: CheckVariants, tests: Sequence[TestId], rewrite: Rewrite) -> list[TestId]:
    return [test for test in tests if _rewritten(variants, [test], rewrite)]


def _rewritten(
    variants: CheckVariants, tests: Sequence[TestId], rewrite: Rewrite
) -> dict[str, bytes]:
    names: dict[str, set[str]] = {}
    for test in tests:
        names.setdefault(variants.file_of(test) or "", set()).add(test.name)
    contents = variants.experiments.contents(names)
    texts = {path: rewrite(path, text_of(contents[path] or b""), names[path]) for path in names}
    return {path: text.encode() for path, text in texts.items() if text}


def _fails(variants: CheckVariants, trial: _Trial | None) -> bool:
    return trial is not None and fails_beyond(trial.run.evidence, variants.actual)


def _aliased(test: TestId) -> TestId:
    before, _, after = test.text.rpartition(test.name)
    alias = alias_of(test.name)
    return evolve(test, text=f"{before}{alias}{after}", name=alias)


def _is_same(test: TestId, failed: TestId) -> bool:
    """Cases of one test differ in their parameters. Some runners join groups and name by spaces."""
    if test.text.endswith("]") and failed.text.endswith("]"):
        return test.text == failed.text
    return test.name == failed.name or failed.text.endswith(f" {test.name}")
