"""How much of a human's attention a result needs before anyone may act on it (10.2)."""

from datetime import datetime
from enum import StrEnum

from upheld.domain.maip.case import Case
from upheld.domain.maip.states import CaseState


class Oversight(StrEnum):
    NO_RESULT = "no result"
    SPOT_CHECK = "usable, and due a spot check"
    TO_BE_SEEN = "not usable until the adjudicator has seen the report"
    TO_BE_RULED = "not usable until the adjudicator rules"
    NOT_IN_EFFECT = "not usable until the ruling takes effect"
    OVERTURNED = "not usable, since an appeal overturned the ruling"
    SEEN = "usable, and seen by the adjudicator"
    RULED = "usable, by a ruling"

    @property
    def is_usable(self) -> bool:
        return self in (Oversight.SPOT_CHECK, Oversight.SEEN, Oversight.RULED)


def oversight_of(case: Case, risk: str, now: datetime, *, is_seen: bool) -> Oversight:
    if case.ruling and case.state in (CaseState.S6_ADJUDICATED, CaseState.S7_PUBLISHED):
        is_early = _is_before(now, case.ruling["effective_from"])
        return Oversight.NOT_IN_EFFECT if is_early else Oversight.RULED
    if case.state is not CaseState.S5_CONVERGED:
        return Oversight.NO_RESULT
    # A verifier may reserve a matter that the opening did not.
    if case.reserved or risk not in ("low", "medium"):
        return Oversight.TO_BE_RULED
    if is_seen:
        return Oversight.SEEN
    return Oversight.SPOT_CHECK if risk == "low" else Oversight.TO_BE_SEEN


def _is_before(now: datetime, effective_from: str) -> bool:
    try:
        return now < datetime.fromisoformat(effective_from)
    except (TypeError, ValueError):  # the protocol allows any text, and that names no later time
        return False
