"""One round as it stands: its call, its positions and its challenges."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from attrs import Factory, define

from upheld.domain.maip.vocabulary import SUPPORTING

if TYPE_CHECKING:
    from upheld.domain.maip.fold.tally import Tally


@define
class Position:
    """Verdict, confidence and grade are as revised; the payload is as it was filed."""

    msg_id: str
    agent: str
    role: str
    tier: str
    verdict: str
    confidence: float
    grade: str
    payload: dict[str, Any]
    late: bool = False


@define
class Challenge:
    msg_id: str
    agent: str
    target_agent: str
    target_msg_id: str
    payload: dict[str, Any]
    deadline: datetime
    response: str | None = None

    def outcome(self, now: datetime) -> str | None:
        """The answer, or ACCEPT once the time for one has run out (5.2)."""
        return self.response or ("ACCEPT" if now > self.deadline else None)


@define
class Round:
    number: int
    call: dict[str, Any]
    challenger: str
    deadline: datetime
    time_to_rebut: timedelta
    panel: dict[str, str] | None  # the role of each party under contract, if the CALL lists them
    expected: frozenset[str]  # whose positions the blind period waits for
    reserved_at_call: bool
    positions: dict[str, Position] = Factory(dict)
    challenges: dict[str, Challenge] = Factory(dict)
    open_challenges: int = 0
    second_roles: set[str] = Factory(set)
    report_refused: bool = False
    result: "Tally | None" = None

    @property
    def reported(self) -> bool:
        return self.result is not None

    @property
    def is_void(self) -> bool:
        """Whether the designated challenger has raised no valid challenge (7.3)."""
        return all(challenge.agent != self.challenger for challenge in self.challenges.values())

    @property
    def meets_contract(self) -> bool:
        """Whether the work passed its contract's checks, if the CALL speaks of any."""
        return self.call.get("contract_verdict") in (None, *SUPPORTING)

    def absent(self) -> list[str]:
        missing = [agent for agent in self.expected if agent not in self.positions]
        # A chain of responsibility is free text, and may name nobody by id.
        if self.panel is None and self.positions and len(missing) == len(self.expected):
            return []
        return sorted(missing)

    def is_blind(self, now: datetime) -> bool:
        if self.challenges or self.reported or now >= self.deadline:
            return False
        return bool(self.absent()) or not self.positions

    def unanswered(self, now: datetime) -> list[Challenge]:
        if self.reported:
            return []
        return [each for each in self.challenges.values() if each.outcome(now) is None]
