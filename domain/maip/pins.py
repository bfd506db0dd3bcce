"""A case's pins. Each names its case, and any user may relay what a participant has signed."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from attrs import field, frozen

from upheld.domain.canonical import canonical_json
from upheld.domain.errors import InputError, LedgerError

OPENING = "/upheld/maip/opening"
ENLISTMENT = "/upheld/maip/enlistment"  # a participant accepts its behaviour contract
OFFICE = "/upheld/maip/office"  # the same for an orchestrator, ADJ, REC or REV
ASSENT = "/upheld/maip/assent"  # the adjudicator's signature on something short of a ruling
COMMITMENT = "/upheld/maip/commitment"  # the salted hash of a blind position
SUBMISSION = "/upheld/maip/submission"  # signed, and waiting for the orchestrator
MESSAGE = "/upheld/maip/message"  # sealed into the chain
REFUSAL = "/upheld/maip/refusal"
OUTCOME = "/upheld/maip/outcome"  # a person's word on a case that cannot reach a ruling
OPINION = "/upheld/maip/opinion"  # REV's, on a proposed amendment

ORCHESTRATOR = "orchestrator"  # the agent id of whoever opened the case
APPEAL_DAYS = 30

# What an adjudicator may assent to: a threshold, a party's return after a bait, a report as read.
THETA, RESTORE, SEEN = "theta", "restore", "seen"


class StepError(InputError):
    """The protocol does not allow this step."""

    def __init__(self, clause: str, message: str) -> None:
        super().__init__(f"§{clause}: {message}")
        self.clause = clause


class BrokenChainError(LedgerError):
    """A case's record was altered or has a gap, which suspends the case (§11.3)."""


@frozen(kw_only=True)
class Opening:
    """The terms on which a case is opened. Without evidence it is a draft (S0)."""

    case: str
    question: str
    recorder: str
    adjudicator: str
    bearer: str
    evidence_refs: list[str] = field(factory=list)
    ledger_sha256: str | None = None
    reserved: list[str] = field(factory=list)
    risk: str = "medium"
    appeal_of: dict[str, Any] | None = None
    classification: str | None = None  # the value that the case proposes for an event
    kept_numbers: list[str] = field(factory=list)  # they only look like personal data
    unmasked_sha256: str | None = None  # of an amendment's text, by which REV knows it


def enlistment_bytes(payload: Mapping[str, Any]) -> bytes:
    """What a participant signs to accept its seat."""
    terms = ("case", "agent_id", "role", "tier", "key", "contract")
    return canonical_json([ENLISTMENT, {name: payload[name] for name in terms}])


def outcome_bytes(case: str, head: str, verdict: str) -> bytes:
    """What a person signs to say how a case with no ruling came out."""
    return canonical_json([OUTCOME, case, head, verdict])


def assent_bytes(case: str, act: str, subject: str) -> bytes:
    """What an adjudicator signs to assent."""
    return canonical_json([ASSENT, case, act, subject])


def commitment(text: str, salt: str) -> str:
    """The hash that stands for a blind position until the broadcast."""
    return sha256(f"{salt}\n{text}".encode()).hexdigest()
