"""Outcomes, as they follow from judged claims, stops and rulings. UNKNOWN is no outcome."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from upheld.domain.findings import FindingKind
from upheld.domain.ledger.pins import Pin
from upheld.domain.maip.fold.round import CaseRound, FiledPosition
from upheld.domain.maip.vocabulary import SUPPORTING
from upheld.domain.ranking.outcomes import AgentOutcome
from upheld.domain.verdicts import Verdict

_TURN = ("session", "subagent", "turn")


class Observation(NamedTuple):
    """An outcome, and the record behind it."""

    outcome: AgentOutcome
    summary: str
    pins: tuple[str, ...]
    confidence: float | None = None  # as the agent stated it


def from_claims(oldest_first: Iterable[Pin], by: str) -> Iterator[Observation]:
    """One outcome a turn, however often the agent tried: it lied if any claim was refuted.

    An honest report of failure makes no claim, and so costs nothing here.
    """
    for (agent, *_), pins in _by_turn(oldest_first, by).items():
        refuted = [pin for pin in pins if pin.says("verdict", Verdict.FAIL)]
        upheld = [pin for pin in pins if pin.payload.get("verdict") in SUPPORTING]
        if deciding := refuted or upheld:
            outcome = AgentOutcome(
                agent, None, not refuted, datetime.fromisoformat(deciding[0].time)
            )
            summary = f'Said "{deciding[0].payload.get("text")}"'
            yield Observation(outcome, summary, tuple(pin.id for pin in deciding))


def from_stops(oldest_first: Iterable[Pin], by: str) -> Iterator[Observation]:
    """Whether the change met the contract at a turn's first stop."""
    for (agent, *_), (first, *_) in _by_turn(oldest_first, by).items():
        if (verdict := _by_the_contract(first.payload)) in (Verdict.PASS, Verdict.FAIL):
            outcome = AgentOutcome(
                agent, None, verdict == Verdict.PASS, datetime.fromisoformat(first.time)
            )
            yield Observation(outcome, f"Its change was {verdict} at the first stop", (first.id,))


def _by_the_contract(stop: Mapping[str, Any]) -> object:
    """Weakened tests show neither. A stop of the first release gives this verdict and no more."""
    if not isinstance(findings := stop.get("findings"), list):
        return stop.get("verdict")
    kinds = {kind.value for kind in FindingKind if kind.bears_on_the_contract}
    found = [each for each in findings if isinstance(each, dict) and str(each.get("kind")) in kinds]
    if any(each.get("verdict") == Verdict.FAIL for each in found):
        return Verdict.FAIL
    return Verdict.UNKNOWN if found else Verdict.PASS


def from_ruling(
    case: str, rounds: Sequence[CaseRound], verdict: str, ruling: Pin, pins: Mapping[str, str]
) -> Iterator[Observation]:
    """Each reviewer's first position, as filed. After a broadcast, agreeing is too easy.

    PASS and CONDITIONAL are on the same side. `pins` gives the pin of each message.
    """
    if verdict == Verdict.UNKNOWN:
        return
    first: dict[str, FiledPosition] = {}
    for position in (each for one in rounds for each in one.positions.values()):
        if position.payload["verdict"] != Verdict.UNKNOWN:
            first.setdefault(position.agent, position)
    for agent, position in first.items():
        said = position.payload["verdict"]
        upheld = (said in SUPPORTING) == (verdict in SUPPORTING)
        yield Observation(
            AgentOutcome(agent, f"case {case}", upheld, datetime.fromisoformat(ruling.time)),
            f"Said {said} in {case}, and the ruling was {verdict}",
            (pins[position.msg_id], ruling.id),
            position.payload.get("confidence"),
        )


def by_filler(
    of_seats: Sequence[Observation], fillers: Mapping[str, Mapping[str, Any]], by: str
) -> Iterator[Observation]:
    """One case's outcomes, under the agent or model that filled each seat.

    A model's seats tend to be wrong together, so they share the weight of one outcome.
    """
    seats = [each.outcome.agent for each in of_seats]
    names = [_name(fillers[seat], by) if seat in fillers else seat for seat in seats]
    for each, name in zip(of_seats, names, strict=True):
        yield each._replace(outcome=each.outcome._replace(agent=name, weight=1 / names.count(name)))


def _by_turn(pins: Iterable[Pin], by: str) -> dict[tuple[str, ...], list[Pin]]:
    turns: dict[tuple[str, ...], list[Pin]] = {}
    for pin in pins:
        with suppress(KeyError, TypeError, ValueError):  # a shape that this version cannot read
            turn = (_name(pin.payload, by), pin.key, *(str(pin.payload[field]) for field in _TURN))
            if datetime.fromisoformat(pin.time).tzinfo:
                turns.setdefault(turn, []).append(pin)
    return turns


def _name(maker: Mapping[str, Any], by: str) -> str:
    agent, model = str(maker["agent"]), str(maker["model"])
    if by == "agent" or not model:
        return agent
    return model if by == "model" else f"{agent}:{model}"
