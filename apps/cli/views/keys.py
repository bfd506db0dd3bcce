"""The JSON keys of each result that is no assessment. Programs rely on these, and not on fields."""

from operator import attrgetter
from typing import Any

from upheld.domain.handoff.state import Ignored
from upheld.domain.ledger.audit import Audit, AuditProblem
from upheld.domain.maip.findings import Flaw
from upheld.domain.maip.net_value import Advice, Balance
from upheld.domain.maip.packet import Packet
from upheld.domain.maip.referee import FilledMessage
from upheld.domain.maip.view import (
    CaseView,
    Challenge,
    Participant,
    Position,
    Rebuttal,
    Round,
    Vote,
)
from upheld.domain.ranking.calibration import Bin, Calibration
from upheld.domain.ranking.coefficient import TrustChange
from upheld.domain.review.attached_tests import ReviewersTest
from upheld.domain.review.comments import Comment
from upheld.domain.trust.identities import Identity
from upheld.domain.trust.keys import Grant
from upheld.engine.doctor import Diagnosis
from upheld.engine.handoff.ack import Acknowledgement, Difference
from upheld.engine.handoff.state import Handoff, LinkedOffer, Mismatched
from upheld.engine.init import Accepted
from upheld.engine.log import LogEntry
from upheld.engine.maip.advance import Progress, Request
from upheld.engine.maip.baits import BaitListing
from upheld.engine.rank import Explained, Ranked, Reputation
from upheld.engine.report.debates import Debate
from upheld.engine.report.overview import Overview, RankedAgent, RecentRanking, Window
from upheld.engine.report.records import ClaimEntry, RunEntry
from upheld.engine.report.subject import Subject
from upheld.engine.review.result import Review
from upheld.engine.sync import Sent, Stranger, Sync, SyncProblem
from upheld.hosts.setup.installing import SettingsEdit

Keys = dict[str, str]  # each key's attribute, which may be an attribute's


def _keys(names: str, **spelt_otherwise: str) -> Keys:
    return {name: name for name in names.split()} | spelt_otherwise


def _those_of(attribute: str, keys: Keys) -> Keys:
    return {key: f"{attribute}.{inner}" for key, inner in keys.items()}


_OF_A_PIN = _keys("v path payload key writer seq prev order time sig id")
_OF_AN_ENTRY = _keys("pin credit signer time verdict reason")
_OF_AN_IDENTITY = _keys("name id key line")
# A handoff's keys are spelt as its protocol spells its own.
_OF_A_HANDOFF = _keys(
    "offer state reason signed predecessor successor items parts chain acks notes mismatches "
    "ignored contradictions unseen unhashable changed missing uncommitted",
    setDigest="set_digest",
    afterBaseline="after_baseline",
)

_KEYS: dict[type, Keys] = {
    # Setting up.
    Accepted: _keys("contract checks required pin created"),
    SettingsEdit: _keys("file changed warnings"),
    Diagnosis: _keys("name ok message"),
    # The ledger, and whose keys count.
    LogEntry: _those_of("pin", _OF_A_PIN) | _keys("creator signer intact trusted summary"),
    Audit: _keys("ok pins problems partial"),
    AuditProblem: _keys("kind pin writer seq message"),
    Sync: _keys("ok remote dry_run received sent untrusted problems withheld"),
    Sent: _keys("id path"),
    Stranger: _keys("key id evidence command"),
    SyncProblem: _keys("kind ref message"),
    Identity: _OF_AN_IDENTITY,
    Grant: _those_of("identity", _OF_AN_IDENTITY) | {"for": "purposes"},
    # Handoffs.
    Handoff: _OF_A_HANDOFF,
    Acknowledgement: _those_of("handoff", _OF_A_HANDOFF) | _keys("acked differences applied"),
    Difference: _keys("name kind actual", pinId="pin_id"),
    Mismatched: _keys("name expected actual", pinId="pin_id"),
    Ignored: _keys("reason", pinId="pin_id"),
    LinkedOffer: _keys("offer state"),
    # Ranking.
    Ranked: _keys("agent mean low high n beats_next too_close"),
    Explained: _keys("success time summary pins"),
    Reputation: _keys("agent coefficient events calibration"),
    TrustChange: _keys("case clause reason factor coefficient msg_id"),
    Calibration: _keys("n brier curve factor"),
    Bin: _keys("low high n stated observed"),
    # Cases and reviews.
    CaseView: _keys(
        "case state question round challenger deadline participants report verdict refusals next "
        "usable oversight classification offices flaws appeals masked"
    ),
    Participant: _keys("agent role tier trust filed probed departed"),
    Flaw: _keys("agent clause reason msg_id"),
    Packet: _keys(
        "text case agent role phase round question ledger_sha256 dossier messages reserved "
        "must_challenge challenge"
    ),
    Progress: _keys("status steps requests problems to_sign"),
    Request: _keys("name agent phase text required"),
    BaitListing: _keys("bait_id kind quarter status platforms"),
    FilledMessage: _keys("msg_id added replaced recomputed"),
    Advice: _keys(
        "net_value balance attributable break_even covers_debt displaced accounted_debt "
        "generated rho reaches_floor gap_left heat_density needs_review out_of_range advisory"
    ),
    Balance: _keys("contribution negative uncovered"),
    Review: _keys(
        "case state verdict reason objections finished rounds calls agreement votes challenges "
        "findings shown comments tests notes"
    ),
    Vote: _keys("agent role verdict confidence grade weight dissents rationale reservations"),
    Challenge: _keys("agent target kind claim grounds response rebuttal"),
    Rebuttal: _keys("response grounds revised_verdict"),
    Comment: _keys("file line text by"),
    ReviewersTest: _keys("agent path content outcome detail"),
    # The report.
    Overview: _keys(
        "verdict time base limit verification problem cited claims runs handoffs reviews ranking "
        "names subject bad_news"
    ),
    Subject: _keys("project branch commit has_uncommitted_edits changed"),
    Window: _keys("shown more"),
    RunEntry: _OF_AN_ENTRY | _keys("evidence purpose"),
    ClaimEntry: _OF_AN_ENTRY | _keys("text agent tree runs"),
    Debate: _keys(
        "case credit problem question state verdict ruling ruling_doubted blind rounds next time "
        "tree dissenters"
    ),
    Round: _keys("number positions challenges"),
    Position: _keys("agent role verdict confidence grade rationale reservations"),
    RecentRanking: _keys("agents claims cases partial"),
    RankedAgent: _keys("rank calibration upheld"),
}


def keyed(value: object) -> dict[str, Any] | None:
    """One level of it, for `json` to go on from. None if the table lacks its type."""
    keys = _KEYS.get(type(value))
    return keys and {key: attrgetter(attribute)(value) for key, attribute in keys.items()}
