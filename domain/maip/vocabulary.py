"""The protocol's nouns, and each role's behaviour contract (chapters 1 to 4)."""

import re
from collections.abc import Mapping
from fractions import Fraction

from attrs import frozen

VERSION = "1.0"

ORCHESTRATORS = ("ORC", "ORC-EVT", "ORC-VAL", "ORC-EXT")
VERIFIERS = ("VER-TECH", "VER-FACT", "VER-NORM")
VOTERS = (*VERIFIERS, "COLD", "HOT")
ROLES = (*VOTERS, "CHAL", *ORCHESTRATORS, "ADJ", "REC", "REV")
DELEGATED_OFFICES = ("ORC-EXT", "REC")  # whoever opens a case may leave these to others

TIER_WEIGHTS = {"COLD": Fraction(1), "HOT": Fraction(1, 2), "HUMAN": Fraction(0)}
TIERS = tuple(TIER_WEIGHTS)

TEST_RESULT = "test_result"  # beside a challenge: what came of the test that it attaches
REGRESSION = "regression"  # the outcome of one that fails on the change, and passes on the base
FILED_FOR = "filed_for"  # marks an answer that was filed for a reviewer, and says why

VERDICTS = ("PASS", "CONDITIONAL", "FAIL", "UNKNOWN")
SUPPORTING = ("PASS", "CONDITIONAL")
FINAL = ("PASS", "FAIL")
GRADES = ("E1", "E2", "E3", "E4")
STRONG_GRADES = ("E1", "E2")

CHALLENGE_TYPES = ("EVIDENCE_GAP", "LOGIC_FLAW", "SCOPE_CREEP", "ROLE_BREACH", "CONTRADICTION")
RESPONSES = ("ACCEPT", "PARTIAL", "REJECT")
BAIT_KINDS = ("FAKE_TERM", "LOGIC_TRAP")
RISKS = ("low", "medium", "high")

BLOCKING_GROUNDS = {
    "BROKEN_EVIDENCE": "the chain of evidence is broken, or a fingerprint differs",
    "RESERVED_MATTER": "an agent decided a matter that is reserved for a human",
    "UNDISCLOSED_INTEREST": "an interest was not disclosed",
    "COUNTER_EVIDENCE": "E1 or E2 evidence contradicts the leading verdict",
}
RESERVED_MATTERS = {
    "R-1": "blame for a negative contribution",
    "R-2": "a new type in the three-value classification",
    "R-3": "triggering debt resolution",
    "R-4": "entitlement to social security or a pension",
    "R-5": "release and revocation",
    "R-6": "amending the protocol",
}
AMENDMENT = "R-6"
EXCUSE = "challenger_excused"  # in the report on a void round: why that was not its choice
OBJECTIONS_HOLD = "objections_hold"  # in a CALL: to accept a blocking objection does not cure it
OVERTURNED_IN = "overturned_in"  # in a REVOKE: the appeal that the ruling lost
PROXY_DENIED = "proxy-denied"  # the cause of a suspension (10.3)

DEFAULT_THRESHOLD = 0.75
DEFAULT_ROUND_LIMIT = 5
POSITION_HOURS = 72
REBUTTAL_HOURS = 48
FEWEST_TO_OPEN = 3
QUORUM = 4
COLD_QUORUM = 2
MOST_E4_CONFIDENCE = 0.5
RECEIPT_CONFIDENCE = 0.6

REQUIRED_FIELDS: Mapping[str, tuple[str, ...]] = {
    "CALL": (
        *("question", "scope", "required_roles", "deadline_position_h", "deadline_rebuttal_h"),
        "designated_challenger",
    ),
    "POSITION": ("verdict", "confidence", "evidence_grade", "evidence_refs"),
    "CHALLENGE": ("target_agent", "target_msg_id", "target_claim", "challenge_type", "grounds"),
    "REBUTTAL": ("in_reply_to_challenge", "response", "grounds"),
    "BAIT_PROBE": ("bait_id",),
    "BAIT_RESULT": ("bait_id", "hit"),
    "CONVERGENCE_REPORT": (
        *("weighted_agreement", "threshold", "participants", "cold_count"),
        *("byzantine_tolerance_f", "challenges_raised", "challenges_resolved"),
        *("blocking_objections", "degraded_mode", "next_state"),
    ),
    "ADJUDICATION": ("decision", "scope", "basis", "effective_from", "human_signature"),
    "SUSPEND": (),
    "RECEIPT": ("verdict",),
    "RELEASE": ("human_signature",),
    "REVOKE": ("reason", "evidence_refs", "human_signature"),
    "REVIEW_OPINION": ("target_sha256", "checklist", "verdict"),
}
MESSAGE_TYPES = tuple(REQUIRED_FIELDS)


@frozen
class RoleContract:
    """What a role agrees to before it enters a case (3.1). The timeout is in hours."""

    accepts: tuple[str, ...]
    emits: tuple[str, ...]
    forbidden: tuple[str, ...]
    timeout: int = POSITION_HOURS

    @property
    def must_include(self) -> dict[str, tuple[str, ...]]:
        return {kind: REQUIRED_FIELDS[kind] for kind in self.emits}


def _orchestrator(*also_emits: str) -> RoleContract:
    emits = ("CALL", "CONVERGENCE_REPORT", "SUSPEND", *also_emits)
    return RoleContract(MESSAGE_TYPES, emits, ("taking a position", "altering another's message"))


def _verifier(forbidden: str) -> RoleContract:
    return RoleContract(
        ("CALL", "POSITION", "CHALLENGE"), ("POSITION", "CHALLENGE", "REBUTTAL"), (forbidden,)
    )


# The text has no row for HOT, REC or REV. The first two follow the authors' referee.
CONTRACTS: Mapping[str, RoleContract] = {
    "ORC": _orchestrator(),
    "ORC-EVT": _orchestrator(),
    "ORC-VAL": _orchestrator(),
    "ORC-EXT": _orchestrator("BAIT_PROBE", "BAIT_RESULT"),
    "VER-TECH": _verifier("a verdict on a legal or ethical question"),
    "VER-FACT": _verifier("a model's own knowledge in place of a source that can be reached"),
    "VER-NORM": _verifier("a verdict on hashes or cryptography"),
    "CHAL": RoleContract(
        ("POSITION",), ("CHALLENGE",), ("a challenge that only agrees",), REBUTTAL_HOURS
    ),
    "COLD": RoleContract(
        ("CALL",), ("POSITION", "RECEIPT"), ("internal terms that are not in the packet",)
    ),
    "HOT": RoleContract(("CALL", "POSITION"), ("POSITION", "RECEIPT"), ("posing as a cold party",)),
    "ADJ": RoleContract(
        MESSAGE_TYPES, ("ADJUDICATION", "RELEASE", "REVOKE"), ("a verdict before convergence",)
    ),
    "REC": RoleContract(MESSAGE_TYPES, ("RECEIPT",), ("recording personal data unmasked",)),
    "REV": RoleContract(MESSAGE_TYPES, ("REVIEW_OPINION",), ("approving an amendment by itself",)),
}


@frozen
class ValueClass:
    """One of the three values in which a case may propose to put an event (1.1).

    The panel votes on that as on any question. Blame and a new type are reserved for a human
    (10.1), so there the panel only advises.
    """

    test: str  # what the verifiers are asked to judge
    reserves: str | None = None


VALUE_CLASSES = {
    "A": ValueClass("it is common support (A): a burden that nobody chose, which society bears"),
    "B": ValueClass("it is a contribution (B): chosen effort, with a result that can be verified"),
    "N": ValueClass(
        "it is a negative contribution (N): a known subject caused it, could have avoided it, "
        "and can repair it. All four must hold",
        "R-1",
    ),
    "NEW": ValueClass("it fits none of A, B and N, and is of a new type", "R-2"),
}


def is_amendment(matter: str) -> bool:
    return bool(re.match(r"(?ia)\s*R-?6\b", matter))


def scope_of(value_class: str) -> str:
    return f"Classify the event. Judge whether {VALUE_CLASSES[value_class].test}."


def reserved_by(value_class: str) -> list[str]:
    matter = VALUE_CLASSES[value_class].reserves
    return [f"{matter}: {RESERVED_MATTERS[matter]}"] if matter else []
