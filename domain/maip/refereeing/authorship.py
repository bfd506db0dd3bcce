"""Who wrote a transcript: the Ed25519 signatures that our files carry beside the seals.

They show that the holders of the listed keys wrote these messages, and that the orchestrator put
them in this order. Whose the keys are, a reader must learn from elsewhere.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from upheld.domain.ledger.signatures import signature_holds
from upheld.domain.maip.findings import Finding
from upheld.domain.maip.messages.sealing import id_of, sender_of
from upheld.domain.maip.messages.signing import BLOCK_KEY, BLOCK_VERSION, authored_bytes, head_bytes
from upheld.domain.maip.refereeing.transcripts import Transcript
from upheld.domain.wording import listed

_UNSIGNED = "There are no Ed25519 signatures: the seals show no author, and anyone can redo them."


def authorship_findings(document: dict[str, Any], transcript: Transcript) -> list[Finding]:
    messages = [message for message in transcript.messages if isinstance(message, dict)]
    declared = _declared_keys(messages)
    if BLOCK_KEY not in document:
        if declared:
            return [_broken(f"A CALL lists keys, but the `{BLOCK_KEY}` signatures are gone.")]
        return [Finding("info", "HASH", "4.1", None, None, _UNSIGNED)]

    block = document[BLOCK_KEY]
    if not _is_readable(block):
        shape = f"`v`: {BLOCK_VERSION}, `keys`, `signatures` and `head`"
        return [_broken(f"`{BLOCK_KEY}` is damaged or from a later version. It needs {shape}.")]
    return [
        *_key_findings(block["keys"], declared),
        *_message_findings(block["keys"], block["signatures"], messages),
        _head_finding(block["keys"], block["head"], transcript, messages),
    ]


def _is_readable(block: Any) -> bool:
    if not isinstance(block, dict) or block.get("v") != BLOCK_VERSION:
        return False
    parts = [block.get(name) for name in ("keys", "signatures", "head")]
    return all(
        isinstance(part, dict) and all(isinstance(value, str) for value in part.values())
        for part in parts
    )


def _declared_keys(messages: list[dict[str, Any]]) -> list[tuple[str, str]]:
    """Each agent and key that a CALL names. Whoever speaks as ADJ is held to the adjudicator's."""
    declared: list[tuple[Any, Any]] = []
    calls = [_part(each, "payload") for each in messages if each.get("msg_type") == "CALL"]
    for call in calls:
        if isinstance(roster := call.get("participants"), list):
            entries = [entry for entry in roster if isinstance(entry, dict)]
            declared += [(entry.get("agent_id"), entry.get("key")) for entry in entries]
        adjudicator = _part(call, "responsibility_chain").get("adjudicator")
        declared.append((adjudicator, call.get("adjudicator_key")))
    if key := next(
        (call["adjudicator_key"] for call in calls if call.get("adjudicator_key")), None
    ):
        declared += [(sender_of(each), key) for each in messages if _role(each) == "ADJ"]
    return sorted({(str(agent), str(key).lower()) for agent, key in declared if key})


def _key_findings(keys: dict[str, str], declared: list[tuple[str, str]]) -> Iterator[Finding]:
    for agent, key in declared:
        if keys.get(agent, key).lower() != key:
            yield _broken(f"The key listed for {agent} is not the one in the CALL.", agent=agent)
    holders = defaultdict(list)
    for agent, key in keys.items():
        holders[key.lower()].append(agent)
    for agents in holders.values():
        if len(agents) > 1:
            shared = f"{listed(agents)} sign with one key, so they may be one party."
            yield Finding("warning", "HASH", "2.2", None, agents[0], shared)


def _message_findings(
    keys: dict[str, str], signatures: dict[str, str], messages: list[dict[str, Any]]
) -> Iterator[Finding]:
    for message in messages:
        msg_id, agent = id_of(message), sender_of(message)
        if msg_id not in signatures:
            yield _broken("The message has no Ed25519 signature.", msg_id, agent)
        elif agent not in keys:
            yield _broken(f"No key is listed for its sender, {agent}.", msg_id, agent)
        elif not _is_authored(message, keys[agent], signatures[msg_id]):
            yield _broken(f"This is not the message that {agent} signed.", msg_id, agent)
    for msg_id in sorted(signatures.keys() - map(id_of, messages)):
        yield _broken("The message was signed, but is gone from the file.", msg_id)


def _is_authored(message: dict[str, Any], key: str, signature: str) -> bool:
    try:
        return signature_holds(key, authored_bytes(message), signature)
    except ValueError:
        return False


def _head_finding(
    keys: dict[str, str], head: dict[str, str], whole: Transcript, messages: list[dict[str, Any]]
) -> Finding:
    signer = head.get("agent_id", "")
    if signer != _orchestrator(messages):
        return _broken("The chain's head is not signed by the case's orchestrator.")
    key = keys.get(signer, "")
    try:
        last_hash = messages[-1].get("hash")
        signed = head_bytes(whole.case_id, whole.ledger_sha256, len(whole.messages), last_hash)
    except ValueError:
        return _broken("The chain's head cannot be read.")
    if not signature_holds(key, signed, head.get("sig", "")):
        return _broken(
            f"This is not the chain that {signer} signed: messages were cut off, added or resealed."
        )
    advice = f"{signer} signed the chain with ed25519:{key}. Compare that with a key you trust."
    return Finding("info", "HASH", "11.3", None, signer, advice)


def _orchestrator(messages: list[dict[str, Any]]) -> str | None:
    """Who sent the first CALL. Before there is one, only an orchestrator has cause to speak."""
    calls = (each for each in messages if each.get("msg_type") == "CALL")
    others = (each for each in messages if _role(each).startswith("ORC"))
    first = next(calls, None) or next(others, None)
    return sender_of(first) if first else None


def _role(message: dict[str, Any]) -> str:
    role = _part(message, "from").get("role")
    return role if isinstance(role, str) else ""


def _part(holder: dict[str, Any], name: str) -> dict[str, Any]:
    part = holder.get(name)
    return part if isinstance(part, dict) else {}


def _broken(msg: str, msg_id: str = "", agent: str = "") -> Finding:
    return Finding("violation", "HASH", "11.3", msg_id or None, agent or None, msg)
