"""All that the fold remembers of a case.

A rule in `steps/` first reads this and may refuse its message. Only then does it write, so a
refused message leaves no trace here.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from attrs import Factory, define

from upheld.domain.maip.findings import CaseFinding, Flaw, RefusalError, Severity, refusal, shown
from upheld.domain.maip.fold.round import CaseRound, FiledPosition
from upheld.domain.maip.fold.trust import CaseTrust, Streak
from upheld.domain.maip.messages.envelope import Envelope
from upheld.domain.maip.states import GATES, TRANSITIONS, CaseState
from upheld.domain.maip.vocabulary import DEFAULT_ROUND_LIMIT, DEFAULT_THRESHOLD, is_amendment

_EARLIEST = datetime.min.replace(tzinfo=UTC)


@define
class CaseMemory:
    case_id: str
    ledger_sha256: str
    strict: bool
    stage: CaseState = (
        CaseState.S1_OPEN
    )  # where the case is, or will be again once no suspension holds
    latest: datetime = _EARLIEST  # the latest time of any message that counted
    msg_ids: set[str] = Factory(set)
    remarks: list[CaseFinding] = Factory(list)  # on the message in hand
    last_remarks: list[CaseFinding] = Factory(list)  # kept for the end of the file

    # The terms, which the first CALL fixes.
    threshold: float = DEFAULT_THRESHOLD
    round_limit: int = DEFAULT_ROUND_LIMIT
    chain: dict[str, Any] = Factory(dict)  # of responsibility: who records, verifies and rules
    barred: set[str] = Factory(set)  # took part in the case under appeal

    # Who is who.
    tiers: dict[str, str] = Factory(dict)
    verifier_roles: dict[str, str] = Factory(dict)
    debaters: set[str] = Factory(set)
    offices: dict[str, set[str]] = Factory(dict)  # of ORC, ADJ and REV

    rounds: list[CaseRound] = Factory(list)
    reserved: set[str] = Factory(set)  # the matters that only a human may decide
    receipts: dict[str, FiledPosition] = Factory(dict)  # those that came outside a blind period

    trust: CaseTrust = Factory(CaseTrust)
    streaks: dict[str, Streak] = Factory(dict)
    trust_events_reported: int = 0
    flaws: list[Flaw] = Factory(list)

    # By bait and then party: the id of the probe, or None once it has been answered.
    probes: dict[str, dict[str, str | None]] = Factory(dict)
    passed_probe: set[str] = Factory(set)
    hits: list[tuple[str, str]] = Factory(list)  # who took a bait, and the message that says so
    disqualified: set[str] = Factory(set)  # took a bait, and has passed no probe since
    removed: set[str] = Factory(set)  # took two baits

    suspensions: dict[str, bool] = Factory(dict)  # by message: whether it can be lifted
    opinion: dict[str, Any] | None = None
    rulings: list[dict[str, Any]] = Factory(list)

    @property
    def state(self) -> CaseState:
        return CaseState.S8_SUSPENDED if self.suspensions else self.stage

    @property
    def probed_cold(self) -> set[str]:
        """The parties that have passed a probe, and have not turned hot since."""
        return {agent for agent in self.passed_probe if self.tiers.get(agent, "COLD") == "COLD"}

    @property
    def amends_protocol(self) -> bool:
        return any(map(is_amendment, self.reserved))

    @property
    def is_exacting(self) -> bool:
        """Whether the case is read strictly, as it always is if the CALL lists the panel."""
        return self.strict or self.rounds[-1].panel is not None

    def remark(
        self, message: Envelope, code: str, clause: str, msg: str, severity: Severity = "warning"
    ) -> None:
        self.remarks.append(CaseFinding(severity, code, clause, message.msg_id, message.agent, msg))

    def note_flaw(self, agent: str, clause: str, reason: str, message: Envelope) -> None:
        self.flaws.append(Flaw(agent, clause, reason, message.msg_id))

    def missed_twice(self) -> list[str]:
        """Those whose positions came in neither of the last two rounds (5.3)."""
        if len(self.rounds) < 2:
            return []
        return sorted(set(self.rounds[-2].absent()).intersection(self.rounds[-1].absent()))

    def passed_over(self, challenger: str, panel: Iterable[str]) -> list[str]:
        """Those who have waited longer than `challenger` for a turn (7.3).

        A party that gave no position in the last round may be passed over: it might void the next.
        """
        last_turn = {each.challenger: turn for turn, each in enumerate(self.rounds)}
        if challenger not in last_turn:
            return []
        return [
            agent
            for agent in panel
            if last_turn.get(agent, -1) < last_turn[challenger]
            and agent not in self.removed
            and not self.rounds[-1].was_silent(agent)
        ]

    def note_backdating(self, message: Envelope, deadline: datetime) -> None:
        """Warn of a message that may be backdated. It may only have been slow, so it counts."""
        if message.time <= deadline < self.latest:
            sentence = "It is dated in time, yet follows a message from after its deadline."
            self.remark(message, "S4", "5.3", sentence)

    def allow(self, event: str, message: Envelope) -> None:
        """Refuse the message unless the table of transitions has `event` for this stage."""
        if (self.stage, event) not in TRANSITIONS:
            sentence = f"No {message.kind} is possible in {self.stage}. It takes {GATES[event]}."
            raise refusal("S4", "5.2", sentence)

    def move(self, event: str) -> None:
        self.stage = TRANSITIONS[self.stage, event]

    def open_round(self, message: Envelope) -> CaseRound:
        """The round under way, to which `message` must belong."""
        if not self.rounds:
            raise _out_of_turn(message, "no valid CALL has opened a round")
        current = self.rounds[-1]
        if current.result is not None:
            raise _out_of_turn(message, f"round {current.number} is closed, and no other is open")
        if message.round != current.number:
            found = shown(message.round)
            raise _out_of_turn(message, f"it names round {found}, and {current.number} is open")
        return current


def _out_of_turn(message: Envelope, reason: str) -> RefusalError:
    return refusal("L1", "5.2", f"The {message.kind} does not count: {reason}.")
