"""Who may send what, and which roles exclude each other (chapters 2 and 3)."""

from upheld.domain.maip.findings import Fault, RefusalError, refusal, shown
from upheld.domain.maip.fold.record import Record
from upheld.domain.maip.messages.envelope import Message
from upheld.domain.maip.vocabulary import CONTRACTS, ORCHESTRATORS, QUORUM, VERIFIERS

_OFFICES = {**dict.fromkeys(ORCHESTRATORS, "ORC"), "ADJ": "ADJ", "REV": "REV"}
_OUTSIDE_THE_DEBATE = frozenset({"ORC", "ADJ"})
_EXCLUSIVE = frozenset({"ADJ", "REV"})


def check_sender(record: Record, message: Message) -> None:
    if message.kind not in CONTRACTS[message.role].emits:
        raise _outside_contract(message)
    if message.role in _OFFICES:
        _check_officer(record, message)
    elif message.role != "REC":
        _check_debater(record, message)
    check_tier(record, message.agent, message.role, message.tier)


def seat(record: Record, message: Message) -> None:
    """Remember the sender of a message that counted."""
    agent, role = message.agent, message.role
    record.tiers[agent] = message.tier
    if role in _OFFICES:
        record.offices.setdefault(agent, set()).add(_OFFICES[role])
    elif role != "REC":
        record.debaters.add(agent)
        if role in VERIFIERS:
            record.verifier_roles.setdefault(agent, role)


def check_tier(record: Record, agent: str, role: str, tier: str) -> None:
    """A cold party can turn hot. Nothing else about a tier changes."""
    known = record.tiers.get(agent, tier)
    if known != tier and (known, tier) != ("COLD", "HOT"):
        sentence = f"{shown(agent)} is {known} in this case, and cannot become {tier}."
        raise refusal("L1", "8.1", sentence)
    if role in ("COLD", "HOT") and tier not in (role, "HUMAN"):
        raise refusal("L1", "8.1", f"The role {role} does not go with the tier {tier}.")


def check_may_debate(record: Record, agent: str) -> None:
    if agent in record.offices and record.offices[agent] & _OUTSIDE_THE_DEBATE:
        raise _judge_and_party(agent)
    if agent == record.chain.get("adjudicator"):
        raise _judge_and_party(agent)
    if agent in record.barred:
        sentence = f"{shown(agent)} took part in the case under appeal, and may not review it."
        raise refusal("L2", "12.2", sentence)


def _check_debater(record: Record, message: Message) -> None:
    agent, role = message.agent, message.role
    check_may_debate(record, agent)
    if agent in record.removed:
        raise refusal("L2", "8.4", f"{shown(agent)} took two baits, and has left the case.")
    if role in VERIFIERS and record.verifier_roles.get(agent, role) != role:
        _check_second_role(record, message)
    panel = record.rounds[-1].panel if record.rounds else None
    if panel is None or message.kind == "RECEIPT":
        return
    if agent not in panel:
        sentence = f"{shown(agent)} has accepted no contract for this round: the CALL omits it."
        raise refusal("L2", "3.1", sentence)
    if role not in (panel[agent], "CHAL"):
        raise refusal("L2", "2.2", f"{shown(agent)} is under contract as {panel[agent]} only.")


def _check_second_role(record: Record, message: Message) -> None:
    current = record.open_round(message)
    if len(current.expected) >= QUORUM or len(current.positions) >= QUORUM:
        first = record.verifier_roles[message.agent]
        raise refusal(
            "L2",
            "2.2",
            f"{shown(message.agent)} is already {first}, and cannot be {message.role} as well. "
            "Give that role to another party.",
        )


def _check_officer(record: Record, message: Message) -> None:
    agent, office = message.agent, _OFFICES[message.role]
    if office == "ADJ" and message.tier != "HUMAN":
        sentence = f"Only a human may send {message.kind}, and this sender is {message.tier}."
        raise refusal("R", "10.1", sentence)
    if office in _OUTSIDE_THE_DEBATE and agent in record.debaters:
        raise _judge_and_party(agent)
    if record.offices.get(agent, set()) | {office} >= _EXCLUSIVE:
        sentence = f"{shown(agent)} cannot both review an amendment and rule on it."
        raise refusal("L2", "2.2", sentence)


def _judge_and_party(agent: str) -> RefusalError:
    sentence = f"{shown(agent)} cannot both take part in the debate and run or rule on it."
    return refusal("L2", "2.2", sentence)


def _outside_contract(message: Message) -> RefusalError:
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
