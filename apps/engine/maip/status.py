"""Where a case stands: its view, with what only the rest of the ledger can tell."""

from collections.abc import Iterator

from attrs import evolve

from upheld.domain.errors import UpheldError
from upheld.domain.maip.oversight import Oversight
from upheld.domain.maip.pins import SEEN
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.view import Basis, CaseView, case_view
from upheld.engine.maip.standing import Standings
from upheld.engine.stored_case import StoredCase


def view_of(stored: StoredCase) -> CaseView:
    report = next(reversed(stored.of_type("CONVERGENCE_REPORT")), None)
    view = case_view(
        stored.facts(),
        is_seen=bool(report and stored.assent(SEEN, report["hash"])),
        release_blockers=_release_blockers(stored),
    )
    if view.basis is Basis.RULING and stored.overturned_in():
        view = evolve(
            view,
            verdict=None,
            basis=None,
            ruling="",
            oversight=Oversight.OVERTURNED,
            next="The adjudicator may revoke it.",
        )
    return evolve(
        view,
        report=report["payload"] if report else None,
        refusals=tuple(stored.refusals()),
        offices={role: holder["agent_id"] for role, holder in stored.offices().items()},
        appeals=dict(_appeals(stored)) if stored.case.ruling else {},
    )


def _release_blockers(stored: StoredCase) -> list[str]:
    if stored.state is not CaseState.S6_ADJUDICATED:
        return []
    if blockers := stored.case.release_blockers():
        return blockers
    obstacle = Standings(stored.context).obstacle_to_release(stored)
    return [str(obstacle)] if obstacle else []


def _appeals(stored: StoredCase) -> Iterator[tuple[str, str]]:
    for name in stored.appeals():
        try:
            yield name, StoredCase(stored.context, name).state
        except UpheldError:
            yield name, CaseState.S8_SUSPENDED
