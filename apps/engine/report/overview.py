"""All that a report says. Gathering it runs no check, and reads only the newest of each record."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Generic, TypeVar

from attrs import evolve, field, frozen

from upheld.domain.assessment.assess import Assessment
from upheld.domain.canonical import escaped, timestamp
from upheld.domain.claims.verdict import CLAIM
from upheld.domain.contracts.model import Contract
from upheld.domain.errors import (
    ContractError,
    IdentityError,
    InputError,
    WorkspaceError,
)
from upheld.domain.evidence.places import file_of_failure
from upheld.domain.evidence.record import EVIDENCE
from upheld.domain.findings import Finding
from upheld.domain.ledger.pins import Pin, text_in
from upheld.domain.maip.pins import OPENING
from upheld.domain.masking.nested import masked_throughout
from upheld.domain.ranking.calibration import Calibration
from upheld.domain.ranking.observations import from_claims
from upheld.domain.trust.keys import Purpose
from upheld.domain.verdicts import Verdict
from upheld.engine.contents import origins_since
from upheld.engine.context import Context
from upheld.engine.contracts import contract_at, contract_on_disk
from upheld.engine.handoff.facade import made_by_people
from upheld.engine.handoff.state import Handoff
from upheld.engine.masking import masker_of
from upheld.engine.rank import Ranked, Rankings
from upheld.engine.report.bad_news import bad_news, still_broken
from upheld.engine.report.changes import ShownChange, shown_change
from upheld.engine.report.debates import Debate, debate
from upheld.engine.report.judgement import Scope, judgement
from upheld.engine.report.records import ClaimEntry, Records, RunEntry
from upheld.engine.report.remarks import remarks_by_file
from upheld.engine.report.subject import Subject, subject_of
from upheld.engine.stored_case import case_names
from upheld.engine.track_record import TrackRecord
from upheld.engine.trust import trust_if_any
from upheld.engine.verify import Report

DEFAULT_LIMIT = 20
MAX_LIMIT = 1_000

Found = TypeVar("Found")
Shown = TypeVar("Shown")

CLAIMS_RANKED = 1_000
CASES_RANKED = 50
_SEARCHED_FOR_BAD_NEWS = 50  # handoffs, and reviews


@frozen
class Window(Generic[Shown]):
    shown: tuple[Shown, ...] = ()
    more: bool = False  # whether the ledger holds others


def _window(found: Iterable[Found], limit: int, read: Callable[[Found], Shown]) -> Window[Shown]:
    """The first `limit` of what was found. No more is read, since reading checks signatures."""
    first = list(islice(found, limit + 1))
    return Window(tuple(map(read, first[:limit])), more=len(first) > limit)


@frozen
class RankedAgent:
    rank: Ranked
    calibration: Calibration
    upheld: int = 0  # of its outcomes


@frozen(kw_only=True)
class RecentRanking:
    agents: Window[RankedAgent] = field(factory=Window)  # best first
    claims: int = 0  # how many were read
    cases: int = 0
    partial: bool = False  # whether older ones were left unread


def _recent_ranking(context: Context, limit: int) -> RecentRanking:
    """The ranking over recent outcomes alone. `upheld rank` reads them all."""
    openings = _window(_believed(context, OPENING), CASES_RANKED, lambda pin: pin.payload)
    cases = dict.fromkeys(text_in(payload, "case") for payload in openings.shown)
    record = TrackRecord(context, list(cases))
    claims = _window(_believed(context, CLAIM), CLAIMS_RANKED, lambda pin: pin)
    intact = [pin for pin in reversed(claims.shown) if pin.is_intact()]
    observed = [*from_claims(intact, "both"), *record.observed("reviews")]
    ranking = Rankings(context).rank(outcomes=[each.outcome for each in observed])
    upheld = Counter(each.outcome.agent for each in observed if each.outcome.success)

    def with_record(rank: Ranked) -> RankedAgent:
        return RankedAgent(rank, record.calibration(rank.agent), upheld[rank.agent])

    return RecentRanking(
        agents=_window(ranking, limit, with_record),
        claims=len(intact),
        cases=len(record.cases),
        partial=claims.more or openings.more,
    )


def _believed(context: Context, path: str) -> Iterator[Pin]:
    """The pins of trusted keys. Strangers' could push what counts out of the window."""
    keys = trust_if_any(context).believed(Purpose.CLAIMS)
    return (pin for pin in context.ledger.find(path) if pin.key in keys)


@frozen(kw_only=True)
class Overview:
    verdict: Verdict
    time: str
    base: str | None
    limit: int
    verification: Report | None
    problem: str  # why there is no verification
    cited: Mapping[str, RunEntry]  # the runs that the verification names, by pin
    claims: Window[ClaimEntry]
    runs: Window[RunEntry]
    handoffs: Window[Handoff]
    reviews: Window[Debate]
    ranking: RecentRanking
    names: Mapping[str, str]  # of the trusted identities, by id
    # By check and failing test, its file from the root, where that can be told.
    failing_files: Mapping[str, Mapping[str, str]] = field(factory=dict)
    subject: Subject = field(factory=Subject)
    scope: Scope = Scope.UNCOMMITTED
    change: ShownChange = field(factory=ShownChange)
    bad_news: tuple[Finding, ...] = ()  # from elsewhere in the record. It is no part of the verdict


def overview(context: Context, *, base: str | None, claim: str | None, limit: int) -> Overview:
    if not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"The limit is {limit}. It must be from 1 to {MAX_LIMIT:,}.")
    verification, scope, problem = _verification(context, base, claim)
    contract = Contract()
    if verification is not None:
        contract = contract_on_disk(context) if base is None else contract_at(context, base)
    context = evolve(context, team=contract.keys if base else {})
    ledger, trust = context.ledger, trust_if_any(context)
    records = Records(ledger, trust, contract.signers)
    believed = (trust.grants[key].identity for key in trust.believed())
    with ledger.kept_open():
        judged = Assessment() if verification is None else verification
        claims = _window(_claims(context, limit), limit, records.claim)
        recent = made_by_people(context, max(limit, _SEARCHED_FOR_BAD_NEWS) + 1)
        broken = list(still_broken(recent))
        handoffs = _window(sorted(recent, key=lambda h: h not in broken), limit, lambda one: one)
        reviews = _window(_reviews(context, records, limit, judged), limit, lambda one: one)
        whole = Overview(
            subject=subject_of(context, base, verification.tree)
            if verification is not None
            else Subject(),
            bad_news=tuple(bad_news(judged, claims.shown, broken[:limit], reviews.shown)),
            verdict=Verdict.UNKNOWN if verification is None else verification.verdict,
            time=timestamp(context.clock.now()),
            base=base,
            scope=scope,
            limit=limit,
            verification=verification,
            problem=problem,
            failing_files={} if verification is None else _failing_files(context, verification),
            cited={pin: records.cited(pin) for pin in _pins_of(verification)},
            claims=claims,
            runs=_window(ledger.find(EVIDENCE), limit, records.run),
            handoffs=handoffs,
            reviews=reviews,
            ranking=_recent_ranking(context, limit) if trust.grants else RecentRanking(),
            names=dict(sorted((identity.id, identity.name) for identity in believed)),
        )
    if verification is not None:
        whole = evolve(whole, change=_change(context, whole, verification, contract))
    # It quotes source files, and records that were masked by other rules or on other machines.
    masker = masker_of(context, contract.checks, base=base or "HEAD")
    return masked_throughout(whole, masker.mask_secrets)


def _failing_files(context: Context, verification: Report) -> dict[str, dict[str, str]]:
    failed = [
        (check.name, run.cwd, run.counts.failures)
        for check in verification.checks
        if (run := check.evidence) and run.counts and run.counts.failures
    ]
    paths = {each.path for each in context.workspace.entries(verification.tree)} if failed else ()
    return {
        name: {
            each.id: escaped(file)
            for each in failures
            if (file := file_of_failure(each.place, each.id, cwd, paths))
        }
        for name, cwd, failures in failed
    }


def _change(
    context: Context,
    overview: Overview,
    verification: Report,
    contract: Contract,
) -> ShownChange:
    workspace = context.workspace
    origins = verification.origins
    if not origins and overview.base is None:
        origins = origins_since(workspace, "HEAD", verification.tree)
    remarks = remarks_by_file(verification, overview.failing_files, overview.reviews.shown)
    # A turn may have committed a secret, so without a base no commit clears a value.
    masker = masker_of(context, contract.checks, base=overview.base)
    return shown_change(workspace, verification, origins, remarks, masker.mask_secrets)


def _claims(context: Context, limit: int) -> Iterator[Pin]:
    """The newest, and then the refuted, so that neither kind buries the other."""
    recent = list(islice(_believed(context, CLAIM), CLAIMS_RANKED))
    refuted = (pin for pin in recent if pin.says("verdict", Verdict.FAIL))
    first = {pin.id: pin for pin in (*recent[: (limit + 1) // 2], *refuted)}
    yield from first.values()
    yield from (pin for pin in context.ledger.find(CLAIM) if pin.id not in first)


def _reviews(context: Context, records: Records, limit: int, judged: Assessment) -> list[Debate]:
    names = case_names(context)[: max(limit, _SEARCHED_FOR_BAD_NEWS) + 1]
    recent = (debate(context, records, name, judged) for name in names)
    return sorted(recent, key=lambda review: (not review.stands, not review.is_against))


def _verification(
    context: Context, base: str | None, claim: str | None
) -> tuple[Report | None, Scope, str]:
    """The verdict, or why there is none. Only a bad `base` keeps the ledger from being shown."""
    try:
        return *judgement(context, base, claim), ""
    except (ContractError, IdentityError, WorkspaceError) as error:
        if base is not None and isinstance(error, WorkspaceError):
            raise
        return None, Scope.UNCOMMITTED, str(error)


def _pins_of(report: Report | None) -> list[str]:
    if report is None:
        return []
    deciding = [check.pin for check in report.checks if check.pin]
    return [*deciding, *(pin for claim in report.claims for pin in claim.evidence)]
