"""Turning a finished run into a pin."""

from collections.abc import Iterator
from contextlib import contextmanager

from attrs import evolve

from upheld.domain.canonical import escaped
from upheld.domain.contracts.inputs import is_own_report, subject_of, undeclared
from upheld.domain.contracts.model import Check
from upheld.domain.evidence.commands import Ending
from upheld.domain.evidence.history import Run
from upheld.domain.evidence.outcome import outcome_of
from upheld.domain.evidence.output import Output
from upheld.domain.evidence.record import EVIDENCE, LOGS, TAIL_LINES_OF_A_PASS, Evidence
from upheld.domain.redaction import redact
from upheld.domain.verdicts import Grade, Verdict
from upheld.engine.check_status import OVERTAKEN, CheckStatus
from upheld.engine.context import Context

LOGS_KEPT = 100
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
    context.ledger.revise(OVERTAKEN + last.pin.id, lambda _: b"1")
    yield  # an exception leaves the pass withdrawn
    context.ledger.revise(OVERTAKEN + last.pin.id, lambda _: None)


def record_run(
    context: Context,
    check: Check,
    ending: Ending,
    output: Output,
    *,
    before: str,
    after: str,
    grade: Grade,
) -> Run:
    """Record a run that found the tree `before` and left it `after`."""
    status = CheckStatus(context)
    inputs = status.inputs(check, after)
    changed = status.changed_inputs(check, before, after)
    strays = undeclared(check, changed)
    rewritten = [path for path in changed if not is_own_report(check, path)]
    evidence = Evidence(
        subject=subject_of(check, inputs, [status.built_from(need) for need in check.needs]),
        invocation=check.invocation,
        inputs=inputs,
        patterns=check.inputs,
        tree=after,
        check=check.name,
        kind=check.kind,
        command=shareable(check.run),
        cwd=escaped(check.cwd),
        env=tuple(sorted(check.env)),
        grade=grade,
        confined=grade is Grade.E1 and context.sandbox is not None,
        ending=evolve(ending, error=ending.error and shareable(ending.error)),
        timeout=check.timeout,
        output_digest=output.digest,
        output_bytes=output.size,
        tail=output.tail,
        junit=check.junit,
        counts=output.counts,
        changed=tuple(map(escaped, (strays or rewritten)[:_CHANGES_NAMED])),
        writes=check.writes if rewritten and not strays else (),
    )
    if outcome_of(evidence).verdict is Verdict.PASS:
        evidence = evolve(evidence, tail="\n".join(output.tail.split("\n")[-TAIL_LINES_OF_A_PASS:]))
    pin = context.record(EVIDENCE, evidence.to_payload())
    keep_log(context, pin.id, output._replace(tail=evidence.tail))
    run = Run(pin, evidence)
    if check.is_needed:
        status.note_built(check, evidence.subject if run.outcome.verdict.holds else "")
    return run


def keep_log(context: Context, pin: str, output: Output) -> None:
    if output.log != output.tail:
        context.ledger.revise(f"{LOGS}{pin}", lambda _: output.log.encode())
        context.ledger.forget(LOGS, keep=LOGS_KEPT)


def shareable(text: str) -> str:
    return redact(escaped(text))
