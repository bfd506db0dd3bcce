"""The life of a case (chapter 5). What the table lacks is refused."""

from collections.abc import Mapping
from enum import StrEnum


class CaseState(StrEnum):
    S0_DRAFT = "S0_DRAFT"
    S1_OPEN = "S1_OPEN"
    S2_ROUND = "S2_ROUND"
    S3_CHALLENGED = "S3_CHALLENGED"
    S4_REBUTTED = "S4_REBUTTED"
    S5_CONVERGED = "S5_CONVERGED"
    S6_ADJUDICATED = "S6_ADJUDICATED"
    S7_PUBLISHED = "S7_PUBLISHED"
    S8_SUSPENDED = "S8_SUSPENDED"
    S9_REVOKED = "S9_REVOKED"


# Lifting a suspension is no row of its own: the case goes back to wherever it was.
TRANSITIONS: Mapping[tuple[CaseState, str], CaseState] = {
    (CaseState.S0_DRAFT, "open"): CaseState.S1_OPEN,
    (CaseState.S1_OPEN, "call"): CaseState.S2_ROUND,
    (CaseState.S2_ROUND, "challenge"): CaseState.S3_CHALLENGED,
    (CaseState.S2_ROUND, "void"): CaseState.S2_ROUND,
    (CaseState.S3_CHALLENGED, "settle"): CaseState.S4_REBUTTED,
    (CaseState.S4_REBUTTED, "challenge"): CaseState.S3_CHALLENGED,
    (CaseState.S4_REBUTTED, "converge"): CaseState.S5_CONVERGED,
    (CaseState.S4_REBUTTED, "repeat"): CaseState.S2_ROUND,
    (CaseState.S5_CONVERGED, "adjudicate"): CaseState.S6_ADJUDICATED,
    (CaseState.S6_ADJUDICATED, "release"): CaseState.S7_PUBLISHED,
    (CaseState.S7_PUBLISHED, "revoke"): CaseState.S9_REVOKED,
    (CaseState.S6_ADJUDICATED, "overturn"): CaseState.S9_REVOKED,
    **{
        (state, "suspend"): CaseState.S8_SUSPENDED
        for state in CaseState
        if state not in (CaseState.S8_SUSPENDED, CaseState.S9_REVOKED)
    },
}

GATES: Mapping[str, str] = {
    "open": "an id, evidence, a recorder and a fingerprint",
    "call": "a CALL, and three parties under contract",
    "challenge": "a valid challenge",
    "void": "no valid challenge: the next challenger's turn",
    "settle": "every challenge answered or forfeited",
    "converge": "agreement at the threshold, no blocking objection, three classes, four parties",
    "repeat": "a gate unmet, and rounds left",
    "adjudicate": "a human's signed ruling on a converged case",
    "release": "a ruling, two probed cold parties, no cold FAIL, and a human's RELEASE",
    "revoke": "a published case, new evidence, and a human's REVOKE",
    "overturn": "a lost appeal, and a human's REVOKE",
    "suspend": "a bait hit, a wrong fingerprint, withdrawn evidence, collusion or the round limit",
}
