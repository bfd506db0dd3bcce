"""The ranking over recent outcomes alone. `upheld rank` reads them all."""

from collections.abc import Iterator

from attrs import field, frozen

from upheld.domain.claims.verdict import CLAIM
from upheld.domain.ledger.pins import Pin, text_in
from upheld.domain.maip.pins import OPENING
from upheld.domain.ranking.calibration import Calibration
from upheld.domain.ranking.observations import from_claims
from upheld.domain.trust.keys import Purpose
from upheld.engine.context import Context
from upheld.engine.ranking.facade import Ranked, Rankings
from upheld.engine.ranking.record import TrackRecord
from upheld.engine.report.window import Window, window

CLAIMS_RANKED = 1_000
CASES_RANKED = 50


@frozen
class Standing:
    rank: Ranked
    calibration: Calibration


@frozen(kw_only=True)
class Standings:
    agents: Window[Standing] = field(factory=Window)  # best first
    claims: int = 0  # how many were read
    cases: int = 0
    partial: bool = False  # whether older ones were left unread


def standings(context: Context, limit: int) -> Standings:
    openings = window(_believed(context, OPENING), CASES_RANKED, lambda pin: pin.payload)
    cases = dict.fromkeys(text_in(payload, "case") for payload in openings.shown)
    record = TrackRecord(context, list(cases))
    claims = window(_believed(context, CLAIM), CLAIMS_RANKED, lambda pin: pin)
    intact = [pin for pin in reversed(claims.shown) if pin.is_intact()]
    observed = [*from_claims(intact, "both"), *record.observed("reviews")]
    ranking = Rankings(context).rank(outcomes=[each.outcome for each in observed])
    return Standings(
        agents=window(ranking, limit, lambda rank: Standing(rank, record.calibration(rank.agent))),
        claims=len(intact),
        cases=len(record.dockets),
        partial=claims.more or openings.more,
    )


def _believed(context: Context, path: str) -> Iterator[Pin]:
    """Strangers' pins take no room in the window, or they could push out what counts."""
    keys = context.trust().believed(Purpose.CLAIMS)
    return (pin for pin in context.ledger.find(path) if pin.key in keys)
