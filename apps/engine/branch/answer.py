"""The gathering that `verify` and the report share, so that both have the same findings."""

from collections.abc import Iterator

from upheld.domain.assessment.facts import Facts
from upheld.domain.findings import Finding
from upheld.engine.branch.reviews import standing_reviews
from upheld.engine.branch.start import base_named
from upheld.engine.context import Context
from upheld.engine.judge.experiments import Proving
from upheld.engine.past_turns import found_by_turns
from upheld.engine.verify import Report, verify
from upheld.engine.watcher import Watcher


def answer(
    context: Context,
    *,
    base: str | None,
    claim: str | None,
    run: bool = False,
    rerun: bool = False,
    agent: str | None = None,
    proving: Proving | None = None,
    watcher: Watcher | None = None,
    by_own_contract: bool = False,
) -> Report:
    """Unless it may `run`, it goes by the record alone. `base` may be BRANCH_START."""
    return verify(
        context,
        run=run,
        rerun=rerun,
        base=base_named(context.workspace, base),
        claim=claim,
        watcher=watcher or Watcher(),
        agent=agent,
        proving=proving,
        by_own_contract=by_own_contract,
        recall=_recalled,
    )


def _recalled(context: Context, base: str, facts: Facts) -> Iterator[Finding]:
    yield from standing_reviews(context, facts.tree, facts.changed)
    yield from found_by_turns(context, base, facts)
