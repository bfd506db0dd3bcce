"""From what a person names to the pins that are offered."""

from collections.abc import Sequence

from upheld.domain.canonical import escaped
from upheld.domain.errors import InputError
from upheld.domain.handoff.deliveries import EXPECTATION, NOTE, note_text
from upheld.domain.ledger.pins import Pin
from upheld.engine.check_status import Standing
from upheld.engine.context import Context
from upheld.engine.contracts import contract_if_any
from upheld.engine.handoff.holdings import Holdings
from upheld.engine.handoff.offering import pin_files, worktree_key
from upheld.engine.log import pin_named


def gather(
    context: Context,
    *,
    files: Sequence[str],
    pins: Sequence[str],
    notes: Sequence[str],
    evidence: bool,
) -> list[Pin]:
    """Whatever can be refused is refused before anything is recorded."""
    named = [pin_named(context, prefix) for prefix in pins]
    if altered := [pin.id for pin in named if not pin.is_intact()]:
        raise InputError(f"Pin {altered[0][:12]} was altered. See `upheld audit`.")
    texts = [note_text(text) for text in notes]
    holdings = Holdings(context)
    payloads = holdings.payloads(files)
    runs = _current_evidence(context, holdings.tree) if evidence else []
    noted = [context.record(NOTE, {"text": text}) for text in texts]
    return [*named, *runs, *pin_files(context, payloads), *noted]


def leave_note(context: Context, text: str) -> Pin:
    return context.record(NOTE, {"text": note_text(text), "checkout": worktree_key(context)})


def expect(
    context: Context, files: Sequence[str], checks: Sequence[str], pins: Sequence[str]
) -> Pin:
    payload = {
        "files": sorted(set(map(escaped, Holdings(context).expected(files)))),
        "checks": sorted(set(map(escaped, checks))),
        "pins": sorted({pin_named(context, prefix).id for prefix in pins}),
    }
    if not any(payload.values()):
        raise InputError("Name the files, checks or pins that the handoff should deliver.")
    return context.record(EXPECTATION, payload)


def _current_evidence(context: Context, tree: str) -> list[Pin]:
    standing = Standing(context)
    deciding = (standing.judge(check, tree).pin for check in contract_if_any(context).checks)
    return [pin for pin_id in deciding if pin_id for pin in context.ledger.starting_with(pin_id)]
