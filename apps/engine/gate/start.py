"""A session starts: its agent learns the checks, and what the last session left.

That session's state is offered as a handoff. The offer is recomputed here, and acked once.
"""

from collections.abc import Mapping
from contextlib import suppress

from attrs import evolve

from upheld.domain.assessment.lines import lines_of
from upheld.domain.canonical import timestamp
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.contracts.model import Contract
from upheld.domain.errors import LedgerError
from upheld.domain.evidence.pace import expected_seconds
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.handoff.brief import Handover, brief
from upheld.domain.handoff.items import FILE, SESSION, text_of_note
from upheld.domain.handoff.state import HandoffState
from upheld.domain.journal import entries
from upheld.domain.journal.events import Agent, Answer, SessionStarts
from upheld.domain.ledger.pins import Pin
from upheld.domain.wording import duration, listed
from upheld.engine.check_status import CheckStatus
from upheld.engine.context import Context
from upheld.engine.gate.handover import last_offer, notes_left, question_left
from upheld.engine.gate.health import note_hooks_fire
from upheld.engine.gate.notices import answer_unaccepted, on_contract
from upheld.engine.gate.observed_runs import install_taps
from upheld.engine.gate.session import OpenSession
from upheld.engine.handoff.ack import Recomputation, acknowledge
from upheld.engine.handoff.inbox import WaitingOffer, waiting_offers
from upheld.engine.handoff.sources import LedgerSource
from upheld.engine.handoff.state import chain_of
from upheld.engine.masking import masker_of
from upheld.engine.record.trees import WatchedTree, WatchedTrees
from upheld.engine.status import kept_receipt

_CHECKS_LISTED = 12
_SESSIONS_KEPT = 200
_DIFFERENCES = {"changed": "CHANGED since", "absent": "DELETED since"}


def answer_start(trees: WatchedTrees, event: SessionStarts) -> Answer:
    agent = event.agent
    tree, session = trees.own, OpenSession(trees, agent)
    with tree.context.ledger.kept_open():
        context, contract = tree.context, tree.contract
        if contract is None:
            return Answer() if agent.subagent else answer_unaccepted(session)
        shell_setup = install_taps(trees, contract) if event.sets_up_shell else ""
        mask = masker_of(context, contract.checks).mask_values
        introduction = mask(_introduction(context, contract, agent, is_tapped=bool(shell_setup)))
        if agent.subagent:
            return Answer(briefing=(introduction,))
        tree.renew_watchlist()
        note_hooks_fire(context, contract)
        session.append(entries.Started(trees.now(), agent.model))
        session.append(entries.TreeSeen(trees.now(), tree.root, tree.fingerprint()))
        tree.journal.forget(keep=_SESSIONS_KEPT)
        brief = _take_over(tree, contract, agent)
        return Answer(
            briefing=(mask(brief), introduction) if brief else (introduction,),
            notices=session.unsaid([*on_contract(context, contract)]),
            shell_setup=shell_setup,
        )


def _introduction(context: Context, contract: Contract, agent: Agent, *, is_tapped: bool) -> str:
    status = CheckStatus(context)
    lines = [
        "Upheld checks your last message against recorded runs. Say only what a run on the "
        "current files shows, and say so if something fails or you weakened a test. The checks:"
    ]
    for check in contract.checks[:_CHECKS_LISTED]:
        where = "" if check.cwd == "." else f" in {check.cwd}"
        seconds = expected_seconds(status.runs_of(check))
        pace = f" (slow: {duration(seconds)})" if seconds > contract.gate_budget else ""
        need = "" if check in contract.required else " (not required)"
        lines.append(f"- {check.name}: `{check.run}`{where}{pace}{need}")
    counts = (
        "A check counts when you run it whole, with no added variable. You may pipe its output."
        if is_tapped
        else "A check counts when you run it whole and alone."
    )
    if agent.is_sandboxed:
        lines.append(f"{counts} Wait for a slow one to end.")
    else:
        lines.append(
            f"{counts} For a slow one use `upheld run NAME`, "
            "which also counts in the background. `upheld handoff note TEXT` outlives this context."
        )
    if contract.scope:
        lines.append(f"Change only: {listed(contract.scope)}.")
    if contract.protect:
        lines.append(f"Do not change: {listed(contract.protect)}.")
    return "\n".join(lines)


def _take_over(tree: WatchedTree, contract: Contract, agent: Agent) -> str | None:
    """The brief, if there is anything to tell."""
    context = tree.context
    nothing = Handover(timestamp(context.clock.now()), (), 0, (), (), (), ())
    handover = (_offered(tree, contract, agent) or nothing)._replace(
        question=question_left(tree, agent),
        offers=tuple(map(_for_an_agent, waiting_offers(context))),
    )
    with suppress(LedgerError):  # `status` tells of a damaged receipt
        if (receipt := kept_receipt(context)) is not None and receipt.findings:
            found = [f for f in receipt.findings if not (f.kind.is_of_a_claim and handover.claims)]
            mask = masker_of(context, contract.checks).mask_secrets
            handover = handover._replace(
                findings=[*map(mask, lines_of(found))],
                are_findings_current=receipt.tree == tree.fingerprint(),
            )
    return None if handover == nothing else brief(handover)


def _for_an_agent(offer: WaitingOffer) -> str:
    """A stranger's words must not reach the agent's context."""
    return str(offer if offer.is_known else evolve(offer, sender="An unknown key", note=""))


def _offered(tree: WatchedTree, contract: Contract, agent: Agent) -> Handover | None:
    context = tree.context
    notes = [
        (pin.time, text)
        for pin in notes_left(context)
        if (text := text_of_note(pin.payload, context.ledger.recall))
    ]
    offer_id, source = last_offer(tree, agent), LedgerSource(context.ledger)
    part = chain_of(source, offer_id)[offer_id] if offer_id else None
    if part is None or part.offer is None or part.state is HandoffState.INVALID:
        return Handover(notes[0][0], (), 0, (), (), (), notes) if notes else None

    with context.ledger.lock(f"ack/{offer_id}", timeout=5):  # sessions may start together
        differences = acknowledge(context, part.offer.pin_id).differences
    found = (pin for item in part.offer.items for pin in context.ledger.starting_with(item.pin_id))
    pins = sorted((pin for pin in found if pin.is_intact()), key=lambda pin: -pin.order)
    state = next((pin for pin in pins if pin.path == SESSION), None)
    if state is None:
        return None
    recomputation, status = Recomputation(source, context), CheckStatus(context)
    kinds = {difference.pin_id: difference.kind for difference in differences}
    contracted = {check.invocation for check in contract.checks}
    runs = filter(None, (context.read_run(pin) for pin in pins if pin.path == EVIDENCE))
    return Handover(
        time=state.payload.get("time", state.time),
        files=[_file(pin, kinds) for pin in pins if pin.path == FILE],
        files_left_out=state.payload["files_left_out"],
        checks=[
            (
                check,
                state.payload["checks"].get(check.name),
                status.judge(check, recomputation.tree),
            )
            for check in contract.checks
        ],
        runs=[
            (run, run.pin.id not in kinds)
            for run in runs
            if run.evidence.invocation not in contracted
        ],
        claims=[(pin.payload["text"], pin.payload["reason"]) for pin in pins if pin.path == CLAIM],
        notes=notes,
    )


def _file(pin: Pin, differences: Mapping[str, str]) -> tuple[str, str]:
    same = "unchanged since" if pin.payload["sha256"] else "unchanged since it was deleted"
    return pin.payload["file"], _DIFFERENCES.get(differences.get(pin.id, ""), same)
