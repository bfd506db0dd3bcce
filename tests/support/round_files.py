"""Round files for tests: the conformance set, resealed or signed as a test needs."""

import json
from hashlib import sha256

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.support import FIXTURES
from upheld.domain.maip.messages.seals import (
    SEALS,
    authored_bytes,
    head_bytes,
    sealed,
    sender_of,
    short_signature,
)

CASES = FIXTURES / "maip" / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_bytes())


def load(name="valid-four-unanimous"):
    return json.loads((CASES / f"{name}.json").read_bytes())


def resealed(document):
    messages = []
    for message in document["messages"]:
        messages.append(sealed(message, messages[-1]["hash"] if messages else None))
    return document | {"messages": messages}


def unsealed(document):
    messages = [
        {key: value for key, value in message.items() if key not in SEALS}
        for message in document["messages"]
    ]
    return document | {"messages": messages}


def secret(agent):
    return Ed25519PrivateKey.from_private_bytes(sha256(agent.encode()).digest())


def key(agent):
    return secret(agent).public_key().public_bytes_raw().hex()


def head(document, agent):
    messages = document["messages"]
    header = document["case_id"], document["ledger_sha256"]
    signature = secret(agent).sign(head_bytes(*header, len(messages), messages[-1]["hash"]))
    return {"agent_id": agent, "sig": signature.hex()}


def signed(name="valid-reserved-then-adjudicated"):
    """A one-round case whose CALL lists every key, with every signature."""
    document = load(name)
    call = document["messages"][0]
    voters = [each["from"] for each in document["messages"] if each["msg_type"] == "POSITION"]
    call["payload"]["participants"] = [each | {"key": key(each["agent_id"])} for each in voters]
    call["payload"]["adjudicator_key"] = key(call["payload"]["responsibility_chain"]["adjudicator"])
    document = resealed(document)
    messages = document["messages"]
    document["upheld"] = {
        "v": 1,
        "keys": {sender_of(each): key(sender_of(each)) for each in messages},
        "signatures": {
            each["msg_id"]: secret(sender_of(each)).sign(authored_bytes(each)).hex()
            for each in messages
        },
        "head": head(document, sender_of(call)),
    }
    return document


def receipt(**changes):
    fingerprint = load()["ledger_sha256"]
    return {
        "agent_id": "outside-agent",
        "verdict": "PASS",
        "ledger_sha256": fingerprint,
        "checked_at": "2026-09-01",
        "assertions": {"A01": "pass", "A02": "unknown"},
        "dept_stance": "independent verifier only",
        "signature": short_signature("outside-agent", "PASS", fingerprint),
    } | changes
