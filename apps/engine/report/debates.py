"""A case in a report: its view, and how far this ledger's user may believe it."""

from attrs import asdict, evolve, frozen

from upheld.domain.errors import UpheldError
from upheld.domain.ledger.pins import MALFORMED
from upheld.domain.maip.pins import OPENING
from upheld.domain.maip.view import Basis, CaseView
from upheld.domain.review.dossier import tree_in
from upheld.domain.trust.keys import Purpose
from upheld.engine.context import Context
from upheld.engine.maip.status import view_of
from upheld.engine.report.records import Credit, Records
from upheld.engine.stored_case import StoredCase


@frozen(kw_only=True)
class Debate(CaseView):
    credit: Credit
    problem: str = ""  # why it cannot be shown
    ruling_doubted: bool = False  # its key is not trusted for rulings, so it gives no verdict
    time: str = ""  # of its opening
    tree: str | None = None  # the one that was reviewed, if this clone has the packet


def debate(context: Context, records: Records, case: str) -> Debate:
    try:
        return _debate(StoredCase(context, case), records)
    except UpheldError as error:
        problem = str(error)
    except MALFORMED:  # anyone who can sync can open a case
        problem = "Its records are malformed."
    return Debate(case=case, next="", credit=Credit.UNREADABLE, problem=problem)


def _debate(stored: StoredCase, records: Records) -> Debate:
    view, humans = view_of(stored), records.trust.believed(Purpose.RULINGS)
    is_doubted = view.basis is Basis.RULING and not stored.rulings_by(humans)
    if is_doubted:
        view = evolve(view, verdict=None, basis=None)
    return Debate(
        **asdict(view, recurse=False),
        credit=records.credit(stored.orchestrator, Purpose.CLAIMS),
        ruling_doubted=is_doubted,
        time=min(pin.time for pin in stored.pins(OPENING)),
        tree=tree_in(stored.dossier() or ""),
    )
