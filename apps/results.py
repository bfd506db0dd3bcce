"""What `Engine`'s methods return, for a host's annotations. A host reads them, and makes none."""

from upheld.domain.change.proof.model import Proof
from upheld.domain.claims.model import Claim, Message
from upheld.domain.contracts.verdict import CheckVerdict
from upheld.domain.evidence.history import Run
from upheld.domain.findings import Finding, FindingKind
from upheld.domain.gate.receipt import Receipt
from upheld.domain.handoff.state import HandoffState
from upheld.domain.ledger.audit import Audit
from upheld.domain.maip.packet import Packet
from upheld.domain.maip.referee import Filled, RefereeReport
from upheld.domain.maip.states import CaseState
from upheld.domain.maip.view import CaseView
from upheld.domain.trust.identities import Identity
from upheld.domain.trust.keys import Grant
from upheld.engine.doctor import Diagnosis
from upheld.engine.export import Export
from upheld.engine.handoff.ack import Acknowledgement
from upheld.engine.handoff.inbox import WaitingOffer
from upheld.engine.handoff.state import Handoff
from upheld.engine.init import Accepted
from upheld.engine.log import LogEntry
from upheld.engine.maip.advance import Progress
from upheld.engine.maip.baits import BaitListing
from upheld.engine.maip.net_value import NetValue
from upheld.engine.maip.pre_review import Opinion
from upheld.engine.rank import Explained, Ranked, Reputation
from upheld.engine.recovery import Recovery
from upheld.engine.report.overview import Overview
from upheld.engine.review.plan import Plan
from upheld.engine.review.result import Review
from upheld.engine.sync import Sync
from upheld.engine.verify import Report

__all__ = [
    "Accepted",
    "Acknowledgement",
    "Audit",
    "BaitListing",
    "CaseState",
    "CaseView",
    "CheckVerdict",
    "Claim",
    "Diagnosis",
    "Explained",
    "Export",
    "Filled",
    "Finding",
    "FindingKind",
    "Grant",
    "Handoff",
    "HandoffState",
    "Identity",
    "LogEntry",
    "Message",
    "NetValue",
    "Opinion",
    "Overview",
    "Packet",
    "Plan",
    "Progress",
    "Proof",
    "Ranked",
    "Receipt",
    "Recovery",
    "RefereeReport",
    "Report",
    "Reputation",
    "Review",
    "Run",
    "Sync",
    "WaitingOffer",
]
