"""Turning a finished run into a pin."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from attrs import evolve

from upheld.domain.canonical import escaped
from upheld.domain.contracts.inputs import is_own_report, subject_of, undeclared
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.blocked import refusal_in
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.outcome import failure_to_start, outcome_of
from upheld.domain.evidence.output import Output
from upheld.domain.evidence.record import EVIDENCE, TAIL_LINES_OF_A_PASS, Evidence
from upheld.domain.masking.masker import Masker
from upheld.domain.masking.nested import masked_throughout
from upheld.domain.private_state import OVERTAKEN, RUN_LOG
from upheld.domain.surroundings.stamp import Span
from upheld.domain.verdicts import Grade, Verdict
from upheld.engine.check_status import CheckStatus
from upheld.engine.context import Context
from upheld.engine.masking import masker_of
from upheld.engine.rewrites import changes_by
from upheld.engine.stamps import Shell

_CHANGES_NAMED = 50


@contextmanager
def overtaking(context: Context, check: Check, tree: str) -> Iterator[None]:
    """Withdraw the check's pass on this tree until the block has recorded a newer run.

    This is written first, because whatever keeps a failure out of the ledger, such as a full disk
    or a kill, would keep out a later note too.
    """
    last = next(iter(CheckStatus(context).runs_on(check, tree)), None)
    if last is None or not last.outcome.verdict.holds:
        yield
        return
    overtaken = context.private(OVERTAKEN, last.pin.id)
    overtaken.put(True)
    yield  # an exception leaves the pass withdrawn
    overtaken.put(None)


def record_run(
    context: Context,
    check: Check,
    ending: Ending,
    output: Output,
    *,
    before: str,
    after: str,
    grade: Grade,
    span: Span,
    shell: Shell | None = None,
) -> Run:
    """Record a run that found the tree `before` and left it `after`, in this shell or another."""
    masker = masker_of(context, (*check.needs, check))
    if not check.name:  # a digest of the command as it was typed would confirm a guess
        check = evolve(check, run=masker.mask_secrets(check.run))
    status = CheckStatus(context)
    stamps = status.stamps
    stamp = stamps.take(check, span, shell, next(iter(status.runs_of(check)), None))
    stamps.note_what_it_wrote(check, span)
    inputs = status.inputs(check, after)
    changed = status.changed_inputs(check, before, after)
    strays = undeclared(check, changed)
    rewritten = [path for path in changed if not is_own_report(check, path)]
    # While an agent's own run goes on, its other tools may edit files.
    changes = changes_by(context, check, before, after) if grade is Grade.E1 else []
    lost = [path for path, status in changes if status != "added"]
    rewrote = [*dict.fromkeys([*undeclared(check, lost), *lost])]
    evidence = Evidence(
        subject=subject_of(check, inputs, [status.built_from(need) for need in check.needs]),
        invocation=check.invocation,
        inputs=inputs,
        patterns=check.inputs,
        tree=after,
        check=check.name,
        kind=check.kind,
        command=check.run,
        cwd=escaped(check.cwd),
        env=tuple(sorted(check.env)),
        place=stamps.place,
        grade=grade,
        confined=grade is Grade.E1 and context.sandbox is not None,
        ending=ending,
        timeout=check.timeout,
        junit=check.junit,
        changed=tuple(map(escaped, (strays or rewritten)[:_CHANGES_NAMED])),
        writes=check.writes if rewritten and not strays else (),
        found=before if changes else "",
        rewrote=tuple(map(escaped, rewrote[:_CHANGES_NAMED])),
    )
    run = sign_run(context, EVIDENCE, evidence, output, masker)
    stamps.keep(run, stamp)
    if check.is_needed:
        status.note_built(check, evidence.subject if run.outcome.verdict.holds else "")
    return run


def sign_run(
    context: Context, path: str, evidence: Evidence, output: Output, masker: Masker, **about: Any
) -> Run:
    """The one way in which a run gets on record. Nothing that it is given has been masked yet."""

    def mask(text: str) -> str:
        return masker.mask(escaped(text))

    output = output.masked(mask)
    evidence = evolve(
        evidence,
        command=mask(evidence.command),
        output_bytes=output.size,
        tail=output.tail,
        counts=output.counts,
        replayed=output.replayed,
    )
    if cause := failure_to_start(evidence):
        evidence = evolve(evidence, ending=evolve(evidence.ending, error=mask(cause)))
    if outcome_of(evidence).verdict is Verdict.PASS:
        evidence = evolve(evidence, tail="\n".join(output.tail.split("\n")[-TAIL_LINES_OF_A_PASS:]))
    else:
        evidence = evolve(evidence, was_refused=bool(refusal_in(evidence)))
    digest = context.keep_private(evidence.private_text() | {"output_sha256": output.digest})
    evidence = evolve(evidence, output_digest=digest)
    pin = context.record(path, evidence.to_payload() | masked_throughout(about, mask))
    if output.log != evidence.tail:
        context.private(RUN_LOG, pin.id).put(output.log)
    return Run(pin, evidence)
