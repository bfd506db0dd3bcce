"""What keeps a message from being changed: the protocol's seals, and our Ed25519 signatures.

The seals (§4.1, §11.3) are a message's hash, its link to the one before, and a signature that has
no key. Anyone can redo them. Their canonical form is the authors', which is not RFC 8785: `1.0` and
`1` differ, and keys are in code point order. So a message is hashed as it was parsed.

Nobody can redo the Ed25519 signatures. A sender signs what it wrote, before the message has a place
in the chain. The orchestrator signs the chain's head, which fixes the order and the length. A
prefix keeps either signature from passing for the other, or for a pin's.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from upheld.domain.ledger.signatures import signature_holds
from upheld.domain.maip.findings import CaseFinding

SEALS = ("prev_hash", "hash", "signature")

_SIGNATURE_DIGITS = 16
_ENCODER = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False, check_circular=False
)

BLOCK_KEY = "upheld"
BLOCK_VERSION = 1

_MESSAGE_PREFIX = b"upheld/maip/message/v1\n"
_HEAD_PREFIX = b"upheld/maip/head/v1\n"


def canonical(value: Any) -> bytes:
    """The bytes that are hashed. Raises ValueError for NaN, or half a surrogate pair."""
    try:
        return _ENCODER.encode(value).encode()
    except (RecursionError, TypeError) as error:
        raise ValueError(str(error)) from None


def message_hash(message: Mapping[str, Any]) -> str:
    covered = dict(message)
    covered.pop("hash", None)
    covered.pop("signature", None)
    return sha256(canonical(covered)).hexdigest()


def short_signature(*parts: str) -> str:
    """What the protocol calls a signature. It has no key, so it proves no authorship."""
    return sha256("".join(parts).encode(errors="replace")).hexdigest()[:_SIGNATURE_DIGITS]


def sealed(message: Mapping[str, Any], prev_hash: str | None) -> dict[str, Any]:
    """A copy of `message`, chained after `prev_hash`. The first message's is None."""
    linked = {**message, "prev_hash": prev_hash}
    linked["hash"] = message_hash(linked)
    linked["signature"] = short_signature(sender_of(message), id_of(message), linked["hash"])
    return linked


def sender_of(message: Mapping[str, Any]) -> str:
    """The sender's id, or nothing if the envelope names nobody."""
    sender = message.get("from")
    agent = sender.get("agent_id") if isinstance(sender, dict) else None
    return agent if isinstance(agent, str) else ""


def id_of(message: Mapping[str, Any]) -> str:
    """The message's id, or nothing if the envelope has none."""
    msg_id = message.get("msg_id")
    return msg_id if isinstance(msg_id, str) else ""


def seal_findings(messages: Sequence[Any]) -> Iterator[CaseFinding]:
    """What is wrong with a chain's seals. One edit gives one finding, at the place of the edit."""
    previous: Any = None
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict):
            continue  # the fold refuses it
        for clause, fault in _seal_faults(message, previous):
            msg_id, agent = id_of(message) or None, sender_of(message) or None
            yield CaseFinding(
                "violation", "HASH", clause, msg_id, agent, f"Message {number} {fault}"
            )
        previous = message


def _seal_faults(message: dict[str, Any], previous: dict[str, Any] | None) -> list[tuple[str, str]]:
    try:
        actual = message_hash(message)
    except ValueError:
        return [("4.1", "cannot be hashed: it holds NaN, an infinity or broken Unicode.")]
    stated, signature = message.get("hash"), message.get("signature")
    if not (stated and signature and "prev_hash" in message):
        return [("11.3", "lacks its `prev_hash`, `hash` or `signature`. Seal a draft with --fill.")]

    faults = []
    if previous is None and message["prev_hash"] is not None:
        faults.append(("11.3", "is the first, yet has a `prev_hash`: the chain's start is gone."))
    elif previous and previous.get("hash") and message["prev_hash"] != previous["hash"]:
        faults.append(
            ("11.3", "is not chained to the one before it: one was removed, moved or resealed.")
        )
    if stated != actual:
        faults.append(("4.1", f"was changed after it was sealed: it now hashes to {actual}."))
    elif signature != short_signature(sender_of(message), id_of(message), actual):
        faults.append(("4.1", "has a `signature` that does not fit its sender, id and hash."))
    return faults


def authored_bytes(message: Mapping[str, Any]) -> bytes:
    """What a sender signs: its message, without the seals."""
    authored = {key: value for key, value in message.items() if key not in SEALS}
    return _MESSAGE_PREFIX + canonical(authored)


def head_bytes(case_id: str, ledger_sha256: str, count: int, head_hash: str | None) -> bytes:
    """What the orchestrator signs: how many messages there are, and the last one's `hash`."""
    return _HEAD_PREFIX + canonical([case_id, ledger_sha256, count, head_hash])


class SignedMessage(NamedTuple):
    """A message with its sender's Ed25519 signature. Pins hold its text, which keeps `1.0`."""

    message: dict[str, Any]
    key: str
    sig: str
    head: str = ""  # once sealed: the orchestrator's signature on the chain as far as this

    @classmethod
    def read(cls, payload: Any) -> "SignedMessage":
        return cls(
            json.loads(payload["text"]), payload["key"], payload["sig"], payload.get("head", "")
        )

    @property
    def agent(self) -> str:
        return str(self.message["from"]["agent_id"])

    @property
    def text(self) -> str:
        return json.dumps(self.message, ensure_ascii=False)

    def is_authentic(self) -> bool:
        return signature_holds(self.key, authored_bytes(self.message), self.sig)

    def to_payload(self) -> dict[str, Any]:
        case = self.message["case_id"]
        head = {"head": self.head} if self.head else {}
        return {"case": case, "text": self.text, "key": self.key, "sig": self.sig} | head
