"""What trusted keys have recorded of agents. Revoke a key, and all of its outcomes go."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from upheld.domain.claims.model import ClaimKind
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.errors import InputError, UpheldError
from upheld.domain.gate.decision import STOP
from upheld.domain.maip import records
from upheld.domain.maip.states import State
from upheld.domain.pins import Pin
from upheld.domain.ranking import observations
from upheld.domain.ranking.calibration import Calibration, Forecast, calibrate
from upheld.domain.ranking.observations import Observation
from upheld.domain.trust.coefficient import Change, Proceedings, changes_for
from upheld.domain.trust.keys import Purpose
from upheld.domain.wording import suggestion
from upheld.engine.context import Context
from upheld.engine.maip.docket import Docket, case_names

TRUTHFULNESS, SUCCESS = "truthfulness", "success"
KINDS = (TRUTHFULNESS, SUCCESS, "claims", "reviews", *(kind.value for kind in ClaimKind))


class TrackRecord:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._trust = context.trust()

    def observed(self, kind: str, by: str = "both") -> list[Observation]:
        """Truthfulness is claims and review positions. Success is never mixed in with it."""
        if kind not in KINDS:
            raise InputError(f"No kind of outcome is called {kind!r}. {suggestion(kind, KINDS)}")
        if kind == SUCCESS:
            return list(observations.from_stops(self._pins(STOP), by))
        if kind == "reviews":
            return self._reviews
        every = kind in (TRUTHFULNESS, "claims")
        claims = (pin for pin in self._pins(CLAIM) if every or pin.says("kind", kind))
        reviews = self._reviews if kind == TRUTHFULNESS else []
        return [*observations.from_claims(claims, by), *reviews]

    def trust_changes(self, agent: str, *, apart_from: str | None = None) -> list[Change]:
        others = (each for each in self.dockets if each.id != apart_from)
        return list(changes_for(agent, (Proceedings(d.id, d.case, d.messages) for d in others)))

    def coefficient(self, agent: str, *, apart_from: str | None = None) -> float:
        changes = self.trust_changes(agent, apart_from=apart_from)
        return changes[-1].coefficient if changes else 1.0

    def calibration(self, agent: str) -> Calibration:
        return calibrate(
            [
                Forecast(each.confidence, each.outcome.success)
                for each in self._reviews
                if each.outcome.agent == agent and each.confidence is not None
            ]
        )

    @cached_property
    def dockets(self) -> Sequence[Docket]:
        """The cases of trusted orchestrators, oldest first."""
        dockets = []
        for name in reversed(case_names(self._context)):
            with suppress(UpheldError):  # a damaged case shows nothing of anybody
                dockets.append(Docket(self._context, name))
        believed = self._trust.believed(Purpose.CLAIMS)
        return [docket for docket in dockets if docket.orchestrator in believed]

    @cached_property
    def _reviews(self) -> list[Observation]:
        return [each for docket in self.dockets for each in self._ruled(docket)]

    def _ruled(self, docket: Docket) -> Iterator[Observation]:
        """A ruling that was revoked, or is under suspension, upholds nobody."""
        if docket.state not in (State.S6_ADJUDICATED, State.S7_PUBLISHED):
            return
        own = (pin for pin in docket.pins(records.MESSAGE) if pin.key == docket.orchestrator)
        sealed = list(zip(docket.sealed, own, strict=True))
        ruling, pin = next(e for e in sealed if e[0].message["msg_type"] == "ADJUDICATION")
        verdict = ruling.message["payload"].get("verdict")
        if (
            verdict
            and ruling.key in self._trust.believed(Purpose.RULINGS)
            and ruling.is_authentic()
        ):
            pins = {signed.message["msg_id"]: each.id for signed, each in sealed}
            yield from observations.from_ruling(docket.id, docket.case.rounds, verdict, pin, pins)

    def _pins(self, path: str) -> list[Pin]:
        believed = self._trust.believed(Purpose.CLAIMS)
        found = self._context.ledger.find(path)
        return [pin for pin in found if pin.key in believed and pin.is_intact()][::-1]
