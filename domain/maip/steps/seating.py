"""Who may send what, and which roles exclude each other (chapters 2 and 3)."""

from upheld.domain.maip.findings import Fault, RefusalError, refusal, shown
from upheld.domain.maip.fold.memory import CaseMemory
from upheld.domain.maip.messages.envelope import Envelope
from upheld.domain.maip.vocabulary import CONTRACTS, ORCHESTRATORS, QUORUM, VERIFIERS

_OFFICES = {**dict.fromkeys(ORCHESTRATORS, "ORC"), "ADJ": "ADJ", "REV": "REV"}
_OUTSIDE_THE_DEBATE = frozenset({"ORC", "ADJ"})
_EXCLUSIVE = frozenset({"ADJ", "REV"})


def check_sender(memory: CaseMemory, message: Envelope) -> None:
    if message.kind not in CONTRACTS[message.role].emits:
        raise _outside_contract(message)
    if message.role in _OFFICES:
        _check_officer(memory, message)
    elif message.role != "REC":
        _check_debater(memory, message)
    check_tier(memory, message.agent, message.role, message.tier)


def seat(memory: CaseMemory, message: Envelope) -> None:
    """Remember the sender of a message that counted."""
    agent, role = message.agent, message.role
    memory.tiers[agent] = message.tier
    if role in _OFFICES:
        memory.offices.setdefault(agent, set()).add(_OFFICES[role])
    elif role != "REC":
        memory.debaters.add(agent)
        if role in VERIFIERS:
            memory.verifier_roles.setdefault(agent, role)


def check_tier(memory: CaseMemory, agent: str, role: str, tier: str) -> None:
    """Refuse a change of tier, other than a cold party's turning hot."""
    known = memory.tiers.get(agent, tier)
    if known != tier and (known, tier) != ("COLD", "HOT"):
        sentence = f"{shown(agent)} is {known} in this case, and cannot become {tier}."
        raise refusal("L1", "8.1", sentence)
    if role in ("COLD", "HOT") and tier not in (role, "HUMAN"):
        raise refusal("L1", "8.1", f"The role {role} does not go with the tier {tier}.")


def _check_may_debate(memory: CaseMemory, agent: str) -> None:
    if agent in memory.offices and memory.offices[agent] & _OUTSIDE_THE_DEBATE:
        raise _judge_and_party(agent)
    if agent == memory.chain.get("adjudicator"):
        raise _judge_and_party(agent)
    if agent in memory.barred:
        sentence = f"{shown(agent)} took part in the case under appeal, and may not review it."
        raise refusal("L2", "12.2", sentence)


def _check_debater(memory: CaseMemory, message: Envelope) -> None:
    agent, role = message.agent, message.role
    _check_may_debate(memory, agent)
    if agent in memory.removed:
        raise refusal("L2", "8.4", f"{shown(agent)} took two baits, and has left the case.")
    if role in VERIFIERS and memory.verifier_roles.get(agent, role) != role:
        _check_second_role(memory, message)
    panel = memory.rounds[-1].panel if memory.rounds else None
    if panel is None or message.kind == "RECEIPT":
        return
    if agent not in panel:
        sentence = f"{shown(agent)} has accepted no contract for this round: the CALL omits it."
        raise refusal("L2", "3.1", sentence)
    if role not in (panel[agent], "CHAL"):
        raise refusal("L2", "2.2", f"{shown(agent)} is under contract as {panel[agent]} only.")


def _check_second_role(memory: CaseMemory, message: Envelope) -> None:
    current = memory.open_round(message)
    if len(current.expected) >= QUORUM or len(current.positions) >= QUORUM:
        first = memory.verifier_roles[message.agent]
        raise refusal(
            "L2",
            "2.2",
            f"{shown(message.agent)} is already {first}, and cannot be {message.role} as well. "
            "Give that role to another party.",
        )


def _check_officer(memory: CaseMemory, message: Envelope) -> None:
    agent, office = message.agent, _OFFICES[message.role]
    if office == "ADJ" and message.tier != "HUMAN":
        sentence = f"Only a human may send {message.kind}, and this sender is {message.tier}."
        raise refusal("R", "10.1", sentence)
    if office in _OUTSIDE_THE_DEBATE and agent in memory.debaters:
        raise _judge_and_party(agent)
    if _EXCLUSIVE.issubset({office, *memory.offices.get(agent, ())}):
        sentence = f"{shown(agent)} cannot both review an amendment and rule on it."
        raise refusal("L2", "2.2", sentence)


def _judge_and_party(agent: str) -> RefusalError:
    sentence = f"{shown(agent)} cannot both take part in the debate and run or rule on it."
    return refusal("L2", "2.2", sentence)


def _outside_contract(message: Envelope) -> RefusalError:
    allowed = ", ".join(CONTRACTS[message.role].emits)
    sentence = (
        f"{message.role} may not send {message.kind}, only {allowed}. "
        "The sender's trust falls by a tenth."
    )
    faults = [Fault("L2", "3.2", sentence)]
    if message.kind == "POSITION" and _OFFICES.get(message.role) in _OUTSIDE_THE_DEBATE:
        faults += _judge_and_party(message.agent).faults
    if message.kind in CONTRACTS["ADJ"].emits:
        faults.append(Fault("R", "10.1", f"{message.kind} is for the human adjudicator alone."))
    return RefusalError(*faults, penalty="L2")
