"""What the text of a check's `run` tells, before anything is run."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attrs import frozen

from upheld.domain.contracts.model import Check
from upheld.domain.evidence.record import Kind
from upheld.domain.shell.steps import Step, sole_step, steps_of
from upheld.domain.shell.syntax import TooComplexError
from upheld.domain.shell.words import as_written, is_literal, unknown
from upheld.domain.tools.commands import invocation_of
from upheld.domain.tools.tasks import is_chore

_ROOT = "/(root)"  # stands for the work tree, wherever that is


@frozen
class NeededProgram:
    name: str
    folder: str  # in which to look it up


def hidden_failures(check: Check) -> list[str]:
    """Notes on the parts of its command whose exit code the shell discards: one for each cause."""
    steps = _steps(check)
    only_chores = all(is_chore(step.words) for step in steps)
    notes: dict[str, str] = {}
    for step, following in pairwise(steps):
        is_judge = step.program in ("test", "grep") if only_chores else not is_chore(step.words)
        if is_judge and (cause := _cause_of_loss(step, following)):
            note = f"A failure of `{as_written(step.program)}` is lost to {cause}"
            notes.setdefault(step.masked_by, note)
    return list(notes.values())


def jobs_of(check: Check) -> list[Kind]:
    """The kinds of the steps that must pass for it to pass, in their order."""
    kinds = (invocation_of(step.words).kind for step in _steps(check) if step.vouched)
    return [kind for kind in kinds if kind]


def needed_programs(check: Check) -> Iterator[NeededProgram]:
    """The programs that must be there before it starts, as far as that can be told.

    An earlier step may make what a later one needs. After a chore such as `mkdir`, only programs
    on the PATH are sure. After a build, an installer or an unknown script, none is.
    """
    files_are_known = True
    for step in _steps(check):
        if "PATH" in step.env or step.program in ("source", ".", "eval"):
            return
        folder = f"{step.folder}/".removeprefix(f"{_ROOT}/")
        is_placed = files_are_known and step.plain and not folder.startswith("/")
        for name in _programs_of(step):
            if is_placed or "/" not in name:
                yield NeededProgram(name, (folder.rstrip("/") or ".") if is_placed else check.cwd)
        if not step.program_only_reads and invocation_of(step.words).kind in (None, Kind.BUILD):
            if not is_chore(step.words):
                return
            files_are_known = False


def _programs_of(step: Step) -> list[str]:
    """Those without which it fails, unless the line can do without it."""
    is_fallback = step.conditional and not step.vouched
    if is_fallback or step.masked_by == "||" or (step.nested and not step.plain):
        return []
    names = filter(None, (*step.wrappers, step.program))
    return [name for name in names if is_literal(name) and not is_chore([name])]


def runs_exactly(check: Check, argv: Sequence[str]) -> bool:
    """Whether the shell would run just these words for it."""
    if check.run == shlex.join(argv):
        return True
    step = sole_step(check.run)
    if step is None or step.env or step.patterns or step.wrappers:
        return False
    return step.words == tuple(argv)


def _steps(check: Check) -> Sequence[Step]:
    folder = _ROOT if check.cwd == "." else f"{_ROOT}/{check.cwd}"
    try:
        return steps_of(check.run, folder, unknown("$HOME"))
    except TooComplexError:
        return ()


def _cause_of_loss(step: Step, following: Step) -> str | None:
    if step.masked_by == "||":
        return "the `||` after it. Remove that."
    if step.masked_by == ";":
        return "the commands after it. Join them with `&&`, or start with `set -e`."
    # In `git ls-files | xargs shellcheck` and `gofmt -l . | grep .`, the later step is the judge.
    is_filter = following.program_only_reads or following.program == "tee"
    if step.masked_by == "|" and is_filter and following.program != "grep":
        return f"`{following.program}`, whose exit code is the one that counts. Remove the pipe."
    return None
