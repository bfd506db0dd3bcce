"""BAIT_PROBE and BAIT_RESULT: whether a cold party is what it says (8.2 to 8.4)."""

from upheld.domain.maip.findings import refusal, shown
from upheld.domain.maip.fold.memory import CaseMemory
from upheld.domain.maip.messages.envelope import Envelope
from upheld.domain.maip.states import CaseState


def admit_probe(memory: CaseMemory, message: Envelope) -> None:
    _check_stage(memory)
    bait_id = message.payload["bait_id"]
    targets = _addressees(message)
    if not targets:
        raise refusal("L1", "8.2", "Name the party under test, in `target_agent` or `to`.")
    if again := [agent for agent in targets if agent in memory.probes.get(bait_id, ())]:
        sentence = f"{shown(again[0])} has met this bait before. Draw a new one."
        raise refusal("L1", "8.3", sentence)
    if message.payload.get("probe_text"):
        sentence = "The bait's text is in the transcript. Retire it before this file is shared."
        memory.remark(message, "ORC", "8.3", sentence)
    if memory.disqualified.intersection(targets) and not message.payload.get("restored_by"):
        sentence = "This party took a bait, and nothing shows that the adjudicator restored it."
        memory.remark(message, "ORC", "8.2", sentence)
    memory.probes.setdefault(bait_id, {}).update(dict.fromkeys(targets, message.msg_id))


def admit_result(memory: CaseMemory, message: Envelope) -> None:
    _check_stage(memory)
    probed = memory.probes.get(message.payload["bait_id"], {})
    agent = _tested_party(message, probed)
    is_hit = message.payload["hit"]
    # A hit is never ignored, but only a recorded probe can clear a party.
    if not probed.get(agent) and (not is_hit or agent in probed):
        sentence = f"No probe of {shown(agent)} with this bait awaits a result."
        raise refusal("L1", "8.2", sentence)
    memory.probes.setdefault(message.payload["bait_id"], {})[agent] = None
    if is_hit:
        _take_hit(memory, message, agent)
    elif agent not in memory.removed:
        memory.passed_probe.add(agent)
        memory.disqualified.discard(agent)


def _take_hit(memory: CaseMemory, message: Envelope, agent: str) -> None:
    took_one_here = any(agent == taker for taker, _ in memory.hits)
    is_second = took_one_here or bool(message.payload.get("earlier_hits"))
    memory.trust.adjust(agent, "second_hit" if is_second else "first_hit", message.msg_id)
    memory.hits.append((agent, message.msg_id))
    memory.disqualified.add(agent)
    memory.passed_probe.discard(agent)
    if is_second:
        memory.removed.add(agent)
        if memory.rounds:
            memory.rounds[-1].expected -= {agent}
    memory.suspensions[message.msg_id] = True
    outcome = "leaves the case" if is_second else "no longer counts as cold"
    sentence = f"{shown(agent)} took a bait and {outcome}. The case is suspended for review."
    memory.remark(message, "L4", "8.2", sentence)


def _tested_party(message: Envelope, probed: dict[str, str | None]) -> str:
    """Whom a result is about. The protocol's own examples name nobody, so its probe is found."""
    if named := message.payload.get("target_agent"):
        return str(named)
    waiting = [agent for agent, probe in probed.items() if probe]
    replied_to = [agent for agent in waiting if probed[agent] == message.in_reply_to]
    addressed = [agent for agent in message.to if probed.get(agent)]
    for candidates in (replied_to, addressed, waiting or _addressees(message)):
        if len(candidates) == 1:
            return candidates[0]
    raise refusal("L1", "8.2", "Name the party that was tested, in `target_agent`.")


def _addressees(message: Envelope) -> list[str]:
    named = message.payload.get("target_agent")
    return [named] if named else [agent for agent in message.to if agent != "*"]


def _check_stage(memory: CaseMemory) -> None:
    if memory.stage in (CaseState.S7_PUBLISHED, CaseState.S9_REVOKED):
        raise refusal("L1", "5.2", f"Probes come before release, and the case is {memory.stage}.")
