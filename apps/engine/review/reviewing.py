"""One review from start to end, or from where the same one was interrupted."""

from upheld.domain.canonical import digest
from upheld.domain.errors import InputError
from upheld.domain.maip.pins import Opening
from upheld.engine.context import Context
from upheld.engine.maip.clerk import in_session
from upheld.engine.maip.docket import Docket
from upheld.engine.maip.opening import enlist, open_case
from upheld.engine.review.asking import Asker, OutOfCallsError
from upheld.engine.review.preparing import Plan
from upheld.engine.review.results import Review, review_of
from upheld.engine.review.sitting import Sitting
from upheld.engine.watcher import Watcher

_QUESTION_CHARS = 2000  # the packet has all of it


async def review(
    context: Context,
    plan: Plan,
    *,
    adjudicator: str | None,
    jobs: int,
    max_calls: int | None,
    watcher: Watcher,
) -> Review:
    if jobs < 1:
        raise InputError("At least one call must be allowed at a time.")
    # A mended command may take over a seat, so commands are no part of a review's identity.
    seats = [[each.name, each.role, each.tier] for each in plan.panel]
    name = f"review/unfinished/{digest([plan.ledger_sha256, seats, plan.rounds])}"
    with context.ledger.lock(name, timeout=0) as alone, context.ledger.kept_open():
        if not alone:
            raise InputError("This same review is running already. Wait for it to end.")
        case = _unfinished(context, name) or _open(context, plan, adjudicator)
        context.ledger.revise(name, lambda _: case.encode())
        cap = plan.most_calls if max_calls is None else max_calls
        asker = Asker(context, case, watcher, jobs=jobs, max_calls=cap)
        sitting = Sitting(context, case, plan, asker)
        try:
            await sitting.run()
        except OutOfCallsError:
            stopped = f"It reached the cap of {cap} calls. Run it again with a higher one to go on."
            return review_of(sitting.docket, plan, asker.calls, stopped)
        context.ledger.revise(name, lambda _: None)
        return review_of(sitting.docket, plan, asker.calls)


def _unfinished(context: Context, name: str) -> str | None:
    if stored := context.ledger.recall(name):
        current = Docket(context, stored.decode()).case.round
        if current is None or context.clock.now() < current.deadline:
            return stored.decode()
    return None


def _open(context: Context, plan: Plan, adjudicator: str | None) -> str:
    person = context.workspace.user_name() or context.identity
    opening = Opening(
        case=f"review-{context.entropy.token(4)}",
        question=plan.question[:_QUESTION_CHARS],
        recorder=person,
        adjudicator=adjudicator or person,
        bearer=person,
    )
    open_case(context, opening, {"packet": plan.packet}, {}, ())
    with in_session(context, opening.case) as clerk:
        for each in plan.panel:
            enlist(clerk, each.name, each.role, each.tier)
    return opening.case
