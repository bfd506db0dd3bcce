"""What is said of the contract itself: that it is unaccepted or edited, or would be broken."""

from collections.abc import Iterator

from upheld.domain.change.bounds import judge_bounds
from upheld.domain.contracts.model import Contract
from upheld.domain.errors import InputError
from upheld.domain.gate.decision import Force, Remark
from upheld.domain.gate.remarks import CONTRACT_EDITED, NOT_ACCEPTED
from upheld.domain.journal.events import Agent, Answer
from upheld.domain.wording import listed
from upheld.engine.context import Context
from upheld.engine.contracts import contract_on_disk, contract_text
from upheld.engine.gate.session import OpenSession
from upheld.engine.record.trees import WatchedTree, WatchedTrees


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
