"""Testing that a cold party is cold (§8.2). The record never holds a bait's text or the reply."""

from typing import Any

from upheld.domain.maip.pins import StepError
from upheld.engine.maip import baits
from upheld.engine.maip.clerk import Clerk
from upheld.engine.maip.docket import Docket


def probe(clerk: Clerk, agent: str) -> str:
    """The text to put to the agent. Asking again before its reply gives the same one."""
    clerk.require_orchestrator()
    if clerk.docket.enlisted().get(agent, {}).get("tier") != "COLD":
        raise StepError("8.2", f"{agent} has not accepted a contract here as a cold party.")
    if pending := _unanswered(clerk.docket, agent):
        return baits.probe_text(clerk.context, pending["payload"]["bait_id"])
    bait = baits.draw(clerk.context, agent)
    payload = {
        "bait_id": bait.bait_id,
        "bait_kind": bait.kind,
        "target_agent": agent,
        "probe_hash": bait.probe_hash,
    }
    clerk.announce("BAIT_PROBE", payload, role="ORC-EXT", to=[agent])
    return bait.text


def probe_result(clerk: Clerk, agent: str, reply: str) -> bool:
    """Whether it was a hit, which suspends the case."""
    pending = _unanswered(clerk.docket, agent)
    if pending is None:
        raise StepError("8.2", f"No probe of {agent} is waiting for a reply.")
    bait_id = pending["payload"]["bait_id"]
    result = baits.judge(clerk.context, bait_id, reply)
    payload = {
        "bait_id": bait_id,
        "target_agent": agent,
        "hit": result.hit,
        "reply_hash": result.reply_hash,
    }
    clerk.announce("BAIT_RESULT", payload, role="ORC-EXT", in_reply_to=pending["msg_id"])
    return result.hit


def _unanswered(docket: Docket, agent: str) -> dict[str, Any] | None:
    answered = {m["in_reply_to"] for m in docket.messages if m["msg_type"] == "BAIT_RESULT"}
    probes = (m for m in docket.messages if m["msg_type"] == "BAIT_PROBE" and m["to"] == [agent])
    return next((probe for probe in probes if probe["msg_id"] not in answered), None)
