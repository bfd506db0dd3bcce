"""What agent and person are told before a stop: the checks, the bounds, the contract's state."""

from collections.abc import Iterator

from upheld.domain.change.bounds import judge_bounds
from upheld.domain.contracts.model import Contract
from upheld.domain.errors import InputError
from upheld.domain.evidence.pace import expected_seconds
from upheld.domain.gate import journal
from upheld.domain.gate.decision import Force, Remark
from upheld.domain.gate.events import Agent, Answer
from upheld.domain.gate.remarks import CONTRACT_EDITED, NOT_ACCEPTED
from upheld.domain.wording import duration, listed
from upheld.engine.check_status import CheckStatus
from upheld.engine.context import Context
from upheld.engine.contracts import contract_on_disk, contract_text
from upheld.engine.gate.health import note_hooks_fire
from upheld.engine.gate.session import OpenSession
from upheld.engine.gate.trees import WatchedTree, WatchedTrees

_CHECKS_LISTED = 12
_SESSIONS_KEPT = 200


def answer_start(trees: WatchedTrees, agent: Agent) -> Answer:
    tree, session = trees.own, OpenSession(trees, agent)
    with tree.context.ledger.kept_open():
        context, contract = tree.context, tree.contract
        if contract is None:
            return Answer() if agent.subagent else answer_unaccepted(session)
        introduction = _introduction(context, contract)
        if agent.subagent:
            return Answer(briefing=(introduction,))
        from upheld.engine.gate.handover import take_over

        tree.renew_watchlist()
        note_hooks_fire(context, contract)
        session.append(journal.Started(trees.now(), agent.model))
        tree.journal.forget(keep=_SESSIONS_KEPT)
        brief = take_over(tree, contract, agent)
        return Answer(
            briefing=(brief, introduction) if brief else (introduction,),
            notices=session.unsaid([*on_contract(context, contract)]),
        )


def answer_unaccepted(session: OpenSession) -> Answer:
    has_contract = contract_text(session.trees.own.context) is not None
    return Answer(notices=session.unsaid([NOT_ACCEPTED] if has_contract else []))


def on_contract(context: Context, accepted: Contract) -> Iterator[Remark]:
    try:
        differs = contract_on_disk(context).digest != accepted.digest
    except InputError:
        differs = True
    if differs:
        yield CONTRACT_EDITED


def warn_of_bounds(trees: WatchedTrees, agent: Agent, tree: WatchedTree, path: str) -> Answer:
    bounds = judge_bounds(tree.contract, [path]) if tree.contract else ()
    warnings = [
        Remark(
            Force.NOTIFY_ONCE,
            f"Upheld: a change to {listed(bound.paths)} would break the contract's "
            f"`{bound.name}`. Leave it, or say so when you stop.",
        )
        for bound in bounds
        if bound.paths
    ]
    return Answer(briefing=OpenSession(trees, agent).unsaid(warnings))


def _introduction(context: Context, contract: Contract) -> str:
    status = CheckStatus(context)
    lines = [
        "Upheld checks your last message against recorded runs. Say only what a run on the "
        "current files shows, and say so if something fails or you weakened a test. The checks:"
    ]
    for check in contract.checks[:_CHECKS_LISTED]:
        where = "" if check.cwd == "." else f" in {check.cwd}"
        seconds = expected_seconds(status.runs_of(check))
        pace = f" (slow: {duration(seconds)})" if seconds > contract.gate_budget else ""
        lines.append(f"- {check.name}: `{check.run}`{where}{pace}")
    lines.append(
        "A check counts when you run it whole and alone. For a slow one use `upheld run NAME`, "
        "which also counts in the background. `upheld handoff note TEXT` outlives this context."
    )
    if contract.scope:
        lines.append(f"Change only: {listed(contract.scope)}.")
    if contract.protect:
        lines.append(f"Do not change: {listed(contract.protect)}.")
    return "\n".join(lines)
