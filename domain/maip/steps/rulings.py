"""The human's last word, and the review that precedes an amendment (9.2, 10.1, 10.5, 12.3)."""

import re
from collections.abc import Collection

from upheld.domain.maip.findings import Fault, RefusalError, refusal, shown
from upheld.domain.maip.fold.memory import CaseMemory
from upheld.domain.maip.fold.round import abstention
from upheld.domain.maip.messages.envelope import Envelope
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.vocabulary import AMENDMENT, COLD_QUORUM, OVERTURNED_IN, SUPPORTING
from upheld.domain.wording import listed


def admit_adjudication(memory: CaseMemory, message: Envelope) -> None:
    item = message.payload.get("reserved_item")
    # A ruling names one reserved matter, and a case may hold several.
    settled = [None, *(ruling.get("reserved_item") for ruling in memory.rulings)]
    is_further = memory.stage == CaseState.S6_ADJUDICATED and item not in settled
    if not is_further:
        memory.allow("adjudicate", message)
    if item == AMENDMENT or (item is None and memory.amends_protocol):
        _check_review(memory, message)
    _note_stranger(memory, message)
    memory.rulings.append(message.payload)
    if not is_further:
        memory.move("adjudicate")


def admit_release(memory: CaseMemory, message: Envelope) -> None:
    memory.allow("release", message)
    if blockers := release_blockers(memory):
        raise RefusalError(*(Fault("R", "9.2", blocker) for blocker in blockers))
    _note_stranger(memory, message)
    memory.move("release")


def admit_revocation(memory: CaseMemory, message: Envelope) -> None:
    is_overturned = memory.stage == CaseState.S6_ADJUDICATED and message.payload.get(OVERTURNED_IN)
    event = "overturn" if is_overturned else "revoke"
    memory.allow(event, message)
    _note_stranger(memory, message)
    memory.move(event)


def admit_opinion(memory: CaseMemory, message: Envelope) -> None:
    opinion = message.payload
    if opinion.get("redline_hit") and opinion["verdict"] != "REJECTED":
        sentence = "The proposal hands a reserved matter to a machine, so it must be REJECTED."
        raise refusal("R", "10.5", sentence)
    memory.opinion = opinion


def release_blockers(memory: CaseMemory, not_cold: Collection[str] = ()) -> list[str]:
    blockers = []
    if memory.state != CaseState.S6_ADJUDICATED:
        blockers.append(f"The case is in {memory.state}. Release follows a ruling, in S6.")
    if any(each.second_roles for each in memory.rounds):
        blockers.append("One party held two verifier roles, so the case can never be published.")
    return blockers + cold_blockers(memory, not_cold)


def cold_blockers(memory: CaseMemory, not_cold: Collection[str] = ()) -> list[str]:
    """What the cold parties' votes lack for a release (9.2)."""
    last = memory.rounds[-1] if memory.rounds else None
    lapsed = last.result.weighing.lapsed if last and last.result else {}
    stands = memory.receipts | (last.positions if last else {})
    probed = memory.probed_cold.difference(not_cold)
    supporters = [
        agent
        for agent in probed.intersection(stands).difference(lapsed)
        if stands[agent].verdict in SUPPORTING
        and not abstention(stands[agent])
        and memory.trust.of(agent)
    ]
    blockers = []
    if len(supporters) < COLD_QUORUM:
        blockers.append(
            f"Release takes PASS or CONDITIONAL from {COLD_QUORUM} cold parties that have passed "
            f"a probe, and the case has {len(supporters)}."
        )
    against = [
        agent for agent, each in stands.items() if each.verdict == "FAIL" and each.tier == "COLD"
    ]
    if against:
        blockers.append(f"The cold parties contradict a release: {listed(against)} said FAIL.")
    return blockers


def _check_review(memory: CaseMemory, message: Envelope) -> None:
    """Refuse a ruling on an amendment that REV has vetoed or, read strictly, has not seen."""
    if memory.opinion is None:
        sentence = "An amendment needs REV's opinion first, and this transcript holds none."
        # The authors' format has no such message, so their files must keep the opinion elsewhere.
        if memory.is_exacting:
            raise refusal("R", "10.5", sentence)
        memory.remark(message, "R", "10.5", sentence)
    elif memory.opinion.get("redline_hit"):
        raise refusal("R", "10.5", "REV vetoed this amendment, so it cannot go to the adjudicator.")


def _note_stranger(memory: CaseMemory, message: Envelope) -> None:
    """Warn unless the CALL names the sender as adjudicator. It may add a title to the name."""
    named = memory.chain["adjudicator"]
    if not re.search(rf"(?a)(?<!\w){re.escape(message.agent)}(?!\w)", named):
        sentence = f"The CALL names {shown(named)} as adjudicator. Check that this is that person."
        memory.remark(message, "10.4", "10.4", sentence)
