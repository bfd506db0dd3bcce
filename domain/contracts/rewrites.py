"""Runs that changed the person's files: what is said of one, and when it keeps Upheld from more."""

import shlex
from collections.abc import Iterable, Sequence

from attrs import frozen

from upheld.domain.contracts.inputs import undeclared
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.history import Run
from upheld.domain.wording import as_folders, listed

_FILES_NAMED = 20
_FEW_FILES = 5  # more are told by their folders
ONLY_WHEN_ASKED = "The contract lets nothing start it unasked. Run `upheld verify`."


@frozen
class Rewrite:
    """What one run did to the work tree."""

    check: Check
    run: Run
    changed: Sequence[str]  # added, altered or removed
    uncommitted: Sequence[str]  # those of them whose earlier content no commit had

    @property
    def is_declared(self) -> bool:
        return not undeclared(self.check, self.changed)

    def __str__(self) -> str:
        is_short = len(self.changed) <= _FEW_FILES
        changed = listed(self.changed if is_short else as_folders(self.changed), _FILES_NAMED)
        sentences = [f"The check `{self.check.name}` changed {changed}."]
        if self.uncommitted:
            path = shlex.quote(self.uncommitted[0]) if len(self.uncommitted) == 1 else "FILE"
            sentences.append(
                f"For what was uncommitted in {listed(self.uncommitted, _FILES_NAMED)}, "
                f"run `upheld show {self.run.pin.id[:12]} --before {listed([path])}`."
            )
        if undeclared(self.check, self.run.evidence.rewrote):
            sentences.append(f"It will not be started unasked again. {_remedy(self.check)}")
        elif not self.is_declared:
            sentences.append("Have git ignore what it leaves, or list that in its `writes`.")
        return " ".join(sentences)


def barring_run(check: Check, newest_first: Iterable[Run]) -> Run | None:
    """The run that rewrote files which the check does not declare, unless a later one cleared it.

    That takes a pass that left other files alone. On the files as it left them, even a formatter
    changes nothing.
    """
    left_alone: set[str] = set()  # trees
    for run in newest_first:
        if undeclared(check, run.evidence.rewrote):
            return None if left_alone - {run.evidence.tree} else run
        if run.outcome.verdict.holds:
            left_alone.add(run.evidence.tree)
        if len(left_alone) > 1:
            break
    return None


def why_barred(check: Check, run: Run) -> str:
    files = listed(undeclared(check, run.evidence.rewrote))
    return f"It is not started unasked, since a run of it rewrote {files}. {_remedy(check)}"


def _remedy(check: Check) -> str:
    return (
        "List such files in its `writes`, or change its `run`. If it leaves them alone now, run "
        f"`upheld run {shlex.quote(check.name)}` after the next edit."
    )
