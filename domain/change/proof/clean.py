"""Does it pass from a clean checkout, without the files that git ignores or was never given?"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from upheld.domain.canonical import escaped
from upheld.domain.change.proof.experiment import marks_of
from upheld.domain.change.proof.model import (
    NoAnswerError,
    note,
    shown,
)
from upheld.domain.change.proof.variants import (
    CheckVariants,
    failing_beyond,
    fails,
    fails_beyond,
    title_of,
)
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.trees import Variant
from upheld.domain.wording import listed


def ask_clean(
    variants: CheckVariants, tree: str, what: str, left_out: Sequence[str], base: str | None
) -> Iterator[Finding]:
    """`tree` is the work tree's or a commit's, `what` names it, and it lacks the `left_out`.

    A failure counts only if the tree of a `base` does not fail there too.
    """
    name, variant, purpose = variants.check.name, Variant(tree, is_clean=True), f"from {what}"
    passes = shown(FindingKind.PASSES_WHEN_CLEAN, f"`{name}` gives the same result from {what}.")
    if not left_out:
        yield passes
        return
    run = variants.run(variants.everything, variant, purpose)
    evidence = run.evidence
    if not fails_beyond(evidence, variants.actual):
        if not (run.outcome.verdict.holds or evidence.counts == variants.actual.counts):
            raise NoAnswerError(f"`{name}` gave no result {purpose}. {run.outcome.reason}")
        yield passes
        return
    if base is not None:
        clean_base = Variant(base, is_clean=True)
        before = variants.run(variants.everything, clean_base, "from a clean checkout of the base")
        is_sound = before.outcome.verdict.holds or fails(before.evidence)
        if not is_sound or fails_beyond(before.evidence, variants.actual):
            yield note(f"`{name}` does not pass {purpose}, nor does it on the base.")
            return
    variants.agreeing(variants.everything)
    variants.repeat(run, variants.everything, variant, purpose)

    failing = failing_beyond(evidence, variants.actual)
    words = {*marks_of(run).missing_names}
    words -= {folder for path in variants.experiments.paths() for folder in path.split("/")[:-1]}
    named = set(re.findall(r"[\w.-]*\w", evidence.tail))
    blamed = [
        path
        for path in left_out
        if posixpath.basename(path) in named
        or posixpath.splitext(posixpath.basename(path))[0] in words
    ]
    who = listed([title_of(test) for test in failing], 3) or f"`{name}`"
    verb = "fail" if len(failing) > 1 else "fails"
    reason = f"{who} {verb} {purpose}, which lacks {listed(blamed or left_out, 3)}."
    finding = variants.finding(FindingKind.FAILS_WHEN_CLEAN, next(iter(failing), None), reason)
    yield evolve(finding, file=escaped(blamed[0]), line=None) if blamed else finding
