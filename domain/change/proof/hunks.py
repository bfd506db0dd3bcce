"""Does any test notice each hunk? One at a time is undone.

To undo a new function would only break an import, so each of its `return`s is blanked instead.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from attrs import evolve, frozen

from upheld.domain.canonical import escaped
from upheld.domain.change.model import FileChange
from upheld.domain.change.proof.code import (
    blanked_returns,
    code_of,
)
from upheld.domain.change.proof.experiment import Experiment
from upheld.domain.change.proof.model import (
    NoAnswerError,
    doubt,
    shown,
)
from upheld.domain.change.proof.variants import CheckVariants, PartOfCheck, fails_beyond
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.trees import Variant
from upheld.domain.wording import counted, listed

BUDGET_SECONDS = 300
MAX_LINES = 20_000  # of one file; comparing more is slow
_DEFINES = rb"(?m)^[ \t]*(?:(?:export |async |default )*(?:def|class|function)\b|\w+\(.*\) *\{)|=>"
_IMPORT_OR_BLANK = rb"\s*(?:(?:import|from|use) +[^=\s]|$)"


@frozen
class _Hunk:
    lines: range  # in the new file, from 1
    removed: bytes
    added: bytes
    undone: bytes  # the whole file without it


@frozen
class Mutation:
    path: str
    line: int
    content: bytes  # of the whole file
    deed: str  # completes "No test fails when ..."

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


def ask_hunks(
    variants_of_checks: Sequence[tuple[CheckVariants, PartOfCheck]], paths: Sequence[str]
) -> Iterator[Finding]:
    """`paths` are changed files that tests are known to load. Each check has its quickest run."""
    files = {
        path: file
        for variants, _ in variants_of_checks
        for path, file in variants.change.files.items()
    }
    mutations = [mutation for path in paths for mutation in mutations_of(files[path])]
    for variants, selection in variants_of_checks:
        variants.agreeing(selection)
    first_bench, first_selection = variants_of_checks[0]
    first_bench.experiments.limit_to(BUDGET_SECONDS)
    own = (each for each in mutations if each.path in first_bench.change.files)
    first_bench.experiments.run_ahead([_experiment(first_bench, first_selection, m) for m in own])

    noticed = 0
    left_out: dict[Finding, list[str]] = {}
    for mutation in mutations:
        try:
            if _is_noticed(variants_of_checks, mutation):
                noticed += 1
            else:
                yield _finding(mutation)
        except NoAnswerError as error:
            left_out.setdefault(error.doubt, []).append(mutation.place)
    for why, places in left_out.items():
        yield doubt(f"{why.reason} Hunks left out: {listed(places, 12)}.", why.advice, why.kind)
    if noticed:
        text = f"The tests notice {noticed} of {counted(len(mutations), 'hunk')}."
        yield shown(FindingKind.HUNKS_NOTICED, text)


def mutations_of(file: FileChange) -> Iterator[Mutation]:
    path, (before, after), code = file.path, file.contents, file.code[1]
    for hunk in _hunks_of(path, before, after, is_parsed=code is not None):
        lines = (*hunk.removed.splitlines(), *hunk.added.splitlines())
        if all(re.match(_IMPORT_OR_BLANK, line) for line in lines):
            continue
        if code and (undone := code_of(path, hunk.undone)) and undone.parts == code.parts:
            continue
        is_new_code = not hunk.removed.strip() and re.search(_DEFINES, hunk.added)
        if is_new_code and (blanked := sorted(blanked_returns(path, after, hunk.lines))):
            yield from (Mutation(path, *each, "this returns nothing") for each in blanked)
        else:
            line = max(1, min(hunk.lines.start, len(after.splitlines())))
            yield Mutation(path, line, hunk.undone, "this hunk is undone")


def _hunks_of(path: str, before: bytes, after: bytes, *, is_parsed: bool) -> Iterator[_Hunk]:
    """Any test notices a syntax error, so a hunk whose undoing makes one is joined to the next."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    if max(len(old), len(new)) > MAX_LINES:
        edits = [(0, len(old), 0, len(new))]
    else:
        steps = SequenceMatcher(None, old, new).get_opcodes()
        edits = [step[1:] for step in steps if step[0] != "equal"]
    first = 0
    for last, (_, old_end, _, end) in enumerate(edits):
        old_start, _, start, _ = edits[first]
        removed = b"".join(old[old_start:old_end])
        undone = b"".join([*new[:start], removed, *new[end:]])
        if not is_parsed or code_of(path, undone):
            yield _Hunk(range(start + 1, end + 1), removed, b"".join(new[start:end]), undone)
            first = last + 1
    if first < len(edits):  # these cannot be undone apart from the earlier ones
        yield _Hunk(range(edits[first][2] + 1, len(new) + 1), before, after, before)


def _is_noticed(
    variants_of_checks: Sequence[tuple[CheckVariants, PartOfCheck]], mutation: Mutation
) -> bool:
    """The changed tests are tried first. Only the whole check can show that no test notices."""
    concerned = [
        (variants, some)
        for variants, some in variants_of_checks
        if mutation.path in variants.change.files
    ]
    for variants, some in concerned:
        again = (some, 2) if some.is_whole else (variants.everything, 1)
        for selection, attempt in ((some, 1), again):
            experiment = evolve(_experiment(variants, selection, mutation), attempt=attempt)
            if variants.experiments.run(experiment).evidence.ending.timed_out:
                return True  # it hangs
            run = variants.run(selection, experiment.variant, experiment.purpose, attempt)
            if fails_beyond(run.evidence, variants.actual):
                variants.agreeing(selection)
                return True
    return False


def _experiment(variants: CheckVariants, selection: PartOfCheck, mutation: Mutation) -> Experiment:
    variant = Variant(variants.change.tree, rewritten={mutation.path: mutation.content})
    return variants.experiment(selection, variant, f"without the hunk at {escaped(mutation.place)}")


def _finding(mutation: Mutation) -> Finding:
    return Finding(
        kind=FindingKind.HUNK_UNNOTICED,
        file=escaped(mutation.path),
        line=mutation.line,
        reason=f"No test fails when {mutation.deed}.",
    )
