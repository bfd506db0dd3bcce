"""The protocol as one fold over messages, shared by the referee and by a case in the ledger.

Ground rules. The transcript is all: the fold reads no clock, and takes the time from `issued_at`.
A message that breaks a MUST changes nothing but its sender's trust. Seals are checked elsewhere.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime
from fractions import Fraction
from typing import Any

from upheld.domain.maip.findings import CaseFinding, Flaw, RefusalError, refusal, shown
from upheld.domain.maip.fold.memory import CaseMemory
from upheld.domain.maip.fold.round import CaseRound, FiledChallenge, RoundResult
from upheld.domain.maip.fold.tally import no_figures, tally
from upheld.domain.maip.fold.trust import ADJUSTMENTS, TrustEvent
from upheld.domain.maip.messages.envelope import Envelope, opened, origin
from upheld.domain.maip.messages.payloads import check_payload, check_privacy
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.steps import (
    calls,
    challenges,
    positions,
    probes,
    reports,
    rulings,
    seating,
    suspension,
)
from upheld.domain.maip.vocabulary import ORCHESTRATORS

_RULES: Mapping[str, Callable[[CaseMemory, Envelope], None]] = {
    "CALL": calls.admit_call,
    "POSITION": positions.admit_position,
    "RECEIPT": positions.admit_receipt,
    "CHALLENGE": challenges.admit_challenge,
    "REBUTTAL": challenges.admit_rebuttal,
    "BAIT_PROBE": probes.admit_probe,
    "BAIT_RESULT": probes.admit_result,
    "CONVERGENCE_REPORT": reports.admit_report,
    "SUSPEND": suspension.admit_suspension,
    "REVIEW_OPINION": rulings.admit_opinion,
    "ADJUDICATION": rulings.admit_adjudication,
    "RELEASE": rulings.admit_release,
    "REVOKE": rulings.admit_revocation,
}


class Case:
    """A case from S1 on. `strict` holds it to the points that the authors' own files miss."""

    def __init__(self, case_id: str, ledger_sha256: str, *, strict: bool = False) -> None:
        self._memory = CaseMemory(case_id, ledger_sha256, strict)
        self._interim: RoundResult | None = None

    def admit(self, message: Any) -> list[CaseFinding]:
        """Take in any JSON value as the next message. It counts unless a violation is returned."""
        memory = self._memory
        self._interim = None
        memory.remarks = []
        trust = memory.trust
        try:
            self._take(opened(message, memory.case_id, memory.ledger_sha256))
        except RefusalError as refused:
            memory.trust = trust  # without the penalties that the message itself announced
            msg_id, agent = origin(message)
            if agent:
                trust.offenders.add(agent)
                if refused.penalty:
                    trust.adjust(agent, refused.penalty, msg_id)
            return [fault.found("violation", msg_id, agent) for fault in refused.faults]
        return memory.remarks

    def _take(self, message: Envelope) -> None:
        memory = self._memory
        if message.msg_id in memory.msg_ids:
            raise refusal("L1", "4.1", f"The id {shown(message.msg_id)} is taken. Use a new one.")
        seating.check_sender(memory, message)
        check_payload(message.kind, message.payload)
        call = message.payload if message.kind == "CALL" else self.round.call if self.round else {}
        check_privacy(message.payload, call.get("kept_numbers") or ())
        if memory.suspensions:
            suspension.check_while_suspended(memory, message)
        if (penalties := message.payload.get("penalties")) and message.role in ORCHESTRATORS:
            suspension.check_penalties(memory, message)
            memory.trust = memory.trust.penalised(penalties, message.msg_id)
        _RULES[message.kind](memory, message)
        seating.seat(memory, message)
        memory.msg_ids.add(message.msg_id)
        if message.time > memory.latest:
            memory.latest = message.time

    def conclude(self) -> list[CaseFinding]:
        """What can be said only once no more messages follow."""
        return reports.last_findings(self._memory, self._result())

    @property
    def state(self) -> CaseState:
        return self._memory.state

    @property
    def rounds(self) -> Sequence[CaseRound]:
        return self._memory.rounds

    @property
    def round(self) -> CaseRound | None:
        return self.rounds[-1] if self.rounds else None

    @property
    def trust(self) -> Mapping[str, Fraction]:
        memory = self._memory
        seated = [agent for each in self.rounds for agent in each.panel or ()]
        agents = {*seated, *memory.debaters, *memory.trust.levels}
        return {agent: memory.trust.of(agent) for agent in sorted(agents)}

    @property
    def trust_events(self) -> list[TrustEvent]:
        """The changes that go on a party's track record: all but an excused challenger's."""
        excused = ADJUSTMENTS["excused"].reason
        return [event for event in self._memory.trust.events if event.reason != excused]

    @property
    def ruling(self) -> dict[str, Any] | None:
        return self._memory.rulings[-1] if self._memory.rulings else None

    @property
    def amends_protocol(self) -> bool:
        return self._memory.amends_protocol

    @property
    def probed_cold(self) -> set[str]:
        return self._memory.probed_cold

    @property
    def reserved(self) -> set[str]:
        return self._memory.reserved

    @property
    def hits(self) -> Sequence[tuple[str, str]]:
        """Who took a bait, and the message that says so."""
        return self._memory.hits

    @property
    def flaws(self) -> Sequence[Flaw]:
        return self._memory.flaws

    @property
    def receipts(self) -> set[str]:
        """Those who gave a receipt outside the vote."""
        return set(self._memory.receipts)

    @property
    def departed(self) -> set[str]:
        """Those who have left the panel: for two baits (8.4), or for two missed rounds (5.3)."""
        return self._memory.removed | {each.agent for each in self.flaws if each.clause == "5.3"}

    @property
    def suspension(self) -> str | None:
        """The latest message whose suspension still holds."""
        return next(reversed(self._memory.suspensions), None)

    def is_blind(self, now: datetime) -> bool:
        return self.round is not None and self.round.is_blind(now)

    def unanswered(self, now: datetime) -> list[FiledChallenge]:
        return self.round.unanswered(now) if self.round else []

    def next_challenger(self, agents: Sequence[str]) -> str:
        """Whoever of `agents` has waited longest for a turn, or the first who has had none."""
        last_turn = {each.challenger: turn for turn, each in enumerate(self.rounds)}
        removed = self._memory.removed
        return min(agents, key=lambda agent: (agent in removed, last_turn.get(agent, -1)))

    def passed_over(self, challenger: str, panel: Iterable[str]) -> list[str]:
        return self._memory.passed_over(challenger, panel)

    def report(self, now: datetime, penalties: Iterable[Mapping[str, Any]] = ()) -> dict[str, Any]:
        """The true report on the present round. It is admitted once the debate is over."""
        if not self.rounds:
            return no_figures(self._memory)
        return reports.true_report(self._memory, now, list(penalties))

    def convergence(self) -> dict[str, Any]:
        """The last round's figures, under the keys of the authors' referee."""
        result = self._result()
        return {
            **(result.figures if result else no_figures(self._memory)),
            "leading_verdict": result.weighing.leading if result else None,
            "effective_positions": len(result.weighing.votes) if result else 0,
            "abstained": result.weighing.abstained() if result else [],
            "blocking_objections": [each.msg for each in result.obstacles] if result else [],
            **({"next_state": CaseState.S8_SUSPENDED.value} if self.suspension else {}),
        }

    def weights(self) -> list[dict[str, Any]]:
        result = self._result()
        return result.weighing.weights() if result else []

    def release_blockers(self, not_cold: Collection[str] = ()) -> list[str]:
        """Why a human's RELEASE would be refused now, if it would, leaving out the `not_cold`."""
        return rulings.release_blockers(self._memory, not_cold)

    def _result(self) -> RoundResult | None:
        if self.round and self._interim is None:
            self._interim = self.round.result or tally(self._memory, self._memory.latest)
        return self._interim
