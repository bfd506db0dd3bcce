"""A message as a case's pins hold it."""

import json
from typing import Any, NamedTuple

from upheld.domain.ledger.signatures import signature_holds
from upheld.domain.maip.messages.signing import authored_bytes


class Signed(NamedTuple):
    """A message with its sender's Ed25519 signature. Pins hold its text, which keeps `1.0`."""

    message: dict[str, Any]
    key: str
    sig: str
    head: str = ""  # once sealed: the orchestrator's signature on the chain as far as this

    @classmethod
    def read(cls, payload: Any) -> "Signed":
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
