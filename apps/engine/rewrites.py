"""What runs did to the work tree, by the record and the kept trees."""

from heapq import merge
from itertools import islice
from posixpath import normpath

from upheld.domain.canonical import can_be_os_name
from upheld.domain.contracts.inputs import is_own_report, undeclared
from upheld.domain.contracts.model import Check
from upheld.domain.contracts.rewrites import ONLY_WHEN_ASKED, Rewrite, barring_run, why_barred
from upheld.domain.errors import InputError, TreeGoneError
from upheld.domain.evidence.history import Run, read_run
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.ledger.pins import Pin, text_in
from upheld.domain.private_state import REWRITING_PART
from upheld.domain.trees import ChangedPath
from upheld.domain.verdicts import Grade
from upheld.engine.context import Context

_RUNS_SEARCHED = 1000


def changes_by(context: Context, check: Check, before: str, after: str) -> list[ChangedPath]:
    """What changed while a check ran, and is not known to be someone else's edit."""
    if before == after:
        return []
    others = context.edited_by_others()
    return [
        change
        for change in context.workspace.diff(before, after)
        if change.path not in others and not is_own_report(check, change.path)
    ]


def rewrite_by(context: Context, check: Check, run: Run) -> Rewrite | None:
    """Of a run that has just ended."""
    workspace, found = context.workspace, run.evidence.found
    if not (found and (changes := changes_by(context, check, found, run.evidence.tree))):
        return None
    uncommitted = dict(workspace.diff(workspace.tree_of("HEAD"), found))
    lost = [path for path, status in changes if status != "added" and path in uncommitted]
    return Rewrite(check, run, [change.path for change in changes], lost)


def reason_not_to_start(context: Context, check: Check) -> str | None:
    """Why Upheld may not start it unasked. Runs that it only saw do not count."""
    if not check.unasked:
        return ONLY_WHEN_ASKED
    ledger, trusted = context.ledger, context.trust().believed()
    part = context.private(REWRITING_PART, check.invocation).get()
    found = (
        ledger.find(EVIDENCE, ("invocation", each)) for each in {check.invocation, part} if each
    )
    pins = islice(merge(*found, key=lambda pin: -pin.order), _RUNS_SEARCHED)
    started = (p for p in pins if p.key in trusted and text_in(p.payload, "grade") == Grade.E1)
    run = barring_run(check, filter(None, (read_run(pin, ledger.recall) for pin in started)))
    return why_barred(check, run) if run else None


def note_run_in_part(context: Context, whole: Check, run: Run) -> None:
    """A run of some test files has a command of its own, which the record ties to no check."""
    if undeclared(whole, run.evidence.rewrote):
        context.private(REWRITING_PART, whole.invocation).put(run.evidence.invocation)


def content_before(context: Context, pin: Pin, path: str) -> bytes:
    """A file as the run in this pin found it."""
    if (run := read_run(pin, context.ledger.recall)) is None:
        raise InputError(f"The record {pin.id[:12]} is no run. See `upheld log --kind evidence`.")
    if not can_be_os_name(path):
        raise InputError(f"{path!a} cannot be a path: it holds a NUL or half of a character.")
    try:
        content = context.workspace.read(run.evidence.found or run.evidence.tree, normpath(path))
    except TreeGoneError:
        raise InputError(
            f"{path!r} is not kept as that run found it. Uncommitted files are kept for a week or "
            "two, in the clone where they were seen, unless they are over 4 MiB or in LFS."
        ) from None
    if content is None:
        raise InputError(f"That run found no file {path!r}, or git ignores it.")
    return content
