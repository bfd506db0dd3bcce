"""What the ledger's readers need to know of REV's opinions, without loading the referee."""

from enum import StrEnum

OPINION = "/upheld/maip/opinion"


class Recommendation(StrEnum):
    APPROVED = "APPROVED"
    APPROVED_WITH_CONDITIONS = "APPROVED_WITH_CONDITIONS"
    REJECTED = "REJECTED"
