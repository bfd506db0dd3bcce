"""What trusted keys have recorded of agents. Revoke a key, and all of its outcomes go."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from upheld.domain.claims.model import ClaimKind
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.errors import InputError, UpheldError
from upheld.domain.gate.receipt import STOP
from upheld.domain.ledger.pins import MALFORMED, Pin, text_in
from upheld.domain.ledger.signatures import signature_holds
from upheld.domain.maip.pins import ENLISTMENT, OUTCOME, outcome_bytes
from upheld.domain.ranking import observations
from upheld.domain.ranking.calibration import Calibration, Forecast, calibrate
from upheld.domain.ranking.coefficient import Proceedings, TrustChange, changes_for
from upheld.domain.ranking.observations import Observation
from upheld.domain.review.recipes import fillers_by_name
from upheld.domain.trust.keys import Purpose
from upheld.domain.wording import suggestion
from upheld.engine.context import Context
from upheld.engine.stored_case import StoredCase, case_names
from upheld.engine.vetted_pins import intact_among

TRUTHFULNESS, SUCCESS = "truthfulness", "success"
KINDS = (TRUTHFULNESS, SUCCESS, "claims", "reviews", *(kind.value for kind in ClaimKind))


class TrackRecord:
    def __init__(self, context: Context, names: Sequence[str] | None = None) -> None:
        """The record over the cases with these `names`, newest first, or else over all."""
        self._context = context
        self._names = names
        self._trust = context.trust()
        self._humans = self._trust.believed(Purpose.RULINGS)

    def observed(self, kind: str, by: str = "both") -> list[Observation]:
        """The outcomes of one kind. Truthfulness is claims and reviews, and never success."""
        if kind not in KINDS:
            raise InputError(f"No kind of outcome is called {kind!r}. {suggestion(kind, KINDS)}")
        if kind == SUCCESS:
            return list(observations.from_stops(self._pins(STOP), by))
        if kind == "reviews":
            return self._reviews_by(by)
        every = kind in (TRUTHFULNESS, "claims")
        claims = (pin for pin in self._pins(CLAIM) if every or pin.says("kind", kind))
        reviews = self._reviews_by(by) if kind == TRUTHFULNESS else []
        return [*observations.from_claims(claims, by), *reviews]

    def trust_changes(self, agent: str, *, apart_from: str | None = None) -> list[TrustChange]:
        others = (each for each in self.cases if each.id != apart_from)
        return list(changes_for(agent, (Proceedings(d.id, d.case, d.messages) for d in others)))

    def coefficient(self, agent: str, *, apart_from: str | None = None) -> float:
        changes = self.trust_changes(agent, apart_from=apart_from)
        return changes[-1].coefficient if changes else 1.0

    def calibration(self, agent: str) -> Calibration:
        return calibrate(
            [
                Forecast(each.confidence, each.outcome.success)
                for _, of_seats in self._reviews
                for each in of_seats
                if each.outcome.agent == agent and each.confidence is not None
            ]
        )

    @cached_property
    def cases(self) -> Sequence[StoredCase]:
        """The cases of trusted orchestrators, oldest first."""
        cases = []
        names = case_names(self._context) if self._names is None else self._names
        for name in reversed(names):
            with suppress(UpheldError, *MALFORMED):  # a damaged case shows nothing of anybody
                cases.append(StoredCase(self._context, name))
        believed = self._trust.believed(Purpose.CLAIMS)
        return [stored for stored in cases if stored.orchestrator in believed]

    @cached_property
    def _reviews(self) -> list[tuple[StoredCase, list[Observation]]]:
        """Each case's outcomes, by seat."""
        return [(stored, list(self._ruled(stored))) for stored in self.cases]

    def _reviews_by(self, by: str) -> list[Observation]:
        return [
            each
            for stored, of_seats in self._reviews
            for each in observations.by_filler(of_seats, _fillers(stored), by)
        ]

    def _ruled(self, stored: StoredCase) -> Iterator[Observation]:
        """How each reviewer's position fared against the human's word, if there is one."""
        chain = zip(stored.messages, stored.chain_pins(), strict=True)
        pins = {message["msg_id"]: pin for message, pin in chain}
        words = self._rulings(stored, pins) if stored.case.ruling else self.outcomes(stored)
        if word := next(words, None):
            ids = {msg_id: pin.id for msg_id, pin in pins.items()}
            yield from observations.from_ruling(stored.id, stored.case.rounds, *word, ids)

    def _rulings(self, stored: StoredCase, pins: dict[str, Pin]) -> Iterator[tuple[str, Pin]]:
        """Each human's verdict, with its pin. A revoked or suspended ruling upholds nobody."""
        if stored.has_standing_ruling:
            for ruling in stored.rulings_by(self._humans):
                if verdict := ruling["payload"].get("verdict"):
                    yield verdict, pins[ruling["msg_id"]]

    def outcomes(self, stored: StoredCase) -> Iterator[tuple[str, Pin]]:
        """A person's word on a case with no ruling, the newest first."""
        for pin in reversed(stored.pins(OUTCOME)):
            key, verdict = text_in(pin.payload, "key"), text_in(pin.payload, "verdict")
            signed = outcome_bytes(stored.id, text_in(pin.payload, "head"), verdict)
            if key in self._humans and signature_holds(key, signed, text_in(pin.payload, "sig")):
                yield verdict, pin

    def _pins(self, path: str) -> list[Pin]:
        believed = self._trust.believed(Purpose.CLAIMS)
        found = (pin for pin in self._context.ledger.find(path) if pin.key in believed)
        return intact_among(self._context, path, found)[::-1]


def _fillers(stored: StoredCase) -> dict[str, dict[str, str]]:
    """The agent and the model behind each seat, as the orchestrator recorded them."""
    fillers = fillers_by_name(stored.enlisted())
    for pin in stored.pins(ENLISTMENT):
        match pin.payload:
            case {"agent_id": str(seat), "filler": {"agent": str(agent), "model": str(model)}}:
                if pin.key == stored.orchestrator:
                    fillers[seat] = {"agent": agent, "model": model}
    return fillers
