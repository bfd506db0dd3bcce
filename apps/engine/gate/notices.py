"""What is said of the contract itself: that it is unaccepted or edited, or would be broken."""

from upheld.domain.assessment import set_up
from upheld.domain.assessment.on_change import bounds_of
from upheld.domain.contracts.model import Contract
from upheld.domain.findings import Finding
from upheld.domain.journal.events import Agent, Answer
from upheld.engine.context import Context
from upheld.engine.contracts import contract_text, differs_on_disk
from upheld.engine.gate.session import OpenSession
from upheld.engine.record.trees import WatchedTree, WatchedTrees


def answer_unaccepted(session: OpenSession) -> Answer:
    has_contract = contract_text(session.trees.own.context) is not None
    return Answer(notices=session.unsaid([set_up.gate_has_no_contract()] if has_contract else []))


def on_contract(context: Context, accepted: Contract) -> list[Finding]:
    return [set_up.gate_keeps_to_accepted_contract()] if differs_on_disk(context, accepted) else []


def warn_of_bounds(trees: WatchedTrees, agent: Agent, tree: WatchedTree, path: str) -> Answer:
    bounds = bounds_of(tree.contract, [path]) if tree.contract else ()
    warnings = [set_up.would_break_bound(bound) for bound in bounds if not bound.verdict.holds]
    return Answer(briefing=OpenSession(trees, agent).unsaid(warnings))
